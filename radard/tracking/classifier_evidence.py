"""What the classifier makes of the last seconds. It has never seen a real bathroom, so its say is bounded."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import Collection

from radard.labels import Prediction

ON_THE_FLOOR = ("LYD", "FLOOR", "GTU", "EMPTY")


@dataclass(frozen=True)
class ClassifierParameters:
    within_s: float = 15.0  # of a lie-down or a get-up
    transition_s: float = 3.0  # a window shows a real one for about so long
    after_s: float = 4.0  # of the floor, or of being up
    stale_s: float = 3.0
    found_s: float = 50.0


class ClassifierEvidence:
    def __init__(self, parameters: ClassifierParameters) -> None:
        self._parameters = parameters
        self._recent: deque[tuple[float, float, Prediction]] = deque()  # when, and for how long
        self._floor_since_s = math.inf
        # Each from 0 to 1.
        self.going_down = self.down = self.risen = 0.0
        self.has_long_seen_the_floor = False

    def is_current(self, now_s: float) -> bool:
        return bool(self._recent) and now_s - self._recent[-1][0] < self._parameters.stale_s

    def add(self, prediction: Prediction, now_s: float) -> None:
        p, recent = self._parameters, self._recent
        recent.append((now_s, now_s - recent[-1][0] if self.is_current(now_s) else 0.0, prediction))
        while now_s - recent[0][0] > p.within_s:
            recent.popleft()
        floor = self._seconds_of(["FLOOR"], now_s - p.after_s) / p.after_s
        self.going_down = min(self._seconds_of(["LYD"]) / p.transition_s, 1.0)
        self.down = self.going_down * min(floor, 1.0)
        upright = 1 - self._seconds_of(ON_THE_FLOOR, now_s - p.after_s) / p.after_s
        self.risen = min(self._seconds_of(["GTU"]) / p.transition_s, 1.0) * upright
        self._floor_since_s = min(self._floor_since_s, now_s) if floor > 0.5 else math.inf
        self.has_long_seen_the_floor = now_s - self._floor_since_s >= p.found_s

    def forget(self) -> None:
        self._recent.clear()
        self._floor_since_s, self.has_long_seen_the_floor = math.inf, False
        self.going_down = self.down = self.risen = 0.0

    def _seconds_of(self, labels: Collection[str], since_s: float = -math.inf) -> float:
        return sum(
            lasts_s * prediction.probabilities.get(label, 0.0)
            for at_s, lasts_s, prediction in self._recent
            if at_s > since_s + 1e-6
            for label in labels
        )
