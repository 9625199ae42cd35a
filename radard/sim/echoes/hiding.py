"""What stands between the sensor and a point: a body, the toilet, a bath, a door or a glass screen.

Offsets are (xyz, ...) from the sensor. Losses are there and back, and their edges are soft, as at 5 mm.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radard.sim.motion.room import Room, Spot

EDGE_M = 0.1  # about a Fresnel zone
BATH_WIDTH_M, BATH_LENGTH_M, DOOR_WIDTH_M = 0.72, 1.7, 0.8
PANEL_SHARES = {"bath": 0.3, "screen": 0.3, "door_leaf": 0.25}


@dataclass(frozen=True)
class Panel:
    """Upright, and standing on the floor."""

    name: str
    middle: Spot  # faces across the panel
    width_m: float
    top_m: float
    loss_db: float

    def losses_db(self, offsets_m: np.ndarray, sensor_height_m: float) -> np.ndarray:
        middle = self.middle
        cos, sin = math.cos(middle.heading_rad), math.sin(middle.heading_rad)
        along_m, across_m = cos * offsets_m[0] + sin * offsets_m[1], cos * offsets_m[1] - sin * offsets_m[0]
        middle_along_m, apart_m = cos * middle.x_m + sin * middle.y_m, cos * middle.y_m - sin * middle.x_m
        across_m, apart_m = across_m * math.copysign(1, apart_m), abs(apart_m)
        crossing = apart_m / np.maximum(across_m, 1e-3)  # the share of the way to the point
        within_m = np.minimum(
            self.width_m / 2 - np.abs(along_m * crossing - middle_along_m),
            self.top_m - sensor_height_m - offsets_m[2] * crossing,
        )
        return self.loss_db * _soft(np.minimum(within_m, across_m - apart_m - EDGE_M / 2))


def draw_panels(room: Room, rng: np.random.Generator) -> tuple[Panel, ...]:
    """The bath and the screen stand before the shower's wall. An open door stands into the room."""
    before_shower = room.shower.ahead(BATH_WIDTH_M - 0.5)
    hinge = room.door.turned(rng.choice([-1, 1]) * math.pi / 2).ahead(DOOR_WIDTH_M / 2)
    leaf = Spot(hinge.x_m, hinge.y_m, room.door.heading_rad + rng.uniform(-0.5, 0.5)).ahead(DOOR_WIDTH_M / 2)
    panels = (
        Panel("bath", before_shower, BATH_LENGTH_M, rng.uniform(0.45, 0.62), rng.uniform(8, 35)),
        Panel("screen", before_shower.ahead(0.15), rng.uniform(0.7, 1.4), 1.95, rng.uniform(4, 16)),
        Panel("door_leaf", leaf.turned(math.pi / 2), DOOR_WIDTH_M, 2.0, rng.uniform(5, 22)),
    )
    return tuple(panel for panel in panels if rng.random() < PANEL_SHARES[panel.name])


def share_behind(offsets_m: np.ndarray, centre_m: np.ndarray, radius_m: float) -> np.ndarray:
    """From 0 to 1: how far a ball hides each point."""
    lengths_m = np.sqrt((offsets_m * offsets_m).sum(axis=0))
    along_m = (offsets_m * centre_m).sum(axis=0) / lengths_m
    miss_m = np.sqrt(np.maximum((centre_m * centre_m).sum(axis=0) - along_m * along_m, 0))
    return _soft(np.minimum(radius_m - miss_m, np.minimum(lengths_m - along_m - radius_m / 2, along_m)))


def _soft(within_m: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(within_m / EDGE_M + 0.5, 0), 1)
