"""How soon the trends flag a doubling, and how often they flag nothing, on simulated residents.

python -m benchmarks.trends [--set development]

Choose thresholds on the development set. docs/trends.md has the test set's table.
"""

from __future__ import annotations

import argparse
from datetime import date, timedelta
from functools import reduce
from typing import Any, Iterable, NamedTuple

import numpy as np
from scipy import stats

from radard.dashboard.cusum import FEWEST_DAYS, Cusum
from radard.dashboard.daily import METRICS, Metric

FIRST_SEEDS = {"development": 0, "test": 1_000_000}
QUARTER_DAYS = 91
STEADY_DAYS = FEWEST_DAYS + 2 * QUARTER_DAYS
LASTING_DAYS = QUARTER_DAYS
PROMPT_DAYS = 4
ORACLE_DRAWS = 200  # of each resident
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
        law, parameters = self._law(key, times)
        if key.endswith("visits"):
            return law.rvs(*parameters, size=count, random_state=self.rng)
        is_done = self.rng.random(count) >= (
            0 if key in ("seated_min", "stand_up_s") else self._habits.skipped_share
        )
        return is_done * law.rvs(*parameters, size=count, random_state=self.rng)

    def log_likelihood(self, key: str, values: np.ndarray, times: float = 1) -> np.ndarray:
        """It leaves out the chance of skipping a day, which `times` doesn't change."""
        if not key.endswith("visits"):
            law, parameters = self._law(key, times)
            return np.where(values > 0, law.logpdf(values, *parameters), 0)
        parts = ("night_visits", "day_visits") if key == "visits" else (key,)
        laws = [self._law(part, times) for part in parts]
        chances = reduce(np.convolve, [law.pmf(np.arange(values.max() + 1), *each) for law, each in laws])
        with np.errstate(divide="ignore"):
            return np.log(chances[values])

    def _law(self, key: str, times: float) -> tuple[Any, tuple[float, ...]]:
        mean, (dispersion, variation, _) = times * self._means[key], self._habits
        if not key.endswith("visits"):
            shape = (variation / 2 if key == "stand_up_s" else variation) ** -2
            return stats.gamma, (shape, 0, mean / shape)
        if dispersion > 1:
            return stats.nbinom, (mean / (dispersion - 1), 1 / dispersion)
        if dispersion == 1:
            return stats.poisson, (mean,)
        chances = int(np.ceil(mean / (1 - dispersion)))
        return stats.binom, (chances, mean / chances)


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


def ceilings(habits: Habits, seeds: Iterable[int], key: str, flags_a_quarter: list[float]) -> np.ndarray:
    """The most doublings that any method could flag in time, at each rate of false flags.

    It is Neyman and Pearson's test, by an oracle who knows each resident's law and which days to look at.
    """
    log_ratios = []
    for resident in (Resident(habits, seed) for seed in seeds):
        days = resident.days(key, ORACLE_DRAWS * PROMPT_DAYS, times=2).reshape(-1, PROMPT_DAYS)
        log_ratios.append((resident.log_likelihood(key, days, 2) - resident.log_likelihood(key, days)).sum(1))
    clearest_first = np.sort(np.ravel(log_ratios))[::-1]
    # Doubled days over their likelihood ratio stand in for steady ones, of which few would be flagged.
    false_shares = np.exp(-clearest_first).cumsum() / len(clearest_first)
    allowed_shares = np.multiply(flags_a_quarter, PROMPT_DAYS / QUARTER_DAYS)
    return np.searchsorted(false_shares, allowed_shares, "right") / len(clearest_first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=FIRST_SEEDS, default="test")
    parser.add_argument("--residents", type=int, default=500)
    options = parser.parse_args()
    for name, habits in HABITS.items():
        seeds = range(FIRST_SEEDS[options.set], FIRST_SEEDS[options.set] + options.residents)
        results = trials(habits, seeds)
        flags = np.sum([each.false_flags_a_quarter for each in results.values()], axis=0)
        print(f"{name}: {flags.mean():.2f} false flags a quarter; {np.mean(flags > 1):.0%} have over one")
        for key, (false_flags, days, stays) in results.items():
            rate = max(np.mean(false_flags), 0.5 / len(seeds))  # none seen is not a rate of zero
            at_this_rate, at_one = ceilings(habits, seeds, key, [rate, 1])
            print(
                f"  {key:13} false flags {np.mean(false_flags):.2f}; "
                f"a doubling in {PROMPT_DAYS} days {np.mean(days <= PROMPT_DAYS):.0%}, "
                f"in 14 {np.mean(days <= 14):.0%}, median {np.median(days):g}; stays {np.mean(stays):.1%}; "
                f"ceiling {at_this_rate:.0%}, at one false flag a quarter {at_one:.0%}"
            )


if __name__ == "__main__":
    main()
