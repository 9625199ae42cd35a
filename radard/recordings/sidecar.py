"""radard.json: what radard knows of a recording that Infineon's format has no place for."""

from __future__ import annotations

import math
from dataclasses import astuple
from pathlib import Path
from typing import Any, Literal, Optional

from pydantic import Field, ValidationInfo, field_validator

from radard.config.section import Section
from radard.recordings.json_file import read_versioned
from radard.sensor.placement import Placement

SIDECAR_FILE = "radard.json"
SIDECAR_VERSION = 1
# 0.1.0 simulated this board. Later simulations store their whole mounting.
_IDEAL_BOARD = {"mirrored": False, "right_phase_rad": 0.0, "up_phase_rad": 0.0}


class Sidecar(Section):
    version: Literal[1] = 1
    person: Optional[str] = Field(default=None, max_length=64, coerce_numbers_to_str=True)
    simulated: bool = False
    # As declared, which may not be how it hung.
    mounting: Optional[Placement] = Field(default=None, validate_default=True)
    finished: bool = True  # false while it is written, and after a kill or a power cut

    @field_validator("mounting", mode="before")
    @classmethod
    def _left_out_is_the_board_that_recorded(cls, mounting: Any, info: ValidationInfo) -> Any:
        if info.data.get("simulated") and (mounting is None or isinstance(mounting, dict)):
            return {**_IDEAL_BOARD, **(mounting or {})}
        return mounting

    @field_validator("mounting")
    @classmethod
    def _is_in_a_room(cls, mounting: Placement | None) -> Placement | None:
        if mounting and not (0 < mounting.height_m <= 10 and all(map(math.isfinite, astuple(mounting)))):
            raise ValueError("needs finite numbers, and height_m between 0 and 10")
        return mounting


def read_sidecar(path: Path | None) -> Sidecar:
    return read_versioned(Sidecar, path, SIDECAR_VERSION) if path else Sidecar()
