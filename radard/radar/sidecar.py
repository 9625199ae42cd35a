"""radard.json: what radard knows of a recording that Infineon's format has no place for."""

from __future__ import annotations

import math
from dataclasses import astuple
from pathlib import Path
from typing import Literal, Optional

from pydantic import Field, field_validator

from radard.config.section import Section
from radard.dsp.placement import Placement
from radard.radar.json_file import read_versioned

SIDECAR_FILE = "radard.json"
SIDECAR_VERSION = 1


class Sidecar(Section):
    version: Literal[1] = 1
    person: Optional[str] = Field(default=None, max_length=64, coerce_numbers_to_str=True)
    simulated: bool = False
    mounting: Optional[Placement] = None  # as declared, which may not be how it hung
    finished: bool = True  # false while it is written, and after a kill or a power cut

    @field_validator("mounting")
    @classmethod
    def _is_in_a_room(cls, mounting: Placement | None) -> Placement | None:
        if mounting and not (0 < mounting.height_m <= 10 and all(map(math.isfinite, astuple(mounting)))):
            raise ValueError("needs finite numbers, and height_m between 0 and 10")
        return mounting


def read_sidecar(path: Path) -> Sidecar:
    if not path.exists():
        return Sidecar()
    return read_versioned(Sidecar, path, SIDECAR_VERSION)
