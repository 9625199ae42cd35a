"""Tells usable frames from broken ones, and says when the room has gone unwatched for too long."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from radard.sensor.profile import ADC_MAX_COUNTS

SATURATED_SHARE = 0.5
GARBAGE_STEP_COUNTS = 600  # random 12-bit values step by 1365 on average, and an empty room by a few
PROBED_CHIRPS, PROBED_SAMPLES = 16, 8
NEAR_RAIL_COUNTS = 200  # garbage and saturation both come this close to the ADC's limits
INSPECT_EVERY_FRAMES = 20
REMEMBERED_FRAMES = 16  # a stuck driver may cycle through several buffers
MOST_MENDED_SHARE = 0.05
GAP_S, GAPS, GAPS_WITHIN_S, GAPS_OVER_S = 1.0, 3, 300.0, 120.0

NO_FRAMES = "no frames come from the sensor"
FROZEN = "the sensor's frames are frozen"
SATURATED = "the sensor is saturated: something may be right in front of it"
GARBAGE = "the sensor's frames are garbage"
BROKEN_UP = "inference has stopped: too many frames are lost to fill a window"
GAPPY = "the sensor's frames keep stopping for seconds: check its cable, its power supply and the CPU load"


def mend_dropouts(counts: np.ndarray) -> np.ndarray | None:
    """The counts with their missing samples filled in from the other chirps, or None if none are missing.

    A sample that was not a number reads 0. Clipping gives zeros too, but never without values near them.
    """
    if counts.ndim != 3 or not counts.size or counts.min() > 0:
        return None
    missing = ~(counts > 0)
    if missing.mean() > MOST_MENDED_SHARE or (counts < NEAR_RAIL_COUNTS)[~missing].any():
        return None
    known = np.where(missing, 0, counts)
    means = known.sum(axis=1, keepdims=True) / np.maximum((~missing).sum(axis=1, keepdims=True), 1)
    return np.rint(np.where(missing, means, known)).astype(np.uint16)


class FrameCheck:
    def __init__(self, shape: tuple[int, int, int]) -> None:
        self._shape = shape
        chirp_step, sample_step = max(shape[1] // PROBED_CHIRPS, 1), max(shape[2] // PROBED_SAMPLES, 1)
        self._probed = np.s_[:, ::chirp_step, sample_step // 2 :: sample_step]
        self._recent: deque[bytes] = deque(maxlen=REMEMBERED_FRAMES)
        self._until_inspection = 0

    def flaw(self, counts: np.ndarray) -> str | None:
        """Why (rx, chirps, samples) counts can't be used. Most frames need only a glance."""
        if counts.shape != self._shape:
            return GARBAGE
        probe = counts[self._probed].copy()
        fingerprint = probe.tobytes()
        is_repeat = fingerprint in self._recent
        self._recent.append(fingerprint)
        self._until_inspection -= 1
        nears_rail = not NEAR_RAIL_COUNTS <= probe.min() <= probe.max() <= ADC_MAX_COUNTS - NEAR_RAIL_COUNTS
        if self._until_inspection > 0 and not (is_repeat or nears_rail):
            return None
        flaw = _inspect(counts, probe) or (FROZEN if is_repeat else None)
        self._until_inspection = 0 if flaw else INSPECT_EVERY_FRAMES
        return flaw


def _inspect(counts: np.ndarray, probe: np.ndarray) -> str | None:
    """One bad antenna is enough, since it spoils every height."""
    if not counts.max() <= ADC_MAX_COUNTS:
        return GARBAGE
    clipped = (probe == 0) | (probe == ADC_MAX_COUNTS)
    if probe.any() and clipped.mean(axis=(1, 2)).max() >= SATURATED_SHARE:
        return SATURATED
    steps_counts = _mean_steps_counts(probe, axis=1)
    if steps_counts.min() == 0:  # a live ADC is never without noise
        return FROZEN
    # A hand close to the sensor also changes much from chirp to chirp, but smoothly along each.
    if steps_counts.max() > GARBAGE_STEP_COUNTS and _mean_steps_counts(counts, 2).max() > GARBAGE_STEP_COUNTS:
        return GARBAGE
    return None


def _mean_steps_counts(counts: np.ndarray, axis: int) -> np.ndarray:
    """(rx,)"""
    return np.abs(np.diff(counts.astype(np.int16), axis=axis)).mean(axis=(1, 2))


class SensorWatch:
    """Only a prediction shows that the whole path works, so only that ends a fault."""

    def __init__(self, fault_s: float, window_s: float) -> None:
        self.frame_flaw: str | None = None
        self.inference_flaw: str | None = None
        self._fault_s = fault_s
        self._window_s = window_s
        self._frame_s: float | None = None
        self._prediction_s: float | None = None
        self._outage: str | None = None  # its reason stands while the first window after it fills
        self._has_had_frames = False
        self._gaps_ended_s = deque([-math.inf] * GAPS, maxlen=GAPS)

    def on_usable_frame(self, now_s: float) -> None:
        if self._has_had_frames and self._frame_s is not None and now_s - self._frame_s >= GAP_S:
            self._gaps_ended_s.append(now_s)
        self._has_had_frames = True
        self._frame_s, self.frame_flaw = now_s, None

    def on_prediction(self, now_s: float) -> None:
        self._prediction_s, self.inference_flaw, self._outage = now_s, None, None

    def fault(self, now_s: float) -> str | None:
        """The reason, once a wait has run out. The first call starts both waits."""
        if self._frame_s is None:
            self._frame_s = now_s
        if self._prediction_s is None:
            self._prediction_s = now_s
        if now_s - self._frame_s >= self._fault_s:
            self._outage = self.frame_flaw or NO_FRAMES
            return self._outage
        if now_s - self._prediction_s >= self._fault_s + self._window_s:
            return self.inference_flaw or self.frame_flaw or self._outage or BROKEN_UP
        if now_s - self._gaps_ended_s[0] < GAPS_WITHIN_S and now_s - self._gaps_ended_s[-1] < GAPS_OVER_S:
            return GAPPY
        return None
