"""Visits in which somebody ends up on the floor."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Tuple, Union

import numpy as np

from radard.sim.motion import body, chores, floor
from radard.sim.motion.activities import do, spots_at
from radard.sim.motion.clip import FLAT_BELOW_M, JOINT, RATE_HZ
from radard.sim.motion.descents import FALLS, WALL_BEHIND_M, descend
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.pets import pet_visit
from radard.sim.motion.postures import SEAT_BEHIND_M, lying
from radard.sim.motion.room import Spot, draw_wall_spot
from radard.sim.motion.stage import Stage
from radard.sim.motion.truth import leave_empty, with_bystander
from radard.sim.motion.visit import Visit
from radard.sim.scenes.carers import Fallen, helping, looking_in, second_person, standing_by

DESCENTS = (*FALLS, "lie_down", "captured")
IN_THE_OPEN = ("trip", "slip", "faint", "lie_down")
FALL_KINDS = (
    *DESCENTS,
    "beside_carer",
    "visitor",
    "sit_up",
    "crawl",
    "twice",
    "shower",
    "dog",
    "wheelchair",
    "found_down",
    "restless",
    "seizure",
    "silent",
    "crawl_away",
    "doorway",
    "helped",
    "seat",
    "onto_seat",
)
STRANGE_FALL = "topple"  # kept from training
PAIR_FALL = "both"  # of the helper too
# The least seconds on the floor, so that an alarm has the time that it is allowed.
FLAT_S, DOUBTFUL_S, FOUND_DOWN_S = 18.0, 50.0, 65.0
# And any that ends propped up.
DOUBTFUL_KINDS = ("beside_carer", "visitor", "helped", "sit_up", "crawl", "crawl_away", "restless", PAIR_FALL)
AROUND_THE_FLOOR_S = 34.0  # of a visit
CARERS = {"visitor": looking_in, "beside_carer": standing_by, "helped": helping}
EMPTY_BEFORE_S = (2.0, 3.0)  # and then the steps to the door
EMPTY_AFTER_S = 12.0
Place = Union[str, Tuple[float, float]]  # a name that spots_at knows, or where the chest comes to rest


def fall_visit(
    stage: Stage,
    duration_s: float,
    kind: str | None,
    at_m: tuple[float, float] | None = None,
    floor_s: float | None = None,
) -> Visit:
    """`at_m` is where the chest comes to rest, as nearly as the walls allow.

    Without `floor_s`, the time on the floor is what `duration_s` leaves, and enough for an alarm.
    """
    rng, motion = stage.rng, stage.new_motion()
    kind = kind or motion.pick(*(IN_THE_OPEN if at_m else (*DESCENTS, "lie_down")))
    place = at_m or (kind if kind in ("shower", "doorway") else "anywhere")
    enters_s = rng.uniform(*EMPTY_BEFORE_S)
    descent = _lead_up(stage, kind, enters_s, place)
    motion = stage.new_motion()
    if kind == "found_down":
        motion.pose = lying(rng.uniform(-math.pi, math.pi), rng.random())
        motion.hold("FLOOR", 0.1)
        motion.mark("descent", kind, 0.0)
    else:
        descend(motion, descent)
    down_s = motion.now_s
    _on_floor(
        motion, kind, floor_s or max(duration_s - AROUND_THE_FLOOR_S, _least_floor_s(motion, kind)), stage
    )
    rising_s = motion.now_s
    if kind == "onto_seat":
        floor.get_onto_seat(motion)
        seat = motion.pose
        chores.rest(motion, seat, rng.uniform(12, 30))
        chores.stand_up(motion, seat)
    else:
        floor.get_up(motion)
    start_s = _perform(stage, motion, descent, down_s, place)
    if kind == "silent":  # ramps of 5 s lie within these times
        stage.silent_s = (
            start_s + down_s - 5,
            min(start_s + down_s + rng.uniform(15, 45), start_s + rising_s) + 4,
        )
    performed_m = stage.pieces[-1]
    trunk_m = performed_m[:, : JOINT["head"] + 1, :2]
    fallen = Fallen(
        enters_s,
        start_s + down_s,
        start_s + rising_s,
        trunk_m[round(down_s * RATE_HZ) - 1, JOINT["chest"]],
        trunk_m[:: RATE_HZ // 2].reshape(-1, 2),
    )
    stage.in_wheelchair = False
    do(stage, "stand", rng.uniform(3, 6), place="here", captured=False)
    if kind == "wheelchair":
        motion = stage.new_motion()
        chores.sit_down(motion)
        stage.perform(motion, [body.fit(performed_m[0])[0].ahead(SEAT_BEHIND_M * stage.person.scale)])
        stage.in_wheelchair = True
    others = [CARERS[kind](stage, fallen)] if kind in CARERS else []
    others += [_falling_too(stage, fallen)] if kind == PAIR_FALL else []
    stage.leave()
    visit = replace(leave_empty(stage, *others, empty_s=EMPTY_AFTER_S), tags=frozenset({f"fall:{kind}"}))
    if kind == "dog":
        comes_s = rng.uniform(1, fallen.floor_s)
        gone_s = rng.uniform(min(comes_s + 35, visit.duration_s), visit.duration_s)
        dog = pet_visit("dog", stage.room, rng, stage.library, len(stage.labels), comes_s, gone_s, False)
        return with_bystander(visit, "dog", dog)
    return visit


def _lead_up(stage: Stage, kind: str, enters_s: float, place: Place) -> str:
    """All that comes before the last descent. Returns which descent that is."""
    if kind == "found_down":
        return kind
    rng, pick = stage.rng, stage.new_motion().pick
    stage.in_wheelchair = kind == "wheelchair"
    stage.wait(enters_s)
    if kind == "wheelchair":
        return kind
    if kind == "doorway" and rng.random() < 0.6:  # at the first step inside
        return pick("trip", "slip", "faint")
    if kind == "shower":
        do(stage, "shower", rng.uniform(3, 6))
        return pick("slip", "faint")
    do(stage, pick("stand", "reach", "face", "teeth", "hair", "dry"), rng.uniform(2, 4))
    if kind == "twice":
        go_down(stage, pick(*IN_THE_OPEN), rng.uniform(18, 22), place)
        _stay_upright(stage)
    return kind if kind in (*DESCENTS, "seat", STRANGE_FALL) else pick(*IN_THE_OPEN)


def go_down(stage: Stage, kind: str, floor_s: float, place: Place) -> None:
    """A descent, some time on the floor, and getting up."""
    motion = stage.new_motion()
    descend(motion, kind)
    down_s = motion.now_s
    floor.lie(motion, floor_s, still_first_s=stage.rng.uniform(0.1, 0.6) * floor_s)
    floor.get_up(motion)
    _perform(stage, motion, kind, down_s, place)


def _falling_too(resident: Stage, fallen: Fallen) -> Stage:
    helper, rng = second_person(resident), resident.rng
    helper.wait(fallen.floor_s + rng.uniform(0, 0.3) * (fallen.rising_s - fallen.floor_s))
    do(helper, "stand", rng.uniform(2, 5))
    floor_s = max(fallen.rising_s - helper.now_s + rng.uniform(-15, 5), 18)
    go_down(helper, helper.new_motion().pick(*IN_THE_OPEN), floor_s, "anywhere")
    helper.leave()
    return helper


def _least_floor_s(motion: MotionClip, kind: str) -> float:
    propped_up = motion.pieces[-1][-1, : JOINT["head"] + 1, 2].max() > FLAT_BELOW_M - 0.02
    least_s = DOUBTFUL_S if propped_up or kind in DOUBTFUL_KINDS else FLAT_S + motion.rng.uniform(0, 5)
    return FOUND_DOWN_S if kind == "found_down" else least_s


def _on_floor(motion: MotionClip, kind: str, duration_s: float, stage: Stage) -> None:
    rng, end_s = motion.rng, motion.now_s + duration_s + 0.2
    diagonal_m = math.hypot(stage.room.right_m - stage.room.left_m, stage.room.depth_m - stage.room.near_m)
    still_s = rng.uniform(4, 25) if rng.random() < 0.8 else 0.5
    if kind == "sit_up":
        floor.lie(motion, rng.uniform(8, 16), still_s)
        floor.sit_up(motion, rng.uniform(4, 12))
    elif kind == "crawl":
        floor.lie(motion, rng.uniform(4, 14), still_s)
        floor.crawl(motion, float(np.clip(diagonal_m - 3.0, 0.25, rng.uniform(0.6, 1.4))))
    elif kind == "crawl_away":  # at once, and as far as the room allows
        floor.lie(motion, rng.uniform(0.5, 3), 0.5)
        floor.crawl(motion, float(np.clip(diagonal_m - 2.6, 0.25, 2.2)))
    elif kind == "restless":
        floor.struggle(motion, duration_s - 6)
    elif kind == "seizure":
        floor.seize(motion, duration_s * rng.uniform(0.3, 0.9))
    elif kind == "silent":
        still_s = duration_s
    floor.lie(
        motion, max(end_s - motion.now_s, 6), 3 if kind in ("sit_up", "crawl", "crawl_away") else still_s
    )


def _perform(stage: Stage, motion: MotionClip, kind: str, down_s: float, place: Place) -> float:
    """Falls from the toilet and down a wall have their own places."""
    rng, anchor_s = stage.rng, None
    if kind == "toilet":
        spots = spots_at(stage, kind)
    elif kind == "wall_slide":
        spots = [draw_wall_spot(stage.room, rng, WALL_BEHIND_M) for _ in range(24)]
    elif place == "doorway":
        return _perform_in_doorway(stage, motion)
    elif isinstance(place, str):
        spots = spots_at(stage, place)
    else:
        spots, anchor_s = [Spot(*place, angle) for angle in rng.uniform(-math.pi, math.pi, 48)], down_s
    return stage.perform(
        motion, spots, mirror=rng.random() < 0.5, anchor_s=anchor_s, walk_there=kind != "found_down"
    )


def _perform_in_doorway(stage: Stage, motion: MotionClip) -> float:
    """Coming or going. The trunk ends inside, and the rest may lie across the threshold."""
    rng, door, joints_m = stage.rng, stage.room.door, motion.joints_m()
    pelvis_m = joints_m[:, JOINT["pelvis"]]
    start = door.turned(math.pi * stage.is_inside + rng.uniform(-0.4, 0.4))
    inward_m = body.relative_to(body.placed(pelvis_m, start), door)[:, 1].min()
    inside = door.ahead(rng.uniform(0.05, 0.3) - inward_m)
    start_s = stage.perform(motion, [Spot(inside.x_m, inside.y_m, start.heading_rad)], mirror=False)
    stage.mark_doorway(start_s, within_m=0.8)
    return start_s


def _stay_upright(stage: Stage) -> None:
    end_s = stage.now_s + 12
    while stage.now_s < end_s:
        name = str(stage.rng.choice(["stand", "stand", "reach"]))
        do(stage, name, min(stage.rng.uniform(3, 8), end_s - stage.now_s + 1.5))
