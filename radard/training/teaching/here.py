"""Simulated falls in the room that is taught: under its sensor, and at the places that were marked."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from radard.sensor.placement import Placement
from radard.sim.echoes.mounting import Mounting
from radard.sim.echoes.site import draw_site
from radard.sim.motion.person import draw_resident
from radard.sim.motion.room import SensorPlace
from radard.sim.scenes.day import Day
from radard.sim.scenes.falls import IN_THE_OPEN
from radard.sim.scenes.household import FALLS
from radard.sim.scenes.scripts import make_visit
from radard.training.teaching.marks import Mark
from radard.training.teaching.traces import FLOOR_S

TILT_DEG, HEIGHT_M, PLACE_M = 3.0, 0.05, 0.2  # standard deviations
CEILING_TILT_DEG, FROM_A_WALL_M, ROOM_ATTEMPTS = 65.0, 0.3, 50


def fall_here(mark: Mark, rng: np.random.Generator, is_at_the_place: bool) -> Day:
    """Nothing is known of the real walls, so it is in any room that holds the marked place."""
    learnt = mark.view.placement
    # With the phases that `each_profile` assumes, since a clip's profiles are corrected already.
    told = Placement(learnt.height_m, learnt.tilt_deg, learnt.quarter_turns, learnt.mirrored)
    height_m, tilt_deg = rng.normal((told.height_m, told.tilt_deg), (HEIGHT_M, TILT_DEG)).tolist()
    place: SensorPlace = "ceiling" if tilt_deg > CEILING_TILT_DEG else "wall"
    mounting, at_m = Mounting("taught", place, height_m, tilt_deg), rng.normal(mark.place_m, PLACE_M)
    rooms = (mounting.draw_room(rng) for _ in range(ROOM_ATTEMPTS))
    room = min(rooms, key=lambda each: max(float(each.beyond_walls_m(*at_m)), -FROM_A_WALL_M))
    hung = replace(told, height_m=height_m, tilt_deg=tilt_deg)
    site = draw_site(room, rng, "wide_home", mark.radar, mounting, placement=hung, declared=told, yaw_deg=0.0)
    visit = make_visit(
        f"fall:{rng.choice(IN_THE_OPEN)}" if is_at_the_place else str(rng.choice(FALLS)),
        site.room,
        draw_resident(int(rng.integers(2**31))),
        rng,
        at_m=(float(at_m[0]), float(at_m[1])) if is_at_the_place else None,
        floor_s=FLOOR_S,
    )
    return Day(visit, site, ())
