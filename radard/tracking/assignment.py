"""The assignment problem, for the few bodies of a room. Importing scipy's solver costs the daemon 23 MB."""

from __future__ import annotations

from typing import Tuple

Pairs = Tuple[Tuple[int, int], ...]


def best_pairs(gains: list[list[float]]) -> Pairs:
    """Rows and columns, each at most once, with the greatest sum."""
    best: dict[int, tuple[float, Pairs]] = {0: (0.0, ())}  # by the columns taken, a bit each
    for row, offers in enumerate(gains):
        for taken, (total, pairs) in list(best.items()):
            for column, gain in enumerate(offers):
                if gain > 0 and not taken & 1 << column:
                    key, offer = taken | 1 << column, (total + gain, (*pairs, (row, column)))
                    best[key] = max(best.get(key, offer), offer)
    return max(best.values())[1]
