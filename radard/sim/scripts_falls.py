"""Visits in which somebody ends up on the floor."""

from __future__ import annotations

import math

import numpy as np

from radard.sim.motion import chores, floor
from radard.sim.motion.activities import do, spots_at
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.descents import FALLS, descend
from radard.sim.motion.person import draw_person
from radard.sim.motion.stage import Stage, draw_spots
from radard.sim.motion.take import Take
from radard.sim.motion.truth import finish
from radard.sim.room import Spot, draw_wall_spot
from radard.sim.visit import Visit

DESCENTS = (*FALLS, "lie_down", "captured")
IN_THE_OPEN = ("trip", "slip", "faint", "lie_down")
FALL_KINDS = (*DESCENTS, "beside_carer", "visitor", "sit_up", "crawl", "twice", "shower")


def fall_visit(stage: Stage, duration_s: float, kind: str | None, at_m: tuple[float, float] | None) -> Visit:
    """`at_m` is where the chest comes to rest, as nearly as the walls allow."""
    rng, take = stage.rng, stage.take()
    kind = kind or take.pick(*(IN_THE_OPEN if at_m else (*DESCENTS, "lie_down")))
    stage.wait(rng.uniform(3, 8))
    if kind == "shower":
        do(stage, "shower", rng.uniform(3, 6))
    else:
        do(stage, take.pick("stand", "reach", "face", "teeth", "hair", "dry"), rng.uniform(2, 4))
    if kind == "twice":
        go_down(stage, take.pick(*IN_THE_OPEN), rng.uniform(18, 22), at_m=at_m)
        _stay_upright(stage)
    descent = (
        kind if kind in DESCENTS else take.pick(*(("slip", "faint") if kind == "shower" else IN_THE_OPEN))
    )
    descend(take, descent)
    down_s = take.now_s
    _on_floor(take, kind, max(18.0, duration_s - 34) + rng.uniform(0, 4), stage)
    gets_up = kind in ("visitor", "sit_up", "twice") or rng.random() < 0.85
    rising_s = take.now_s
    if gets_up:
        floor.get_up(take)
    else:
        floor.lie(take, 10)
    start_s = _place(stage, take, "shower" if kind == "shower" else descent, down_s, at_m)
    episode_m = stage.pieces[-1]
    if gets_up:
        _stay_upright(stage)
    if kind == "beside_carer":
        return finish(stage, _carer(stage, episode_m, start_s + down_s, round(down_s * RATE_HZ)))
    if kind == "visitor":
        return finish(
            stage, _visitor(stage, episode_m, start_s + down_s, start_s + rising_s, round(down_s * RATE_HZ))
        )
    return finish(stage)


def go_down(stage: Stage, kind: str, floor_s: float, at_m: tuple[float, float] | None = None) -> None:
    """A descent, some time on the floor, and getting up."""
    take = stage.take()
    descend(take, kind)
    down_s = take.now_s
    floor.lie(take, floor_s, still_first_s=stage.rng.uniform(0.1, 0.6) * floor_s)
    floor.get_up(take)
    _place(stage, take, kind, down_s, at_m)


def _on_floor(take: Take, kind: str, duration_s: float, stage: Stage) -> None:
    rng = take.rng
    still_s = rng.uniform(4, 25) if rng.random() < 0.8 else 0.5
    if kind == "sit_up":
        floor.lie(take, rng.uniform(8, 16), still_s)
        floor.sit_up(take, rng.uniform(4, 12))
        floor.lie(take, rng.uniform(6, 10), 3)
    elif kind == "crawl":
        floor.lie(take, rng.uniform(4, 14), still_s)
        diagonal_m = math.hypot(stage.room.right_m - stage.room.left_m, stage.room.depth_m)
        floor.crawl(take, float(np.clip(diagonal_m - 3.0, 0.25, rng.uniform(0.6, 1.4))))
        floor.lie(take, rng.uniform(8, 12), 3)
    else:
        floor.lie(take, duration_s + 28 * (kind == "visitor"), still_s)


