"""The computer's crystal alone, to time a chip that has a crystal of its own."""

from __future__ import annotations

import time
from time import sleep

__all__ = ["monotonic", "sleep"]


def monotonic() -> float:
    """Time synchronisation slews `time.monotonic` by up to a tenth, far more than two crystals differ."""
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)
