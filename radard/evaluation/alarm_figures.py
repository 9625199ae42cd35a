"""The benchmark's figures, from what was heard in each day."""

from __future__ import annotations

from collections import defaultdict
from statistics import median
from typing import Any, Iterable, NamedTuple, Sequence

from radard.evaluation import alarm_outcomes as names
from radard.evaluation.alarm_scores import false_lyd_times_s
from radard.evaluation.alarm_suite import Played
from radard.evaluation.day_truth import StayTruth
from radard.evaluation.intervals import rate, share

BY_SCENE = (names.IN_TIME, names.FALSE_LYD, names.PRESENCE_ENDS)
OCCUPIED_RATE, EMPTY_RATE = "False LYD for each occupied hour", "False LYD for each empty hour"


class Judged(NamedTuple):
    installation: int
    stay: StayTruth
    outcomes: list[tuple[str, bool]]


def judged(played: Iterable[Played]) -> list[Judged]:
    return [
        Judged(number, stay, list(names.outcomes(truth, stay, heard)))
        for number, truth, heard in played
        for stay in truth.stays
    ]


def figures(played: Sequence[Played]) -> dict[str, Any]:
    """`outcomes` has every visit, and `first_visits` and `later_visits` part it."""
    visits, as_typed = judged(played), [each for each in played if not each.truth.disturbance]
    firsts = {each.installation: each for each in visits[::-1]}
    delays_s = [
        names.delay_s(descent, heard)
        for _, truth, heard in as_typed
        for stay in truth.stays
        for descent, in_view in zip(stay.descents, stay.in_view)
        if in_view and descent.flat and not names.is_found(descent)
    ]
    tags = sorted({tag for each in visits for tag in each.stay.tags})
    rates = _rates(as_typed)
    return {
        "simulated": True,
        "visits": len(visits),
        "hours": round(sum(each.truth.duration_s for each in played) / 3600, 1),
        "outcomes": _shares(visits),
        "rates": rates,
        "first_visits": _shares(firsts.values()),
        "later_visits": _shares(each for each in visits if each is not firsts[each.installation]),
        "scenes": {
            tag: _shares((each for each in visits if tag in each.stay.tags), BY_SCENE) for tag in tags
        },
        "median_delay_s": median_delay_s(delays_s),
        "false_lyd": rates[OCCUPIED_RATE]["count"],
        "false_lyd_hours": rates[OCCUPIED_RATE]["hours"],
    }


def median_delay_s(delays_s: Sequence[float]) -> float | None:
    """Missed falls count too, so there is none where half of them were missed."""
    return round(median(delays_s), 1) if delays_s and median(delays_s) < names.IN_TIME_S else None


def shares(outcomes: Iterable[tuple[str, bool, int]]) -> dict[str, Any]:
    """Each outcome has its name, whether it came about, and the number of its room."""
    tally = defaultdict(list)
    for name, outcome, room in outcomes:
        tally[name].append((outcome, room))
    return {name: share(*zip(*tally[name])) for name in sorted(tally)}


def _shares(visits: Iterable[Judged], only: Sequence[str] | None = None) -> dict[str, Any]:
    return shares(
        (name, outcome, each.installation)
        for each in visits
        for name, outcome in each.outcomes
        if only is None or name in only
    )


def _rates(played: Sequence[Played]) -> dict[str, Any]:
    """Occupied hours are those of visits without a fall. An alarm in a visit's aftermath is the visit's."""
    occupied, empty = [], []
    for number, truth, heard in played:
        false_s = false_lyd_times_s(truth.descents, heard)
        counts = [sum(stay.enters_s <= t_s < stay.ends_s for t_s in false_s) for stay in truth.stays]
        for stay, count in zip(truth.stays, counts):
            if not stay.script.startswith("fall"):
                occupied.append((count, (stay.leaves_s - max(stay.enters_s, 0)) / 3600, number))
        visited_s = sum(stay.ends_s - max(stay.enters_s, 0) for stay in truth.stays)
        empty.append((len(false_s) - sum(counts), (truth.duration_s - visited_s) / 3600, number))
    return {
        OCCUPIED_RATE: rate(*zip(*occupied or [(0, 0, 0)])),
        EMPTY_RATE: rate(*zip(*empty or [(0, 0, 0)])),
    }
