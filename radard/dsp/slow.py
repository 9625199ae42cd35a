"""Movement too slow for one frame's Doppler, found against a background kept across frames.

A chest moves by a wavelength or so, smoothly: its echo draws an arc, and each frame resembles the
last. Water gives unrelated frames, and a fixture that vibrates by 0.1 mm draws a straight line.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

BACKGROUND_S = 0.6
BREATH_WINDOW_S = 2.4
LAG_S = 0.05
FADING_SHARE = 0.4
ARC_SHARE = 0.15  # three standard deviations above what unrelated frames give


@dataclass(frozen=True)
class SlowMovement:
    power: np.ndarray  # (rx, RANGE_BINS): all that differs from the background
    breath: np.ndarray  # (RANGE_BINS,): the smooth, arc-drawing part; 0 where it could be chance
    cross: np.ndarray | None  # (2, RANGE_BINS): of the breath where there is one
    mean_power: np.ndarray  # (RANGE_BINS,): over the antennas
    sway: np.ndarray  # (RANGE_BINS,): all of that which is no vibration, smooth or not
    sway_cross: np.ndarray | None  # (2, RANGE_BINS)
    lagged: np.ndarray  # (RANGE_BINS,): each change against the one LAG_S before it

    def over(self, noise: np.ndarray) -> SlowMovement:
        """In units of the mean noise at each range."""
        scaled = {name: getattr(self, name) / noise for name in ("breath", "mean_power", "sway", "lagged")}
        return replace(
            self, **scaled, sway_cross=None if self.sway_cross is None else self.sway_cross / noise
        )


class SlowFilter:
    def __init__(self, to_ranges: np.ndarray, frame_period_s: float, map_period_s: float, has_angles: bool):
        self._to_ranges = to_ranges.T.astype(np.complex64)
        self._gain = np.float32(1 - math.exp(-frame_period_s / BACKGROUND_S))
        self._window_maps = max(round(BREATH_WINDOW_S / max(map_period_s, frame_period_s)), 1)
        self._fading = np.float32(1 + FADING_SHARE * math.expm1(frame_period_s / BACKGROUND_S))
        self._lag_exponent = min((LAG_S / frame_period_s) ** 2, 1.0)
        self._has_angles = has_angles
        self._background: np.ndarray | None = None
        self._last_change: np.ndarray | None = None
        self._history = np.zeros((self._window_maps, 6, to_ranges.shape[0]), np.complex64)
        self._maps_seen = 0

    def __call__(self, static: np.ndarray) -> SlowMovement:
        """`static` is (frames, rx, native range bins)."""
        now, before = self._changes(static)
        frames, antennas, _ = now.shape
        conjugate = now.conj()
        products = [now * conjugate, before * conjugate, (now * before)[:, -1:], now[:, -1:] ** 2]
        if self._has_angles:
            lagged = now[:, :2] * before[:, 2:].conj() + before[:, :2] * conjugate[:, 2:]
            products += [lagged, now[:, :2] * conjugate[:, 2:]]
        means = np.concatenate(products, axis=1).sum(axis=0) @ self._to_ranges / np.float32(frames)
        power = means[:antennas].real

        latest = self._history[self._maps_seen % self._window_maps]
        self._maps_seen += 1
        latest[:2] = means[: 2 * antennas].reshape(2, antennas, -1).sum(axis=1) / antennas
        latest[2:4] = means[2 * antennas : 2 * antennas + 2] * (latest[0].real / (power[-1] + 1e-9))
        if self._has_angles:
            latest[4:] = means[8:10]
        window = self._history.sum(axis=0) / self._window_maps
        lines = np.abs(window[2:4])
        arc = window[1].real - lines[0]
        credible = (arc > ARC_SHARE * window[0].real) & (self._maps_seen >= self._window_maps)
        # The cap drops a body at once from the place that it has left.
        breath = np.minimum(arc, 4 * latest[0].real) * credible
        mean_power, lagged = latest[0].real.copy(), latest[1].copy()
        # An echo that only fades is the background settling, where a body was.
        sway = (
            mean_power * (1 - lines[1] / (window[0].real + 1e-9)) * (lagged.real < self._fading * mean_power)
        )
        if self._lag_exponent < 1:  # likeness falls off with the square of the lag
            likeness = (lagged.real / (mean_power + 1e-9)).clip(0, 1) ** self._lag_exponent
            lagged = mean_power * likeness + 1j * lagged.imag
        if not self._has_angles:
            return SlowMovement(power, breath, None, mean_power, sway, None, lagged)
        cross = np.where(credible, window[4:], means[10:])
        return SlowMovement(power, breath, cross, mean_power, sway, means[10:], lagged)

    def skip_gap(self) -> None:
        self._background = self._last_change = None

    def _changes(self, static: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's difference from the background, and that of the frame before it."""
        if self._background is None:
            self._background = static[0].copy()
        changes = np.empty((len(static) + 1, *static.shape[1:]), np.complex64)
        changes[0] = 0 if self._last_change is None else self._last_change
        for frame, change in zip(static, changes[1:]):
            np.subtract(frame, self._background, out=change)
            self._background += self._gain * change
        self._last_change = changes[-1]
        return changes[1:], changes[:-1]
