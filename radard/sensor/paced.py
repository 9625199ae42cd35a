"""Slows a recording or a simulation down to the speed of a sensor."""

from __future__ import annotations

import time

from radard.sensor.source import Frame, Source


class PacedSource:
    def __init__(self, source: Source, speed: float = 1.0) -> None:
        self.profile, self.board_id = source.profile, source.board_id
        self._source, self._speed = source, speed
        self._started_s: float | None = None

    def read(self) -> Frame | None:
        frame = self._source.read()
        if frame is not None:
            if self._started_s is None:
                self._started_s = time.monotonic()
            time.sleep(max(0.0, self._started_s + frame.t_s / self._speed - time.monotonic()))
        return frame

    def close(self) -> None:
        self._source.close()
