"""The room's walls, and its zones."""

import re
from typing import Literal, Optional, Tuple

from pydantic import Field, field_validator, model_validator

from radard.config.section import Section

MAX_ZONES = 8
MAX_SIDE_M = 3.0  # a slip of the finger must not silence the whole floor
ROOM_SIDE_M = (0.5, 20.0)
USUAL_LYING_S = {"bath": 1800.0, "bed": 12 * 3600.0}


class RoomConfig(Section):
    x_m: Tuple[float, float]
    y_m: Tuple[float, float]

    @field_validator("x_m", "y_m")
    @classmethod
    def _is_a_side(cls, ends: Tuple[float, float]) -> Tuple[float, float]:
        if not ROOM_SIDE_M[0] <= abs(ends[1] - ends[0]) <= ROOM_SIDE_M[1]:
            raise ValueError("must be two distances in metres, {:g} to {:g} apart".format(*ROOM_SIDE_M))
        return min(ends), max(ends)

    @model_validator(mode="after")
    def _lies_before_the_sensor(self) -> "RoomConfig":
        if not (self.x_m[0] <= 0 <= self.x_m[1] and self.y_m[0] <= 1 <= self.y_m[1] + 0.5):
            raise ValueError(
                "is measured from the sensor: x_m from its left (negative) to its right, y_m outwards"
            )
        return self


class ZoneConfig(Section):
    """Without `x_m` and `y_m`, `radard calibrate` finds where it is."""

    name: str
    kind: Literal["bath", "bed", "ignore"] = "bath"
    lying_s: Optional[float] = Field(default=None, ge=1, le=86_400)
    x_m: Optional[Tuple[float, float]] = None
    y_m: Optional[Tuple[float, float]] = None

    @property
    def longest_lying_s(self) -> float:
        return self.lying_s or USUAL_LYING_S.get(self.kind, 0.0)

    @field_validator("name")
    @classmethod
    def _is_plain(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,32}", name):
            raise ValueError("must be 1 to 32 of A-Z, a-z, 0-9, - and _, such as bath")
        return name

    @field_validator("x_m", "y_m")
    @classmethod
    def _is_a_side(cls, ends: Optional[Tuple[float, float]]) -> Optional[Tuple[float, float]]:
        if ends and not 0 < abs(ends[1] - ends[0]) <= MAX_SIDE_M:
            raise ValueError(f"must be two different distances in metres, at most {MAX_SIDE_M:g} apart")
        return ends and (min(ends), max(ends))

    @model_validator(mode="after")
    def _has_both_sides_or_neither(self) -> "ZoneConfig":
        if (self.x_m is None) != (self.y_m is None):
            raise ValueError("needs both x_m and y_m, or neither")
        if self.kind == "ignore" and (self.x_m is None or self.lying_s):
            raise ValueError("of kind ignore needs x_m and y_m, and takes no lying_s")
        return self


def check_zones(zones: Tuple[ZoneConfig, ...]) -> Tuple[ZoneConfig, ...]:
    if len(zones) > MAX_ZONES:
        raise ValueError(f"may hold at most {MAX_ZONES} zones")
    if len({zone.name for zone in zones}) < len(zones):
        raise ValueError("gives one name to two zones")
    return zones
