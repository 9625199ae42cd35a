"""A bathroom's floor plan. The sensor is at x = 0 on the wall y = 0, and looks along +y."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

SIDE_M = (1.8, 4.0)
CORNER_M = 0.5  # the middle of a door or fitting is at least this far from a corner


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

    def beyond_walls_m(self, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        """How far points are outside the nearest wall: negative inside."""
        across = np.maximum(self.left_m - x_m, x_m - self.right_m)
        return np.maximum(across, np.maximum(-y_m, y_m - self.depth_m))


def draw_wall_spot(room: Room, rng: np.random.Generator, inset_m: float) -> Spot:
    """Somewhere `inset_m` from any wall, with the back to it."""
    x_m = rng.uniform(room.left_m + CORNER_M, room.right_m - CORNER_M)
    y_m = rng.uniform(CORNER_M, room.depth_m - CORNER_M)
    walls = (
        Spot(x_m, 0.0, 0.0),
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
    centred: bool = False,
) -> Room:
    """A random bathroom. `centred` puts the sensor in the middle of its wall."""
    drawn_width_m, drawn_depth_m = rng.uniform(*SIDE_M, size=2).tolist()
    width_m, depth_m = width_m or drawn_width_m, depth_m or drawn_depth_m
    left_m = -width_m / 2 if centred else -rng.uniform(0.3, width_m - 0.3)
    sensor = Spot(0.0, 0.0, 0.0)
    bare = Room(left_m, left_m + width_m, depth_m, rng.uniform(2.2, 2.8), sensor, sensor, sensor, sensor)
    entry = free_wall_spot(bare, rng, 0.4, [])
    toilet = free_wall_spot(bare, rng, 0.4, [entry])
    basin = free_wall_spot(bare, rng, 0.68, [entry, toilet])
    shower = free_wall_spot(bare, rng, 0.5, [entry, toilet, basin])
    return replace(bare, door=entry.ahead(-0.4), toilet=toilet, basin=basin.turned(math.pi), shower=shower)


def free_wall_spot(room: Room, rng: np.random.Generator, inset_m: float, taken: list[Spot]) -> Spot:
    """Clear of the sensor, and as clear of the other fittings as a small room allows."""

    def clearance_m(spot: Spot) -> tuple[float, float]:
        from_others_m = [math.hypot(spot.x_m - other.x_m, spot.y_m - other.y_m) for other in taken]
        return min(math.hypot(spot.x_m, spot.y_m), 0.9), min([0.9, *from_others_m])

    return max((draw_wall_spot(room, rng, inset_m) for _ in range(24)), key=clearance_m)
