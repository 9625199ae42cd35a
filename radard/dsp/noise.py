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
from radard.radar.profile import RadarProfile

SETTLES_S = 2.0
COLOUR_SETTLES_S = 60.0  # it is the receiver's own, and all but constant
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
        self._frames = 0.0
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

        losses, quiet = self._fit(self._mean, self._frames)
        self._losses *= math.exp(-frames * self._frame_period_s / COLOUR_SETTLES_S)
        self._losses += losses * self._frames  # the first, rough means count for less
        best = int(self._losses.argmin())
        whitened = self._mean / self._colours[best]
        return Noise(whitened[:, quiet[best]].mean(axis=1), self._grid_colours[best])

    def at_once(self, probes: np.ndarray, frames: int = 1) -> np.ndarray:
        """(rx,) as `Noise.counts2`, from these frames alone: rougher, and with no memory."""
        losses, quiet = self._fit(probes, frames)
        best = int(losses.argmin())
        return (probes / self._colours[best])[:, quiet[best]].mean(axis=1)

    def _fit(self, probes: np.ndarray, frames: float) -> tuple[np.ndarray, np.ndarray]:
        """For each colour: its misfit, and which of the (speeds, probed bins) cells hold only noise."""
        probes = probes + np.float32(1e-6)
        power = (probes / np.median(probes, axis=(1, 2), keepdims=True)).sum(axis=0)  # each antenna has a say
        excess = (np.log(power) - self._log_colours).reshape(len(self._colours), -1)
        rank = int(QUIET_SHARE * power.size)
        excess -= np.partition(excess, rank)[:, rank, None]
        most = QUIET_WITHIN_SIGMAS * math.hypot((frames * len(probes)) ** -0.5, COLOUR_MISFIT)
        # A quantile's loss, but capped: an echo says nothing of the floor beneath it.
        loss = np.maximum(np.minimum(excess, most), excess * np.float32(1 - 1 / QUIET_SHARE)).sum(axis=1)
        return loss, (excess < most).reshape(-1, *power.shape)
