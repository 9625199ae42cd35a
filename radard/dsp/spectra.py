"""Range and Doppler FFTs for each antenna, pooled over frames and laid on the physical grid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Iterable, Sequence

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


def _ways_to_speeds(speed_bin_m_s: float, width_m_s: float, top_bin: int) -> np.ndarray:
    """(2, columns, SPEED_BINS / 2): from those columns to the grid's receding half, and its other half."""
    native_m_s = np.arange(-top_bin, top_bin + 1) * speed_bin_m_s
    weights = _resampling(grid.SPEEDS_M_S, native_m_s, width_m_s).T
    weights[top_bin] = weights[:, grid.STILL] = 0
    ways = weights[top_bin:, grid.STILL :], weights[top_bin::-1, : grid.STILL]
    return np.pad(ways, ((0, 0), (0, NOISE_PROBES // 2), (0, 0)))


class RangeDoppler:
    """The FFT's first half holds what recedes, and its second half what approaches: the two ways."""

    def __init__(self, profile: RadarProfile) -> None:
        antennas, chirps, samples = profile.frame_shape
        self.has_angles = sorted(profile.rx_antennas) == [1, 2, 3]
        in_order = list(profile.rx_antennas) == sorted(profile.rx_antennas)
        self._antenna_order = slice(None) if in_order else np.argsort(profile.rx_antennas)
        # A falling sweep conjugates every echo.
        is_falling = profile.end_frequency_hz < profile.start_frequency_hz
        self._fft = partial(scipy.fft.ifft, norm="forward") if is_falling else scipy.fft.fft

        self._half = half = samples // 2
        last_bin = min(half, int(grid.RANGES_M[-1] / profile.range_bin_m) + 2)
        self._range_bins, bins = slice(OFFSET_BINS, last_bin), np.arange(OFFSET_BINS, last_bin)
        width_m = max(profile.range_bin_m, grid.RANGE_STEP_M)
        self.to_ranges = _resampling(grid.RANGES_M, bins * profile.range_bin_m, width_m)
        self._ways_to_ranges = np.zeros((2, grid.RANGE_BINS, half), np.float32)
        self._ways_to_ranges[0][:, bins] = self._ways_to_ranges[1][:, samples - half - bins] = self.to_ranges

        width_m_s = max(profile.speed_bin_m_s, grid.SPEED_STEP_M_S)
        top_bin = min(int((width_m_s - grid.SPEEDS_M_S[0]) / profile.speed_bin_m_s), (chirps - 1) // 2)
        self._columns = _doppler_columns(chirps, top_bin).view(np.float32)
        window = periodic_hann(samples) / np.linalg.norm(periodic_hann(samples))
        self._window = np.tile(window[:, None], (antennas, 1, self._columns.shape[1])).astype(np.float32)
        receding, approaching = to_speeds = _ways_to_speeds(profile.speed_bin_m_s, width_m_s, top_bin)
        self._squares_to_speeds = to_speeds.repeat(2, axis=1)
        self._products_to_speeds = np.array(
            [np.kron(receding, np.eye(2)), np.kron(approaching, np.diag([1, -1]))], np.float32
        )

        # Water seldom fills both ways, so each has its own probes.
        self.probed_bins = np.arange(OFFSET_BINS, min(half, max(last_bin, LEAST_PROBED_BINS)))
        places = np.arange(self._window.size).reshape(self._window.shape)[..., -NOISE_PROBES:]
        places = np.concatenate([places[:, self.probed_bins], places[:, -self.probed_bins]], axis=2)
        self._probed_parts = np.array([places[..., part::2].transpose(0, 2, 1) for part in range(2)])

    def __call__(self, frames: Iterable[np.ndarray]) -> Spectra:
        """Each frame is (rx, chirps, samples) counts."""
        return self.pool([self.doppler(counts) for counts in frames])

    def doppler(self, counts: np.ndarray) -> np.ndarray:
        """(rx, samples, columns), windowed for the range FFT. That is quicker for a map's frames at once."""
        columns = counts[self._antenna_order].astype(np.float32).transpose(0, 2, 1) @ self._columns
        columns *= self._window
        return columns.view(np.complex64)

    def pool(self, dopplers: Sequence[np.ndarray]) -> Spectra:
        cells, share = self._fft(np.array(dopplers), axis=2, overwrite_x=True), 1 / len(dopplers)
        squares = np.add.reduce(
            np.square(cells.view(np.float32))
        )  # of the real and imaginary parts, by turns
        power, cross = self._on_grid(squares, self._squares_to_speeds * share), None
        if self.has_angles:
            products = np.add.reduce(cells[:, :2] * cells[:, 2:].conj()).view(np.float32)
            cross = self._on_grid(products, self._products_to_speeds * share).view(np.complex64)
        probed = squares.take(self._probed_parts)
        return Spectra(power, cross, cells[:, :, self._range_bins, 0].copy(), (probed[0] + probed[1]) * share)

    def _on_grid(self, planes: np.ndarray, to_speeds: np.ndarray) -> np.ndarray:
        ways = planes[:, : 2 * self._half].reshape(len(planes), 2, self._half, -1)
        halves = np.empty((len(planes), grid.RANGE_BINS, 2, to_speeds.shape[2]), np.float32)
        np.matmul(self._ways_to_ranges, ways @ to_speeds, out=halves.transpose(0, 2, 1, 3)[:, ::-1])
        return halves.reshape(len(planes), grid.RANGE_BINS, -1)
