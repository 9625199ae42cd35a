"""What stirs in the empty room: water, fans, cloth and machines. A stronger echo there still counts."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid
from radard.setup.movers import Profiles

LEARN_S = 4.0  # a few swings of a curtain
FADE_S = 40.0  # as long as a door rests between draughts
MARGIN = 3.0  # times its mean, which a swaying thing seldom passes


class ClutterMap:
    def __init__(self) -> None:
        self._level = np.zeros((2, grid.RANGE_BINS), np.float32)
        self._mean = np.zeros_like(self._level)

    def taken_from(self, profiles: Profiles) -> np.ndarray:
        """(2, RANGE_BINS): the power that stands clear of it."""
        return np.maximum(profiles.power - np.float32(MARGIN) * self._level, 0)

    def learn(self, profiles: Profiles) -> None:
        self._mean += np.float32(grid.STEP_S / LEARN_S) * (profiles.power - self._mean)
        self._level = np.maximum(self._level * np.float32(1 - grid.STEP_S / FADE_S), self._mean)
