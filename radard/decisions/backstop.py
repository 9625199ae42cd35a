"""Is something alive on the floor, whatever the network says? It reads only echoes, and learns nothing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from radard.decisions.places import Places
from radard.dsp import grid, profiles
from radard.sensor.placement import Placement

WAIT_S = 180.0
SILENCE_S = 60.0  # a body is heard again sooner, so after it the room is empty
MEAN_S = 6.0
LEAST_SNR_DB = 10.0
ADULT_DB, SPREADING_DB = 22.0, 30.0  # the faintest breath at a metre, and its loss for ten times the range
FLOOR_M, UPRIGHT_M = 0.5, 0.75
WALKED_IN_S = 1.0
NEAREST = 4  # range cells: nearer echoes are the board's own

_ROWS = [profiles.APPROACHING.start + 1, profiles.RECEDING.start + 1, profiles.BREATH]
_GAIN_DB = SPREADING_DB * np.log10(grid.RANGES_M)


class Echo(NamedTuple):
    level_db: float  # as at a metre
    place_m: tuple[float, float, float]


def leading_echoes(rows: np.ndarray, placement: Placement) -> tuple[Echo | None, Echo | None]:
    """The strongest that moves, and the strongest that breathes."""
    clear_db = rows[profiles.CLEAR][_ROWS, NEAREST:] * profiles.FULL_SCALE_DB
    found: list[Echo | None] = []
    for first, levels_db in ((0, clear_db[:2]), (2, clear_db[2:])):
        row, cell = divmod(int(levels_db.argmax()), levels_db.shape[1])
        snr_db, band, cell = float(levels_db[row, cell]), _ROWS[first + row], cell + NEAREST
        if snr_db < LEAST_SNR_DB or snr_db + _GAIN_DB[cell] < ADULT_DB:
            found.append(None)
            continue
        sines = rows[[profiles.RIGHT.start + band, profiles.UP.start + band], cell, None]
        x_m, y_m, z_m = (placement.directions_of(sines)[:, 0] * grid.RANGES_M[cell]).tolist()
        found.append(Echo(snr_db + float(_GAIN_DB[cell]), (x_m, y_m, z_m + placement.height_m)))
    return found[0], found[1]


@dataclass
class Backstop:
    lain_s: float = 0.0
    silent_s: float = 0.0
    walked_s: float = WALKED_IN_S  # of somebody tall, since the room was last empty; at the start, unknown
    place_m: tuple = (0.0, 0.0, 1.0)  # a running mean
    low_share: float = 0.0

    def step(self, rows: np.ndarray, placement: Placement, places: Places) -> bool:
        """Whether it has lasted."""
        mover, breath = leading_echoes(rows, placement)
        echo = mover or breath
        self.silent_s = 0.0 if echo else self.silent_s + grid.STEP_S
        if self.silent_s >= SILENCE_S:
            self.lain_s = self.walked_s = 0.0
        if mover and mover.place_m[2] > UPRIGHT_M:
            self.walked_s += grid.STEP_S
        if echo:
            gain = grid.STEP_S / MEAN_S
            self.place_m = tuple(was + gain * (now - was) for was, now in zip(self.place_m, echo.place_m))
        x_m, y_m, height_m = self.place_m
        if height_m > UPRIGHT_M or self.walked_s < WALKED_IN_S:
            self.lain_s = 0.0
        elif height_m < FLOOR_M and places.admits(x_m, y_m) and not places.lying_zone_at(x_m, y_m, height_m):
            self.lain_s += grid.STEP_S
        return self.lain_s >= WAIT_S and breath is not None and math.isfinite(height_m)
