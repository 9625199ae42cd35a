"""A frame, and the one interface behind which live, replayed and simulated sensors stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from radard.radar.profile import RadarProfile


@dataclass(frozen=True)
class Frame:
    t_s: float  # since the source's first frame
    counts: np.ndarray  # (rx, chirps, samples) uint16, 12-bit ADC counts
    after_gap: bool = False  # frames were lost just before this one


class SourceUnavailable(Exception):
    """No frame for now, and reading again may work. The message says what to do."""


class Source(Protocol):
    """Owned by one thread. `read` opens and reopens whatever it needs."""

    @property
    def profile(self) -> RadarProfile:
        """The settings in force: for a live sensor, as read back once it has been opened."""

    @property
    def board_id(self) -> str | None:
        """The board's UUID, where it is known."""

    def read(self) -> Frame | None:
        """The next frame, or None at the end. Only a live sensor waits, or raises SourceUnavailable."""

    def close(self) -> None: ...
