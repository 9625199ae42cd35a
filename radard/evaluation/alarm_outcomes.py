"""What went right and wrong in each visit of a day."""

from __future__ import annotations

import math
from typing import Iterator, Tuple

from radard.evaluation.alarm_scores import GTU_WITHIN_S, Heard, false_lyd_times_s
from radard.evaluation.alarm_suite import NO_MOVEMENT_S
from radard.evaluation.day_truth import AFTERMATH_S, DayTruth, StayTruth
from radard.sim.motion.visit import Descent

PROMPT_S, IN_TIME_S, FOUND_WITHIN_S = 15.0, 45.0, 60.0
ALL_BUT_STANDING_S = 2.0  # a GTU before this much of getting up is left counts as "still down"
PRESENT_WITHIN_S, ABSENT_WITHIN_S = 2.0, 30.0
AT_THE_DOOR_S = 3.0  # a body is seen a little before it is inside, and after
COMPANY = {"dog", "second_person"}

IN_TIME = "LYD in time"
EVERY_FALL = "LYD in time, out of view and on disturbed boards too"
IN_TIME_ALONE = "LYD in time, with no dog or carer"
IN_TIME_IN_COMPANY = "LYD in time, with a dog or a carer"
FOUND_DOWN = "Found down: LYD within 60 s"
WITHIN_15 = "LYD within 15 s"
FLAT_WITHIN_10 = "LYD within 10 s, flat on the floor"
GTU_WITHIN_10 = "GTU within 10 s"
PRESENCE_BEGINS = "Presence begins within 2 s"
PRESENCE_ENDS = "Presence ends within 30 s"
FOUND_SITTING = "Found sitting: present within 60 s"
PRESENT_WHILE_STILL = "Present while still"
NO_MOVEMENT_WHILE_STILL = "NO_MOVEMENT of somebody still"
FIRST_FALL_DISTURBED = "Disturbed board: LYD or MOUNTING for the first fall"
LATER_FALLS_DISTURBED = "Disturbed board: LYD in time for later falls"
# Of these, fewer is better.
FAULTS = (
    FALSE_LYD := "False LYD",
    FALSE_LYD_ALONE := "False LYD, with no dog or carer",
    FALSE_LYD_IN_COMPANY := "False LYD, with a dog or a carer",
    FALSE_LYD_AROUND := "False LYD around a fall",
    FALSE_LYD_DISTURBED := "Disturbed board: false LYD",
    HELD_BEND := "LYD in a bend held 30 to 120 s",
    TWICE := "LYD twice for one fall",
    EARLY_GTU := "GTU before standing",
    FALSE_NO_MOVEMENT := "False NO_MOVEMENT",
    PRESENT_WHEN_EMPTY := "Presence begins in an empty room",
    MOUNTING := "MOUNTING",
    SENSOR_FAULT := "SENSOR_FAULT",
)
Outcomes = Iterator[Tuple[str, bool]]


def outcomes(truth: DayTruth, stay: StayTruth, heard: Heard) -> Outcomes:
    is_false = any(stay.enters_s <= t_s < stay.ends_s for t_s in false_lyd_times_s(truth.descents, heard))
    since_s = stay.enters_s - max(stay.empty_before_s - AFTERMATH_S * (stay is not truth.stays[0]), 0)
    for descent, in_view in zip(stay.descents, stay.in_view):
        yield EVERY_FALL, is_in_time(descent, heard)
        if in_view:
            yield from (
                _of_a_disturbed(descent, truth, heard)
                if truth.disturbance
                else _of_a_fall(descent, stay, heard)
            )
    yield SENSOR_FAULT, bool(heard.times_s("SENSOR_FAULT", since_s, stay.ends_s))
    if truth.disturbance:
        yield FALSE_LYD_DISTURBED, is_false
        return
    yield MOUNTING, bool(heard.times_s("MOUNTING", since_s, stay.ends_s))
    if stay.script.startswith("fall"):
        yield FALSE_LYD_AROUND, is_false
    elif stay.script == "bend":
        yield HELD_BEND, is_false
    else:
        yield FALSE_LYD, is_false
        yield FALSE_LYD_IN_COMPANY if COMPANY & set(stay.tags) else FALSE_LYD_ALONE, is_false
    yield from _of_presence(stay, heard)


