"""The receiver's noise, coloured as in real recordings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import fft

from radard.sensor.profile import RadarProfile

FLICKER_CORNER_HZ = 45e3
MID_BAND_HZ = np.linspace(150e3, 350e3, 9)


@dataclass(frozen=True)
class NoiseColour:
    flicker_db: float  # over mid-band, at the lowest frequencies
    converter_db: float  # the ADC's own white noise against the amplifier's, which the low-pass rolls off
    antennas_db: tuple[float, float, float]


def draw_noise_colour(rng: np.random.Generator) -> NoiseColour:
    antennas_db = rng.uniform(-0.5, 0.5, 3)
    if rng.random() < 0.1:
        antennas_db[rng.integers(3)] += rng.uniform(1, 4.5)
    return NoiseColour(9 * rng.random() ** 2, rng.uniform(-18, -6), tuple(antennas_db.tolist()))


def low_pass_power(frequency_hz: np.ndarray, profile: RadarProfile) -> np.ndarray:
    """The chip's anti-aliasing filter has four poles."""
    return 1 / (1 + (frequency_hz / profile.low_pass_hz) ** 8)


def coloured_noise(
    colour: NoiseColour, profile: RadarProfile, samples: int, rng: np.random.Generator
) -> np.ndarray:
    """(rx, samples) float32, as dense in mid-band as white noise of 1 count. Any stretch of it will do."""

    def density(frequency_hz: np.ndarray) -> np.ndarray:
        aliases_hz = np.abs(frequency_hz + profile.sample_rate_hz * np.arange(-3, 4)[:, None])
        flicker = (10 ** (colour.flicker_db / 10) - 1) / (1 + (aliases_hz / FLICKER_CORNER_HZ) ** 4)
        amplified = ((1 + flicker) * low_pass_power(aliases_hz, profile)).sum(axis=0)
        return amplified + 10 ** (colour.converter_db / 10)

    knots_hz = np.linspace(0, profile.sample_rate_hz / 2, 257)
    shape = np.sqrt(density(knots_hz) / density(MID_BAND_HZ).mean())
    gains = 10 ** (np.array(colour.antennas_db)[np.array(profile.rx_antennas) - 1, None] / 20)
    spectrum = fft.rfft(rng.standard_normal((len(gains), samples), np.float32))
    spectrum *= gains * np.interp(fft.rfftfreq(samples, 1 / profile.sample_rate_hz), knots_hz, shape)
    return fft.irfft(spectrum, samples)
