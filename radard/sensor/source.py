"""A frame, and the one interface behind which live, replayed and simulated sensors stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from radard.sensor.profile import RadarProfile

if TYPE_CHECKING:  # the SPI reader's process does without numpy
    import numpy as np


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


class Reading(NamedTuple):
    """A live sensor's frame, as cheaply as its reader can hand it on."""

    profile: RadarProfile  # as achieved
    board_id: str | None
    monotonic_s: float  # when it was measured, or else when it arrived
    samples: bytes
    is_packed: bool  # the chip's own 12-bit stream, and not (rx, chirps, samples) uint16
    loss: str | None  # why frames were lost just before it


class Reader(Protocol):
    """The driver of a live sensor."""

    def read(self) -> Reading:
        """Opens and reopens whatever it needs, or raises SourceUnavailable."""

    def close(self) -> None: ...
