"""Labelled motion, joined piece by piece without a jump in position or speed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from radard.recordings.labels import LABELS
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.curves import ease

JOIN_S = 0.6
COAST_S = 0.25


@dataclass(frozen=True)
class Mark:
    """What the visit's truth reports: a descent, hard_case, captured stretch, towel, doorway or aid."""

    topic: str
    name: str
    start_s: float
    end_s: float


class Timeline:
    def __init__(self) -> None:
        self.pieces: list[np.ndarray] = []  # each (samples, JOINTS, xyz)
        self.labels: list[int] = []  # for each sample, an index into LABELS
        self.marks: list[Mark] = []

    @property
    def now_s(self) -> float:
        return len(self.labels) / RATE_HZ

    def label(self, label: str, samples: int) -> None:
        self.labels += [LABELS.index(label)] * samples

    def mark(self, topic: str, name: str, since_s: float) -> None:
        self.marks.append(Mark(topic, name, since_s, self.now_s))

    def join(self, joints: np.ndarray) -> None:
        """Append motion. What it differs by from the last piece, in place and speed, fades away."""
        if self.pieces:
            before, last = self.pieces[-1][-2:]
            joints = joints.copy()
            count = min(len(joints), round(JOIN_S * RATE_HZ))
            steps = np.arange(1, count + 1)[:, None, None]
            first_step = joints[1] - joints[0]
            offset = (last - joints[0] + first_step) * (1 - ease(steps / count))
            coasting = np.maximum(1 - steps / min(count, COAST_S * RATE_HZ), 0) ** 2
            joints[:count] += offset + (last - before - first_step) * steps * coasting
        self.pieces.append(joints)

    def extend(self, other: Timeline, joints: np.ndarray) -> None:
        """Append another timeline, whose motion has been moved into place as `joints`."""
        now_s = self.now_s
        self.marks += [replace(m, start_s=m.start_s + now_s, end_s=m.end_s + now_s) for m in other.marks]
        self.labels += other.labels
        self.join(joints)
