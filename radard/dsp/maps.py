"""The model's input."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes

ANGLES_FADE_IN_DB = (5.0, 15.0)
HEIGHT_LIMITS_M = (-1.5, 2.0)  # about MID_HEIGHT_M; beyond them lie only ghosts


def radar_map(echoes: Echoes, positions_m: np.ndarray | None) -> np.ndarray:
    """float32 of grid.MAP_SHAPE. Missing antennas repeat those present."""
    channels = np.zeros(grid.MAP_SHAPE, np.float32)
    decibels = channels[:4]
    for index in range(3):
        np.maximum(echoes.power[index % len(echoes.power)], 1, out=decibels[index])
    np.add(echoes.fresh, 1, out=decibels[3])
    np.log10(decibels, out=decibels)
    decibels *= 10
    if positions_m is not None:
        faint_db, clear_db = ANGLES_FADE_IN_DB
        clarity = ((np.maximum(decibels[2], decibels[3]) - faint_db) / (clear_db - faint_db)).clip(0, 1)
        channels[4] = (positions_m[2] - grid.MID_HEIGHT_M).clip(*HEIGHT_LIMITS_M) * clarity
        channels[5] = positions_m[0] / grid.RANGES_M[:, None] * clarity
    return channels
