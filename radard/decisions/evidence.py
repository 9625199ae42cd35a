"""Has that lasted long enough? One accumulator serves every decision, and one table holds every wait."""

from __future__ import annotations

import math
from dataclasses import dataclass

from radard.dsp.grid import STEP_S

DOUBTFUL, SURE = 1.0, 4.0  # logits: evidence grows above the first, and no faster above the second
SHORTEST_DRAIN_S, DRAIN_SHARE = 2.0, 0.2  # of the wait


@dataclass(frozen=True)
class Waits:
    """How long the network must be sure. Doubt lengthens each."""

    # Before LYD, for somebody who went down, by POSTURES.
    down_s: tuple[float, ...] = (25.0, 25.0, 25.0, 14.0, 3.0)
    found_s: float = 22.0  # where no descent was seen
    low_s: float = 130.0  # kneeling, on all fours or on a stool, with no fall
    second_s: float = 8.0  # while somebody else is down
    lost_s: float = 3.0  # out of sight with no rise, or back in sight
    risen_s: float = 1.5
    arrived_s: float = 0.4
    found_still_s: float = 8.0  # presence, of somebody who only breathes
    gone_s: float = 4.0
    turned_s: float = 3.0  # of somebody moving
    overruled_s: float = 8.0  # by a lesson, before the network looks afresh
    remembered_s: float = 30.0  # a descent, or an exit
    confirm_s: float = 0.0  # these two are the config's
    recheck_s: float = 60.0


@dataclass
class Evidence:
    level: float = 0.0  # complete at 1
    lasted_s: float = 0.0  # since it was last 0

    def add(self, logit: float, wait_s: float, step_s: float = STEP_S) -> bool:
        drive = max(min((logit - DOUBTFUL) / (SURE - DOUBTFUL), 1.0), -1.0)
        span_s = wait_s if drive > 0 else max(DRAIN_SHARE * wait_s, SHORTEST_DRAIN_S)
        self.level = max(min(self.level + drive * step_s / span_s, 1.0), 0.0)
        self.lasted_s = self.lasted_s + step_s if self.level else 0.0
        return self.level >= 1


def logit_of(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))
