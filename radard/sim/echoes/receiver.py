"""From rays to the beat signal at the ADC's input."""

from __future__ import annotations

import numpy as np

from radard.sensor.profile import RadarProfile
from radard.sim.echoes.noise import low_pass_power
from radard.sim.echoes.paths import Rays


def beat_signal(rays: Rays, profile: RadarProfile) -> np.ndarray:
    """(frames, rx, chirps, samples) float32 counts. Ranges and speeds alias as they do in the chip."""
    antennas, chirps, samples = profile.frame_shape
    frames, count = rays.range_m.shape
    cycles_per_sample = rays.range_m / (profile.range_bin_m * samples)
    beat_hz = cycles_per_sample * profile.sample_rate_hz
    high_pass = beat_hz / np.hypot(beat_hz, profile.high_pass_hz)
    low_pass = np.sqrt(low_pass_power(beat_hz, profile))
    signal = rays.signal * (high_pass * low_pass).astype(np.float32)[:, None]

    carrier_rad = (4 * np.pi * rays.range_m / profile.wavelength_m % (2 * np.pi)).astype(np.float32)
    per_chirp_rad = (4 * np.pi * profile.chirp_period_s / profile.wavelength_m * rays.speed_m_s).astype(
        np.float32
    )
    per_sample_rad = (2 * np.pi * cycles_per_sample).astype(np.float32)
    chirp_index = np.arange(chirps, dtype=np.float32)[:, None]
    sample_index = np.arange(samples, dtype=np.float32) - samples / 2  # the wavelength is mid-sweep's

    # The real part of (antenna × Doppler) · range, as one real matrix product a frame.
    beat = np.empty((frames, antennas * chirps, samples), np.float32)
    doppler = np.empty((chirps, count), np.complex64)
    tones = np.empty((count, 2, samples), np.float32)
    for frame in range(frames):
        phase = carrier_rad[frame] + chirp_index * per_chirp_rad[frame]
        doppler.real, doppler.imag = np.cos(phase), np.sin(phase)
        phase = per_sample_rad[frame, :, None] * sample_index
        np.cos(phase, out=tones[:, 0])
        np.sin(-phase, out=tones[:, 1])
        slow_time = np.multiply(signal[frame, :, None], doppler, order="C").view(np.float32)
        np.matmul(slow_time.reshape(antennas * chirps, -1), tones.reshape(-1, samples), out=beat[frame])
    return beat.reshape(frames, *profile.frame_shape)
