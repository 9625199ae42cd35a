"""What the track reader is shown: the track alone, with no place in the room but range and height."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from radard.alerts.reader import LAG_ROWS, Reader, shipped_weights
from radard.dsp.track import Echo, Track

ECHOES = 4  # body, mover, breath and low breath, and then one more line for the steady movers' level
LEVEL, RANGE, X, Y, HEIGHT, SPEED = range(6)
FARTHEST_STEP_M = 2.0
FEATURES = 10 * ECHOES + 1


class Odds(NamedTuple):
    """What it answers, as natural logs."""

    down: float  # somebody has just gone down, and is still there
    risen: float  # given that somebody was down, that they have just stood up


def track_reader() -> Reader:
    return Reader(shipped_weights("track"), track_features)


def track_row(track: Track) -> list[list[float]]:
    """(ECHOES + 1, fields). A missing echo is all zeros."""
    echoes = (track.body, track.mover, track.breath, track.low_breath)
    return [*map(_fields, echoes), [track.steady_db, 0, 0, 0, 0, 0]]


def _fields(echo: Echo | None) -> list[float]:
    if echo is None or echo.height_m is None:
        return [0] * 6
    return [echo.level_db, echo.range_m, echo.x_m, echo.y_m, echo.height_m, echo.speed_m_s]


def track_features(rows: np.ndarray) -> np.ndarray:
    """(..., LAG_ROWS + n, ECHOES + 1, fields) to (..., n, FEATURES), each of a size of about 1."""
    fields = np.moveaxis(rows[..., :ECHOES, :], -1, 0)
    is_seen, places_m = fields[LEVEL] > 0, fields[X] + 1j * fields[Y]
    now, body = np.s_[..., LAG_ROWS:, :], np.s_[..., LAG_ROWS:, :1]

    def apart(other: tuple) -> np.ndarray:
        return 2 * np.minimum(np.abs(places_m[now] - places_m[other]), FARTHEST_STEP_M) * is_seen[other]

    level_db, range_m, _, _, height_m, speed_m_s = fields[now]
    of_each_echo = [
        is_seen[now],
        (level_db - 30) / 12,
        (level_db - fields[LEVEL][body]) / 10 * is_seen[body],
        3 * (height_m - 0.7),
        np.tanh(6 * (height_m - 0.55)),  # finer between lying and crouching
        range_m - 2,
        3 * speed_m_s,
        apart(np.s_[..., LAG_ROWS - 1 : -1, :]),
        apart(np.s_[..., :-LAG_ROWS, :]),
        apart(body),
    ]
    steady = rows[..., LAG_ROWS:, ECHOES, :1] / 20
    return np.concatenate([*(each * is_seen[now] for each in of_each_echo), steady], -1, dtype=np.float32)
