"""Gathers frames into the spectra of one map, and tells a lost frame from a gap."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp.spectra import RangeDoppler, Spectra
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame

LATE_FRAME_PERIODS = 1.8  # a USB board's frames are stamped on arrival, and jitter
BRIDGED_FRAME_PERIODS = 2.5


@dataclass(frozen=True)
class Pooled:
    """All that later stages take from the frames."""

    ends_s: tuple[float, ...]  # a frame longer than a map fills several
    spectra: Spectra
    counts: np.ndarray  # the last frame
    after_gap: bool  # frames were lost since the last map


class Pooler:
    def __init__(self, profile: RadarProfile, map_period_s: float) -> None:
        self.range_doppler = RangeDoppler(profile)
        self._frame_period_s, self._map_period_s = profile.frame_period_s, map_period_s
        self._dopplers: list[np.ndarray] = []
        self._pooled_s = 0.0
        self._last_t_s: float | None = None
        self._after_gap = self._bridged = False

    def push(self, frame: Frame) -> list[Pooled]:
        """A frame stands in for one lost just before it, but not twice running."""
        periods = 1.0 if self._last_t_s is None else (frame.t_s - self._last_t_s) / self._frame_period_s
        is_gap = self._last_t_s is not None and (frame.after_gap or not 0 < periods < LATE_FRAME_PERIODS)
        self._last_t_s = frame.t_s
        self._bridged = LATE_FRAME_PERIODS <= periods < BRIDGED_FRAME_PERIODS and not self._bridged
        if self._bridged:
            return self._add(frame.counts, frame.t_s - self._frame_period_s) + self._add(
                frame.counts, frame.t_s
            )
        if is_gap:
            self._dopplers, self._pooled_s, self._after_gap = [], 0.0, True
        return self._add(frame.counts, frame.t_s)

    def _add(self, counts: np.ndarray, t_s: float) -> list[Pooled]:
        self._dopplers.append(self.range_doppler.doppler(counts))
        self._pooled_s += self._frame_period_s
        # A map ends with the frame that comes closest to its end, so maps keep time at any frame rate.
        due_s = self._map_period_s - min(self._frame_period_s, self._map_period_s) / 2
        ends_s = []
        while self._pooled_s >= due_s:
            self._pooled_s -= self._map_period_s
            ends_s.append(round(t_s + self._frame_period_s - self._pooled_s, 6))
        if not ends_s:
            return []
        pooled = Pooled(tuple(ends_s), self.range_doppler.pool(self._dopplers), counts, self._after_gap)
        self._dopplers, self._after_gap = [], False
        return [pooled]
