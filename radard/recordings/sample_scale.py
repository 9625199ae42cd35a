"""From a recording's stored samples back to ADC counts."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from radard.common.errors import InputError
from radard.sensor.profile import ADC_MAX_COUNTS

WHOLE_WITHIN_COUNTS = 0.02


class Scale(NamedTuple):
    offset: float
    factor: float

    def unrounded(self, samples: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return (samples + self.offset) * self.factor

    def to_counts(self, samples: np.ndarray) -> np.ndarray:
        """A copy, which is whole but may be out of range."""
        is_float = samples.dtype.kind == "f"
        return np.array(np.rint(self.unrounded(samples)) if is_float else samples, order="C")


COUNTS = Scale(0, 1)
_SDK, _ZERO_TO_ONE = Scale(1, ADC_MAX_COUNTS / 2), Scale(0, ADC_MAX_COUNTS)


def scale_of(frame: np.ndarray, path: Path) -> Scale:
    """The scale on which every sample is a whole count. A guess from their range would halve some levels."""
    if frame.dtype.kind != "f":
        return COUNTS
    if np.isfinite(frame).all():
        for scale in (_SDK, _ZERO_TO_ONE) if np.abs(frame).max() <= 1 else (COUNTS,):
            counts = scale.unrounded(frame)
            if np.abs(counts - np.rint(counts)).max() < WHOLE_WITHIN_COUNTS:
                return scale
    raise InputError(
        f"{path}: holds floats that are no ADC counts, from -1 to 1, 0 to 1 or 0 to {ADC_MAX_COUNTS}: "
        "save the frames as the SDK gives them, with no filtering or averaging"
    )
