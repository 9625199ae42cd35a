"""Tells usable frames from broken ones, and says when the room has gone unwatched for too long."""

from __future__ import annotations

from collections import deque

import numpy as np

from radard.radar.profile import ADC_MAX_COUNTS

SATURATED_SHARE = 0.5
GARBAGE_STEP_COUNTS = 600  # random 12-bit values step by 1365 on average, and an empty room by a few
PROBED_CHIRPS, PROBED_SAMPLES = 16, 8
NEAR_RAIL_COUNTS = 200  # garbage and saturation both come this close to the ADC's limits
INSPECT_EVERY_FRAMES = 20
REMEMBERED_FRAMES = 16  # a stuck driver may cycle through several buffers

NO_FRAMES = "no frames come from the sensor"
FROZEN = "the sensor's frames are frozen"
SATURATED = "the sensor is saturated: something may be right in front of it"
GARBAGE = "the sensor's frames are garbage"
BROKEN_UP = "inference has stopped: too many frames are lost to fill a window"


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
        nears_rail = probe.min() < NEAR_RAIL_COUNTS or probe.max() > ADC_MAX_COUNTS - NEAR_RAIL_COUNTS
        if self._until_inspection > 0 and not (is_repeat or nears_rail):
            return None
        flaw = _inspect(counts, probe) or (FROZEN if is_repeat else None)
        self._until_inspection = 0 if flaw else INSPECT_EVERY_FRAMES
        return flaw


def _inspect(counts: np.ndarray, probe: np.ndarray) -> str | None:
    """One bad antenna is enough, since it spoils every height."""
    if counts.max() > ADC_MAX_COUNTS:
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

    def on_usable_frame(self, now_s: float) -> None:
        self._frame_s, self.frame_flaw = now_s, None

    def on_prediction(self, now_s: float) -> None:
        self._prediction_s, self.inference_flaw = now_s, None

    def fault(self, now_s: float) -> str | None:
        """The reason, once a wait has run out. The first call starts both waits."""
        if self._frame_s is None:
            self._frame_s = now_s
        if self._prediction_s is None:
            self._prediction_s = now_s
        if now_s - self._frame_s >= self._fault_s:
            return self.frame_flaw or NO_FRAMES
        if now_s - self._prediction_s >= self._fault_s + self._window_s:
            return self.inference_flaw or self.frame_flaw or BROKEN_UP
        return None
