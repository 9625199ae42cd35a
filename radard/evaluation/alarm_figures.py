"""The benchmark's figures, from what was heard in each visit."""

from __future__ import annotations

import math
from collections import defaultdict
from statistics import median
from typing import Any, Iterator, Sequence

from radard.evaluation.alarm_scores import ABSENT_WITHIN_S, Heard, false_lyd_times_s, judge, share
from radard.evaluation.alarm_suite import Played
from radard.sim.motion.visit import Descent

FOUND_WITHIN_S = 60.0
PRESENT_WITHIN_S = 2.0
AT_THE_DOOR_S = 3.0  # a body is seen a little before it is inside, and after
FALSE_LYD, WITHIN_15, WITHIN_45 = "False LYD", "LYD within 15 s", "LYD within 45 s"
PRESENCE_ENDS = "Presence ends within 30 s"
FLAT_WITHIN_10 = "LYD within 10 s, flat on the floor"
FOUND_DOWN = "Found down: LYD within 60 s"
FALSE_NO_MOVEMENT = "False NO_MOVEMENT"
GTU_WITHIN_10 = "GTU within 10 s"
EARLY_GTU = "GTU before standing"
PRESENCE_BEGINS = "Presence begins within 2 s"
PRESENT_WHEN_EMPTY = "Presence begins in an empty room"
# Of these, fewer is better.
FAULTS = (
    FALSE_LYD,
    "False LYD around a fall",
    FALSE_NO_MOVEMENT,
    "LYD in a bend held 30 to 120 s",
    "LYD twice for one fall",
    EARLY_GTU,
    PRESENT_WHEN_EMPTY,
    "MOUNTING",
    "SENSOR_FAULT",
)
BY_SCENE = (WITHIN_15, WITHIN_45, FALSE_LYD, PRESENCE_ENDS)


def figures(played: Sequence[Played]) -> dict[str, Any]:
    """`outcomes` has every visit, and `first_visits` and `later_visits` part it."""
    ordinary = [each for each in played if _kind(each) == "ordinary"]
    delays_s = [
        delay_s
        for each in played
        for descent, in_view in zip(each.truth.descents, each.truth.in_view)
        if in_view and descent.flat and descent.kind != "found_down"
        if (delay_s := _delay_s(descent, each.heard)) < math.inf
    ]
    tags = sorted({tag for each in played for tag in each.truth.tags})
    return {
        "simulated": True,
        "visits": len(played),
        "outcomes": _shares(played),
        "first_visits": _shares([each for each in played if each.visit == 0]),
        "later_visits": _shares([each for each in played if each.visit > 0]),
        "scenes": {
            tag: _shares([each for each in played if tag in each.truth.tags], BY_SCENE) for tag in tags
        },
        "median_delay_s": round(median(delays_s), 1) if delays_s else None,
        "false_lyd": sum(len(each.heard.times_s("LYD")) for each in ordinary),
        "false_lyd_hours": round(sum(each.truth.duration_s for each in ordinary) / 3600, 2),
    }


def _shares(played: Sequence[Played], only: Sequence[str] | None = None) -> dict[str, Any]:
    tally = defaultdict(list)
    for each in played:
        for name, outcome in outcomes(each):
            tally[name].append(outcome)
    return {name: share(tally[name]) for name in sorted(tally) if only is None or name in only}


def outcomes(played: Played) -> Iterator[tuple[str, bool]]:
    truth, heard, kind = played.truth, played.heard, _kind(played)
    for descent, in_view in zip(truth.descents, truth.in_view):
        yield from _of_a_fall(descent, in_view, heard)
    if kind == "still":
        if truth.rests_in_view:
            yield "NO_MOVEMENT of somebody still", bool(heard.times_s("NO_MOVEMENT"))
            yield "Present while still", heard.stays(True, truth.duration_s / 4, truth.duration_s * 0.6)
    else:
        name = {"fall": "False LYD around a fall", "held_bend": "LYD in a bend held 30 to 120 s"}.get(kind)
        yield name or FALSE_LYD, bool(false_lyd_times_s(truth.descents, heard))
    yield "MOUNTING", bool(heard.times_s("MOUNTING"))
    if "fall:found_down" not in truth.tags:  # that visit begins with an outage
        yield "SENSOR_FAULT", bool(heard.times_s("SENSOR_FAULT"))

    def is_empty(t_s: float) -> bool:
        return not any(
            start_s - AT_THE_DOOR_S <= t_s <= end_s + AT_THE_DOOR_S for start_s, end_s in truth.occupied_s
        )

    changes = zip(heard.presence, heard.presence[1:])
    yield PRESENT_WHEN_EMPTY, any(now and not was and is_empty(t_s) for (_, was), (t_s, now) in changes)
    if truth.comes_into_view_s:
        due_s = truth.comes_into_view_s + PRESENT_WITHIN_S
        yield PRESENCE_BEGINS, heard.stays(True, due_s, due_s)
    if kind == "ordinary":
        due_s = truth.occupied_s[-1][1] + ABSENT_WITHIN_S
        yield PRESENCE_ENDS, heard.stays(False, due_s, due_s)
        yield FALSE_NO_MOVEMENT, any(map(is_empty, heard.times_s("NO_MOVEMENT")))


def _of_a_fall(descent: Descent, in_view: bool, heard: Heard) -> Iterator[tuple[str, bool]]:
    delay_s, verdict = _delay_s(descent, heard), judge(descent, heard)
    if descent.kind == "found_down":
        if in_view:
            yield FOUND_DOWN, delay_s <= FOUND_WITHIN_S
        return
    yield f"{WITHIN_45}, in view or not", delay_s <= 45
    if in_view:
        yield WITHIN_45, delay_s <= 45
        yield WITHIN_15, delay_s <= 15
        if descent.flat:
            yield FLAT_WITHIN_10, delay_s <= 10
        if verdict.got_up is not None:
            yield GTU_WITHIN_10, verdict.got_up
        yield EARLY_GTU, verdict.early_gtu
        yield "LYD twice for one fall", verdict.repeats > 0


def _delay_s(descent: Descent, heard: Heard) -> float:
    """Infinite where the person was up again first."""
    raised_s = heard.times_s("LYD", descent.start_s, descent.standing_s or math.inf)
    return raised_s[0] - descent.floor_s if raised_s else math.inf


def _kind(played: Played) -> str:
    if played.truth.descents:
        return "fall"
    return next((kind for kind in ("held_bend", "still") if kind in played.truth.tags), "ordinary")
