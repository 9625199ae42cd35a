"""Visits from door to door in which nobody falls, dense with what looks like a fall."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from radard.sim.motion import chores
from radard.sim.motion.activities import BEND_STYLES, OTHERS, do, hold_bend, spots_at, stroll
from radard.sim.motion.curves import between
from radard.sim.motion.stage import Stage
from radard.sim.motion.truth import leave_empty
from radard.sim.motion.visit import Visit
from radard.sim.scenes.carers import kneel_by, second_person
from radard.sim.scenes.falls import EMPTY_BEFORE_S

EMPTY_AFTER_S = 32.0
LONGEST_HOLD_S = 30.0
WHEELCHAIR_SHARE, COMPANY_SHARE = 0.07, 0.18
LAST_START_S = 17.0  # before the wished end: about what one more activity and the way out take
# Besides the held bend: how likely each is, and its least and most seconds.
PASTIMES = {
    "toilet": (5, 3, 12),
    "brief_bend": (4, 0, 3),
    "shower": (2, 6, 12),
    "face": (2, 3, 7),
    "teeth": (0.5, 3, 7),
    "hair": (0.5, 3, 7),
    "dress": (1.5, 4, 8),
    "dry": (0.5, 3, 6),
    "wipe": (0.5, 3, 6),
    "stand": (1, 2, 6),
    "towel": (1, 2, 4),
    "stumble": (1, 1, 3),
    "stroll": (1, 0, 0),
}
HARD_PASTIMES = {"toilet": "sitting", "shower": "showering", "towel": "dropped_towel", "stumble": "stumble"}


def ordinary_visit(stage: Stage, inside_s: float, empty_after_s: float = EMPTY_AFTER_S) -> Visit:
    """Everybody bends to the floor at least once, and keeps motionless there for up to LONGEST_HOLD_S."""
    rng = stage.rng
    if rng.random() < WHEELCHAIR_SHARE:
        return wheelchair_visit(stage, inside_s, empty_after_s)
    stage.wait(rng.uniform(*EMPTY_BEFORE_S))
    entered_s, hold_s = stage.now_s, rng.uniform(0, LONGEST_HOLD_S)
    if rng.random() < 0.6:
        _pass_time(stage)
    hold_bend(stage, str(rng.choice(BEND_STYLES)), hold_s)
    while stage.now_s < entered_s + inside_s - LAST_START_S:
        _pass_time(stage)
    others = []
    if rng.random() < COMPANY_SHARE:
        others.append(companion(stage, rng.uniform(entered_s + 1.5, stage.now_s / 2), 2))
    stage.leave()
    return leave_empty(stage, *others, empty_s=empty_after_s)


def _pass_time(stage: Stage) -> None:
    rng, odds = stage.rng, [odds for odds, _, _ in PASTIMES.values()]
    name = str(rng.choice(list(PASTIMES), p=[each / sum(odds) for each in odds]))
    duration_s = rng.uniform(*PASTIMES[name][1:])
    if name == "brief_bend":
        hold_bend(stage, str(rng.choice(BEND_STYLES)), duration_s)
    elif name == "stroll":
        stroll(stage)
    else:
        start_s = do(stage, name, duration_s)
        if name in HARD_PASTIMES:
            stage.mark("hard_case", HARD_PASTIMES[name], start_s)


def companion(resident: Stage, enters_s: float, activities: int) -> Stage:
    other = second_person(resident)
    other.wait(enters_s)
    for name in other.rng.choice(OTHERS, activities):
        do(other, name, other.rng.uniform(3, 9))
    other.leave()
    other.mark("hard_case", "second_person", enters_s)
    return other


def wheelchair_visit(stage: Stage, inside_s: float, empty_after_s: float = EMPTY_AFTER_S) -> Visit:
    """Rolls in, sits about, reaches for the floor and rolls out, without ever standing."""
    rng, stage.in_wheelchair = stage.rng, True
    stage.wait(rng.uniform(*EMPTY_BEFORE_S))
    motion, hold_s = stage.new_motion(), rng.uniform(0, LONGEST_HOLD_S / 2)
    chores.rest(motion, motion.pose, max(inside_s - hold_s - 28, 2))
    chores.reach_floor_seated(motion, hold_s, still=True)
    chores.rest(motion, motion.pose, 2)
    start_s = stage.perform(motion, spots_at(stage, motion.pick("basin", "anywhere")))
    stage.mark("hard_case", "wheelchair", start_s)
    stage.leave()
    return leave_empty(stage, empty_s=empty_after_s)


def held_bend_visit(stage: Stage, hold_s: float, style: str | None = None) -> Visit:
    stage.wait(stage.rng.uniform(*EMPTY_BEFORE_S))
    hold_bend(stage, style or str(stage.rng.choice(BEND_STYLES)), hold_s)
    stage.leave()
    return replace(leave_empty(stage, empty_s=EMPTY_AFTER_S), tags=frozenset({"held_bend"}))


def seat_visit(stage: Stage, seated_s: float, seat: str) -> Visit:
    """`seat` is the activity chair, shower_chair, stool or bed."""
    stage.wait(stage.rng.uniform(*EMPTY_BEFORE_S))
    if stage.rng.random() < 0.4:
        _pass_time(stage)
    start_s = do(stage, seat, seated_s)
    stage.mark("hard_case", seat, start_s)
    if seat == "shower_chair":
        stage.mark("hard_case", "showering", start_s)
    stage.leave()
    return leave_empty(stage, empty_s=EMPTY_AFTER_S)


def helped_visit(stage: Stage, seated_s: float) -> Visit:
    """The resident sits, and a carer kneels at their feet."""
    rng, carer = stage.rng, second_person(stage)
    stage.wait(rng.uniform(*EMPTY_BEFORE_S))
    carer.wait(stage.now_s + rng.uniform(1.5, 8))
    do(stage, str(rng.choice(["toilet", "chair", "shower_chair"])), seated_s, captured=False)
    seat_m = np.median(stage.pieces[-1][:, 0, :2], axis=0)
    kneel_by(carer, seat_m, seat_m[None], stage.now_s - rng.uniform(0, 12))
    carer.leave()
    carer.mark("hard_case", "second_person", 0.0)
    stage.leave()
    return leave_empty(stage, carer, empty_s=EMPTY_AFTER_S)


def pacing_visit(stage: Stage, duration_s: float) -> Visit:
    stage.wait(stage.rng.uniform(*EMPTY_BEFORE_S))
    _pace(stage, stage.now_s + duration_s)
    return leave_empty(stage, empty_s=EMPTY_AFTER_S)


def attended_visit(stage: Stage, still_s: float) -> Visit:
    """The resident keeps still on any seat, and a carer comes and goes, or waits about."""
    rng, carer = stage.rng, second_person(stage)
    stage.wait(rng.uniform(*EMPTY_BEFORE_S))
    motion = stage.new_motion()
    seat = chores.sit_down(motion)
    chores.rest(motion, seat, still_s, still=rng.random() < 0.7)
    chores.stand_up(motion, seat)
    stage.perform(motion, spots_at(stage, motion.pick("toilet", "wall", "anywhere")))
    carer.wait(max(rng.uniform(-0.5, 0.5) * stage.now_s, 1))
    _pace(carer, stage.now_s * rng.uniform(0.7, 1.1))
    carer.mark("hard_case", "second_person", 0.0)
    stage.leave()
    return leave_empty(stage, carer, empty_s=EMPTY_AFTER_S)


def _pace(stage: Stage, until_s: float) -> None:
    """From place to place with motionless waits between, and then out."""
    rng = stage.rng
    while not stage.is_inside or stage.now_s < until_s:
        stroll(stage)
        stage.wait(between(rng, 0.5, 20))
    stage.leave()


def brief_visit(stage: Stage, duration_s: float) -> Visit:
    """Fetches something, or only looks in."""
    stage.wait(stage.rng.uniform(*EMPTY_BEFORE_S))
    if stage.rng.random() < 0.3:
        stage.walk_to(stage.room.door.ahead(stage.rng.uniform(0.4, 0.8)))
        stage.wait(stage.rng.uniform(0.5, duration_s))
    else:
        do(
            stage,
            stage.new_motion().pick("reach", "stand", "wipe", "face", "bend"),
            stage.rng.uniform(2, duration_s),
        )
    stage.leave()
    return leave_empty(stage, empty_s=EMPTY_AFTER_S)


def still_on_toilet_visit(stage: Stage, still_s: float, is_silent: bool = False) -> Visit:
    """The hard case `still` is the time without movement. The silent show no breath either."""
    stage.wait(stage.rng.uniform(*EMPTY_BEFORE_S))
    motion = stage.new_motion()
    seat = chores.sit_down(motion)
    chores.rest(motion, seat, 3)
    start_s = motion.now_s
    motion.hold("REST", still_s)
    motion.mark("hard_case", "still", start_s)
    chores.stand_up(motion, seat)
    start_s += stage.perform(motion, spots_at(stage, "toilet"))
    if is_silent:
        stage.silent_s = start_s + stage.rng.uniform(-3, 0.2 * still_s), start_s + still_s + 3
    stage.leave()
    return leave_empty(stage, empty_s=EMPTY_AFTER_S)
