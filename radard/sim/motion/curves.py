"""Smooth functions of time. Doppler is a finite difference of position, so no curve may have a corner."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import BSpline, PchipInterpolator

from radard.sim.motion.clip import RATE_HZ


def sample_count(duration_s: float) -> int:
    return max(2, round(duration_s * RATE_HZ))


def ease(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1 as `progress` goes from 0 to 1, at rest at both ends."""
    progress = np.clip(progress, 0.0, 1.0)
    return progress * progress * (3 - 2 * progress)


def envelope(samples: int, ramp_s: float) -> np.ndarray:
    """1, but for a smooth rise from 0 at the start and a return to 0 at the end."""
    index = np.arange(samples)
    return ease(index / (ramp_s * RATE_HZ)) * ease(index[::-1] / (ramp_s * RATE_HZ))


def through_keys(times_s: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Samples from just after the first key (at time 0) to the last; at rest at both, without overshoot."""
    padded_s = np.concatenate([[-1.0], times_s, [times_s[-1] + 1]])
    curve = PchipInterpolator(padded_s, np.concatenate([keys[:1], keys, keys[-1:]]))
    return curve(np.linspace(0, times_s[-1], sample_count(times_s[-1]) + 1)[1:])


def wander(rng: np.random.Generator, samples: int, rate_hz: float, columns: int = 1) -> np.ndarray:
    """(samples, columns) of noise within -1 to 1 that changes course about `rate_hz` times a second."""
    position = np.arange(samples) * (2 * rate_hz / RATE_HZ) + rng.random()
    count = int(position[-1]) + 5
    return BSpline(np.arange(-3.0, count + 1), rng.uniform(-1, 1, (count, columns)), 3)(position)


def rhythm(rng: np.random.Generator, samples: int, rate_hz: float, jitter: float = 0.2) -> np.ndarray:
    """(samples, 1) phase in radians of a beat whose rate drifts by up to `jitter` of itself."""
    rates_hz = rate_hz * (1 + jitter * wander(rng, samples, min(rate_hz / 2, 0.7)))
    return 2 * np.pi * (np.cumsum(rates_hz, axis=0) / RATE_HZ + rng.random())


def wrapped(angle_rad: float) -> float:
    return (angle_rad + np.pi) % (2 * np.pi) - np.pi


def between(rng: np.random.Generator, least: float, most: float) -> float:
    """Each doubling is as likely as the next."""
    return least * (most / least) ** rng.random()
