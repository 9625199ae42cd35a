"""A second person: one who stands by, looks in, or kneels to help."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from radard.sim.motion import chores
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import Spot
from radard.sim.motion.stage import Stage, draw_spots

NEAR_M, CLOSE_M = (0.6, 1.5), (0.4, 0.85)


@dataclass(frozen=True)
class Fallen:
    """What a second person needs to know of the resident."""

    enters_s: float
    floor_s: float
    rising_s: float
    chest_m: np.ndarray  # (xy,) once down
    covered_m: np.ndarray  # (points, xy) of the floor that the trunk passes over


def second_person(stage: Stage) -> Stage:
    """Somebody fit enough to help, in the same room."""
    people = [draw_person(int(number)) for number in stage.rng.integers(10**6, 10**9, 4)]
    fittest = max(people, key=lambda person: person.tempo)
    return Stage(stage.room, replace(fittest, signs=stage.person.signs), stage.rng)


def _beside(
    stage: Stage, chest_m: np.ndarray, covered_m: np.ndarray, apart_m: tuple[float, float] = NEAR_M
) -> Spot:
    """Facing a chest, and out of its body's way."""
    points = np.array([(spot.x_m, spot.y_m) for spot in draw_spots(stage.room, stage.rng, 60)])
    distance_m = np.linalg.norm(points - chest_m, axis=1)
    clearance_m = np.linalg.norm(points[:, None] - covered_m, axis=2).min(axis=1)
    x_m, y_m = points[
        (np.minimum(clearance_m, 0.5) + ((distance_m > apart_m[0]) & (distance_m < apart_m[1]))).argmax()
    ]
    return Spot(x_m, y_m, math.atan2(x_m - chest_m[0], chest_m[1] - y_m))


def standing_by(resident: Stage, fallen: Fallen) -> Stage:
    """Comes in with the resident, and is standing by when they fall."""
    carer, rng = second_person(resident), resident.rng
    carer.wait(fallen.enters_s + rng.uniform(1.5, 2.5))
    carer.walk_to(_beside(carer, fallen.chest_m, fallen.covered_m))
    while carer.now_s < resident.now_s - 5:
        motion = carer.new_motion()
        if carer.now_s < fallen.floor_s:
            chores.stand_about(motion, fallen.floor_s + rng.uniform(3, 12) - carer.now_s)
        else:
            motion.pick(chores.stand_about, chores.kneel, chores.bend)(motion, rng.uniform(4, 9))
        carer.perform(motion, [carer.spot])
        if rng.random() < 0.4:
            carer.walk_to(_beside(carer, fallen.chest_m, fallen.covered_m))
    carer.leave()
    return carer


def looking_in(resident: Stage, fallen: Fallen) -> Stage:
    """Comes while the resident lies there, bends or kneels by them, and is gone before they rise."""
    visitor, rng = second_person(resident), resident.rng
    visitor.wait(fallen.floor_s + rng.uniform(8, 17))
    visitor.walk_to(_beside(visitor, fallen.chest_m, fallen.covered_m))
    motion = visitor.new_motion()
    motion.pick(chores.bend, chores.kneel, chores.crouch)(
        motion, np.clip(fallen.rising_s - visitor.now_s - 20, 1, 8)
    )
    visitor.perform(motion, [visitor.spot])
    visitor.leave()
    return visitor


def helping(resident: Stage, fallen: Fallen) -> Stage:
    """Comes to the fallen, kneels close by until they rise, and stays until they leave."""
    helper, rng = second_person(resident), resident.rng
    helper.wait(fallen.floor_s + rng.uniform(0, 0.4) * (fallen.rising_s - fallen.floor_s))
    kneel_by(helper, fallen.chest_m, fallen.covered_m, fallen.rising_s + rng.uniform(-6, 2))
    motion = helper.new_motion()
    chores.stand_about(motion, resident.now_s - helper.now_s + rng.uniform(-3, 4))
    helper.perform(motion, [helper.spot])
    helper.leave()
    return helper


def kneel_by(helper: Stage, chest_m: np.ndarray, covered_m: np.ndarray, until_s: float) -> None:
    helper.walk_to(_beside(helper, chest_m, covered_m, CLOSE_M))
    motion = helper.new_motion()
    motion.pick(chores.kneel, chores.kneel, chores.crouch, chores.bend)(
        motion, max(until_s - helper.now_s - 4, 2)
    )
    helper.perform(motion, [helper.spot])
