"""What `radard calibrate` found out about one board in one room."""

from __future__ import annotations

import math
from dataclasses import astuple
from typing import Dict, List, Literal, Optional, Tuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from radard.decisions.places import Area
from radard.dsp.static_profile import Picture
from radard.sensor.placement import Placement

VERSION = 2
OUT_OF_DATE = "the calibration is out of date"  # but still in use, so the room is watched
WALL_BEYOND_M = 0.4  # from the middle of a body that walks along it


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Ignored(_Stored):
    """Where something was seen while the room was empty, and how strongly at most. It is only drawn."""

    x_m: float
    y_m: float
    height_m: float
    level_db: float


class Check(_Stored):
    name: str
    passed: bool
    detail: str
    at_m: Optional[Tuple[float, float]] = None


class Calibration(_Stored):
    version: Literal[1, 2] = 2
    date: str
    board_id: Optional[str]
    declared: Placement  # the config's mounting at the time
    placement: Placement
    profile: Optional[Literal["room"]] = None  # takes the place of a configured one that falls short
    noise_counts: float
    reach_m: float  # to the farthest floor
    floor_m: List[Tuple[float, float]] = Field(min_length=3, max_length=200)  # walked on; anticlockwise
    movers: List[Ignored] = Field(max_length=500)
    outside: List[Ignored] = Field(max_length=500)
    zones: Dict[str, Area]
    scenery: Optional[Picture]
    checks: List[Check]
    network_id: Optional[str] = None  # of the room-state network that the places were tried with

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def room(self) -> Area:
        """Around the floor that was walked on."""
        x_m, y_m = (
            (round(min(at_m) - WALL_BEYOND_M, 2), round(max(at_m) + WALL_BEYOND_M, 2))
            for at_m in zip(*self.floor_m)
        )
        return Area(x_m, y_m)

    @field_validator("placement")
    @classmethod
    def _is_in_a_room(cls, placement: Placement) -> Placement:
        if not (0 < placement.height_m <= 5 and all(map(math.isfinite, astuple(placement)))):
            raise ValueError("needs finite numbers, and height_m between 0 and 5")
        return placement
