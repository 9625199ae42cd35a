"""Reflecting points, and the things that have them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Callable, Optional, Sequence

import numpy as np


@dataclass(frozen=True)
class Points:
    """Over some frames. The squares of a person's amplitudes sum to about 1."""

    position_m: np.ndarray  # (frames, points, xyz)
    velocity_m_s: np.ndarray  # (frames, points, xyz)
    amplitude: np.ndarray  # (frames, points)


Mover = Callable[[np.ndarray, float], Optional[Points]]  # frame times and a burst's length, in seconds
Path = Callable[[np.ndarray], np.ndarray]  # (frames, 1) seconds to (frames, points, xyz) metres


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


def along(path: Path, points: int, level_db: float | np.ndarray, step_s: float | None = None) -> Mover:
    """`level_db` is of all the points against a person. Speed is taken over `step_s`, or a whole burst."""

    def mover(times_s: np.ndarray, burst_s: float) -> Points:
        position_m, later_m = np.split(
            path(np.concatenate([times_s, times_s + (step_s or burst_s)])[:, None]), 2
        )
        amplitude = np.full(position_m.shape[:2], 10 ** (level_db / 20) / np.sqrt(points))
        return Points(position_m, (later_m - position_m) / (step_s or burst_s), amplitude)

    return mover


def faded(mover: Mover, strength: Callable[[np.ndarray], np.ndarray]) -> Mover:
    def fading(times_s: np.ndarray, burst_s: float) -> Points | None:
        share = strength(times_s)[:, None]
        points = mover(times_s, burst_s) if share.any() else None
        return points and replace(points, amplitude=points.amplitude * share)

    return fading


def later(mover: Mover, by_s: float) -> Mover:
    return lambda times_s, burst_s: mover(times_s + by_s, burst_s)


def resting(mover: Mover, rests_s: Sequence[tuple[float, float]], ramp_s: float) -> Mover:
    """Its own clock slows to a stop for each rest, so that it stands still and goes on reflecting."""

    def paused(times_s: np.ndarray, burst_s: float) -> Points | None:
        edges_s = np.array(rests_s).reshape(-1, 1)
        signs, since_s = np.resize([1, -1], len(edges_s)), np.maximum(times_s - edges_s, 0)
        ramp = np.minimum(since_s / ramp_s, 1)
        points = mover(times_s - signs @ (ramp * (since_s - ramp * ramp_s / 2)), burst_s)
        pace = 1 - signs @ ramp
        return points and replace(points, velocity_m_s=points.velocity_m_s * pace[:, None, None])

    return paused if rests_s else mover


def together(movers: Sequence[Mover]) -> Mover:
    """They share one sample of ghosts. A point's phase goes by its number, so the fickle ones come last."""

    def all_of_them(times_s: np.ndarray, burst_s: float) -> Points | None:
        parts = [vars(points).values() for points in (mover(times_s, burst_s) for mover in movers) if points]
        return (
            Points(*(np.concatenate(each, axis=1, dtype=np.float32) for each in zip(*parts)))
            if parts
            else None
        )

    return all_of_them if len(movers) != 1 else movers[0]
