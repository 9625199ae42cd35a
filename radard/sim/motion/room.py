"""A bathroom's floor plan. The sensor is above the origin: on the wall y = 0, or on the ceiling."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

SIDE_M = (1.8, 4.0)
SENSOR_CLEARANCE_M = 0.4  # on the floor plan, for a sensor that hangs low enough to be walked into
CORNER_M = 0.5  # the middle of a door or fitting is at least this far from a corner
SensorPlace = Literal["wall", "mid_wall", "corner", "ceiling"]


@dataclass(frozen=True)
class Spot:
    """Where the pelvis is when somebody uses a fitting, and the way they face (0 is +y, anticlockwise)."""

    x_m: float
    y_m: float
    heading_rad: float

    def ahead(self, distance_m: float) -> Spot:
        x_m = self.x_m - distance_m * math.sin(self.heading_rad)
        return Spot(x_m, self.y_m + distance_m * math.cos(self.heading_rad), self.heading_rad)

    def turned(self, angle_rad: float) -> Spot:
        return Spot(self.x_m, self.y_m, self.heading_rad + angle_rad)


@dataclass(frozen=True)
class Room:
    left_m: float  # x of the left wall: negative
    right_m: float
    depth_m: float
    ceiling_m: float
    door: Spot  # in the wall, facing into the room
    toilet: Spot
    basin: Spot
    shower: Spot
    near_m: float = 0.0  # y of the near wall: negative under a sensor on the ceiling
    clearance_m: float = SENSOR_CLEARANCE_M
    seen_beyond_door: float = 0.0  # of amplitude, where it stands open; under 0.5, which means inside

    def beyond_walls_m(self, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        """How far points are outside the nearest wall: negative inside."""
        across = np.maximum(self.left_m - x_m, x_m - self.right_m)
        return np.maximum(across, np.maximum(self.near_m - y_m, y_m - self.depth_m))


def draw_wall_spot(room: Room, rng: np.random.Generator, inset_m: float) -> Spot:
    """Somewhere `inset_m` from any wall, with the back to it."""
    x_m = rng.uniform(room.left_m + CORNER_M, room.right_m - CORNER_M)
    y_m = rng.uniform(room.near_m + CORNER_M, room.depth_m - CORNER_M)
    walls = (
        Spot(x_m, room.near_m, 0.0),
        Spot(room.right_m, y_m, math.pi / 2),
        Spot(x_m, room.depth_m, math.pi),
        Spot(room.left_m, y_m, -math.pi / 2),
    )
    return walls[rng.integers(len(walls))].ahead(inset_m)


def draw_room(
    rng: np.random.Generator,
    *,
    width_m: float | None = None,
    depth_m: float | None = None,
    sensor: SensorPlace = "wall",
    clearance_m: float = SENSOR_CLEARANCE_M,
) -> Room:
    drawn_width_m, drawn_depth_m = rng.uniform(*SIDE_M, size=2).tolist()
    width_m, depth_m = width_m or drawn_width_m, depth_m or drawn_depth_m
    left_m, near_m = -width_m / 2, 0.0
    if sensor == "wall":
        left_m = -rng.uniform(0.3, width_m - 0.3)
    elif sensor == "corner":
        left_m += rng.choice([-1, 1]) * (width_m / 2 - rng.uniform(0.05, 0.25))
    elif sensor == "ceiling":
        left_m, near_m = -width_m * rng.uniform(0.25, 0.75), -depth_m * rng.uniform(0.1, 0.6)
    ceiling_m, spot = rng.uniform(2.2, 2.8), Spot(0.0, 0.0, 0.0)
    bare = Room(
        left_m, left_m + width_m, near_m + depth_m, ceiling_m, spot, spot, spot, spot, near_m, clearance_m
    )
    entry = free_wall_spot(bare, rng, 0.4, [])
    toilet = free_wall_spot(bare, rng, 0.4, [entry])
    basin = free_wall_spot(bare, rng, 0.68, [entry, toilet])
    shower = free_wall_spot(bare, rng, 0.5, [entry, toilet, basin])
    return replace(bare, door=entry.ahead(-0.4), toilet=toilet, basin=basin.turned(math.pi), shower=shower)


def free_wall_spot(room: Room, rng: np.random.Generator, inset_m: float, taken: list[Spot]) -> Spot:
    """Clear of the sensor, and as clear of the other fittings as a small room allows."""

    def clearance_m(spot: Spot) -> tuple[float, float]:
        from_others_m = [math.hypot(spot.x_m - other.x_m, spot.y_m - other.y_m) for other in taken]
        return min(math.hypot(spot.x_m, spot.y_m), 2.25 * room.clearance_m), min([0.9, *from_others_m])

    return max((draw_wall_spot(room, rng, inset_m) for _ in range(24)), key=clearance_m)
