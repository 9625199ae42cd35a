"""The skeleton, and a labelled stretch of its motion."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from radard.recordings.labels import PLAYED_BACKWARDS, Segment

RATE_HZ = 60
LYING_CHEST_M = 0.35
FLAT_BELOW_M = 0.4  # the pelvis, chest, neck and head of a body of 1.7 m
# `head` is the centre of the skull, and a hand the centre of the palm. A dog's arms are its forelegs.
JOINTS = (
    "pelvis", "chest", "neck", "head",
    "left_shoulder", "left_elbow", "left_hand", "right_shoulder", "right_elbow", "right_hand",
    "left_hip", "left_knee", "left_ankle", "right_hip", "right_knee", "right_ankle",
)  # fmt: skip
JOINT = {name: index for index, name in enumerate(JOINTS)}


@dataclass(frozen=True)
class Clip:
    """Starts with the pelvis above the origin, facing +y. The body's right is +x, and the floor z = 0."""

    joints_m: np.ndarray  # (samples at RATE_HZ, JOINTS, xyz) float32
    segments: tuple[Segment, ...]  # cover the whole clip
    performer: str = ""  # whose motion was captured; nobody's if it is generated

    @property
    def duration_s(self) -> float:
        return len(self.joints_m) / RATE_HZ

    @property
    def starts_lying(self) -> bool:
        return bool(self.joints_m[0, JOINT["chest"], 2] < LYING_CHEST_M)

    def backwards(self) -> Clip:
        """It no longer starts at the origin."""
        end_s = self.duration_s
        segments = (
            Segment(end_s - each.end_s, end_s - each.start_s, PLAYED_BACKWARDS.get(each.label, each.label))
            for each in self.segments[::-1]
        )
        return replace(self, joints_m=self.joints_m[::-1], segments=tuple(segments))

    def held_at_its_lowest(self, hold_s: float) -> Clip:
        return self.held_at(int(self.joints_m[:, JOINT["chest"], 2].argmin()), hold_s)

    def held_at(self, sample: int, hold_s: float) -> Clip:
        """Slows to a stop there, and goes on after `hold_s`."""
        held = round(hold_s * RATE_HZ)
        index, ramp = np.arange(len(self.joints_m) + held), min(RATE_HZ // 2, held)
        stopped = np.minimum(index - sample, sample + held - index) / ramp + 0.5
        source = np.cumsum(1 - stopped.clip(0, 1)).clip(0, len(self.joints_m) - 1)
        edges_s = [0.0, *(s.end_s + held / RATE_HZ * (s.end_s * RATE_HZ > sample) for s in self.segments)]
        segments = (Segment(a_s, b_s, s.label) for a_s, b_s, s in zip(edges_s, edges_s[1:], self.segments))
        return replace(self, joints_m=self.at(source), segments=tuple(segments))

    def unevenly(self, paces: np.ndarray) -> Clip:
        """`paces` says for each sample how much faster it is played."""
        played = np.concatenate([[0], np.cumsum(1 / paces[:-1])])
        source = np.interp(np.arange(int(played[-1]) + 1), played, np.arange(len(played)))
        edges_s = [0.0, *(source.searchsorted(each.end_s * RATE_HZ) / RATE_HZ for each in self.segments)]
        spans = zip(edges_s, edges_s[1:], self.segments)
        segments = tuple(Segment(float(a_s), float(b_s), each.label) for a_s, b_s, each in spans if b_s > a_s)
        return replace(self, joints_m=self.at(source), segments=segments)

    def at(self, samples: np.ndarray) -> np.ndarray:
        """The joints at fractional samples."""
        return CubicSpline(np.arange(len(self.joints_m)), self.joints_m)(samples).astype(np.float32)
