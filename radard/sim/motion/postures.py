"""The postures that motions pass through, each with its pelvis above the origin."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from radard.sim.motion.body import ANKLE_M, FIELDS, POSE_SIZE, changed, placed
from radard.sim.motion.person import Person
from radard.sim.motion.room import Spot

STANDING_PELVIS_M = 0.962
SEAT_BEHIND_M = 0.36  # from the heels to the seated pelvis
ON_THIGHS = (-0.04, 0.27, -0.36)


def hanging(pitch_rad: float, length_m: float = 0.6) -> tuple[float, float, float]:
    """A hand straight below its shoulder, when the shoulders are pitched forward by this much."""
    return 0.04, length_m * math.sin(pitch_rad + 0.1), -length_m * math.cos(pitch_rad + 0.1)


def at(pose: np.ndarray, x_m: float = 0.0, y_m: float = 0.0, yaw_rad: float = 0.0) -> np.ndarray:
    """The pose turned about the origin, then moved."""
    spot = Spot(x_m, y_m, yaw_rad)
    points = {name: placed(pose[FIELDS[name]], spot) for name in ("pelvis", "left_foot", "right_foot")}
    return changed(pose, yaw=pose[FIELDS["yaw"]] + yaw_rad, **points)


def _posture(height_m: float, pitch: float, feet_m: tuple[float, float], **fields: Any) -> np.ndarray:
    """`feet_m` is how far the left and right ankle are ahead of the pelvis."""
    plain = changed(
        np.zeros(POSE_SIZE),
        pelvis=(0, 0, height_m),
        pitch=pitch,
        flare=0.4,
        hands=hanging(pitch + fields.get("bend", 0)),
        left_foot=(-0.11, feet_m[0], ANKLE_M),
        right_foot=(0.11, feet_m[1], ANKLE_M),
    )
    return changed(plain, **fields)


def standing(person: Person) -> np.ndarray:
    stoop = person.stoop_rad
    return _posture(STANDING_PELVIS_M - 0.05 * stoop, 0.4 * stoop, (0, 0), bend=0.7 * stoop)


def bent(pitch: float) -> np.ndarray:
    """From the hips, with the feet at the origin and the pelvis pushed back for balance."""
    return _posture(0, pitch, (0, 0), pelvis=(0, -0.13 * pitch, 0.94 - 0.075 * pitch**2), bend=0.25 * pitch)


def bent_straight_legged(pitch: float, bend: float) -> np.ndarray:
    return _posture(0, pitch, (0, 0), pelvis=(0, -0.17, 0.89 + 0.05 * math.cos(pitch)), bend=bend)


def seated(seat_m: float) -> np.ndarray:
    return _posture(seat_m + 0.12, 0.1, (0.36, 0.36), bend=0.15, hands=ON_THIGHS)


def in_wheelchair(person: Person) -> np.ndarray:
    return changed(seated(0.48 / person.scale), hands=(0.1, 0.1, -0.42), bend=0.15 + 0.5 * person.stoop_rad)


def lying(roll: float, curl: float) -> np.ndarray:
    """Head towards +y. A roll of 0 is face down, pi face up; `curl` (0 to 1) draws the knees up."""
    on_side, facing_x = abs(math.sin(roll)), -math.sin(roll)
    curl *= float(np.clip(1 - 4 * math.cos(roll), 0, 1))  # knees can't bend into the floor
    pose = _posture(
        0.11 + 0.07 * on_side, 1.55, (0, 0), roll=roll, bend=0.4 * curl * on_side, flare=1 - on_side
    )
    for side, sign in (("left", -1), ("right", 1)):
        x_m = 0.13 * sign * math.cos(roll) + 0.15 * curl * facing_x
        z_m = ANKLE_M + 0.08 * max(0.0, -sign * math.sin(roll))
        pose = changed(pose, **{f"{side}_foot": (x_m, -0.9 + curl * (0.3 + 0.05 * sign), z_m)})
    face_up = max(0.0, -math.cos(roll))
    return changed(
        pose, hands=(0.2 - 0.25 * on_side, 0.1 + 0.25 * on_side - 0.15 * face_up, -0.2 - 0.3 * face_up)
    )


CROUCHING = _posture(0.38, 0.6, (0.2, 0.2), bend=0.3, hands=(0, 0.42, -0.2))
HALF_KNEELING = _posture(0.52, 0.3, (0.33, -0.43), left_hand=(-0.05, 0.38, -0.3))
KNEELING = _posture(0.52, 0.08, (-0.42, -0.42))
ALL_FOURS = _posture(0.47, 1.35, (-0.47, -0.47), nod=-0.4)
SIDE_SITTING = _posture(
    0.15, 0.5, (0, 0), lean=0.55, left_foot=(-0.5, -0.15, ANKLE_M), right_foot=(-0.4, 0.05, ANKLE_M)
)
FLOOR_SITTING = _posture(0.13, -0.1, (0.66, 0.74), bend=0.3, hands=(0.12, -0.1, -0.55))
ON_ELBOWS = _posture(0.12, -1.0, (0.75, 0.82), bend=0.35, nod=0.3, hands=(0.1, 0.05, -0.45))
SUPINE = _posture(0.11, -1.55, (0.8, 0.87), hands=(0.18, -0.05, -0.54), flare=1.0)
