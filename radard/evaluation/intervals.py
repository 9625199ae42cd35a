"""Shares and rates with 95% intervals, which allow for visits that share a room failing together."""

from __future__ import annotations

import math
from typing import Any, Hashable, Sequence

import numpy as np
from scipy.stats import gamma

Z_95 = 1.96


def share(outcomes: Sequence[bool], rooms: Sequence[Hashable] | None = None) -> dict[str, Any]:
    """Wilson's interval, for as many independent outcomes as these are worth."""
    count, total = int(sum(outcomes)), len(outcomes)
    if not total:
        return {"count": 0, "of": 0, "interval_95": [0.0, 1.0]}
    mean, worth = count / total, float(total)
    if rooms is not None and 0 < count < total:
        worth /= _design_effect(np.array(outcomes) - mean, rooms, total * mean * (1 - mean))
    half = Z_95 * math.sqrt(mean * (1 - mean) / worth + (Z_95 / 2 / worth) ** 2)
    ends = ((mean + Z_95**2 / 2 / worth + sign * half) / (1 + Z_95**2 / worth) for sign in (-1, 1))
    return {"count": count, "of": total, "interval_95": [abs(round(end, 4)) for end in ends]}


def rate(counts: Sequence[int], hours: Sequence[float], rooms: Sequence[Hashable]) -> dict[str, Any]:
    """Poisson's exact interval for each hour, widened in the same way."""
    count, total_h = int(sum(counts)), float(sum(hours))
    if not total_h:
        return {"count": count, "hours": 0.0, "interval_95": None}
    effect = (
        _design_effect(np.array(counts) - np.array(hours) * count / total_h, rooms, count) if count else 1.0
    )
    ends = gamma.ppf(0.025, count / effect) if count else 0.0, gamma.ppf(0.975, count / effect + 1)
    interval = [round(float(end * effect / total_h), 3) for end in ends]
    return {"count": count, "hours": round(total_h, 2), "interval_95": interval}


def _design_effect(residuals: np.ndarray, rooms: Sequence[Hashable], independent_variance: float) -> float:
    """The variance of the sum, measured between rooms, against what independence would give."""
    numbers = {room: number for number, room in enumerate(dict.fromkeys(rooms))}
    sums = np.bincount([numbers[room] for room in rooms], residuals)
    return max(float(sums @ sums) * len(sums) / max(len(sums) - 1, 1) / independent_variance, 1.0)
