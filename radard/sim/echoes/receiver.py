"""From rays to the beat signal at the ADC's input.

A frame is a sum of outer products, one for each ray: its phase along the chirps times its tone along the
samples. Both come from tables. Slow rays change little from chirp to chirp, so a few basis vectors stand in
for all the chirps, and that saves most of the work.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Iterator, NamedTuple

import numpy as np

from radard.sensor.profile import RadarProfile
from radard.sim.echoes.noise import low_pass_power
from radard.sim.echoes.paths import Rays

TONE_STEP_M, FARTHEST_M = 0.0025, 12.0  # only the tone is rounded: the carrier's phase is exact
# The fastest ray that each basis can show, in cycles a chirp. The last shows all, and aliases.
BANDS = (0.002, 0.008, 0.02, 0.04, 0.07, 0.11, 0.17, 0.26, 0.5)
SPEED_STEPS = 1024  # each way, in each band
BASIS_ERROR = 10 ** (-70 / 20)  # under the noise, for the loudest body
ROW_COST_RAYS = 30  # spreading one basis vector over the chirps takes as long as so many rays do
FRAMES_AT_ONCE = 5  # stay in the processor's cache


class _Band(NamedTuple):
    basis: np.ndarray  # (chirps, vectors)
    weights: np.ndarray  # (vectors, speed steps) complex


class _Group(NamedTuple):
    """Rays that share a band."""

    band: _Band
    speed_steps: np.ndarray  # (frames, rays)
    tone_steps: np.ndarray  # (frames, rays)
    signal: np.ndarray  # (frames, rx, rays)


@lru_cache(maxsize=4)
def _tones(profile: RadarProfile) -> np.ndarray:
    """(range steps, 2, samples): the real part and the negated imaginary part, after the IF filters."""
    samples = profile.samples_per_chirp
    cycles_per_sample = np.arange(0, FARTHEST_M, TONE_STEP_M)[:, None] / (profile.range_bin_m * samples)
    beat_hz = cycles_per_sample * profile.sample_rate_hz
    gain = beat_hz / np.hypot(beat_hz, profile.high_pass_hz) * np.sqrt(low_pass_power(beat_hz, profile))
    # The wavelength is mid-sweep's.
    phase = (2 * np.pi * cycles_per_sample * (np.arange(samples) - samples / 2)).astype(np.float32)
    return np.stack([np.cos(phase), -np.sin(phase)], axis=1) * gain[:, None].astype(np.float32)


@lru_cache(maxsize=4)
def _bands(chirps: int) -> list[_Band]:
    bands = []
    for fastest in BANDS:
        cycles = np.linspace(-fastest, fastest, 2 * SPEED_STEPS + 1)
        phasors = np.exp(2j * np.pi * np.outer(np.arange(chirps), cycles))
        basis = np.linalg.eigh(np.real(phasors @ phasors.conj().T))[1][:, ::-1]
        weights = basis.T @ phasors
        left_out = np.cumsum(np.abs(weights[::-1]) ** 2, axis=0)[::-1].max(axis=1) / chirps
        count = np.count_nonzero(left_out > BASIS_ERROR**2)
        bands.append(_Band(basis[:, :count].astype(np.float32), weights[:count].astype(np.complex64)))
    return bands


def beat_signal(rays: Rays, profile: RadarProfile) -> np.ndarray:
    """(frames, rx, chirps, samples) float32 counts. Ranges and speeds alias as they do in the chip."""
    antennas, _, samples = profile.frame_shape
    nothing = np.zeros((len(rays.range_m), antennas, samples), np.float32)
    return np.concatenate(list(beat_blocks(rays, nothing, profile)))


def beat_blocks(rays: Rays, still: np.ndarray, profile: RadarProfile) -> Iterator[np.ndarray]:
    """As `beat_signal`, a few frames at a time. `still` (frames, rx, samples) is added to every chirp."""
    antennas, chirps, samples = profile.frame_shape
    groups, tones = _grouped(rays, profile), _tones(profile)
    basis = np.hstack([np.ones((chirps, 1), np.float32), *(group.band.basis for group in groups)])
    for first in range(0, len(still), FRAMES_AT_ONCE):
        frames = slice(first, first + FRAMES_AT_ONCE)
        count = len(still[frames])
        rows = np.empty((count, basis.shape[1] * antennas, samples), np.float32)
        rows[:, :antennas], row = still[frames], antennas
        for band, speed_steps, tone_steps, signal in groups:
            weights = band.weights.take(speed_steps[frames], axis=1).transpose(1, 0, 2)
            slow = np.multiply(weights[:, :, None], signal[frames, None], order="C").view(np.float32)
            height = len(band.weights) * antennas
            fast = tones.take(tone_steps[frames], axis=0).reshape(count, -1, samples)
            np.matmul(slow.reshape(count, height, -1), fast, out=rows[:, row : row + height])
            row += height
        yield basis @ rows.reshape(count, -1, antennas, samples).transpose(0, 2, 1, 3)


def _grouped(rays: Rays, profile: RadarProfile) -> list[_Group]:
    """The slow rays and the fast ones, parted where that costs least."""
    if not rays.range_m.size:
        return []
    bands = _bands(profile.chirps_per_frame)
    cycles = rays.speed_m_s * np.float32(2 * profile.chirp_period_s / profile.wavelength_m)
    cycles -= np.rint(cycles)
    needed = np.searchsorted(BANDS, np.abs(cycles).max(axis=0))
    fastest, sizes = needed.max(), np.array([len(band.weights) for band in bands])
    slow_rays = np.cumsum(np.bincount(needed, minlength=len(BANDS)))
    fast_rays = len(needed) - slow_rays
    costs = sizes * (slow_rays + ROW_COST_RAYS) + sizes[fastest] * (
        fast_rays + ROW_COST_RAYS * (fast_rays > 0)
    )
    slower = costs.argmin()

    turns = rays.range_m * np.float64(2 / profile.wavelength_m)
    carrier_rad = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
    carrier = np.empty(turns.shape, np.complex64)
    carrier.real, carrier.imag = np.cos(carrier_rad), np.sin(carrier_rad)
    signal = rays.signal * carrier[:, None]
    tone_steps = np.minimum(rays.range_m / TONE_STEP_M + 0.5, FARTHEST_M / TONE_STEP_M - 1).astype(np.intp)
    groups = []
    for band, members in ((slower, needed <= slower), (fastest, needed > slower)):
        if members.any():
            speed_steps = (cycles[:, members] / BANDS[band] + 1) * SPEED_STEPS + 0.5
            parts = speed_steps.astype(np.intp), tone_steps[:, members], signal[:, :, members]
            groups.append(_Group(bands[band], *map(np.ascontiguousarray, parts)))
    return groups
