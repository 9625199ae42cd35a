"""Weighs the signs of a descent. `benchmarks/fit_signs.py` fits the weights, on simulated visits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping


@dataclass(frozen=True)
class Scale:
    """A sign adds nothing at the value that speaks least for a fall, and all its weight at the other."""

    base: float
    signs: Mapping[str, tuple[float, float, float]]  # least, most, weight

    def shares(self, values: Mapping[str, float]) -> list[float]:
        return [
            min(max((values[name] - least) / (most - least), 0.0), 1.0)
            for name, (least, most, _) in self.signs.items()
        ]

    def odds(self, values: Mapping[str, float]) -> float:
        """The natural log of the odds for somebody being down."""
        weights = (weight for _, _, weight in self.signs.values())
        return self.base + sum(share * weight for share, weight in zip(self.shares(values), weights))


LYING = Scale(
    -26.3,
    {
        "height_m": (0.8, 0.1, 6.0),
        "standing_m": (0.6, 1.4, 4.6),
        "low_breath_share": (0, 1, 2.6),
        "between_s": (0, 2, 6.2),
        "fastest_m_s": (0.2, 1.2, 5.4),
        "upright_s": (0, 6, 6.1),
        "dog_share": (0.5, 0, 3.1),
        "descent_s": (9, 0, 5.4),
        "landing_s": (0, 2, 1.7),
    },
)
LANDED_BESIDE = Scale(
    -37.5,
    {
        "height_m": (0.7, 0.1, 1.7),
        "fastest_m_s": (0.2, 1.2, 5.4),
        "dog_share": (0.5, 0, 9.4),
        "high_here_share": (1, 0, 3.5),
        "moving_share": (1, 0, 6.4),
        "between_s": (0, 2, 4.3),
        "descent_s": (6, 0, 4.4),
        "upright_s": (0, 6, 3.8),
        "carer_m": (0.5, 1.4, 4.1),
        "low_breath_share": (0, 1, 2.4),
        "dimmed_db": (25, -10, 4.9),
        "rising_share": (0.7, 0, 2.4),
    },
)
DROPPING = Scale(
    -9.7,
    {
        "height_m": (0.7, 0.1, 3.5),
        "between_s": (0, 2, 6.0),
        "range_m": (3.5, 1, 7.8),
        "shift_m": (1.5, 0.3, 1.2),
        "standing_m": (0.6, 1.4, 3.0),
        "upright_s": (0, 13, 4.6),
        "descent_s": (7, 0, 1.6),
    },
)