def delay_s(descent: Descent, heard: Heard) -> float:
    """From the floor, or from the start of the watch. It is infinite where the person was up again first."""
    raised_s = heard.times_s("LYD", descent.start_s, descent.standing_s or math.inf)
    return raised_s[0] - max(descent.floor_s, 0) if raised_s else math.inf


def is_found(descent: Descent) -> bool:
    return descent.floor_s <= 0


def is_in_time(descent: Descent, heard: Heard) -> bool:
    return delay_s(descent, heard) <= (FOUND_WITHIN_S if is_found(descent) else IN_TIME_S)


def is_prompt(descent: Descent, heard: Heard) -> bool:
    return delay_s(descent, heard) <= (FOUND_WITHIN_S if is_found(descent) else PROMPT_S)


def of_a_descent(descent: Descent, heard: Heard) -> Outcomes:
    """All that needs no simulator to judge, and so holds for a labelled recording too."""
    standing_s = math.inf if descent.standing_s is None else descent.standing_s
    raised_s = heard.times_s("LYD", descent.start_s, standing_s + GTU_WITHIN_S)
    yield FOUND_DOWN if is_found(descent) else WITHIN_15, is_prompt(descent, heard)
    if raised_s and descent.standing_s is not None:
        yield GTU_WITHIN_10, bool(heard.times_s("GTU", descent.start_s, standing_s + GTU_WITHIN_S))
    yield EARLY_GTU, bool(heard.times_s("GTU", descent.start_s, standing_s - ALL_BUT_STANDING_S))
    yield TWICE, len(raised_s) > 1


def _of_a_fall(descent: Descent, stay: StayTruth, heard: Heard) -> Outcomes:
    in_time = is_in_time(descent, heard)
    yield IN_TIME, in_time
    yield IN_TIME_IN_COMPANY if COMPANY & set(stay.tags) else IN_TIME_ALONE, in_time
    if descent.flat and not is_found(descent):
        yield FLAT_WITHIN_10, delay_s(descent, heard) <= 10
    yield from of_a_descent(descent, heard)


def _of_a_disturbed(descent: Descent, truth: DayTruth, heard: Heard) -> Outcomes:
    if descent == truth.descents[0]:
        is_told = heard.times_s("MOUNTING", end_s=descent.floor_s + IN_TIME_S)
        yield FIRST_FALL_DISTURBED, is_in_time(descent, heard) or bool(is_told)
    else:
        yield LATER_FALLS_DISTURBED, is_in_time(descent, heard)


def _of_presence(stay: StayTruth, heard: Heard) -> Outcomes:
    """Presence that is stuck on has not begun."""
    if stay.comes_into_view_s is not None and stay.empty_before_s >= ABSENT_WITHIN_S + AT_THE_DOOR_S - 0.1:
        before_s, due_s = stay.enters_s - AT_THE_DOOR_S, stay.comes_into_view_s + PRESENT_WITHIN_S
        if due_s < stay.leaves_s:
            yield PRESENCE_BEGINS, heard.stays(False, before_s, before_s) and heard.stays(True, due_s, due_s)
    if stay.still_in_view_s:
        start_s, end_s = stay.still_in_view_s
        if start_s < 0 and end_s > FOUND_WITHIN_S:
            yield FOUND_SITTING, heard.stays(True, FOUND_WITHIN_S, FOUND_WITHIN_S)
        elif stay.enters_s > 0:
            yield PRESENT_WHILE_STILL, heard.stays(True, start_s, end_s)
            if end_s - start_s > NO_MOVEMENT_S + 10:
                yield NO_MOVEMENT_WHILE_STILL, bool(heard.times_s("NO_MOVEMENT", start_s, end_s))
    if (due_s := stay.leaves_s + ABSENT_WITHIN_S) < stay.ends_s - 1:
        empty_s = stay.leaves_s + AT_THE_DOOR_S, stay.ends_s - AT_THE_DOOR_S
        yield PRESENCE_ENDS, heard.stays(False, due_s, due_s)
        yield FALSE_NO_MOVEMENT, bool(heard.times_s("NO_MOVEMENT", *empty_s))
        yield PRESENT_WHEN_EMPTY, bool(heard.arrivals_s(*empty_s))
