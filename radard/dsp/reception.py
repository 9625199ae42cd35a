"""Whether usable frames can show a fall: the settings, and each antenna's noise and echoes."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from radard.dsp.noise import QUANTISATION_COUNTS2, NoiseFloor
from radard.dsp.spectra import RangeDoppler, Spectra
from radard.sensor.profile import RadarProfile

LOOK_EVERY_S = 1.0
LOOKS, BAD_LOOKS, GOOD_LOOKS = 10, 5, 3  # so many bad of the last ones begin a fault; good in a row end it
# Measured in real recordings, at these gains.
_GAINS_DB, _NOISE_COUNTS = (23, 38, 48, 55, 60), (1.1, 2.0, 5.4, 9.9, 17.0)  # the last is extrapolated
TOO_NOISY = 4.0  # times the usual, which halves the reach
# An SNR. In noise alone the strongest range stays under 12 dB.
FAINTEST_ECHO_DB = 16.0
CLEAR_MOVEMENT_DB, DEAF_BY_DB = 27.0, 17.0
# What a fall needs: it lasts a second, at up to 2 m/s, and ends 0.6 m below where a seated trunk is.
COARSEST_RANGE_M, COARSEST_SPEED_M_S, SLOWEST_FRAME_S = 0.25, 0.5, 0.2
LEAST_REACH_M, LEAST_TOP_SPEED_M_S = 1.5, 1.0

DROPOUTS = "samples are missing from the sensor's frames: check its cable and power supply"
_NOISY = "far more noise than is usual: check the cable and power supply, and move other 60 GHz devices away"
_DEAF = "only noise, and no echo: press the sensor firmly onto its board, or replace it"


def usual_noise_counts(profile: RadarProfile) -> float:
    return float(np.interp(profile.if_gain_db, _GAINS_DB, _NOISE_COUNTS))


def settings_flaw(profile: RadarProfile) -> str | None:
    shortfalls = {
        "heights need all three antennas": len(profile.rx_antennas) < 3,
        f"ranges come in steps of {profile.range_bin_m:.2f} m": profile.range_bin_m > COARSEST_RANGE_M,
        f"speeds come in steps of {profile.speed_bin_m_s:.1f} m/s": profile.speed_bin_m_s
        > COARSEST_SPEED_M_S,
        f"speeds end at {profile.max_speed_m_s:.1f} m/s": profile.max_speed_m_s < LEAST_TOP_SPEED_M_S,
        f"the reach is {profile.reach_m:.1f} m": profile.reach_m < LEAST_REACH_M,
        f"frames are {profile.frame_period_s:.2f} s apart": profile.frame_period_s > 1.01 * SLOWEST_FRAME_S,
    }
    found = "; ".join(words for words, holds in shortfalls.items() if holds)
    return (
        f"the radar's settings can miss a fall ({found}): remove the config's radar section"
        if found
        else None
    )


class Reception:
    """Looks at a frame a second. Limits are absolute, so a sensor that was never well is found too."""

    def __init__(self, profile: RadarProfile) -> None:
        self.noise_counts: float | None = None
        self.flaw = self._settings_flaw = settings_flaw(profile)
        self._antennas = sorted(profile.rx_antennas)
        self._rows = [profile.rx_antennas.index(antenna) for antenna in self._antennas]
        self._range_doppler = RangeDoppler(profile)
        self._noise_floor = NoiseFloor(profile, self._range_doppler.probed_bins)
        self._most_noise_counts = TOO_NOISY * usual_noise_counts(profile)
        self._looked_s = -math.inf
        self._looks: deque[str | None] = deque(maxlen=LOOKS)
        self._signal_flaw: str | None = None
        self._had_dropouts = False
        self._missed_movements = np.zeros(len(self._antennas), int)
        self._bad = np.zeros(len(self._antennas), bool)

    @property
    def is_clean(self) -> bool:
        """False from the first bad look, so that a restart ends no fault before it is found again."""
        return self._signal_flaw is None and not (self._looks and self._looks[-1])

    @property
    def lacks_antenna(self) -> bool:
        return self._signal_flaw is not None and 0 < self._bad.sum() < len(self._bad)

    def on_frame(self, counts: np.ndarray, t_s: float, had_dropouts: bool) -> np.ndarray:
        """Gives the counts to go on with: a good antenna stands in for a bad one, which would drown it."""
        self._had_dropouts |= had_dropouts
        if not 0 <= t_s - self._looked_s < LOOK_EVERY_S:
            self._looked_s = t_s
            self._judge(self._look(counts))
        if not self.lacks_antenna:
            return counts
        rows = np.array(self._rows)
        counts = counts.copy()
        counts[rows[self._bad]] = counts[rows[~self._bad][0]]
        return counts

    def _look(self, counts: np.ndarray) -> str | None:
        spectra = self._range_doppler(counts[None])
        noise = np.maximum(self._noise_floor.at_once(spectra.probes), QUANTISATION_COUNTS2)
        noise_counts = np.sqrt(noise)
        self.noise_counts = float(noise_counts.max())
        had_dropouts, self._had_dropouts = self._had_dropouts, False
        noisy, deaf = noise_counts > self._most_noise_counts, self._deaf(spectra, noise)
        if not (noisy | deaf).any():
            if had_dropouts:
                self._bad = noisy
            return DROPOUTS if had_dropouts else None
        self._bad = noisy | deaf
        blamed, words = (noisy, _NOISY) if noisy.any() else (deaf, _DEAF)
        names = " and ".join(f"RX{antenna}" for antenna, bad in zip(self._antennas, blamed) if bad)
        return f"{'the sensor' if blamed.all() else names} gives {words}"

    def _deaf(self, spectra: Spectra, noise: np.ndarray) -> np.ndarray:
        """A live antenna always has still echoes. One that has only the chip's leakage misses movement."""
        still = np.abs(spectra.static[0]).max(axis=1) ** 2 / noise
        moving = spectra.power.max(axis=(1, 2)) / noise
        if moving.max() > 10 ** (CLEAR_MOVEMENT_DB / 10):
            missed = moving < min(moving.max() / 10 ** (DEAF_BY_DB / 10), 10 ** (FAINTEST_ECHO_DB / 10))
            self._missed_movements = (self._missed_movements + 1) * missed
        return (still < 10 ** (FAINTEST_ECHO_DB / 10)) | (self._missed_movements >= GOOD_LOOKS)

    def _judge(self, found: str | None) -> None:
        self._looks.append(found)
        if found and sum(map(bool, self._looks)) >= BAD_LOOKS:
            self._signal_flaw = found
        elif self._signal_flaw and not any(list(self._looks)[-GOOD_LOOKS:]):
            self._signal_flaw = None
        self.flaw = self._signal_flaw or self._settings_flaw
