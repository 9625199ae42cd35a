"""The health of the raw signal, antenna by antenna."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from radard.dsp.noise import NoiseFloor
from radard.dsp.reception import TOO_NOISY, usual_noise_counts
from radard.dsp.spectra import RangeDoppler
from radard.sensor.frame_checks import FrameCheck
from radard.sensor.profile import ADC_MAX_COUNTS, RadarProfile

DEAD_NOISE_COUNTS = 0.25  # below what rounding alone gives a live ADC
TOO_CLIPPED_SHARE = 0.01


@dataclass(frozen=True)
class AntennaQuality:
    antenna: int
    mean_counts: float
    noise_counts: float  # RMS
    clipped_share: float


@dataclass(frozen=True)
class Quality:
    antennas: list[AntennaQuality]
    usual_noise_counts: float
    unusable_frames: dict[str, int]  # by the daemon's reason for dropping them

    def noise_problem(self) -> tuple[str, str] | None:
        """What is wrong, and its remedy."""
        for each in self.antennas:
            if each.noise_counts < DEAD_NOISE_COUNTS:
                return (
                    f"RX{each.antenna} has no noise, so it is dead or frozen",
                    "unplug the board and press the sensor firmly onto it; if that fails, replace it",
                )
            if each.noise_counts > TOO_NOISY * self.usual_noise_counts:
                return (
                    f"RX{each.antenna} has {each.noise_counts:.1f} counts of noise, "
                    f"where {self.usual_noise_counts:.1f} is usual",
                    "try another USB cable and power supply, and move other 60 GHz devices away",
                )
        return None

    def clipping_problem(self) -> tuple[str, str] | None:
        worst = max(self.antennas, key=lambda each: each.clipped_share)
        if worst.clipped_share <= TOO_CLIPPED_SHARE:
            return None
        return (
            f"{worst.clipped_share:.1%} of RX{worst.antenna}'s samples are clipped",
            "clear the half metre in front of the sensor, or lower radar.if_gain_db by 5",
        )


class QualityMeter:
    def __init__(self, profile: RadarProfile) -> None:
        self._profile = profile
        self._range_doppler = RangeDoppler(profile)
        self._noise_floor = NoiseFloor(profile, self._range_doppler.probed_bins)
        self._check = FrameCheck(profile.frame_shape)
        self._flaws: Counter[str] = Counter()
        self._measured: list[np.ndarray] = []

    def push(self, counts: np.ndarray) -> None:
        """One frame's (rx, chirps, samples)."""
        flaw = self._check.flaw(counts)
        if flaw:
            self._flaws[flaw] += 1
        clipped = (counts == 0) | (counts >= ADC_MAX_COUNTS)
        noise = np.sqrt(self._noise_floor(self._range_doppler(counts[None]).probes, 1).counts2)
        self._measured.append(np.stack([counts.mean(axis=(1, 2)), noise, clipped.mean(axis=(1, 2))]))

    def result(self) -> Quality:
        means, noises, clipped = np.stack(self._measured, axis=1)
        columns = (
            means.mean(axis=0).round(1),
            np.median(noises, axis=0).round(2),
            clipped.mean(axis=0).round(6),
        )
        antennas = [
            AntennaQuality(*row)
            for row in zip(self._profile.rx_antennas, *(each.tolist() for each in columns))
        ]
        usual = usual_noise_counts(self._profile)
        return Quality(antennas, round(usual, 2), dict(self._flaws))
