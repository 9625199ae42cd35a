"""A live sensor as a Source: its reader's bytes become frames, on a steady clock."""

from __future__ import annotations

import logging
import math

import numpy as np

from radard.sensor.frame_clock import FrameClock
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame, Reader, Reading, SourceUnavailable

log = logging.getLogger(__name__)

LOG_LOSS_EVERY_S = 60.0


class LiveSource:
    """`profile` is the one expected, until the first frame brings the sensor's own."""

    def __init__(self, reader: Reader, profile: RadarProfile) -> None:
        self.profile = profile
        self.board_id: str | None = None
        self._reader = reader
        self._clock = FrameClock()
        self._has_streamed = self._is_streaming = False
        self._logged_loss_s = -math.inf

    def read(self) -> Frame:
        try:
            reading = self._reader.read()
        except SourceUnavailable:
            self._is_streaming = False
            raise
        self._log(reading)
        after_gap = self._has_streamed and (reading.loss is not None or not self._is_streaming)
        self._has_streamed = self._is_streaming = True
        self.profile, self.board_id = reading.profile, reading.board_id
        t_s = self._clock.stamp(reading.monotonic_s, self.profile.frame_period_s, after_gap)
        return Frame(t_s, _counts(reading), after_gap)

    def close(self) -> None:
        self._is_streaming = False
        self._reader.close()

    def _log(self, reading: Reading) -> None:
        if not self._is_streaming:
            log.info("frames come from the radar %s", reading.board_id or "board")
        elif reading.loss and reading.monotonic_s - self._logged_loss_s >= LOG_LOSS_EVERY_S:
            self._logged_loss_s = reading.monotonic_s
            log.warning("restarted the radar's frames, because %s", reading.loss)


def _counts(reading: Reading) -> np.ndarray:
    """(rx, chirps, samples) uint16. The chip packs two samples in three bytes, and alternates antennas."""
    antennas, chirps, samples = reading.profile.frame_shape
    if not reading.is_packed:
        return np.frombuffer(reading.samples, np.uint16).reshape(antennas, chirps, samples)
    words = len(reading.samples) // 3
    pairs = np.empty((words, 2), np.uint16)
    np.right_shift(np.ndarray(words, ">u2", reading.samples, 0, (3,)), 4, out=pairs[:, 0])
    np.bitwise_and(np.ndarray(words, ">u2", reading.samples, 1, (3,)), 0xFFF, out=pairs[:, 1])
    return np.ascontiguousarray(pairs.reshape(chirps, samples, antennas).transpose(2, 0, 1))
