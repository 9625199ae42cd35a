"""Visits in which somebody ends up on the floor."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Tuple, Union

import numpy as np

from radard.sim.motion import body, chores, floor
from radard.sim.motion.activities import do, spots_at
from radard.sim.motion.clip import FLAT_BELOW_M, JOINT, RATE_HZ
from radard.sim.motion.descents import FALLS, WALL_BEHIND_M, descend
from radard.sim.motion.person import draw_person
from radard.sim.motion.pets import pet_visit
from radard.sim.motion.postures import SEAT_BEHIND_M, lying
from radard.sim.motion.room import Spot, draw_wall_spot
from radard.sim.motion.stage import Stage, draw_spots
from radard.sim.motion.take import Take
from radard.sim.motion.truth import leave_empty, with_bystander
from radard.sim.motion.visit import Visit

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
)
# The least seconds on the floor, so that an alarm has the time that it is allowed.
FLAT_S, DOUBTFUL_S, FOUND_DOWN_S = 18.0, 50.0, 65.0
DOUBTFUL_KINDS = ("beside_carer", "visitor", "sit_up", "crawl")  # and any that ends propped up
EMPTY_BEFORE_S = (2.0, 3.0)  # and then the steps to the door
EMPTY_AFTER_S = 12.0
Place = Union[str, Tuple[float, float]]  # a name that spots_at knows, or where the chest comes to rest


@dataclass(frozen=True)
class _Fallen:
    """What a second person needs to know of the resident."""

    enters_s: float
    floor_s: float
    rising_s: float
    chest_m: np.ndarray  # (xy,) once down
    covered_m: np.ndarray  # (points, xy) of the floor that the trunk passes over


def fall_visit(stage: Stage, duration_s: float, kind: str | None, at_m: tuple[float, float] | None) -> Visit:
    """`at_m` is where the chest comes to rest, as nearly as the walls allow."""
    rng, take = stage.rng, stage.take()
    kind = kind or take.pick(*(IN_THE_OPEN if at_m else (*DESCENTS, "lie_down")))
    place = at_m or ("shower" if kind == "shower" else "anywhere")
    enters_s = rng.uniform(*EMPTY_BEFORE_S)
    descent = _lead_up(stage, kind, enters_s, place)
    take = stage.take()
    if kind == "found_down":
        take.pose = lying(rng.uniform(-math.pi, math.pi), rng.random())
        take.hold("FLOOR", 0.1)
        take.mark("descent", kind, 0.0)
    else:
        descend(take, descent)
    down_s = take.now_s
    _on_floor(take, kind, duration_s - 34, stage)
    rising_s = take.now_s
    floor.get_up(take)
    start_s = _perform(stage, take, descent, down_s, place)
    performed_m = stage.pieces[-1]
    trunk_m = performed_m[:, : JOINT["head"] + 1, :2]
    fallen = _Fallen(
        enters_s,
        start_s + down_s,
        start_s + rising_s,
        trunk_m[round(down_s * RATE_HZ) - 1, JOINT["chest"]],
        trunk_m[:: RATE_HZ // 2].reshape(-1, 2),
    )
    stage.in_wheelchair = False
    do(stage, "stand", rng.uniform(3, 6), place="here", captured=False)
    if kind == "wheelchair":
        take = stage.take()
        chores.sit_down(take)
        stage.perform(take, [body.fit(performed_m[0])[0].ahead(SEAT_BEHIND_M * stage.person.scale)])
        stage.in_wheelchair = True
    others = [_visitor(stage, fallen)] if kind == "visitor" else []
    others += [_carer(stage, fallen)] if kind == "beside_carer" else []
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
    rng, pick = stage.rng, stage.take().pick
    stage.in_wheelchair = kind == "wheelchair"
    stage.wait(enters_s)
    if kind == "wheelchair":
        return kind
    if kind == "shower":
        do(stage, "shower", rng.uniform(3, 6))
        return pick("slip", "faint")
    do(stage, pick("stand", "reach", "face", "teeth", "hair", "dry"), rng.uniform(2, 4))
    if kind == "twice":
        go_down(stage, pick(*IN_THE_OPEN), rng.uniform(18, 22), place)
        _stay_upright(stage)
    return kind if kind in DESCENTS else pick(*IN_THE_OPEN)


def go_down(stage: Stage, kind: str, floor_s: float, place: Place) -> None:
    """A descent, some time on the floor, and getting up."""
    take = stage.take()
    descend(take, kind)
    down_s = take.now_s
    floor.lie(take, floor_s, still_first_s=stage.rng.uniform(0.1, 0.6) * floor_s)
    floor.get_up(take)
    _perform(stage, take, kind, down_s, place)


def _on_floor(take: Take, kind: str, wished_s: float, stage: Stage) -> None:
    rng = take.rng
    propped_up = take.pieces[-1][-1, : JOINT["head"] + 1, 2].max() > FLAT_BELOW_M - 0.02
    least_s = DOUBTFUL_S if propped_up or kind in DOUBTFUL_KINDS else FLAT_S + rng.uniform(0, 5)
    end_s = take.now_s + max(wished_s, FOUND_DOWN_S if kind == "found_down" else least_s) + 0.2
    still_s = rng.uniform(4, 25) if rng.random() < 0.8 else 0.5
    if kind == "sit_up":
        floor.lie(take, rng.uniform(8, 16), still_s)
        floor.sit_up(take, rng.uniform(4, 12))
    elif kind == "crawl":
        floor.lie(take, rng.uniform(4, 14), still_s)
        diagonal_m = math.hypot(stage.room.right_m - stage.room.left_m, stage.room.depth_m)
        floor.crawl(take, float(np.clip(diagonal_m - 3.0, 0.25, rng.uniform(0.6, 1.4))))
    floor.lie(take, max(end_s - take.now_s, 6), 3 if kind in ("sit_up", "crawl") else still_s)


def _perform(stage: Stage, take: Take, kind: str, down_s: float, place: Place) -> float:
    """Falls from the toilet and down a wall have their own places."""
    rng, anchor_s = stage.rng, None
    if kind == "toilet":
        spots = spots_at(stage, kind)
    elif kind == "wall_slide":
        spots = [draw_wall_spot(stage.room, rng, WALL_BEHIND_M) for _ in range(24)]
    elif isinstance(place, str):
        spots = spots_at(stage, place)
    else:
        spots, anchor_s = [Spot(*place, angle) for angle in rng.uniform(-math.pi, math.pi, 48)], down_s
    return stage.perform(
        take, spots, mirror=rng.random() < 0.5, anchor_s=anchor_s, walk_there=kind != "found_down"
    )


def _stay_upright(stage: Stage) -> None:
    end_s = stage.now_s + 12
    while stage.now_s < end_s:
        name = str(stage.rng.choice(["stand", "stand", "reach"]))
        do(stage, name, min(stage.rng.uniform(3, 8), end_s - stage.now_s + 1.5))


def second_person(stage: Stage) -> Stage:
    """Somebody fit enough to help, in the same room."""
    people = [draw_person(int(number)) for number in stage.rng.integers(10**6, 10**9, 4)]
    return Stage(stage.room, max(people, key=lambda person: person.tempo), stage.rng)


def _beside(stage: Stage, fallen: _Fallen) -> Spot:
    """Facing the fallen chest from 0.6 to 1.5 m, and out of the body's way."""
    chest_m = fallen.chest_m
    points = np.array([(spot.x_m, spot.y_m) for spot in draw_spots(stage.room, stage.rng, 60)])
    distance_m = np.linalg.norm(points - chest_m, axis=1)
    clearance_m = np.linalg.norm(points[:, None] - fallen.covered_m, axis=2).min(axis=1)
    x_m, y_m = points[(np.minimum(clearance_m, 0.5) + ((distance_m > 0.6) & (distance_m < 1.5))).argmax()]
    return Spot(x_m, y_m, math.atan2(x_m - chest_m[0], chest_m[1] - y_m))


