"""One map's echoes, in units of the noise floor and before anything is assumed of the mounting."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.dsp.clutter import ClutterMap
from radard.dsp.noise import QUANTISATION_COUNTS2, Noise, NoiseFloor
from radard.dsp.slow import SlowFilter, SlowMovement
from radard.dsp.spectra import RangeDoppler, Spectra
from radard.sensor.profile import RadarProfile

CLUTTER_MARGIN = 4.5  # speckle seldom lifts a cell this far over its mean
BREATH_MARGIN = 3.0


@dataclass(frozen=True)
class Echoes:
    """All arrays end in (RANGE_BINS, SPEED_BINS). The zero-speed column holds slow movement."""

    snr: np.ndarray  # (rx, ...)
    mean_snr: np.ndarray  # over the antennas
    clutter_free: np.ndarray  # what stands clear of the noise and the clutter; at zero speed, breathing
    clutter: np.ndarray  # water, fans and the like; 1 where there is only noise
    cross: np.ndarray | None  # (2, ...): RX1·conj(RX3) and RX2·conj(RX3); None with antennas missing
    noise: Noise
    mean_noise: np.ndarray  # (RANGE_BINS,) in counts², as `cross` is
    slow: SlowMovement

    @property
    def noise_counts(self) -> float:
        """RMS over the antennas."""
        counts2 = self.noise.counts2.tolist()
        return math.sqrt(max(sum(counts2) / len(counts2), QUANTISATION_COUNTS2))


class EchoFinder:
    def __init__(self, profile: RadarProfile, range_doppler: RangeDoppler, map_period_s: float) -> None:
        self.has_angles = range_doppler.has_angles
        self._noise_floor = NoiseFloor(profile, range_doppler.probed_bins)
        self._slow = SlowFilter(profile, range_doppler.to_ranges, map_period_s, self.has_angles)
        self._clutter = ClutterMap(max(map_period_s, profile.frame_period_s))
        antennas = len(profile.rx_antennas)
        self._mean_of_antennas = np.full(antennas, 1 / antennas, np.float32)

    def __call__(self, spectra: Spectra) -> Echoes:
        """Takes over the spectra's arrays."""
        frames, snr = len(spectra.static), spectra.power
        noise = self._noise_floor(spectra.probes, frames)
        floor = np.maximum(noise.counts2, QUANTISATION_COUNTS2)[:, None] * noise.colour
        mean_noise = self._mean_of_antennas.dot(floor)
        slow = self._slow(spectra.static, mean_noise)

        snr[:, :, grid.STILL] = slow.power
        snr *= np.reciprocal(floor)[:, :, None]
        mean_snr = self._mean_of_antennas.dot(snr.reshape(len(snr), -1)).reshape(snr.shape[1:])
        clutter = self._clutter(mean_snr)
        # Fewer frames and antennas leave more speckle.
        margin = CLUTTER_MARGIN * max(4 / frames, 1) ** 0.5 * (1 if len(snr) == 3 else 1.3)
        clutter_free = mean_snr - margin * clutter
        clutter_free[:, grid.STILL] = slow.breath - BREATH_MARGIN
        np.maximum(clutter_free, 0, out=clutter_free)
        if spectra.cross is not None:
            spectra.cross[:, :, grid.STILL] = slow.cross
        return Echoes(snr, mean_snr, clutter_free, clutter, spectra.cross, noise, mean_noise, slow)

    def skip_gap(self) -> None:
        """The clutter and the noise outlast a gap; the phase of a breath does not."""
        self._slow.skip_gap()
