"""Page's two-sided CUSUM on daily figures, against a robust baseline that only a carer can move.

The likelihood is quasi-Poisson: the variance is a multiple of the mean, learnt for each resident. So the
same sums serve counts, minutes and seconds, of regular people and of erratic ones.
"""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, Optional, Tuple

FEWEST_DAYS, MOST_DAYS = 14, 56  # of a baseline
SPELL_DAYS = 3
GUARD_DAYS = 7  # days enter it in batches, so that a lull in a change can't slip in
LEAST_RATIO, MOST_RATIO = 1.5, 2.0  # the change that is looked for: the smaller in a regular resident
CHANGE_DEVIATIONS = 3.0
LEAST_VARIATION = 0.1  # a standard deviation, as a share of the mean
DOUBT_DAYS = 20  # the variance of n days is raised by this over n
HABIT_SHARE = 2 / 3  # of days. What is done more seldom can rise by being done more often.
SKIPPED_DAY_EVIDENCE = math.log(1 / 2)  # as if a rise halved the skipped days
LEAST_REGULAR_DISPERSION, REGULARITY_POWER = 0.25, 0.25
ONE_DAYS_SHARE = 0.75  # of the threshold, so that one odd day is no change
CEILING_SHARE = 1.5  # of the threshold, so that a flag ends as soon after a long change as after a short one

Side = Literal["above", "below"]


class Sensitivity(NamedTuple):
    rise_threshold: float  # log likelihood ratios
    fall_threshold: float
    resolution: float  # in the figure's unit: the least mean, and the least standard deviation
    is_count: bool = False


class Usual(NamedTuple):
    mean: float
    variance: float
    days: int
    low: float  # the 10th percentile
    high: float  # the 90th


@lru_cache(maxsize=64)
def usual_of(baseline: tuple[float, ...]) -> Usual:
    """The moments are winsorised, so that an odd day neither moves nor widens them."""
    ordinary = _without_spells(baseline)
    low, *_, high = statistics.quantiles(ordinary, n=10, method="inclusive")
    values = [min(max(value, 2 * low - high), 2 * high - low) for value in ordinary]
    mean = statistics.fmean(values)
    variance = sum((value - mean) ** 2 for value in values) / (len(values) - 1)
    return Usual(mean, variance, len(values), low, high)


def _without_spells(baseline: tuple[float, ...]) -> list[float]:
    """Far-out days in a row were a change, which came before there was a usual to flag it by."""
    lower, upper = statistics.quantiles(baseline, n=3, method="inclusive")
    reach = 2.5 * (upper - lower)  # like Tukey's fences, but a third of the days may be bad
    ordinary: list[float] = []
    for side, days in groupby(baseline, lambda value: (value > upper + reach) - (value < lower - reach)):
        run = list(days)
        ordinary += run if not side or len(run) < SPELL_DAYS else []
    return ordinary


@dataclass(frozen=True)
class Sum:
    evidence: float = 0.0
    since: Optional[date] = None  # when it left zero, which estimates when the change began
    is_flagged: bool = False

    def plus(self, evidence: float, day: date, threshold: float) -> Sum:
        total = min(self.evidence + min(evidence, ONE_DAYS_SHARE * threshold), CEILING_SHARE * threshold)
        return Sum(total, self.since or day, self.is_flagged or total >= threshold) if total > 0 else Sum()


@dataclass(frozen=True)
class Cusum:
    baseline: Tuple[float, ...] = ()
    held: Tuple[Tuple[date, float], ...] = ()  # the latest full days, which are not in the baseline
    rise: Sum = Sum()
    fall: Sum = Sum()

    @property
    def usual(self) -> Usual | None:
        return usual_of(self.baseline) if len(self.baseline) >= FEWEST_DAYS else None

    @property
    def change(self) -> tuple[Side, date] | None:
        """Its side and its first day. Where one follows another, the later."""
        sums: dict[Side, Sum] = {"above": self.rise, "below": self.fall}
        flagged = [(side, each.since) for side, each in sums.items() if each.is_flagged and each.since]
        return max(flagged, key=lambda change: change[1], default=None)

    def learnt_afresh(self, since: date) -> Cusum:
        return Cusum(tuple(value for day, value in self.held if day >= since))

    def after(self, day: date, value: float, sensitivity: Sensitivity, is_full: bool = True) -> Cusum:
        """Part of a day is a lower bound: it can speak for a rise, and for nothing else."""
        if self.usual is None:
            return Cusum((*self.baseline, value)) if is_full else self
        for_rise = _for_a_rise(value, self.baseline, sensitivity)
        if not is_full:
            return replace(self, rise=self.rise.plus(max(for_rise, 0), day, sensitivity.rise_threshold))
        rise = self.rise.plus(for_rise, day, sensitivity.rise_threshold)
        fall = self.fall.plus(_for_a_fall(value, self.usual, sensitivity), day, sensitivity.fall_threshold)
        latest = Cusum(self.baseline, (*self.held, (day, value))[-MOST_DAYS:], rise, fall)
        if self.change and not latest.change:
            return replace(latest, held=())
        if rise.since or fall.since or len(latest.held) < GUARD_DAYS:
            return latest
        return Cusum((*self.baseline, *(value for _, value in latest.held))[:MOST_DAYS])


def _for_a_rise(value: float, baseline: tuple[float, ...], sensitivity: Sensitivity) -> float:
    done = tuple(each for each in baseline if each)
    if not sensitivity.is_count and len(done) >= HABIT_SHARE * len(baseline):
        # Skipped days say little of how long a habit takes, and would swell its variance.
        if not value:
            return SKIPPED_DAY_EVIDENCE
        baseline = done
    return _evidence(value, usual_of(baseline), sensitivity, "above")


def _for_a_fall(value: float, usual: Usual, sensitivity: Sensitivity) -> float:
    """What hardly ever happens can't become rarer."""
    return (
        _evidence(value, usual, sensitivity, "below") if usual.mean >= sensitivity.resolution else -math.inf
    )


def _evidence(value: float, usual: Usual, sensitivity: Sensitivity, side: Side) -> float:
    """The log likelihood ratio of a change."""
    mean = max(usual.mean, sensitivity.resolution)
    variance = max(usual.variance, sensitivity.resolution**2, (LEAST_VARIATION * mean) ** 2)
    ratio = min(max(1 + CHANGE_DEVIATIONS * math.sqrt(variance) / mean, LEAST_RATIO), MOST_RATIO)
    dispersion = variance / mean * (1 + DOUBT_DAYS / usual.days)
    if side == "below":
        ratio = 1 / ratio
    elif sensitivity.is_count:
        # Regular counts have shorter tails than Poisson's, so they can afford more weight.
        dispersion *= min(max(variance / mean, LEAST_REGULAR_DISPERSION), 1) ** REGULARITY_POWER
    return (value * math.log(ratio) - (ratio - 1) * mean) / dispersion
