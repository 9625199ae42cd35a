"""A bathroom's floor plan. The sensor is at x = 0 on the wall y = 0, and looks along +y."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Spot:
    """Where the pelvis is when somebody uses a fitting, and the way they face (0 is +y, anticlockwise)."""

    x_m: float
    y_m: float
    heading_rad: float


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
