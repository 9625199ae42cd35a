"""manifest.json: what a bundle expects, what it was trained on, and its files' checksums."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any, Dict, Literal, Optional, Tuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

import radard.models
from radard.common.errors import InputError
from radard.dsp import grid

SHIPPED = Path(radard.models.__file__).parent / "bathroom"
FORMAT_VERSION = 2  # a bundle with neither a room-state network nor a lesson is still written as 1
MANIFEST = "manifest.json"
BACKBONE = "backbone.onnx"
HEAD = "head.onnx"
MEMORY = "memory.onnx"
ROOM_STATE, ROOM_STATE_REFERENCE = "room_state.onnx", "room_state_reference.npz"
LESSON_FILES = LESSON, LESSON_REFERENCE, TAUGHT_FOR = "lesson.onnx", "lesson_reference.npz", "lesson.json"
REFERENCE = "reference.npz"
WEIGHTS, ROOM_STATE_WEIGHTS = "weights.npz", "room_state_weights.npz"
ROOM_STATE_FILES = ROOM_STATE, ROOM_STATE_REFERENCE, ROOM_STATE_WEIGHTS
MAX_MANIFEST_BYTES = 1 << 20

GRID = {
    "range_bins": grid.RANGE_BINS,
    "range_step_m": grid.RANGE_STEP_M,
    "speed_bins": grid.SPEED_BINS,
    "speed_step_m_s": grid.SPEED_STEP_M_S,
    "mid_height_m": grid.MID_HEIGHT_M,
}


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: Literal[1, 2]
    labels: Tuple[str, ...] = Field(min_length=2)
    grid: Dict[str, float]
    channels: Tuple[str, ...]
    map_period_s: float = Field(ge=0.01, le=2)
    window_maps: int = Field(ge=1, le=1024)
    stride_maps: int = Field(ge=1)
    memory_windows: Optional[int] = Field(default=None, ge=2)
    trained_on: Dict[str, Any]
    checksums: Dict[str, str]  # SHA-256 by file name

    @property
    def id(self) -> str:
        """Twelve hex digits that change with any graph."""
        names = (BACKBONE, HEAD, MEMORY, ROOM_STATE, LESSON)
        return hashlib.sha256("".join(self.checksums.get(name, "") for name in names).encode()).hexdigest()[
            :12
        ]

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(labels)) < len(labels):
            raise ValueError("a label is listed twice")
        return labels

    @field_validator("checksums")
    @classmethod
    def _names_the_files(cls, checksums: dict[str, str]) -> dict[str, str]:
        optional = (MEMORY, WEIGHTS, *ROOM_STATE_FILES, *LESSON_FILES)
        if set(checksums) - set(optional) != {BACKBONE, HEAD, REFERENCE}:
            raise ValueError(
                f"must list {BACKBONE}, {HEAD}, {REFERENCE}, and besides only {', '.join(optional)}"
            )
        for names in ((ROOM_STATE, ROOM_STATE_REFERENCE), LESSON_FILES):
            if len({name in checksums for name in names}) > 1:
                raise ValueError(f"{' and '.join(names)} go together")
        return checksums

    @model_validator(mode="after")
    def _fits_the_front_end(self) -> Manifest:
        if self.grid != GRID:
            raise ValueError(f"made for the grid {self.grid}, but this radard's maps have {GRID}")
        if self.channels != grid.CHANNELS:
            raise ValueError(f"made for the channels {self.channels}, but maps have {grid.CHANNELS}")
        if (MEMORY in self.checksums) != (self.memory_windows is not None):
            raise ValueError(f"memory_windows and {MEMORY} go together")
        if self.stride_maps > self.window_maps:
            raise ValueError("stride_maps exceeds window_maps, so some maps would never be classified")
        return self


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a model bundle: it has no {MANIFEST}")
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise InputError(f"{path} is larger than a manifest may be (1 MiB)")
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerBundleError(
            f"{folder} has bundle format {version}, and this radard reads {FORMAT_VERSION}: upgrade radard"
        )
    return parse_manifest(fields, path)


def parse_manifest(fields: object, path: Path) -> Manifest:
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        problems = (
            ": ".join([*map(str, problem["loc"]), problem["msg"].replace("Value error, ", "")])
            for problem in error.errors()
        )
        raise InputError(f"{path}: {'; '.join(problems)}") from error


class NewerBundleError(InputError):
    """A later radard wrote this bundle, so it is neither read nor overwritten."""
