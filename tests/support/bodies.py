"""Tracks of bodies that do simple things, for the watches that read them."""

import numpy as np

from radard.dsp.track import Echo, Track

MAP_S = 0.2


def echo(height_m, x_m=0.0, y_m=2.0, level_db=40.0, speed_m_s=0.0):
    return Echo(level_db, float(np.hypot(x_m, y_m)), x_m, y_m, height_m, speed_m_s)


def breathing(seconds, height_m, x_m=0.0, y_m=2.0, beside=None):
    """`beside` is somebody on the floor, in the shadow of this one."""
    seen = echo(height_m, x_m, y_m)
    low = seen if height_m is not None and height_m < 0.4 else beside
    return [{"body": seen, "breath": seen, "low_breath": low}] * round(seconds / MAP_S)


def moving(seconds, start, end, speed_m_s=0.5):
    """From one (height, x, y) to another."""
    seen = (echo(*at, speed_m_s=speed_m_s) for at in np.linspace(start, end, round(seconds / MAP_S)).tolist())
    return [{"body": each, "mover": each} for each in seen]


def nothing(seconds):
    return [{}] * round(seconds / MAP_S)


WALKS_IN = moving(4, (1.2, 1.5, 3.5), (1.2, 0, 2))
WALKS_OUT = moving(4, (1.2, 0, 2), (1.2, 1.5, 3.5))
FALLS = moving(1.2, (1.2, 0, 2), (0.15, 0, 2), 1.0) + moving(0.6, (0.15, 0, 2), (0.15, 0, 2))
GETS_UP = moving(5, (0.15, 0, 2), (1.2, 0, 2), 0.25) + breathing(6, 1.2)


def tracks(steps, start_s=0.0, **fields):
    return [Track(round(start_s + MAP_S * (n + 1), 3), **step, **fields) for n, step in enumerate(steps)]
