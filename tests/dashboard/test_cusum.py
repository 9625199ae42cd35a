"""The trends' targets, on the first of the simulated residents that docs/trends.md reports on."""

import numpy as np
import pytest
from scipy import stats

pytest.importorskip("tzlocal")

from benchmarks.trends import FIRST_SEEDS, HABITS, PROMPT_DAYS, QUARTER_DAYS, ceilings, follow, trials
from radard.dashboard.cusum import Cusum
from radard.dashboard.daily import METRICS

# The erratic are nearest the limit on false flags, which 60 residents measure only to within a quarter.
RESIDENTS = {"regular": 60, "random": 60, "erratic": 500}


@pytest.fixture(scope="module")
def results():
    first = FIRST_SEEDS["test"]
    return {name: trials(habits, range(first, first + RESIDENTS[name])) for name, habits in HABITS.items()}


@pytest.mark.parametrize("habits", HABITS)
def test_a_steady_resident_is_flagged_at_most_once_a_quarter_over_all_charts(results, habits):
    assert sum(chart.false_flags_a_quarter.mean() for chart in results[habits].values()) <= 1


def test_a_doubling_is_typically_flagged_within_four_days(results):
    """Four days of the other charts, in less regular people, hold too little evidence for it."""
    charts = [
        *results["regular"].values(),
        results["random"]["seated_min"],
        *(each[key] for each in results.values() for key in ("visits", "stand_up_s")),
    ]
    assert max(np.median(chart.days_to_flag) for chart in charts) <= PROMPT_DAYS


@pytest.mark.parametrize("habits", HABITS)
def test_a_doubling_stays_flagged(results, habits):
    assert min(chart.stays_flagged_share.mean() for chart in results[habits].values()) > 0.9


def side_after(key, values):
    metric = next(each for each in METRICS if each.key == key)
    change = follow(metric, np.array(values), Cusum())[-1].change
    return change and change[0]


WITH_SKIPS, SELDOM = [2, 3, 0, 2.5, 3.5, 2, 3, 0] * 7, [0, 3] * 28


@pytest.mark.parametrize(
    ("minutes", "side"),
    [
        ([*WITH_SKIPS, 5, 0, 6, 5], "above"),
        ([*WITH_SKIPS, *[2, 3] * 20], None),
        ([*WITH_SKIPS, *[0] * 14], "below"),
        ([*WITH_SKIPS, *[6] * 4, *[2, 3, 0] * 3], None),
        ([*SELDOM, *[3] * 60], "above"),
    ],
    ids=["longer", "never skipped", "given up", "back to usual", "more often"],
)
def test_skipped_days_hide_no_change_in_a_habit(minutes, side):
    assert side_after("teeth_min", minutes) == side


def test_the_ceiling_is_the_power_of_the_exact_test_on_a_sum_of_gamma_days():
    habits, flags_a_quarter = HABITS["erratic"], np.array([0.05, 1])
    total = stats.gamma(PROMPT_DAYS / habits.variation**2)
    power = total.sf(total.isf(flags_a_quarter * PROMPT_DAYS / QUARTER_DAYS) / 2)
    assert ceilings(habits, range(500), "seated_min", flags_a_quarter) == pytest.approx(power, abs=0.01)
