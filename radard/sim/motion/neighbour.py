"""People who are not in the room: one who goes to bed behind a stud wall, and one who passes the door."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from radard.sim.motion import body
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.curves import between, ease
from radard.sim.motion.person import Person
from radard.sim.motion.postures import SEAT_BEHIND_M
from radard.sim.motion.room import Room, Spot
from radard.sim.motion.seats import lie_on_bed
from radard.sim.motion.stage import Stage
from radard.sim.motion.visit import Actor

WALL_M = 0.1
BED_ALONG_M = 2.5  # in the bedroom's own plan, where the shared wall is y = 0


@dataclass(frozen=True)
class Bedroom:
    wall: Spot  # its far side beside the bed, facing away from the bathroom
    bed_from_wall_m: float
    mattress_m: float
    door_side: float  # -1 or 1, along the wall
    loss_db: float  # through the wall and back


def draw_bedroom(room: Room, rng: np.random.Generator) -> Bedroom:
    """Behind any wall but the sensor's and the door's."""
    x_m, y_m = rng.uniform(room.left_m, room.right_m) / 2, rng.uniform(0.6, 1) * room.depth_m
    walls = [
        Spot(x_m, room.depth_m, 0),
        Spot(room.left_m, y_m, math.pi / 2),
        Spot(room.right_m, y_m, -math.pi / 2),
    ]
    walls = [wall for wall in walls if math.cos(wall.heading_rad - room.door.heading_rad) > -0.5]
    wall = walls[rng.integers(len(walls))].ahead(WALL_M)
    return Bedroom(
        wall, rng.uniform(0.5, 1.0), rng.uniform(0.3, 0.6), rng.choice([-1, 1]), rng.uniform(6, 18)
    )


def neighbour_visit(
    bedroom: Bedroom, person: Person, rng: np.random.Generator, samples: int, enters_s: float
) -> Actor:
    """In bed for as long as lets them be gone by the last sample."""
    person = replace(person, tempo=max(person.tempo, 1.0), walk_m_s=max(person.walk_m_s, 0.7))
    seed = int(rng.integers(2**31))
    spare_s = samples / RATE_HZ - _go_to_bed(bedroom, person, seed, 1, 1).now_s
    enters_s = min(enters_s, spare_s / 2)
    stage = _go_to_bed(bedroom, person, seed, 1 + enters_s, 1 + spare_s - enters_s)
    stage.wait(1)
    actor = stage.actor(samples)
    joints_m = body.placed(actor.joints_m - (BED_ALONG_M, 0, 0), bedroom.wall).astype(np.float32)
    return replace(actor, joints_m=joints_m, kind="neighbour", level_db=-bedroom.loss_db, aid=None)


def _go_to_bed(bedroom: Bedroom, person: Person, seed: int, enters_s: float, sleeps_s: float) -> Stage:
    """With the same seed, all but the two waits takes equally long."""
    door = Spot(BED_ALONG_M + 1.7 * bedroom.door_side, 2.0, bedroom.door_side * math.pi / 2)
    plan = Room(BED_ALONG_M - 1.7, BED_ALONG_M + 1.7, 3.2, 2.5, door, door, door, door)
    stage = Stage(plan, person, np.random.default_rng(seed))
    motion = stage.new_motion()
    lie_on_bed(motion, bedroom.mattress_m, sleeps_s)
    stage.wait(enters_s)
    beside_bed = Spot(BED_ALONG_M, bedroom.bed_from_wall_m + (SEAT_BEHIND_M + 0.2) * person.scale, 0)
    stage.perform(motion, [beside_bed])
    stage.leave()
    return stage


def passer_by(room: Room, person: Person, rng: np.random.Generator, turns: int = 0) -> Actor:
    """Along the corridor, and now and then stopping outside the door or turning back there."""
    outside, side = room.door.ahead(-rng.uniform(0.6, 1.3)), rng.choice([-1, 1])
    middle = outside.turned(side * math.pi / 2)
    stage = Stage(Room(-9, 9, 9, room.ceiling_m, middle, middle, middle, middle, -9, 0.0), person, rng)
    stage.spot, stage.is_inside = middle.ahead(-1.8), True
    if rng.random() < 0.3:
        stage.walk_to(outside)
        stage.wait(rng.uniform(0.5, 10))
    for turn in range(turns):
        stage.walk_to(middle.ahead((-1) ** turn * rng.uniform(0.2, 1.2)))
        stage.wait(between(rng, 0.1, 4))
    stage.walk_to(middle.ahead(1.8))
    actor = stage.actor(len(stage.labels))
    along_m = body.relative_to(actor.joints_m[:, 0], middle)[:, 1]
    seen = max(room.seen_beyond_door, 0.1) * ease(1.6 - np.abs(along_m))
    return replace(actor, visibility=seen.astype(np.float32), kind="neighbour", aid=None)
