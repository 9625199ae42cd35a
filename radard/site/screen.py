"""Takes out of the track what calibration saw while the room was empty: fixed movers, and passers-by."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Sequence

import numpy as np

from radard.dsp.track import Echo, Track
from radard.site.calibration import Calibration, Ignored
from radard.site.floor import WALL_BEYOND_M, Floor

MOVER_RADIUS_M = 0.35
MOVER_MARGIN_DB = 4.0
OUTSIDE_RADIUS_M = 1.0
OUTSIDE_BEYOND_M = WALL_BEYOND_M + 0.1
LOW_M = 0.65
OPEN_AFTER_MOVEMENT_S = 30.0  # longer than a descent takes to become an alarm


class Screen:
    """A low echo is never taken out while it could be the end of a descent."""

    def __init__(self, calibration: Calibration) -> None:
        self._floor = Floor(calibration.floor_m)
        self._movers = _table(calibration.movers)
        self._outside = _table(calibration.outside)
        self._moved_s: float | None = None

    def __call__(self, track: Track, now_s: float, somebody_down: bool) -> Track:
        if self._moved_s is None:  # a descent may have come just before a restart
            self._moved_s = now_s
        spares_low = somebody_down or now_s - self._moved_s < OPEN_AFTER_MOVEMENT_S
        echoes = [track.body, track.breath, track.low_breath, track.mover]
        kept = [None if echo is None or self._is_ignored(echo, spares_low) else echo for echo in echoes]
        body, breath, low_breath, mover = kept
        if kept != echoes:
            body = body or mover or breath or low_breath
            track = replace(track, body=body, mover=mover, breath=breath, low_breath=low_breath)
        if mover and track.moving and not self._is_ignored(mover, spares_low=False):
            self._moved_s = now_s
        return track

    def _is_ignored(self, echo: Echo, spares_low: bool) -> bool:
        if echo.height_m is None or (echo.height_m < LOW_M and spares_low):
            return False
        at_m = np.array([echo.x_m, echo.y_m, echo.height_m])
        if len(self._movers):
            is_near = ((self._movers[:, :3] - at_m) ** 2).sum(axis=1) < MOVER_RADIUS_M**2
            if echo.level_db <= self._movers[is_near, 3].max(initial=-math.inf) + MOVER_MARGIN_DB:
                return True
        return bool(
            len(self._outside)
            and self._floor.beyond_m(at_m[:2]) > OUTSIDE_BEYOND_M
            and ((self._outside[:, :2] - at_m[:2]) ** 2).sum(axis=1).min() < OUTSIDE_RADIUS_M**2
        )


def _table(things: Sequence[Ignored]) -> np.ndarray:
    return np.array([(thing.x_m, thing.y_m, thing.height_m, thing.level_db) for thing in things])
