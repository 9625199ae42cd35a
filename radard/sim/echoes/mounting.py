"""Where installers hang the board, and how well they aim it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from radard.sim.motion.room import SENSOR_CLEARANCE_M, Room, SensorPlace, draw_room

ADVISED_HEIGHT_M, ADVISED_TILT_DEG = 2.0, 35.0
OVERHEAD_M = 2.1  # people pass under a board that hangs higher
SHARES = {"advised": 0.48, "any_wall": 0.27, "study": 0.07, "ceiling": 0.13, "anyhow": 0.05}


class Mounting(NamedTuple):
    name: str
    place: SensorPlace
    height_m: float
    tilt_deg: float

    def draw_room(self, rng: np.random.Generator, depth_m: float | None = None) -> Room:
        clearance_m = SENSOR_CLEARANCE_M * (self.height_m < OVERHEAD_M)
        return draw_room(rng, depth_m=depth_m, sensor=self.place, clearance_m=clearance_m)


def aimed_tilt_deg(height_m: float) -> float:
    """At a trunk 2 m away."""
    return math.degrees(math.atan2(height_m - 0.9, 2.0))


def draw_mounting(rng: np.random.Generator, name: str | None = None) -> Mounting:
    """Centred on the manual's advice, and reaching to the limits of the config."""
    name = name or str(rng.choice(list(SHARES), p=list(SHARES.values())))
    is_in_corner = rng.random() < (0.65 if name == "advised" else 0.3)
    place: SensorPlace = "corner" if is_in_corner else "wall"
    if name == "advised":
        return Mounting(name, place, rng.normal(ADVISED_HEIGHT_M, 0.12), rng.normal(ADVISED_TILT_DEG, 6))
    if name == "any_wall":
        height_m = rng.uniform(0.9, 2.6)
        return Mounting(name, place, height_m, aimed_tilt_deg(height_m) + rng.uniform(-14, 22))
    if name == "study":
        return Mounting(name, place, 1.27, 0.0)
    if name == "ceiling":
        return Mounting(name, "ceiling", rng.triangular(2.15, 2.4, 3.3), min(rng.uniform(55, 125), 90))
    height_m = rng.triangular(0.2, 0.8, 4.0)
    return Mounting(
        name, place, height_m, float(np.clip(aimed_tilt_deg(height_m) + rng.normal(0, 20), -45, 90))
    )
