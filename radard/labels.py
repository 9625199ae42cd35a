"""The activity labels, and the rule that gives a window its label."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Mapping, Sequence

STUDY_LABELS = ("DRESS", "FACE", "HAIR", "TEETH", "SIT", "STAND", "REST", "WALK", "LYD", "GTU")
LABELS = (*STUDY_LABELS, "EMPTY", "FLOOR", "OTHER")
TRANSITIONS = ("LYD", "GTU", "SIT", "STAND")
TRANSITION_NEEDS_S = 0.4
PLAYED_BACKWARDS = {"SIT": "STAND", "STAND": "SIT", "LYD": "GTU", "GTU": "LYD"}


@dataclass(frozen=True)
class Segment:
    """A stretch of time with one true label."""

    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True)
class Prediction:
    """What the classifier made of the window that ends at `t_s`."""

    t_s: float
    probabilities: Mapping[str, float]

    @property
    def label(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]


def window_label(map_labels: Sequence[str], map_period_s: float) -> str:
    """The latest transition that the window holds for long enough, else the label of most maps."""
    counts = Counter(map_labels)
    for label in reversed(map_labels):
        if label in TRANSITIONS and counts[label] * map_period_s >= TRANSITION_NEEDS_S - 1e-9:
            return label
    return max(reversed(map_labels), key=counts.__getitem__)
