"""What the classifier makes of the last seconds. It has never seen a real bathroom, so its say is bounded."""

from __future__ import annotations

import math
from bisect import bisect
from collections import deque
from dataclasses import dataclass

from radard.recordings.labels import Prediction

ON_THE_FLOOR = ("LYD", "FLOOR", "GTU", "EMPTY")


@dataclass(frozen=True)
class ClassifierParameters:
    within_s: float = 15.0  # of a lie-down or a get-up
    transition_s: float = 3.0  # a window shows a real one for about so long
    after_s: float = 4.0  # of the floor, or of being up
    stale_s: float = 3.0


class ClassifierEvidence:
    def __init__(self, parameters: ClassifierParameters) -> None:
        self._parameters = parameters
        self._recent: deque[tuple[float, ...]] = deque()  # when, and the seconds of each label
        self._floor_since_s = math.inf
        # Each from 0 to 1.
        self.nobody = self.lying = self.going_down = self.down = self.risen = 0.0
        self.floor_s = 0.0  # for which it has seen the floor without a break

    def is_current(self, now_s: float) -> bool:
        return bool(self._recent) and now_s - self._recent[-1][0] < self._parameters.stale_s

    def add(self, prediction: Prediction, now_s: float) -> None:
        p, recent = self._parameters, self._recent
        lasts_s = now_s - recent[-1][0] if self.is_current(now_s) else 0.0
        recent.append(
            (now_s, *(lasts_s * prediction.probabilities.get(label, 0.0) for label in ON_THE_FLOOR))
        )
        while now_s - recent[0][0] > p.within_s:
            recent.popleft()
        times_s, *seconds = zip(*recent)
        lyd_s, floor_s, gtu_s, empty_s = seconds
        late = bisect(times_s, now_s - p.after_s + 1e-6)
        floor = sum(floor_s[late:]) / p.after_s
        self.going_down = min(sum(lyd_s) / p.transition_s, 1.0)
        self.down = self.going_down * min(floor, 1.0)
        self.lying = floor + sum(lyd_s[late:]) / p.after_s
        self.nobody = sum(empty_s[late:]) / p.after_s
        upright = 1 - sum(sum(each[late:]) for each in seconds) / p.after_s
        self.risen = min(sum(gtu_s) / p.transition_s, 1.0) * upright
        self._floor_since_s = min(self._floor_since_s, now_s) if floor > 0.5 else math.inf
        self.floor_s = max(now_s - self._floor_since_s, 0.0)

    def forget(self) -> None:
        self._recent.clear()
        self._floor_since_s, self.floor_s = math.inf, 0.0
        self.nobody = self.lying = self.going_down = self.down = self.risen = 0.0
