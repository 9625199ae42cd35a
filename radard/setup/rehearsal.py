"""An installer who follows the prompts of `radard calibrate`, a little late and not quite to the spot."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, Sequence

import numpy as np

from radard.setup.steps import SiteStep, routine_steps
from radard.sim.motion import chores, floor
from radard.sim.motion.activities import spots_at
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.descents import descend
from radard.sim.motion.person import Person, draw_person
from radard.sim.motion.room import Room, Spot
from radard.sim.motion.stage import OUTSIDE_M, Stage
from radard.sim.motion.truth import finish
from radard.sim.motion.visit import Visit
from radard.sim.scenes.scene import Scene, make_scene

OFF_THE_WALL_M = 0.4
AIM_ERROR_RAD = 0.06
SEEN_BEYOND_DOOR = (0.1, 0.5)  # of amplitude, through an open door or a thin wall


def routine_scene(seed: int, person: int, steps: Sequence[SiteStep] = (), **site_options: Any) -> Scene:
    """`site_options` are make_scene's. Without `steps`, it is the whole routine."""
    site = make_scene("empty", seed, person, **site_options).site
    rng = np.random.default_rng([seed, person, site.seed])
    return Scene(
        _routine_visit(steps or routine_steps(), site.room, draw_person(person), rng, site.yaw_deg), site
    )


def _routine_visit(
    steps: Sequence[SiteStep], room: Room, person: Person, rng: np.random.Generator, yaw_deg: float
) -> Visit:
    """`yaw_deg` is where the sensor points. Installers are fitter than most residents."""
    fit = replace(person, tempo=max(person.tempo, 1.2), walk_m_s=max(person.walk_m_s, 0.8))
    installer = _Installer(Stage(room, fit, rng), math.radians(yaw_deg) + rng.normal(0, AIM_ERROR_RAD))
    end_s, outside = 0.0, None
    for step in steps:
        start_s, end_s = end_s, end_s + step.duration_s
        installer.follow(step, end_s)
        if step.kind == "outside":
            outside = slice(round(start_s * RATE_HZ), round(end_s * RATE_HZ))
    installer.stage.wait(end_s + 0.5 - installer.stage.now_s)
    visit = finish(installer.stage)
    if outside:
        _pace_outside(visit, room, outside, Stage(room, fit, rng))
    return visit


class _Installer:
    """Acts each step together with the getting ready for it."""

    def __init__(self, stage: Stage, aim_rad: float) -> None:
        self.stage = stage
        self._ahead = Spot(0.0, 0.0, aim_rad).ahead(1.5)

    def follow(self, step: SiteStep, end_s: float) -> None:
        stage = self.stage
        if step.kind == "outside":
            stage.wait(end_s + stage.rng.uniform(0.3, 1.5) - stage.now_s)
        elif step.kind == "walk":
            self._walk_round(end_s)
        elif step.kind == "ahead":
            self._stand(self._ahead, end_s)
        elif step.kind in ("left", "right"):  # of somebody who faces the sensor
            self._stand(self._ahead.turned(math.pi / 2).ahead(-1.5 if step.kind == "left" else 1.5), end_s)
        elif step.kind == "sit":
            self._sit(end_s)
        elif step.kind == "lie":
            self._lie(step.place, end_s)
        elif step.kind == "zone":
            self._lie("shower", end_s)

    def _within_walls(self, x_m: float, y_m: float) -> Spot:
        room, gap_m = self.stage.room, OFF_THE_WALL_M
        x_m = min(max(x_m, room.left_m + gap_m), room.right_m - gap_m)
        y_m = min(max(y_m, gap_m), room.depth_m - gap_m)
        clear_y_m = math.sqrt(max(0.8**2 - x_m**2, 0))  # of the sensor
        return Spot(x_m, max(y_m, clear_y_m), math.atan2(x_m, -y_m))

    def _walk_round(self, end_s: float) -> None:
        stage = self.stage
        corners = [self._within_walls(*far) for far in ((-9, -9), (-9, 9), (9, 9), (9, -9))]
        turn = int(stage.rng.integers(4))
        while stage.now_s < end_s - 2.5:
            stage.walk_to(corners[turn % 4])
            turn += 1

    def _stand(self, spot: Spot, end_s: float) -> None:
        stage, motion = self.stage, self.stage.new_motion()
        stage.walk_to(self._within_walls(spot.x_m, spot.y_m))
        chores.wash_body(motion, max(end_s - stage.now_s - 1, 1))
        stage.perform(motion, [stage.spot], walk_there=False)
        stage.wait(end_s - stage.now_s)

    def _sit(self, end_s: float) -> None:
        stage, motion = self.stage, self.stage.new_motion()
        stage.walk_to(spots_at(stage, "toilet")[0])
        seat = chores.sit_down(motion)
        chores.rest(motion, seat, max(end_s - stage.now_s - motion.now_s, 1))
        chores.stand_up(motion, seat)
        stage.perform(motion, [stage.spot], walk_there=False)

    def _lie(self, place: str, end_s: float) -> None:
        stage, room, motion = self.stage, self.stage.room, self.stage.new_motion()
        middle = Spot((room.left_m + room.right_m) / 2, room.depth_m / 2, 0.0)
        near = {"toilet": room.toilet.ahead(0.6), "shower": room.shower, "door": room.door.ahead(0.6)}
        at = near.get(place, middle)
        stage.walk_to(self._within_walls(at.x_m, at.y_m))
        descend(motion, "lie_down")
        down_s = motion.now_s
        motion.hold("FLOOR", max(end_s - stage.now_s - down_s - 1, 1))
        floor.get_up(motion)
        headings_rad = stage.rng.uniform(-math.pi, math.pi, 48)
        stage.perform(motion, [Spot(at.x_m, at.y_m, heading) for heading in headings_rad], anchor_s=down_s)
        stage.wait(end_s + 9 - stage.now_s)


def _pace_outside(visit: Visit, room: Room, during: slice, corridor: Stage) -> None:
    """A stage hides whoever is beyond the walls, so this walk is put in afterwards."""
    waiting = room.door.ahead(-OUTSIDE_M)
    corridor.is_inside, side = True, 1
    while corridor.now_s * RATE_HZ < during.stop - during.start:
        corridor.walk_to(waiting.turned(side * math.pi / 2).ahead(0.9))
        side = -side
    actor = visit.actors[0]
    actor.joints_m[during] = np.concatenate(corridor.pieces)[: during.stop - during.start]
    fading = np.minimum(np.arange(during.stop - during.start), np.arange(during.stop - during.start)[::-1])
    actor.visibility[during] = corridor.rng.uniform(*SEEN_BEYOND_DOOR) * ((fading - 5) / RATE_HZ).clip(0, 1)
