"""Learns the things that move without going anywhere: water, a fan, a swinging towel."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid

# A fast body soon leaves its range cell, so what stays there is no body. A slow one may take long.
FAST_M_S = 0.6
FAST_BLOCK_S, FAST_BLOCKS = 0.6, 3
SLOW_BLOCK_S, SLOW_BLOCKS = 1.0, 8

_IS_FAST = np.abs(grid.SPEEDS_M_S) >= FAST_M_S
_LAST_SLOW_COLUMNS = np.flatnonzero(~_IS_FAST)[[0, -1]]


class _LowestBlock:
    """The lowest mean, cell by cell, of the last few blocks of maps."""

    def __init__(self, maps_per_block: int, blocks: int) -> None:
        self._maps_per_block = max(maps_per_block, 1)
        self._means = np.full((blocks, grid.RANGE_BINS, grid.SPEED_BINS), np.inf, np.float32)
        self._sum = np.zeros(self._means.shape[1:], np.float32)
        self._maps_seen = 0
        self.lowest = self._sum

    def add(self, power: np.ndarray) -> bool:
        """Whether `lowest` changed."""
        self._sum += power
        self._maps_seen += 1
        block, rest = divmod(self._maps_seen, self._maps_per_block)
        if block == 0:
            self.lowest = self._sum / self._maps_seen
        elif rest == 0:
            self._means[block % len(self._means)] = self._sum / self._maps_per_block
            self._sum[:] = 0
            self.lowest = self._means.min(axis=0)
        return block == 0 or rest == 0


class SteadyMovers:
    def __init__(self, map_period_s: float) -> None:
        self._fast = _LowestBlock(round(FAST_BLOCK_S / map_period_s), FAST_BLOCKS)
        self._slow = _LowestBlock(round(SLOW_BLOCK_S / map_period_s), SLOW_BLOCKS)
        self._level = np.ones((grid.RANGE_BINS, grid.SPEED_BINS), np.float32)

    def __call__(self, power: np.ndarray) -> np.ndarray:
        """(RANGE_BINS, SPEED_BINS): the steady level of each cell, and at least the noise floor of 1."""
        if self._fast.add(power) | self._slow.add(power):
            # Water that has just been turned on covers the slow cells as it does their fast neighbours.
            beside = self._fast.lowest[:, _LAST_SLOW_COLUMNS + np.array([-1, 1])].max(axis=1, keepdims=True)
            recent = np.where(_IS_FAST, self._fast.lowest, np.minimum(self._fast.lowest, 2 * beside))
            self._level = np.maximum(np.maximum(recent, self._slow.lowest), 1)
        return self._level
