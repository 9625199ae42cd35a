"""Plays a source that ends again and again, on one clock."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable

from radard.sensor.source import Frame, Source


class RepeatedSource:
    def __init__(self, open_afresh: Callable[[], Source]) -> None:
        self._open_afresh, self._source = open_afresh, open_afresh()
        self.profile, self.board_id = self._source.profile, self._source.board_id
        self._began_s = self._last_s = 0.0

    def read(self) -> Frame | None:
        while (frame := self._source.read()) is None:
            self._source.close()
            self._source, self._began_s = self._open_afresh(), self._last_s + self.profile.frame_period_s
        self._last_s = self._began_s + frame.t_s
        return replace(frame, t_s=self._last_s)

    def close(self) -> None:
        self._source.close()
