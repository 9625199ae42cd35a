"""Range and Doppler FFTs for each antenna, pooled over frames and laid on the physical grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Collection

import numpy as np
import scipy.fft

from radard.dsp import grid
from radard.radar.profile import RadarProfile

OFFSET_BINS = 2  # the ADC's offset fills these range bins
NOISE_PROBES = 4
LEAST_PROBED_BINS = 16


@dataclass(frozen=True)
class Spectra:
    """Powers are in counts², scaled so that white noise of 1 count RMS gives 1."""

    power: np.ndarray  # (rx, RANGE_BINS, SPEED_BINS), with nothing at zero speed
    cross: np.ndarray | None  # (2, RANGE_BINS, SPEED_BINS): RX1·conj(RX3) and RX2·conj(RX3)
    static: np.ndarray  # (frames, rx, native range bins) complex: each frame's mean chirp
    probes: np.ndarray  # (rx, NOISE_PROBES, probed bins): powers at speeds too fast for a body


def periodic_hann(length: int) -> np.ndarray:
    return np.hanning(length + 1)[:-1]


def _resampling(wanted: np.ndarray, native: np.ndarray, width: float) -> np.ndarray:
    """(wanted, native) triangular weights. Rows sum to 1, so that the noise floor keeps its level."""
    weights = np.maximum(1 - np.abs(wanted[:, None] - native) / width, 0)
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _doppler_rows(chirps: int, top_bin: int) -> np.ndarray:
    """Real weights over the chirps: the mean, cosines and sines of bins 1 to `top_bin`, and noise probes.

    Bodies fill only the slowest bins. One matrix product finds just those, with the window applied and
    the mean chirp removed, and leaves half as many FFTs to do.
    """
    window = periodic_hann(chirps) / np.linalg.norm(periodic_hann(chirps))
    turns = 2 * np.pi * np.arange(chirps) / chirps
    angles = np.outer(np.arange(1, top_bin + 1), turns)
    fastest = np.outer(np.linspace(0.38, 0.46, NOISE_PROBES // 2) * chirps, turns)
    rows = np.vstack([np.cos(angles), np.sin(angles), np.cos(fastest), np.sin(fastest)]) * window
    rows -= np.outer(rows.sum(axis=1), window / window.sum())
    rows[-NOISE_PROBES:] /= np.linalg.norm(rows[-NOISE_PROBES:], axis=1, keepdims=True)
    return np.vstack([window, rows]).astype(np.float32)


class RangeDoppler:
    def __init__(self, profile: RadarProfile) -> None:
        _, chirps, samples = profile.frame_shape
        self.has_angles = sorted(profile.rx_antennas) == [1, 2, 3]
        in_order = list(profile.rx_antennas) == sorted(profile.rx_antennas)
        self._antenna_order = slice(None) if in_order else np.argsort(profile.rx_antennas)
        self._sweeps_down = profile.end_frequency_hz < profile.start_frequency_hz
        self._window = (periodic_hann(samples) / np.linalg.norm(periodic_hann(samples))).astype(np.float32)

        last_bin = min(samples // 2, int(grid.RANGES_M[-1] / profile.range_bin_m) + 2)
        self._range_bins = slice(OFFSET_BINS, last_bin)
        self.probed_bins = np.arange(OFFSET_BINS, min(samples // 2, max(last_bin, LEAST_PROBED_BINS)))
        native_m = np.arange(OFFSET_BINS, last_bin) * profile.range_bin_m
        self.to_ranges = _resampling(grid.RANGES_M, native_m, max(profile.range_bin_m, grid.RANGE_STEP_M))

        width_m_s = max(profile.speed_bin_m_s, grid.SPEED_STEP_M_S)
        self._top_bin = min(int((width_m_s - grid.SPEEDS_M_S[0]) / profile.speed_bin_m_s), (chirps - 1) // 2)
        self._doppler_rows = _doppler_rows(chirps, self._top_bin)
        receding = np.arange(1, self._top_bin + 1)
        native_m_s = np.concatenate([[0], receding, -receding]) * profile.speed_bin_m_s
        self._to_speeds = np.ascontiguousarray(_resampling(grid.SPEEDS_M_S, native_m_s, width_m_s)[:, 1:])
        self._to_speeds[grid.STILL] = 0

    def __call__(self, frames: Collection[np.ndarray]) -> Spectra:
        """Each frame is (rx, chirps, samples) counts."""
        return self.pool([self.transform(counts) for counts in frames])

    def transform(self, counts: np.ndarray) -> np.ndarray:
        """All that can be done with one frame, as it arrives."""
        rows = self._doppler_rows @ counts[self._antenna_order].astype(np.float32)
        rows *= self._window
        return scipy.fft.rfft(rows)

    def pool(self, frames: list[np.ndarray]) -> Spectra:
        top, spectrum = self._top_bin, np.array(frames)
        ranges = spectrum[..., self._range_bins]
        if self._sweeps_down:
            ranges = ranges.conj()
        cells = _both_ways(ranges[:, :, 1 : 2 * top + 1])

        to_speeds = self._to_speeds / np.float32(len(frames))
        power = self.to_ranges @ (to_speeds @ _summed_powers(cells)).transpose(0, 2, 1)
        cross = None
        if self.has_angles:
            products = (cells[:, :2] * cells[:, 2:].conj()).sum(axis=0)
            by_range = (to_speeds @ products.view(np.float32)).view(np.complex64).transpose(0, 2, 1).copy()
            cross = (self.to_ranges @ by_range.view(np.float32)).view(np.complex64)
        probes = _probe_powers(spectrum[:, :, -NOISE_PROBES:, OFFSET_BINS : self.probed_bins[-1] + 1])
        return Spectra(power, cross, ranges[:, :, 0], probes)


def _probe_powers(rows: np.ndarray) -> np.ndarray:
    """From (frames, rx, cosines and sines, bins). Water seldom fills both directions, so they are parted."""
    return _summed_powers(_both_ways(rows)) / np.float32(2 * len(rows))


def _both_ways(rows: np.ndarray) -> np.ndarray:
    """From cosines and then sines along axis 2, to receding and then approaching speeds."""
    half, cells = rows.shape[2] // 2, np.empty(rows.shape, np.complex64)
    cosines, sines = rows[:, :, :half], rows[:, :, half:] * np.complex64(1j)
    np.subtract(cosines, sines, out=cells[:, :, :half])
    np.add(cosines, sines, out=cells[:, :, half:])
    return cells


def _summed_powers(cells: np.ndarray) -> np.ndarray:
    """Over the frames."""
    parts = cells.view(np.float32)
    squares = np.einsum("fadr,fadr->adr", parts, parts)
    return squares[..., ::2] + squares[..., 1::2]
