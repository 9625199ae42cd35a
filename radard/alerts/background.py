"""What stirred before somebody walked in, such as a towel, a door or a pipe, is not that somebody."""

from __future__ import annotations

import itertools
import math
from collections import deque
from dataclasses import replace

from radard.alerts.gait import WALK_S
from radard.alerts.history import TRACKS_PER_S
from radard.dsp.track import Echo, Track

REMEMBERED_S = 90.0
CELL_M = 0.2
LOUDER_DB = 4.0
FEWEST_ECHOES = 4
START_M = 0.6

_AROUND = list(itertools.product((-1, 0, 1), repeat=3))


class Background:
    def __init__(self) -> None:
        self._unattended: deque[Echo | None] = deque(maxlen=round(REMEMBERED_S * TRACKS_PER_S))
        self._loudest_db: dict[tuple[int, ...], float] = {}

    def watch(self, track: Track, is_attended: bool) -> None:
        if is_attended:
            self._unattended.clear()
        elif track.has_heights:
            self._unattended.append(track.body)

    def on_arrival(self, start: Echo) -> None:
        """Only a walk shows that the room was empty, and not at its start, where somebody may have been."""
        # The latest echoes may be the walker's, before the walk was noticed.
        doubtful = max(round(WALK_S * TRACKS_PER_S), len(self._unattended) // 3)
        levels_db: dict[tuple[int, ...], list[float]] = {}
        for echo in list(self._unattended)[:-doubtful]:
            if echo and echo.ground_distance_m(start) > START_M:
                x, y, z = _cell(echo)
                for right, ahead, up in _AROUND:
                    levels_db.setdefault((x + right, y + ahead, z + up), []).append(echo.level_db)
        self._loudest_db = {cell: max(each) for cell, each in levels_db.items() if len(each) >= FEWEST_ECHOES}

    def taken_from(self, track: Track) -> Track:
        if not (self._loudest_db and track.has_heights):
            return track
        echoes = [track.body, track.mover, track.breath]
        body, mover, breath = kept = [None if echo and self._explains(echo) else echo for echo in echoes]
        return track if kept == echoes else replace(track, body=body, mover=mover, breath=breath)

    def _explains(self, echo: Echo) -> bool:
        return echo.level_db < self._loudest_db.get(_cell(echo), -math.inf) + LOUDER_DB


def _cell(echo: Echo) -> tuple[int, ...]:
    return tuple(round(each / CELL_M) for each in (echo.x_m, echo.y_m, echo.height_m or 0))
