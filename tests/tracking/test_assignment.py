import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from radard.tracking.assignment import best_pairs


def test_the_pairs_gain_as_much_as_scipys():
    random = np.random.default_rng(0)
    for _ in range(200):
        gains = random.normal(size=random.integers(0, (13, 9)))
        pairs = best_pairs(gains.tolist())
        assert len(pairs) == len({row for row, _ in pairs}) == len({column for _, column in pairs})
        worth = gains.clip(0)
        best = worth[linear_sum_assignment(worth, maximize=True)].sum()
        assert sum(gains[pair] for pair in pairs) == pytest.approx(best)
