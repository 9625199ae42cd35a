"""One map's echoes by range, in the board's own terms: what moves, and what only stirs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes

MOVING, STILL = 0, 1
MOVING_M_S = 0.2  # breathing leaks into the speeds below it
SPLASH_M_S = 0.55  # steady echoes up to this speed show how much water lies at zero speed too
STILL_MARGIN = 3.0  # times the noise and that water, which speckle seldom passes
SPECKLE_OF_ROW, SPECKLE_OF_ALL = 0.2, 0.01  # of running water's echo gets past its steady level

_SPEEDS_M_S = np.abs(grid.SPEEDS_M_S)
_IS_MOVING = (_SPEEDS_M_S > MOVING_M_S).astype(np.float32)
_IS_SPLASH = _IS_MOVING * (_SPEEDS_M_S < SPLASH_M_S)
_STEADY_SUMS = np.stack([_IS_MOVING, _IS_SPLASH / _IS_SPLASH.sum()], axis=1)
_MOVING_SUMS = np.stack([_IS_MOVING, _IS_MOVING * _SPEEDS_M_S**2], axis=1)
_NOISE_OF_ROW = 2 * float(_IS_MOVING.sum())


@dataclass(frozen=True)
class Profiles:
    """Powers are over the noise floor. The last axis is range."""

    power: np.ndarray  # (2, RANGE_BINS): MOVING, and STILL
    cross: np.ndarray  # (2, 2, RANGE_BINS): for each, RX1 and RX2 against RX3; 0 with antennas missing
    speed2_power: np.ndarray  # (RANGE_BINS,): the moving power times its mean square speed


def profiles_of(echoes: Echoes) -> Profiles:
    (moving, speed2_power), (steady, splash) = (
        (echoes.clutter_free @ _MOVING_SUMS).T,
        (echoes.clutter @ _STEADY_SUMS).T,
    )
    water, slow = np.maximum(steady - _NOISE_OF_ROW, 0), echoes.slow
    power = np.empty((2, grid.RANGE_BINS), np.float32)
    power[MOVING] = moving * (moving > SPECKLE_OF_ROW * water + SPECKLE_OF_ALL * water.sum())
    power[STILL] = np.maximum(slow.sway - STILL_MARGIN * splash, 0)
    cross = np.zeros((2, 2, grid.RANGE_BINS), np.complex64)
    if echoes.cross is not None and slow.sway_cross is not None:
        cross[STILL] = slow.sway_cross
        if power[MOVING].any():
            weights = echoes.clutter_free * _IS_MOVING / (np.abs(echoes.cross) + 1e-20)
            cross[MOVING] = (echoes.cross * weights).sum(axis=2)
    return Profiles(power, cross, speed2_power)
