"""What stirs here anyway: water, fans, cloth and machines. A stronger echo in the same place still counts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.tracking.profiles import Profiles


@dataclass(frozen=True)
class ClutterParameters:
    learn_s: float = 4.0  # a few swings of a curtain
    fade_s: float = 40.0  # as long as a door rests between draughts
    margin: float = 3.0  # times its mean, which a swaying thing seldom passes
    before_a_body_m: float = 0.5  # its limbs reach so far, and its ghosts fill all that lies behind


class ClutterMap:
    def __init__(self, parameters: ClutterParameters) -> None:
        self._parameters = parameters
        self.level = np.zeros((2, grid.RANGE_BINS), np.float32)
        self._mean = np.zeros_like(self.level)

    def taken_from(self, profiles: Profiles) -> np.ndarray:
        """(2, RANGE_BINS): the power that stands clear of it."""
        return np.maximum(profiles.power - np.float32(self._parameters.margin) * self.level, 0)

    def learn(self, profiles: Profiles, nearest_body_m: float) -> None:
        """Where a body may explain the echo, the level can only fall."""
        p = self._parameters
        is_free = nearest_body_m - p.before_a_body_m > grid.RANGES_M
        power = np.where(is_free, profiles.power, np.minimum(profiles.power, self.level))
        self._mean += np.float32(grid.STEP_S / p.learn_s) * (power - self._mean)
        self.level = np.maximum(self.level * np.float32(1 - grid.STEP_S / p.fade_s), self._mean)

    def expect(self, range_m: float, level_db: float) -> None:
        """Of a fixture that is known from before."""
        near = np.abs(grid.RANGES_M - range_m) <= 2 * grid.RANGE_STEP_M
        self.level = np.maximum(
            self.level, near * np.float32(10 ** (level_db / 10) / self._parameters.margin)
        )