def _carer(resident: Stage, fallen: _Fallen) -> Stage:
    """Comes in with the resident, and is standing by when they fall."""
    carer, rng = second_person(resident), resident.rng
    carer.wait(fallen.enters_s + rng.uniform(1.5, 2.5))
    carer.walk_to(_beside(carer, fallen))
    while carer.now_s < resident.now_s - 5:
        take = carer.take()
        if carer.now_s < fallen.floor_s:
            chores.stand_about(take, fallen.floor_s + rng.uniform(3, 12) - carer.now_s)
        else:
            take.pick(chores.stand_about, chores.kneel, chores.bend)(take, rng.uniform(4, 9))
        carer.perform(take, [carer.spot])
        if rng.random() < 0.4:
            carer.walk_to(_beside(carer, fallen))
    carer.leave()
    return carer


def _visitor(resident: Stage, fallen: _Fallen) -> Stage:
    """Comes while the resident lies there, bends or kneels by them, and is gone before they rise."""
    visitor, rng = second_person(resident), resident.rng
    visitor.wait(fallen.floor_s + rng.uniform(8, 17))
    visitor.walk_to(_beside(visitor, fallen))
    take = visitor.take()
    take.pick(chores.bend, chores.kneel, chores.crouch)(
        take, np.clip(fallen.rising_s - visitor.now_s - 20, 1, 8)
    )
    visitor.perform(take, [visitor.spot])
    visitor.leave()
    return visitor
