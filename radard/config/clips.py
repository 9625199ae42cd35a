"""Keeping the frames around each alarm, and those that may show a missed fall."""

from pathlib import Path
from typing import Optional

from pydantic import Field

from radard.config.section import Section


class ClipsConfig(Section):
    keep: bool = False
    folder: Optional[Path] = None  # by default, `clips` in the state folder
    max_mb: float = Field(2000, ge=1, le=10_000_000)
    max_days: float = Field(30, gt=0, le=3660)
    packed: bool = False  # a fifth of the size, but only radard reads it
    keep_last_day: bool = False
    last_day_mb: float = Field(2000, ge=100, le=10_000_000)
