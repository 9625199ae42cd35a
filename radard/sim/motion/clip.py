"""The skeleton, and a labelled stretch of its motion."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.labels import Segment

RATE_HZ = 60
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
    captured: bool = False  # from motion capture, not generated

    @property
    def duration_s(self) -> float:
        return len(self.joints_m) / RATE_HZ
