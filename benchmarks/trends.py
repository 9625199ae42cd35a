"""How soon the trends flag a doubling, and how often they flag nothing, on simulated residents.

python -m benchmarks.trends [--set development]

Choose thresholds on the development set. docs/trends.md has the test set's table.
"""

from __future__ import annotations

import argparse
from datetime import date, timedelta
from typing import Iterable, NamedTuple

import numpy as np

from radard.dashboard.cusum import FEWEST_DAYS, Cusum
from radard.dashboard.daily import METRICS, Metric

FIRST_SEEDS = {"development": 0, "test": 1_000_000}
QUARTER_DAYS = 91
STEADY_DAYS = FEWEST_DAYS + 2 * QUARTER_DAYS
LASTING_DAYS = QUARTER_DAYS
PROMPT_DAYS = 4
MEANS = {
    "night_visits": (1, 4),
    "day_visits": (4, 9),
    "seated_min": (10, 40),
    "stand_up_s": (2.5, 6),
    **dict.fromkeys(("washing_min", "teeth_min", "hair_min", "dressing_min"), (1, 6)),
}


class Habits(NamedTuple):
    dispersion: float  # of counts: the variance over the mean
    variation: float  # of minutes: the standard deviation over the mean. That of standing up is half of it.
    skipped_share: float  # of days without washing, teeth, hair or dressing


HABITS = {"regular": Habits(0.3, 0.2, 0), "random": Habits(1, 0.35, 0.05), "erratic": Habits(2, 0.5, 0.15)}


class Resident:
    def __init__(self, habits: Habits, seed: int) -> None:
        self.rng, self._habits = np.random.default_rng(seed), habits
        self._means = {key: self.rng.uniform(*span) for key, span in MEANS.items()}

    def days(self, key: str, count: int, times: float = 1) -> np.ndarray:
        if key == "visits":
            return self.days("night_visits", count, times) + self.days("day_visits", count, times)
        mean, (dispersion, variation, skipped_share) = times * self._means[key], self._habits
        if key.endswith("visits"):
            return self._counts(mean, dispersion, count)
        shape = (variation / 2 if key == "stand_up_s" else variation) ** -2
        is_done = self.rng.random(count) >= (0 if key in ("seated_min", "stand_up_s") else skipped_share)
        return is_done * self.rng.gamma(shape, mean / shape, count)

    def _counts(self, mean: float, dispersion: float, count: int) -> np.ndarray:
        if dispersion > 1:
            return self.rng.negative_binomial(mean / (dispersion - 1), 1 / dispersion, count)
        if dispersion == 1:
            return self.rng.poisson(mean, count)
        chances = np.ceil(mean / (1 - dispersion))
        return self.rng.binomial(int(chances), mean / chances, count)


class Trial(NamedTuple):
    false_flags_a_quarter: float
    days_to_flag: float  # a doubling
    stays_flagged_share: float  # of the days after that


def follow(metric: Metric, values: np.ndarray, sums: Cusum, first_day: int = 0) -> list[Cusum]:
    """The sums after each day."""
    states = []
    for number, value in enumerate(values.tolist(), first_day):
        sums = sums.after(date.min + timedelta(days=number), value, metric.sensitivity)
        states.append(sums)
    return states


def trial(resident: Resident, metric: Metric) -> Trial:
    """The doubling begins on a day from the fifth week on, on which nothing is flagged."""
    steady = follow(metric, resident.days(metric.key, STEADY_DAYS), Cusum())
    flags = sum(bool(now.change) and not before.change for before, now in zip(steady, steady[1:]))
    calm = [day for day in range(28, STEADY_DAYS) if not steady[day].change] or [FEWEST_DAYS - 1]
    day = int(resident.rng.choice(calm))
    doubled = follow(metric, resident.days(metric.key, LASTING_DAYS, times=2), steady[day], day + 1)
    flagged = [sums.rise.is_flagged for sums in doubled]
    if not any(flagged):
        return Trial(flags / 2, LASTING_DAYS, 0)
    return Trial(flags / 2, flagged.index(True) + 1, float(np.mean(flagged[flagged.index(True) :])))


def trials(habits: Habits, seeds: Iterable[int]) -> dict[str, Trial]:
    """For each chart, a `Trial` of arrays over residents."""
    residents = [Resident(habits, seed) for seed in seeds]
    return {each.key: Trial(*np.transpose([trial(one, each) for one in residents])) for each in METRICS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=FIRST_SEEDS, default="test")
    parser.add_argument("--residents", type=int, default=500)
    options = parser.parse_args()
    for name, habits in HABITS.items():
        first = FIRST_SEEDS[options.set]
        results = trials(habits, range(first, first + options.residents))
        flags = np.sum([each.false_flags_a_quarter for each in results.values()], axis=0)
        print(f"{name}: {flags.mean():.2f} false flags a quarter; {np.mean(flags > 1):.0%} have over one")
        for key, (false_flags, days, stays) in results.items():
            print(
                f"  {key:13} false flags {np.mean(false_flags):.2f}; "
                f"a doubling in {PROMPT_DAYS} days {np.mean(days <= PROMPT_DAYS):.0%}, "
                f"in 14 {np.mean(days <= 14):.0%}, median {np.median(days):g}; stays {np.mean(stays):.1%}"
            )


if __name__ == "__main__":
    main()
