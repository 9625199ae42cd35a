"""The room's walls and its zones. They change who counts and how long an alarm waits, never a measurement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Tuple

Side = Tuple[float, float]
WALL_MARGIN_M = 0.3  # a place is known no better
UNDER_ANY_BED_M, LYING_BELOW_M = 0.33, 0.85  # of a trunk


@dataclass(frozen=True)
class Area:
    x_m: Side
    y_m: Side

    @classmethod
    def around(cls, x_m: float, y_m: float, margin_m: float, other: Area | None) -> Area:
        """That point, the sensor and the other."""
        x_ends, y_ends = (other.x_m, other.y_m) if other else ((0.0,), (0.0,))
        x_all, y_all = (*x_ends, x_m - margin_m, x_m + margin_m), (*y_ends, y_m + margin_m)
        return cls((round(min(x_all), 2), round(max(x_all), 2)), (round(min(y_all), 2), round(max(y_all), 2)))

    def holds(self, x_m: float, y_m: float, margin_m: float = 0.0) -> bool:
        return all(
            low - margin_m <= at <= high + margin_m for at, (low, high) in ((x_m, self.x_m), (y_m, self.y_m))
        )


@dataclass(frozen=True)
class Zone:
    kind: str  # bath, bed or ignore
    area: Area
    longest_lying_s: float


@dataclass(frozen=True)
class Places:
    room: Area | None = None
    zones: tuple[Zone, ...] = ()

    @property
    def areas(self) -> list[Area]:
        return [*filter(None, [self.room]), *(zone.area for zone in self.zones)]

    def admits(self, x_m: float, y_m: float) -> bool:
        """Whether something that is first seen there may be somebody in this room."""
        is_inside = self.room is None or self.room.holds(x_m, y_m, WALL_MARGIN_M)
        return is_inside and self._zone_at(x_m, y_m, "ignore") is None

    def lying_zone_at(self, x_m: float, y_m: float, height_m: float) -> Zone | None:
        """A body at floor level is not on a bed."""
        return self._zone_at(x_m, y_m, "bath", *["bed"] * (height_m > UNDER_ANY_BED_M))

    def _zone_at(self, x_m: float, y_m: float, *kinds: str) -> Zone | None:
        return next((zone for zone in self.zones if zone.kind in kinds and zone.area.holds(x_m, y_m)), None)
