"""One map's echoes, in units of the noise floor and before anything is assumed of the mounting."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.dsp.noise import QUANTISATION_COUNTS2, Noise, NoiseFloor
from radard.dsp.slow import SlowFilter, SlowMovement
from radard.dsp.spectra import RangeDoppler, Spectra
from radard.dsp.steady import SteadyMovers
from radard.sensor.profile import RadarProfile

STEADY_MARGIN = 4.5  # speckle seldom lifts a cell this far over its mean
BREATH_MARGIN = 3.0


@dataclass(frozen=True)
class Echoes:
    """All arrays end in (RANGE_BINS, SPEED_BINS). The zero-speed column holds slow movement."""

    power: np.ndarray  # (rx, ...)
    mean_power: np.ndarray  # over the antennas
    fresh: np.ndarray  # what stands clear of the noise and the steady movers; at zero speed, breathing
    steady: np.ndarray  # water, fans and the like; 1 where there is only noise
    cross: np.ndarray | None  # (2, ...): RX1·conj(RX3) and RX2·conj(RX3); None with antennas missing
    noise: Noise
    mean_noise: np.ndarray  # (RANGE_BINS,) in counts², as `cross` is
    slow: SlowMovement

    @property
    def noise_counts(self) -> float:
        """RMS over the antennas."""
        return math.sqrt(max(self.noise.counts2.mean(), QUANTISATION_COUNTS2))


class EchoFinder:
    def __init__(self, profile: RadarProfile, range_doppler: RangeDoppler, map_period_s: float) -> None:
        self.has_angles = range_doppler.has_angles
        to_ranges = range_doppler.to_ranges
        self._slow = SlowFilter(to_ranges, profile.frame_period_s, map_period_s, self.has_angles)
        self._steady = SteadyMovers(max(map_period_s, profile.frame_period_s))
        self._noise_floor = NoiseFloor(profile, range_doppler.probed_bins)

    def __call__(self, spectra: Spectra) -> Echoes:
        """Takes over the spectra's arrays."""
        frames = len(spectra.static)
        slow = self._slow(spectra.static)
        noise = self._noise_floor(spectra.probes, frames)
        floor = np.maximum(noise.counts2, QUANTISATION_COUNTS2)[:, None] * noise.colour
        mean_noise = floor.sum(axis=0) / len(floor)

        power = spectra.power
        power[:, :, grid.STILL] = slow.power
        power /= floor[:, :, None]
        mean_power = power.sum(axis=0) / len(power)
        steady = self._steady(mean_power)
        # Fewer frames and antennas leave more speckle.
        margin = STEADY_MARGIN * max(4 / frames, 1) ** 0.5 * (1 if len(power) == 3 else 1.3)
        fresh = np.maximum(mean_power - np.float32(margin) * steady, 0)
        slow = slow.over(mean_noise)
        fresh[:, grid.STILL] = np.maximum(slow.breath - BREATH_MARGIN, 0)
        if spectra.cross is not None:
            spectra.cross[:, :, grid.STILL] = slow.cross
        return Echoes(power, mean_power, fresh, steady, spectra.cross, noise, mean_noise, slow)

    def skip_gap(self) -> None:
        """The steady movers and the noise outlast a gap; the phase of a breath does not."""
        self._slow.skip_gap()
