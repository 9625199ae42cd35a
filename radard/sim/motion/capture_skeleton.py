"""A captured skeleton as our own: metres, z up, and resting on the floor."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.signal import butter, sosfiltfilt

from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.sim.motion.bvh import read_bvh
from radard.sim.motion.clip import JOINTS

CAPTURED_STATURE_M = 1.64  # every human BVH clip is retargeted to one skeleton
JITTER_ABOVE_HZ = 5.0
SPIKE_M = 0.06
SPIKE_WINDOW_S = 0.2
GROUNDING_S = 0.12
# The captured nodes whose mean is each of our joints, in the order of JOINTS.
HUMAN = (
    "lThigh rThigh", "chest chest neck", "neck", "head head/end",
    "lShldr", "lForeArm", "lHand lHand/end", "rShldr", "rForeArm", "rHand rHand/end",
    "lThigh", "lShin", "lFoot", "rThigh", "rShin", "rFoot",
)  # fmt: skip
DOG = (
    "b_Hips", "b_Spine3", "b__Neck", "b_Head",
    "b_LeftArm", "b_LeftForeArm", "b__LeftFinger", "b_RightArm", "b_RightForeArm", "b_RightFinger",
    "b_LeftLegUpper", "b_LeftLeg", "b_LeftAnkle", "b_RightLegUpper", "b_RightLeg", "b_RightAnkle",
)  # fmt: skip
# How far above the floor a joint is when that part lies on it.
FLESH_M = {"pelvis": 0.1, "chest": 0.1, "head": 0.09, "knee": 0.05, "ankle": 0.06}


@dataclass
class Piece:
    """Labelled stretches of one clip and kind that follow each other without a gap. Times are the file's."""

    clip: str
    subject: str
    split: str
    kind: str
    segments: list[Segment] = field(default_factory=list)
    stature_m: float = CAPTURED_STATURE_M

    @property
    def duration_s(self) -> float:
        return self.segments[-1].end_s - self.segments[0].start_s


@dataclass(frozen=True)
class MotionRecording:
    """One whole file of motion capture."""

    joints_m: np.ndarray  # (frames, JOINTS, xyz)
    rate_hz: float


@lru_cache(maxsize=1024)
def load_recording(path: Path, is_dog: bool) -> MotionRecording:
    joints_m, rate_hz = _read_joints(path) if path.suffix == ".npz" else _read_skeleton(path, is_dog)
    if rate_hz > 2 * JITTER_ABOVE_HZ:
        joints_m = sosfiltfilt(butter(2, JITTER_ABOVE_HZ, fs=rate_hz, output="sos"), joints_m, axis=0)
    return MotionRecording(joints_m.astype(np.float32), rate_hz)


def _read_joints(path: Path) -> tuple[np.ndarray, float]:
    try:
        with np.load(path) as file:
            names = file["names"].tolist()
            return file["joints"][:, [names.index(name) for name in JOINTS]] / 1000, float(file["fps"])
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise InputError(f"{path} is cut short or is not a clip of joint positions ({error})") from error


def _read_skeleton(path: Path, is_dog: bool) -> tuple[np.ndarray, float]:
    capture = read_bvh(path)
    rate_hz = 1 / capture.frame_period_s
    nodes_m = {name: cm[:, [2, 0, 1]] / 100 for name, cm in capture.positions.items()}
    try:
        joints = [
            np.mean([nodes_m[name] for name in names.split()], axis=0) for names in (DOG if is_dog else HUMAN)
        ]
        joints_m = _without_spikes(np.stack(joints, axis=1), rate_hz)
        if not is_dog:
            toes_m = np.minimum(nodes_m["lFoot/end"][:, 2], nodes_m["rFoot/end"][:, 2])
            joints_m[..., 2] -= _floor_m(joints_m, toes_m, rate_hz)[:, None]
    except KeyError as error:
        raise InputError(f"{path} has no joint {error}: its skeleton is not the expected one") from error
    return joints_m, rate_hz


def _without_spikes(joints_m: np.ndarray, rate_hz: float) -> np.ndarray:
    """A lost marker throws a limb aside for a frame or two, which a low-pass filter would only spread."""
    frames = round(SPIKE_WINDOW_S * rate_hz) // 2 * 2 + 1
    median_m = median_filter(joints_m, size=(frames, 1, 1), mode="nearest")
    return np.where(np.linalg.norm(joints_m - median_m, axis=-1, keepdims=True) > SPIKE_M, median_m, joints_m)


def _floor_m(joints_m: np.ndarray, toes_m: np.ndarray, rate_hz: float) -> np.ndarray:
    """Wherever the body is lowest. Retargeting sinks some clips into the floor, and stunts land on mats."""
    flesh_m = np.array([FLESH_M.get(name.split("_")[-1], 0.02) for name in JOINTS])
    lowest_m = np.minimum((joints_m[..., 2] - flesh_m).min(axis=1), toes_m - 0.01)
    return gaussian_filter1d(lowest_m, GROUNDING_S * rate_hz, mode="nearest")
