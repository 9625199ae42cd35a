"""Movement too slow for one frame's Doppler, found against a background kept across frames.

A chest moves by a wavelength or so, smoothly: its echo draws an arc, and each frame resembles the
last. Water gives unrelated frames, and a fixture that vibrates by 0.1 mm draws a straight line.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from radard.sensor.profile import RadarProfile

BACKGROUND_S = 0.6
BREATH_WINDOW_S = 2.4
LAG_S = 0.05
FADING_SHARE = 0.4
ARC_SHARE = 0.15  # three standard deviations above what unrelated frames give

# The first rows of a map's moments, which are kept for BREATH_WINDOW_S. Each antenna's power follows them.
_POWER, _LAGGED, _LAGGED_LINE, _LINE, _LAGGED_CROSS, _KEPT = 0, 1, 2, 3, slice(4, 6), 6
_LINES, _CROSS, _ANTENNAS = slice(_LAGGED_LINE, _LINE + 1), slice(6, 8), slice(8, None)


class SlowMovement(NamedTuple):
    """`power` and `cross` are in counts², and the rest in units of the mean noise at each range."""

    power: np.ndarray  # (rx, RANGE_BINS): all that differs from the background
    breath: np.ndarray  # (RANGE_BINS,): the smooth, arc-drawing part; 0 where it could be chance
    cross: np.ndarray | None  # (2, RANGE_BINS): of the breath where there is one
    mean_power: np.ndarray  # (RANGE_BINS,): over the antennas
    sway: np.ndarray  # (RANGE_BINS,): all of that which is no vibration, smooth or not
    sway_cross: np.ndarray | None  # (2, RANGE_BINS)
    lagged: np.ndarray  # (RANGE_BINS,): each change against the one LAG_S before it


class _Moments:
    """Means of products of a frame's change and the one before it. A table lets one product give them all."""

    def __init__(self, to_ranges: np.ndarray, antennas: int, has_angles: bool) -> None:
        now, before, now_conj, before_conj = np.arange(4 * antennas).reshape(4, -1).tolist()
        rx, rx3 = range(antennas), -1
        rows: list[dict[tuple[int, int], float]] = [{} for _ in range(_ANTENNAS.start + antennas)]
        rows[_POWER] = {(now[each], now_conj[each]): 1 / antennas for each in rx}
        rows[_LAGGED] = {(before[each], now_conj[each]): 1 / antennas for each in rx}
        rows[_LINES] = {(now[rx3], before[rx3]): 1}, {(now[rx3], now[rx3]): 1}
        rows[_ANTENNAS] = [{(now[each], now_conj[each]): 1} for each in rx]
        if has_angles:
            rows[_CROSS] = [{(now[each], now_conj[rx3]): 1} for each in rx[:2]]
            rows[_LAGGED_CROSS] = [
                {(now[each], before_conj[rx3]): 1, (before[each], now_conj[rx3]): 1} for each in rx[:2]
            ]
        pairs = sorted({pair for row in rows for pair in row})
        self._left, self._right = np.array(list(zip(*pairs)))
        self._weights = np.array([[row.get(pair, 0) for pair in pairs] for row in rows], np.complex64)
        self._to_ranges = np.ascontiguousarray(to_ranges.T, np.complex64)

    def __call__(self, changes: np.ndarray) -> np.ndarray:
        """(rows, RANGE_BINS), from (1 + frames, rx, native range bins)."""
        conjugates = changes.conj()
        terms = np.concatenate([changes[1:], changes[:-1], conjugates[1:], conjugates[:-1]], axis=1)
        products = terms.take(self._left, axis=1) * terms.take(self._right, axis=1)
        return self._weights * (1 / len(terms)) @ np.add.reduce(products) @ self._to_ranges


class SlowFilter:
    def __init__(
        self, profile: RadarProfile, to_ranges: np.ndarray, map_period_s: float, has_angles: bool
    ) -> None:
        frame_period_s, antennas = profile.frame_period_s, len(profile.rx_antennas)
        self._moments = _Moments(to_ranges, antennas, has_angles)
        self._gain = 1 - math.exp(-frame_period_s / BACKGROUND_S)
        self._window_maps = max(round(BREATH_WINDOW_S / max(map_period_s, frame_period_s)), 1)
        self._fading = 1 + FADING_SHARE * math.expm1(frame_period_s / BACKGROUND_S)
        self._lag_exponent = min((LAG_S / frame_period_s) ** 2, 1.0)
        self._has_angles = has_angles
        self._background: np.ndarray | None = None
        self._last_change: np.ndarray | float = 0.0
        self._history = np.zeros((self._window_maps, _KEPT, len(to_ranges)), np.complex64)
        self._maps_seen = 0

    def __call__(self, static: np.ndarray, mean_noise: np.ndarray) -> SlowMovement:
        """`static` is (frames, rx, native range bins), and `mean_noise` (RANGE_BINS,) in counts²."""
        moments = self._moments(self._changes(static))
        power, mean_power, lagged = moments[_ANTENNAS].real, moments[_POWER].real.copy(), moments[_LAGGED]
        moments[_LINES] *= mean_power / (power[-1] + 1e-9)
        self._history[self._maps_seen % self._window_maps] = moments[:_KEPT]
        self._maps_seen += 1

        window = np.add.reduce(self._history) * (1 / self._window_maps)
        window_power, lines = window[_POWER].real, np.abs(window[_LINES])
        arc = window[_LAGGED].real - lines[0]
        credible = arc > ARC_SHARE * window_power
        if self._maps_seen < self._window_maps:
            credible[:] = False
        # The cap drops a body at once from the place that it has left.
        breath = np.minimum(arc, 4 * mean_power) * credible
        # An echo that only fades is the background settling, where a body was.
        sway_share = (1 - lines[1] / (window_power + 1e-9)) * (lagged.real < self._fading * mean_power)
        if self._lag_exponent < 1:  # likeness falls off with the square of the lag
            likeness = (lagged.real / (mean_power + 1e-9)).clip(0, 1) ** self._lag_exponent
            lagged = mean_power * likeness + 1j * lagged.imag

        per_noise, cross, sway_cross = np.reciprocal(mean_noise), None, None
        if self._has_angles:
            cross = np.where(credible, window[_LAGGED_CROSS], moments[_CROSS])
            sway_cross = moments[_CROSS] * per_noise
        snr = mean_power * per_noise
        return SlowMovement(
            power, breath * per_noise, cross, snr, snr * sway_share, sway_cross, lagged * per_noise
        )

    def skip_gap(self) -> None:
        self._background, self._last_change = None, 0.0

    def _changes(self, static: np.ndarray) -> np.ndarray:
        """The last frame's difference from the background, and then that of each of these frames."""
        if self._background is None:
            self._background = static[0].copy()
        frames = len(static)
        offsets = (static - self._background).reshape(frames, -1)
        changes = (_following(frames, self._gain) @ offsets).reshape(frames + 1, *static.shape[1:])
        self._background += changes[0]
        changes[0], self._last_change = self._last_change, changes[-1]
        return changes


@lru_cache(maxsize=16)
def _following(frames: int, gain: float) -> np.ndarray:
    """From frames less the first background: how far that moves in all, and each less its own background."""
    moved, changes = np.zeros(frames), np.eye(frames)
    for change in changes:
        change -= moved
        moved += gain * change
    return np.vstack([moved, changes]).astype(np.complex64)