def _place(stage: Stage, take: Take, kind: str, down_s: float, at_m: tuple[float, float] | None) -> float:
    rng, mirror = stage.rng, stage.rng.random() < 0.5
    if kind == "toilet":
        return stage.perform(take, spots_at(stage, kind), mirror=mirror)
    if kind == "wall_slide":
        spots = [draw_wall_spot(stage.room, rng, 0.17) for _ in range(24)]
        return stage.perform(take, spots, mirror=mirror)
    if at_m is not None:
        spots = [Spot(*at_m, heading_rad) for heading_rad in rng.uniform(-math.pi, math.pi, 48)]
        return stage.perform(take, spots, mirror=mirror, anchor_s=down_s)
    if kind == "shower":
        return stage.perform(take, spots_at(stage, kind), mirror=mirror)
    return stage.perform(take, draw_spots(stage.room, rng, 200), mirror=mirror)


def _stay_upright(stage: Stage) -> None:
    end_s = stage.now_s + 12
    while stage.now_s < end_s:
        do(stage, str(stage.rng.choice(["stand", "stand", "reach", "hair"])), stage.rng.uniform(3, 6))


def second_person(stage: Stage) -> Stage:
    """Somebody fit enough to help, in the same room."""
    people = [draw_person(int(number)) for number in stage.rng.integers(10**6, 10**9, 4)]
    return Stage(stage.room, max(people, key=lambda person: person.tempo), stage.rng)


def _beside(stage: Stage, episode_m: np.ndarray, down: int) -> Spot:
    """Facing the fallen chest from 0.6 to 1.5 m, and out of the body's way."""
    chest_m = episode_m[down - 1, JOINT["chest"], :2]
    points = np.array([(spot.x_m, spot.y_m) for spot in draw_spots(stage.room, stage.rng, 60)])
    distance_m = np.linalg.norm(points - chest_m, axis=1)
    trunk_m = episode_m[:: RATE_HZ // 2, : JOINT["head"] + 1, :2].reshape(-1, 2)
    clearance_m = np.linalg.norm(points[:, None] - trunk_m, axis=2).min(axis=1)
    x_m, y_m = points[(np.minimum(clearance_m, 0.5) + ((distance_m > 0.6) & (distance_m < 1.5))).argmax()]
    return Spot(x_m, y_m, math.atan2(x_m - chest_m[0], chest_m[1] - y_m))


def _carer(resident: Stage, episode_m: np.ndarray, floor_s: float, down: int) -> Stage:
    """Comes in with the resident, and is standing by when they fall."""
    carer, rng = second_person(resident), resident.rng
    carer.wait(rng.uniform(4, 7))
    carer.walk_to(_beside(carer, episode_m, down))
    acts = [(chores.stand_about, floor_s + rng.uniform(3, 12) - carer.now_s)]
    while carer.now_s < resident.now_s:
        take = carer.take()
        act, duration_s = (
            acts.pop()
            if acts
            else (take.pick(chores.stand_about, chores.kneel, chores.bend), rng.uniform(4, 9))
        )
        act(take, duration_s)
        carer.perform(take, [carer.spot])
        if rng.random() < 0.4:
            carer.walk_to(_beside(carer, episode_m, down))
    return carer


def _visitor(resident: Stage, episode_m: np.ndarray, floor_s: float, rising_s: float, down: int) -> Stage:
    """Comes while the resident lies there, bends or kneels by them, and is gone before they rise."""
    visitor, rng = second_person(resident), resident.rng
    visitor.wait(floor_s + rng.uniform(8, 17))
    visitor.walk_to(_beside(visitor, episode_m, down))
    take = visitor.take()
    take.pick(chores.bend, chores.kneel, chores.crouch)(take, np.clip(rising_s - visitor.now_s - 20, 1, 8))
    visitor.perform(take, [visitor.spot])
    visitor.leave()
    return visitor
