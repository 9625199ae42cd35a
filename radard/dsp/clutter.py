"""Learns the clutter, which moves without going anywhere: water, a fan, a swinging towel."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid

# A fast body soon leaves its range cell, so what stays there is no body. A slow one may take long.
FAST_M_S = 0.6
BRIEF_BLOCK_S, BRIEF_BLOCKS = 0.6, 3
LONG_BLOCK_S, LONG_BLOCKS = 1.0, 8
MEAN_OVER_LOWEST = 4.0  # the most that the clutter's mean lies over its quietest block

_IS_FAST = np.abs(grid.SPEEDS_M_S) >= FAST_M_S
_SLOWEST_FAST_COLUMNS = np.flatnonzero(~_IS_FAST)[[0, -1]] + np.array([-1, 1])


class _LastingLevel:
    """The mean of each cell over a few blocks of maps, as far as the quietest block bears it out."""

    def __init__(self, maps_per_block: int, blocks: int) -> None:
        self._maps_per_block = max(maps_per_block, 1)
        self._means = np.zeros((blocks, grid.RANGE_BINS, grid.SPEED_BINS), np.float32)
        self._sum = np.zeros(self._means.shape[1:], np.float32)
        self._maps_seen = 0
        self.level = self._sum

    def add(self, snr: np.ndarray) -> bool:
        """Whether `level` changed."""
        self._sum += snr
        self._maps_seen += 1
        blocks, rest = divmod(self._maps_seen, self._maps_per_block)
        if blocks == 0:
            self.level = self._sum / self._maps_seen
        elif rest == 0:
            self._means[(blocks - 1) % len(self._means)] = self._sum / self._maps_per_block
            self._sum[:] = 0
            means = self._means[:blocks]
            over_noise = np.maximum(means.min(axis=0) - 1.3, 0)
            self.level = np.minimum(means.sum(axis=0) / len(means), 1.1 + MEAN_OVER_LOWEST * over_noise)
        return blocks == 0 or rest == 0


class ClutterMap:
    def __init__(self, map_period_s: float) -> None:
        self._brief = _LastingLevel(round(BRIEF_BLOCK_S / map_period_s), BRIEF_BLOCKS)
        self._long = _LastingLevel(round(LONG_BLOCK_S / map_period_s), LONG_BLOCKS)
        self._level = np.ones((grid.RANGE_BINS, grid.SPEED_BINS), np.float32)

    def __call__(self, snr: np.ndarray) -> np.ndarray:
        """(RANGE_BINS, SPEED_BINS): the clutter's SNR in each cell, and at least the noise floor of 1."""
        if self._brief.add(snr) | self._long.add(snr):
            brief = self._brief.level
            # Water that has just been turned on covers the slow cells as it does their fast neighbours.
            beside = brief[:, _SLOWEST_FAST_COLUMNS].max(axis=1, keepdims=True)
            level = np.maximum(np.where(_IS_FAST, brief, np.minimum(brief, 2 * beside)), self._long.level)
            self._level = np.maximum(level, 1)
        return self._level
