"""The leading body of one map as the board sees it, before anything is assumed of which way is up."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes

NEAREST_BIN = 3
LEADING_SHARE = 0.2  # ghosts come later than the body
BEFORE_BINS, BEHIND_BINS = 2, 6
CLEAR_DB = 20.0
OVER_STEADY = 2.0
ONE_DIRECTION = 0.8  # below this coherence, the cells are of several things
PHASE_NOISE_RAD2 = 0.006
_SQUARED_SPEEDS = grid.SPEEDS_M_S**2


@dataclass(frozen=True)
class Sighting:
    range_m: float
    phasors: tuple[complex, complex]  # RX1 and RX2 against RX3
    level_db: float
    speed_m_s: float  # RMS


class BodyCells:
    def __init__(self, weights: np.ndarray, cross: np.ndarray, rows: slice) -> None:
        """`weights` and `cross` hold the range bins of `rows` only."""
        self._weights, self._ranges_m = weights, grid.RANGES_M[rows]
        self._phasors = (cross / (np.abs(cross) + 1e-20)).reshape(2, -1)
        by_range = weights.sum(axis=1)
        total = float(by_range.sum())
        right, up = (self._phasors @ weights.ravel() / total).tolist()
        self.sighting = Sighting(
            float(by_range @ self._ranges_m) / total,
            (right, up),
            10 * math.log10(total),
            math.sqrt(float(weights.sum(axis=0) @ _SQUARED_SPEEDS) / total),
        )

    def receding(self) -> tuple[float, float]:
        """How range goes with the board's right, and with its up. Weighted by amplitude, so limbs count."""
        weights = np.sqrt(self._weights * (self._weights > 0.003 * self._weights.max())).ravel()
        weights /= weights.sum()
        turns_rad = np.angle(self._phasors * np.conj(self.sighting.phasors)[:, None])
        farther_m = np.repeat(self._ranges_m, grid.SPEED_BINS)
        farther_m = farther_m - farther_m @ weights
        spread_rad2 = (turns_rad**2 @ weights).sum() + PHASE_NOISE_RAD2
        scale = math.sqrt(spread_rad2 * (farther_m**2 @ weights + 1e-6))
        right, up = (turns_rad @ (farther_m * weights) / scale).tolist()
        return right, up


def leading_body(echoes: Echoes, least_db: float = CLEAR_DB) -> BodyCells | None:
    """None without angles, and unless one thing stands clear of the noise and of running water."""
    strength = echoes.fresh[NEAREST_BIN:].sum(axis=1)
    peak = strength.max()
    if echoes.cross is None or peak < 10 ** (least_db / 10) / 2:
        return None
    first = NEAREST_BIN + int((strength >= LEADING_SHARE * peak).argmax())
    rows = slice(max(first - BEFORE_BINS, NEAREST_BIN), first + BEHIND_BINS)
    weights = echoes.fresh[rows]
    weights = weights * ((weights > OVER_STEADY * echoes.steady[rows]) | (grid.SPEEDS_M_S == 0))
    if weights.sum() < 10 ** (least_db / 10):
        return None
    body = BodyCells(weights, echoes.cross[:, rows], rows)
    return body if min(map(abs, body.sighting.phasors)) >= ONE_DIRECTION else None
