"""The noise floor of each antenna at each range.

It is measured at speeds too fast for a body. Water and quick limbs reach some of those cells, and only
ever add to them, so the floor is the receiver's colour that fits the quiet cells best.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.sensor.profile import RadarProfile

SETTLES_S = 2.0
COLOUR_SETTLES_S = 60.0  # it is the receiver's own, and all but constant
COLOUR_EVERY_S = 2.0  # between fits of it, and more often at first
QUANTISATION_COUNTS2 = 1 / 12
QUIET_SHARE = 0.1  # of the cells, at least, hold nothing but noise
QUIET_WITHIN_SIGMAS = 4.0  # over that quantile
COLOUR_MISFIT = 0.06  # RMS, of the logarithm, that real receivers leave
LOUDEST_STEP = 5.0  # times a cell's mean, so that a burst is soon forgotten
ROUGH_FRAMES = 6  # a mean of so few is no measure of what is loud

# Real recordings: flicker noise at the nearest ranges, the low-pass filter, and the ADC's own white noise.
FLICKER_HZ = 95e3
FLICKER_SHARES = (0.0, -0.3, 0.5, 1.2, 2.2, 3.5)
ROLL_OFF_HZ, ROLL_OFF_ORDER = 540e3, 8  # four poles
WHITE_SHARES = (1.0, 0.6, 0.35, 0.2, 0.1, 0.05, 0.025, 0.01)
QUOTED_AT_HZ = 250e3


@dataclass(frozen=True)
class Noise:
    """An antenna's floor at a range is its `counts2` times the `colour` there."""

    counts2: np.ndarray  # (rx,) power in the middle of the pass band
    colour: np.ndarray  # (RANGE_BINS,)


def _colours(beat_hz: np.ndarray, sample_rate_hz: float) -> np.ndarray:
    """(candidates, frequencies), each 1 at QUOTED_AT_HZ."""
    at_hz = np.append(beat_hz, min(QUOTED_AT_HZ, sample_rate_hz / 4))
    folded_hz = np.abs(at_hz + sample_rate_hz * np.arange(-2, 2)[:, None])
    passed = 1 / (1 + (folded_hz / ROLL_OFF_HZ) ** ROLL_OFF_ORDER)
    flicker = passed[2] * np.exp(-at_hz / FLICKER_HZ)
    # No recording samples slowly enough to show how much of the filter's skirt folds back.
    bands = (passed.sum(axis=0), passed[2])
    colours = np.array(
        [
            white + (1 - white) * band + share * flicker
            for share, white, band in itertools.product(FLICKER_SHARES, WHITE_SHARES, bands)
        ]
    )
    return (colours[:, :-1] / colours[:, -1:]).astype(np.float32)


class NoiseFloor:
    def __init__(self, profile: RadarProfile, probed_bins: np.ndarray) -> None:
        """`probed_bins` are the native range bins that the probes come from."""
        bin_hz = profile.sample_rate_hz / profile.samples_per_chirp
        self._colours = _colours(probed_bins * bin_hz, profile.sample_rate_hz)
        self._log_colours = np.log(self._colours)[:, None]
        grid_bins = np.clip(grid.RANGES_M / profile.range_bin_m, probed_bins[0], probed_bins[-1])
        self._grid_colours = _colours(grid_bins * bin_hz, profile.sample_rate_hz)
        self._settled_frames = SETTLES_S / profile.frame_period_s
        self._frame_period_s = profile.frame_period_s
        self._frames = self._age_s = self._fitted_s = 0.0
        self._best = 0
        self._losses = np.zeros(len(self._colours))
        self._mean: np.ndarray | None = None

    def __call__(self, probes: np.ndarray, frames: int) -> Noise:
        """`probes` is (rx, speeds, probed bins): mean powers over so many new frames."""
        self._frames = min(self._frames + frames, max(self._settled_frames, frames))
        if self._mean is None:
            self._mean = probes.copy()
        if self._frames > ROUGH_FRAMES:
            probes = np.minimum(probes, LOUDEST_STEP * np.maximum(self._mean, QUANTISATION_COUNTS2))
        self._mean += np.float32(frames / self._frames) * (probes - self._mean)

        self._age_s += frames * self._frame_period_s
        since_s = self._age_s - self._fitted_s
        if since_s >= min(COLOUR_EVERY_S, self._fitted_s / 4):
            self._losses *= math.exp(-since_s / COLOUR_SETTLES_S)
            # The first, rough means count for less.
            self._losses += self._losses_of_colours(self._mean, self._frames) * self._frames * since_s
            self._best, self._fitted_s = int(self._losses.argmin()), self._age_s
        return Noise(self._level(self._mean, self._frames, self._best), self._grid_colours[self._best])

    def at_once(self, probes: np.ndarray, frames: int = 1) -> np.ndarray:
        """(rx,) as `Noise.counts2`, from these frames alone: rougher, and with no memory."""
        return self._level(probes, frames, int(self._losses_of_colours(probes, frames).argmin()))

    def _level(self, probes: np.ndarray, frames: float, colour: int) -> np.ndarray:
        """(rx,): the mean of the cells that hold only noise."""
        whitened = (probes / self._colours[colour]).reshape(len(probes), -1)
        power = _blend(whitened)
        rank = int(QUIET_SHARE * len(power))
        quiet = power < np.partition(power, rank)[rank] * math.exp(_quiet_within(frames * len(probes)))
        return whitened @ quiet.astype(np.float32) / np.float32(np.count_nonzero(quiet))

    def _losses_of_colours(self, probes: np.ndarray, frames: float) -> np.ndarray:
        power = _blend(probes.reshape(len(probes), -1)).reshape(probes.shape[1:])
        excess = (np.log(power) - self._log_colours).reshape(len(self._colours), -1)
        rank = int(QUIET_SHARE * power.size)
        excess -= np.partition(excess, rank)[:, rank, None]
        # A quantile's loss, but capped: an echo says nothing of the floor beneath it.
        capped = np.minimum(excess, np.float32(_quiet_within(frames * len(probes))))
        return np.maximum(capped, excess * np.float32(1 - 1 / QUIET_SHARE)).sum(axis=1)


def _blend(powers: np.ndarray) -> np.ndarray:
    """Of (rx, cells), each against its median, so that every antenna has a say."""
    powers, middle = powers + np.float32(1e-6), powers.shape[1] // 2
    return np.reciprocal(np.partition(powers, middle)[:, middle]) @ powers


def _quiet_within(averaged: float) -> float:
    """In the logarithm, for a mean of so many powers."""
    return QUIET_WITHIN_SIGMAS * math.hypot(averaged**-0.5, COLOUR_MISFIT)
