"""Range and Doppler FFTs for each antenna, pooled over frames and laid on the physical grid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.fft

from radard.dsp import grid
from radard.radar.profile import RadarProfile

OFFSET_BINS = 2  # the ADC's offset fills these range bins


@dataclass(frozen=True)
class Spectra:
    """Powers are in counts², scaled so that white noise of 1 count RMS gives 1."""

    power: np.ndarray  # (rx, RANGE_BINS, SPEED_BINS), with nothing at zero speed
    cross: np.ndarray | None  # (2, RANGE_BINS, SPEED_BINS): RX1·conj(RX3) and RX2·conj(RX3)
    static: np.ndarray  # (frames, rx, native range bins) complex: each frame's mean chirp
    noise: np.ndarray  # (rx,)


def periodic_hann(length: int) -> np.ndarray:
    return np.hanning(length + 1)[:-1]


def _resampling(wanted: np.ndarray, native: np.ndarray, width: float) -> np.ndarray:
    """(wanted, native) triangular weights. Rows sum to 1, so that the noise floor keeps its level."""
    weights = np.maximum(1 - np.abs(wanted[:, None] - native) / width, 0)
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)).astype(np.float32)


class RangeDoppler:
    def __init__(self, profile: RadarProfile) -> None:
        _, chirps, samples = profile.frame_shape
        self.has_angles = sorted(profile.rx_antennas) == [1, 2, 3]
        self._antenna_order = np.argsort(profile.rx_antennas)
        self._sweeps_down = profile.end_frequency_hz < profile.start_frequency_hz
        window = np.outer(periodic_hann(chirps), periodic_hann(samples))
        self._window = (window / np.linalg.norm(window)).astype(np.float32)

        last_bin = min(samples // 2, int(grid.RANGES_M[-1] / profile.range_bin_m) + 2)
        self._range_bins = slice(OFFSET_BINS, last_bin)
        native_m = np.arange(OFFSET_BINS, last_bin) * profile.range_bin_m
        self.to_ranges = _resampling(grid.RANGES_M, native_m, max(profile.range_bin_m, grid.RANGE_STEP_M))

        native_m_s = np.fft.fftfreq(chirps, 1 / chirps) * profile.speed_bin_m_s
        to_speeds = _resampling(grid.SPEEDS_M_S, native_m_s, max(profile.speed_bin_m_s, grid.SPEED_STEP_M_S))
        to_speeds[grid.STILL] = 0
        fastest = np.abs(native_m_s) >= 0.75 * np.abs(native_m_s).max()
        # The last row averages the speeds that bodies hardly reach, to find the noise.
        self._to_speeds = np.vstack([to_speeds, fastest / fastest.sum()]).astype(np.float32)

    def __call__(self, counts: np.ndarray) -> Spectra:
        """`counts` is (frames, rx, chirps, samples)."""
        frames = len(counts)
        ranges = scipy.fft.rfft(np.multiply(counts, self._window, dtype=np.float32))[..., self._range_bins]
        cells = scipy.fft.fft(ranges.conj() if self._sweeps_down else ranges, axis=2)
        static = cells[:, self._antenna_order, 0]
        # Removes the mean chirp: a Hann window spreads a constant over just three Doppler bins.
        cells[:, :, 1] += 0.5 * cells[:, :, 0]
        cells[:, :, -1] += 0.5 * cells[:, :, 0]
        cells[:, :, 0] = 0

        parts = cells.view(np.float32)
        squares = self._to_speeds @ np.einsum("facr,facr->acr", parts, parts)
        power = (squares[..., ::2] + squares[..., 1::2])[self._antenna_order] / np.float32(frames)
        quartile = power.shape[2] // 4
        noise = np.partition(power[:, -1], quartile)[:, quartile]
        cross = self._cross(cells) / np.float32(frames) if self.has_angles else None
        return Spectra(self.to_ranges @ power[:, :-1].transpose(0, 2, 1), cross, static, noise)

    def _cross(self, cells: np.ndarray) -> np.ndarray:
        rx1, rx2, rx3 = self._antenna_order
        reference = cells[:, rx3].conj()
        products = np.stack([(cells[:, rx1] * reference).sum(0), (cells[:, rx2] * reference).sum(0)])
        by_speed = (self._to_speeds[:-1] @ products.view(np.float32)).view(np.complex64)
        by_range = np.ascontiguousarray(by_speed.transpose(0, 2, 1))
        return (self.to_ranges @ by_range.view(np.float32)).view(np.complex64)
