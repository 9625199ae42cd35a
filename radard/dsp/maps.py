"""The model's input."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes
from radard.dsp.positions import positions_m
from radard.sensor.placement import Placement

ANGLES_FADE_IN_DB = (5.0, 15.0)
HEIGHT_LIMITS_M = (-1.5, 2.0)  # about MID_HEIGHT_M; beyond them lie only ghosts
_CELL_RANGES_M = np.repeat(grid.RANGES_M, grid.SPEED_BINS)
_RX = np.arange(3)


def radar_map(echoes: Echoes, placement: Placement | None, reach_m: float) -> np.ndarray:
    """float32 of grid.MAP_SHAPE. Missing antennas repeat those present. With no placement, angles are 0."""
    channels = np.zeros(grid.MAP_SHAPE, np.float32)
    decibels = channels[:4]
    np.maximum(echoes.snr.take(_RX, axis=0, mode="wrap"), 1, out=decibels[:3])
    np.add(echoes.clutter_free, 1, out=decibels[3])
    np.log(decibels, out=decibels)
    decibels *= grid.DB_PER_LOG
    if placement is not None and echoes.cross is not None:
        _add_angles(channels.reshape(len(channels), -1), echoes.cross.reshape(2, -1), placement, reach_m)
    return channels


def _add_angles(channels: np.ndarray, cross: np.ndarray, placement: Placement, reach_m: float) -> None:
    """Only where there is an echo: most cells hold none, and an arc tangent is dear."""
    faint_db, clear_db = ANGLES_FADE_IN_DB
    snr_db = np.maximum(channels[2], channels[3])
    (cells,) = (snr_db > faint_db).nonzero()
    clarity = np.minimum((snr_db[cells] - faint_db) / (clear_db - faint_db), 1)
    ranges_m = _CELL_RANGES_M[cells]
    at_m = positions_m(placement, cross.take(cells, axis=1), ranges_m, reach_m)
    lowest_m, highest_m = HEIGHT_LIMITS_M
    channels[4][cells] = np.minimum(np.maximum(at_m[2] - grid.MID_HEIGHT_M, lowest_m), highest_m) * clarity
    channels[5][cells] = at_m[0] / ranges_m * clarity
