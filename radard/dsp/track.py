"""What the front end knows of the bodies in the room at the end of one map."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Track:
    t_s: float
    moving: bool  # somebody did more than breathe
    range_m: float | None  # of the most evident body
    height_m: float | None  # of its trunk; None when angles are missing or distrusted
