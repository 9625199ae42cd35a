"""95% intervals that hold however few the events are, provided that they are independent."""

from __future__ import annotations

import math
import statistics
from typing import NamedTuple, Sequence

import numpy as np
from scipy.special import bdtr, betaincinv, gammaincinv

TAIL = 0.025


class Estimate(NamedTuple):
    """None where the data say nothing."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def share(count: int, total: int) -> Estimate:
    """Clopper and Pearson's."""
    if not total:
        return Estimate()
    low = betaincinv(count, total - count + 1, TAIL) if count else 0
    high = betaincinv(count + 1, total - count, 1 - TAIL) if count < total else 1
    return _rounded(count / total, low, high)


def rate(count: int, exposure: float) -> Estimate:
    """Garwood's, for a Poisson count."""
    if not exposure:
        return Estimate()
    low, high = gammaincinv(count, TAIL) if count else 0, gammaincinv(count + 1, 1 - TAIL)
    return _rounded(count / exposure, low / exposure, high / exposure)


def median(values: Sequence[float]) -> Estimate:
    """Its interval lies between two of the values, and needs six. An infinite one is too long to know."""
    if not values:
        return Estimate()
    ordered, count = sorted(values), len(values)
    rank = int(np.sum(bdtr(np.arange(count), count, 0.5) <= TAIL))
    ends = (ordered[rank - 1], ordered[-rank]) if rank else ()
    return _rounded(statistics.median(ordered), *ends)


def _rounded(*values: float) -> Estimate:
    return Estimate(*(round(float(each), 4) if math.isfinite(each) else None for each in values))
