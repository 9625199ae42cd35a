"""Range and Doppler FFTs for each antenna, pooled over frames and laid on the physical grid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial, reduce
from typing import Collection, NamedTuple

import numpy as np
import scipy.fft

from radard.dsp import grid
from radard.sensor.profile import RadarProfile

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


def _doppler_columns(chirps: int, top_bin: int) -> np.ndarray:
    """(chirps, columns) weights for the mean, for the receding bins 1 to `top_bin`, and for noise probes.

    Bodies fill only the slowest bins. One matrix product finds just those, with the window applied and
    the mean chirp removed. The approaching bins then come conjugated, at the negative ranges.
    """
    window = periodic_hann(chirps) / np.linalg.norm(periodic_hann(chirps))
    bins = np.append(np.arange(1, top_bin + 1), np.linspace(0.38, 0.46, NOISE_PROBES // 2) * chirps)
    rows = np.exp(-2j * np.pi * np.outer(bins, np.arange(chirps)) / chirps) * window
    rows -= np.outer(rows.sum(axis=1), window / window.sum())
    for part in (rows[top_bin:].real, rows[top_bin:].imag):
        part /= np.linalg.norm(part, axis=1, keepdims=True) * np.sqrt(2)
    return np.ascontiguousarray(np.vstack([window, rows]).T, np.complex64)


class Transformed(NamedTuple):
    """One frame, or the sum of several. The last two axes are all the FFT's ranges, and the columns."""

    squares: np.ndarray  # (rx, ...): of the real and imaginary parts, side by side
    products: np.ndarray | None  # (2, ...): RX1·conj(RX3) and RX2·conj(RX3)
    static: list[np.ndarray]


class RangeDoppler:
    def __init__(self, profile: RadarProfile) -> None:
        _, chirps, samples = profile.frame_shape
        self.has_angles = sorted(profile.rx_antennas) == [1, 2, 3]
        in_order = list(profile.rx_antennas) == sorted(profile.rx_antennas)
        self._antenna_order = slice(None) if in_order else np.argsort(profile.rx_antennas)

        last_bin = min(samples // 2, int(grid.RANGES_M[-1] / profile.range_bin_m) + 2)
        self._range_bins = slice(OFFSET_BINS, last_bin)
        self.probed_bins = np.arange(OFFSET_BINS, min(samples // 2, max(last_bin, LEAST_PROBED_BINS)))
        native_m = np.arange(OFFSET_BINS, last_bin) * profile.range_bin_m
        self.to_ranges = _resampling(grid.RANGES_M, native_m, max(profile.range_bin_m, grid.RANGE_STEP_M))
        self._mirrored_bins = slice(-OFFSET_BINS, -last_bin, -1)
        # A falling sweep conjugates every echo.
        is_falling = profile.end_frequency_hz < profile.start_frequency_hz
        self._fft = partial(scipy.fft.ifft, norm="forward") if is_falling else scipy.fft.fft

        width_m_s = max(profile.speed_bin_m_s, grid.SPEED_STEP_M_S)
        top_bin = min(int((width_m_s - grid.SPEEDS_M_S[0]) / profile.speed_bin_m_s), (chirps - 1) // 2)
        self._columns = _doppler_columns(chirps, top_bin).view(np.float32)
        window = periodic_hann(samples) / np.linalg.norm(periodic_hann(samples))
        self._window = np.outer(window, np.ones(self._columns.shape[1])).astype(np.float32)
        receding = np.arange(1, top_bin + 1)
        native_m_s = np.concatenate([[0], receding, -receding]) * profile.speed_bin_m_s
        to_speeds = _resampling(grid.SPEEDS_M_S, native_m_s, width_m_s)[:, 1:].T.reshape(2, top_bin, -1)
        to_speeds[:, :, grid.STILL] = 0
        # Rows: receding and then approaching, each with all the columns.
        to_speeds = np.pad(to_speeds, ((0, 0), (1, NOISE_PROBES // 2), (0, 0)))
        self._squares_to_speeds = to_speeds.repeat(2, axis=1).reshape(-1, grid.SPEED_BINS)
        keep, conjugate = np.eye(2, dtype=np.float32), np.diag([1, -1]).astype(np.float32)
        self._products_to_speeds = np.vstack([np.kron(to_speeds[0], keep), np.kron(to_speeds[1], conjugate)])

    def __call__(self, frames: Collection[np.ndarray]) -> Spectra:
        """Each frame is (rx, chirps, samples) counts."""
        first, *others = frames
        return self.pool(reduce(self.add, others, self.add(None, first)))

    def add(self, sums: Transformed | None, counts: np.ndarray) -> Transformed:
        """All that can be done with one frame, as it arrives."""
        columns = counts[self._antenna_order].astype(np.float32).transpose(0, 2, 1) @ self._columns
        columns *= self._window
        cells = self._fft(columns.view(np.complex64), axis=1, overwrite_x=True)
        squares, static = np.square(cells.view(np.float32)), cells[:, self._range_bins, 0]
        products = cells[:2] * cells[2].conj() if self.has_angles else None
        if sums is None:
            return Transformed(squares, products, [static])
        squares += sums.squares
        if products is not None:
            products += sums.products
        return Transformed(squares, products, [*sums.static, static])

    def pool(self, sums: Transformed) -> Spectra:
        share = np.float32(1 / len(sums.static))
        power, cross = self._on_grid(sums.squares, self._squares_to_speeds, share), None
        if sums.products is not None:
            cross = self._on_grid(sums.products.view(np.float32), self._products_to_speeds, share)
            cross = cross.view(np.complex64)
        # Water seldom fills both directions, so they are parted.
        fastest = sums.squares[:, :, -NOISE_PROBES:].transpose(0, 2, 1)
        fastest = (fastest[:, ::2] + fastest[:, 1::2]) * share
        last = self.probed_bins[-1] + 1
        probes = np.concatenate([fastest[..., OFFSET_BINS:last], fastest[..., -OFFSET_BINS:-last:-1]], axis=1)
        return Spectra(power, cross, np.array(sums.static), probes)

    def _on_grid(self, cells: np.ndarray, to_speeds: np.ndarray, share: np.float32) -> np.ndarray:
        both_ways = np.concatenate([cells[:, self._range_bins], cells[:, self._mirrored_bins]], axis=2)
        return (self.to_ranges * share) @ both_ways @ to_speeds
