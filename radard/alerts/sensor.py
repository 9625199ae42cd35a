"""Tells usable frames from broken ones, and says when the room has gone unwatched for too long."""

from __future__ import annotations

from collections import deque

import numpy as np

from radard.radar.profile import ADC_MAX_COUNTS

SATURATED_SHARE = 0.5
GARBAGE_STEP_COUNTS = 600  # random 12-bit values step by 1365 on average, and an empty room by a few
PROBED_CHIRPS, PROBED_SAMPLES = 16, 8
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

    def flaw(self, counts: np.ndarray) -> str | None:
        """Why (rx, chirps, samples) counts can't be used. One bad antenna is enough, as it spoils height."""
        if counts.shape != self._shape or (peak := int(counts.max())) > ADC_MAX_COUNTS:
            return GARBAGE
        probe = counts[self._probed].astype(np.int16)
        if peak == ADC_MAX_COUNTS or probe.min() == 0:
            clipped = (probe == 0) | (probe == ADC_MAX_COUNTS)
            if probe.any() and clipped.mean(axis=(1, 2)).max() >= SATURATED_SHARE:
                return SATURATED
        steps = np.abs(probe[:, 1:] - probe[:, :-1]).reshape(len(probe), -1)
        totals = steps.sum(axis=1).tolist()
        fingerprint = probe.tobytes()
        if min(totals) == 0 or fingerprint in self._recent:  # a live ADC is never without noise
            return FROZEN
        self._recent.append(fingerprint)
        if max(totals) > GARBAGE_STEP_COUNTS * steps.shape[1] and _is_jagged(counts):
            return GARBAGE
        return None


def _is_jagged(counts: np.ndarray) -> bool:
    """A hand close to the sensor also changes much from chirp to chirp, but smoothly along each."""
    return bool(np.abs(np.diff(counts.astype(np.int16))).mean(axis=(1, 2)).max() > GARBAGE_STEP_COUNTS)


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
