"""The trends' targets, on the first of the simulated residents that docs/trends.md reports on."""

import numpy as np
import pytest

pytest.importorskip("tzlocal")

from benchmarks.trends import FIRST_SEEDS, HABITS, PROMPT_DAYS, trials


@pytest.fixture(scope="module")
def results():
    seeds = range(FIRST_SEEDS["test"], FIRST_SEEDS["test"] + 60)
    return {name: trials(habits, seeds) for name, habits in HABITS.items()}


@pytest.mark.parametrize("habits", HABITS)
def test_a_steady_resident_is_flagged_at_most_once_a_quarter_over_all_charts(results, habits):
    assert sum(chart.false_flags_a_quarter.mean() for chart in results[habits].values()) <= 1


def test_a_doubling_is_typically_flagged_within_four_days(results):
    """Four days of the other charts, in less regular people, hold too little evidence for it."""
    charts = [
        *results["regular"].values(),
        *(each[key] for each in results.values() for key in ("visits", "stand_up_s")),
    ]
    assert max(np.median(chart.days_to_flag) for chart in charts) <= PROMPT_DAYS


@pytest.mark.parametrize("habits", HABITS)
def test_a_doubling_stays_flagged(results, habits):
    assert min(chart.stays_flagged_share.mean() for chart in results[habits].values()) > 0.9
