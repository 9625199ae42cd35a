"""The activity labels, and the rule that gives a window its label."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Mapping, Sequence

STUDY_LABELS = ("DRESS", "FACE", "HAIR", "TEETH", "SIT", "STAND", "REST", "WALK", "LYD", "GTU")
LABELS = (*STUDY_LABELS, "EMPTY", "FLOOR", "OTHER")
POSTURES = ("upright", "seated", "low", "propped", "flat")  # the last two are on the floor
MAX_LABELS = 100  # with a researcher's own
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


def label_named(text: str) -> str:
    """One of LABELS, or a researcher's own. Raises ValueError for what looks like a slip of the hand."""
    label = re.sub(r"[ -]+", "_", text.strip().upper())
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{1,23}", label):
        raise ValueError(f"{text[:20]!r} is not a label: use 2 to 24 of A-Z, 0-9 and _, such as WALK")
    if label not in LABELS and (close := get_close_matches(label, LABELS, n=1, cutoff=0.7)):
        raise ValueError(
            f"{text[:20]!r} is not a label: did you mean {close[0]}? A label of your own must be less like it"
        )
    return label


def window_label(map_labels: Sequence[str], map_period_s: float) -> str:
    """The latest transition that the window holds for long enough, else the label of most maps."""
    counts = Counter(map_labels)
    for label in reversed(map_labels):
        if label in TRANSITIONS and counts[label] * map_period_s >= TRANSITION_NEEDS_S - 1e-9:
            return label
    return max(reversed(map_labels), key=counts.__getitem__)
