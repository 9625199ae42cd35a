"""The room's walls and its zones. They change who counts and how long an alarm waits, never a measurement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Tuple

Side = Tuple[float, float]


@dataclass(frozen=True)
class Area:
    x_m: Side
    y_m: Side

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

    def zone_at(self, x_m: float, y_m: float, *kinds: str) -> Zone | None:
        return next((zone for zone in self.zones if zone.kind in kinds and zone.area.holds(x_m, y_m)), None)
