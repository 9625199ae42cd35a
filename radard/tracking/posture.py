"""Whether one body is down, and whether it is up again. Doubt costs time, not a false alarm."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

import numpy as np


@dataclass(frozen=True)
class PostureParameters:
    # How long a body must stay at each height: from flat, by a slump or all fours, to a deep crouch.
    heights_m: tuple[float, ...] = (0.27, 0.33, 0.39, 0.45)
    waits_s: tuple[float, ...] = (4.0, 6.5, 12.0, 40.0)
    shortest_wait_s: float = 3.0
    longest_wait_s: float = 42.0
    crouch_m: float = 0.6
    seated_m: float = 0.68  # no seat is lower, so from here up the evidence for down drains
    drains_s: float = 2.0
    risen_under_standing_m: float = 0.17  # kneeling upright stays lower
    risen_m: tuple[float, float] = (0.85, 1.0)  # the least and the most that is asked
    risen_s: float = 4.0
    reseated_s: float = 25.0  # as into a wheelchair; longer than a rest on the knees


@dataclass
class Posture:
    down_evidence: float = 0.0  # both are complete at 1
    up_evidence: float = 0.0
    low_s: float = 0.0
    lain_s: float = 0.0  # in a bath or a bed
    is_down: bool = False
    is_backed: bool = False  # the classifier saw it go down too
    released_s: Optional[float] = None  # since a carer said that its fall is over

    def weigh(self, height_m: float, step_s: float, doubt: float, p: PostureParameters) -> None:
        """`doubt` multiplies the wait."""
        if height_m >= p.seated_m:
            self.drain(step_s, p)
        elif height_m <= p.crouch_m:
            wait_s = doubt / float(np.interp(height_m, p.heights_m, np.reciprocal(p.waits_s)))
            wait_s = min(max(wait_s, p.shortest_wait_s), p.longest_wait_s)
            self.down_evidence = min(self.down_evidence + step_s / wait_s, 1.0)
            self.low_s += step_s

    def drain(self, step_s: float, p: PostureParameters) -> None:
        self.down_evidence = max(self.down_evidence - step_s / p.drains_s, 0.0)
        if not self.down_evidence:
            self.low_s, self.is_backed = 0.0, False

    def weigh_rising(
        self, height_m: float, standing_m: float | None, step_s: float, p: PostureParameters
    ) -> None:
        risen_m = min(max((standing_m or 0.0) - p.risen_under_standing_m, p.risen_m[0]), p.risen_m[1])
        if height_m < p.seated_m:
            self.up_evidence = max(self.up_evidence - step_s / p.drains_s, 0.0)
        else:
            self.up_evidence += step_s / (p.risen_s if height_m >= risen_m else p.reseated_s)
