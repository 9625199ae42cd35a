"""A posable body: from a few angles and the places of hands and feet to joints, and back.

Poses are in the metres of a body of REFERENCE_STATURE_M, and in radians.
"""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import binary_dilation, gaussian_filter1d
from scipy.spatial.transform import Rotation

from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ
from radard.sim.motion.room import Spot

REFERENCE_STATURE_M = 1.7
FIELDS = {
    "pelvis": slice(0, 3),
    "yaw": slice(3, 4),  # anticlockwise from +y
    "pitch": slice(4, 5),  # forward
    "lean": slice(5, 6),  # to the right
    "roll": slice(6, 7),  # about the spine
    "bend": slice(7, 8),  # of the upper back, forward
    "twist": slice(8, 9),  # of the shoulders against the hips
    "nod": slice(9, 10),
    "flare": slice(10, 11),  # 0 tucks the elbows in, 1 holds them out
    "left_hand": slice(11, 14),  # from its shoulder, with the trunk: outward, forward, up
    "right_hand": slice(14, 17),
    "left_foot": slice(17, 20),  # the ankle, in the same frame as the pelvis
    "right_foot": slice(20, 23),
}
POSE_SIZE = 23
SIDES = (("left", -1.0), ("right", 1.0))
LOWER_BACK_M, UPPER_BACK_M, NECK_M = 0.30, 0.20, 0.14
SHOULDER_M, HIP_M = (0.18, 0.15), (0.09, -0.05)  # outward and up, from the chest and from the pelvis
ARM_M, LEG_M = (0.30, 0.33), (0.42, 0.42)
ANKLE_M = 0.07
LOWEST_M = 0.035  # no joint's centre gets closer to the floor

# Parent, child and length, parents first.
BONES = [
    (JOINT[parent.format(side)], JOINT[child.format(side)], length_m)
    for sides, chain in (
        (
            [""],
            [("pelvis", "chest", LOWER_BACK_M), ("chest", "neck", UPPER_BACK_M), ("neck", "head", NECK_M)],
        ),
        (
            ["left", "right"],
            [
                ("chest", "{}_shoulder", float(np.hypot(*SHOULDER_M))),
                ("{}_shoulder", "{}_elbow", ARM_M[0]),
                ("{}_elbow", "{}_hand", ARM_M[1]),
                ("pelvis", "{}_hip", float(np.hypot(*HIP_M))),
                ("{}_hip", "{}_knee", LEG_M[0]),
                ("{}_knee", "{}_ankle", LEG_M[1]),
            ],
        ),
    )
    for side in sides
    for parent, child, length_m in chain
]
_UP = np.array([[0.0], [0.0], [1.0]])
_MIRRORED = [JOINT[n.replace("left", "right") if "left" in n else n.replace("right", "left")] for n in JOINTS]


def changed(pose: np.ndarray, **fields: Any) -> np.ndarray:
    """A copy with some fields set. `hands` sets both."""
    pose = pose.copy()
    if "hands" in fields:
        fields = {"left_hand": fields["hands"], "right_hand": fields.pop("hands"), **fields}
    for name, value in fields.items():
        pose[..., FIELDS[name]] = value
    return pose


def placed(points: np.ndarray, spot: Spot) -> np.ndarray:
    """Points (..., xyz) given relative to `spot`, in the frame that holds `spot`."""
    cos, sin = np.cos(spot.heading_rad), np.sin(spot.heading_rad)
    x, y = points[..., 0], points[..., 1]
    return np.stack([cos * x - sin * y + spot.x_m, sin * x + cos * y + spot.y_m, points[..., 2]], axis=-1)


def relative_to(points: np.ndarray, spot: Spot) -> np.ndarray:
    return placed(points - (spot.x_m, spot.y_m, 0), Spot(0, 0, -spot.heading_rad))


def mirrored(joints: np.ndarray) -> np.ndarray:
    return joints[:, _MIRRORED] * (-1, 1, 1)


def solve(poses: np.ndarray) -> np.ndarray:
    """Poses (samples, POSE_SIZE) to joints (samples, JOINTS, xyz)."""
    columns = np.ascontiguousarray(poses.T)
    field = {name: columns[where] for name, where in FIELDS.items()}
    right, forward, up = np.eye(3)[:, :, None]
    right, forward = _turned(right, forward, field["yaw"])
    up, forward = _turned(up, forward, field["pitch"])
    up, right = _turned(up, right, field["lean"])
    right, forward = _turned(right, forward, field["roll"])
    at = {"pelvis": field["pelvis"], "chest": field["pelvis"] + LOWER_BACK_M * up}
    for side, sign in SIDES:
        hip = at[f"{side}_hip"] = at["pelvis"] + sign * HIP_M[0] * right + HIP_M[1] * up
        usual, pole = 0.6 * forward - 0.8 * up, 0.8 * forward + 0.6 * up + 0.15 * sign * right
        at[f"{side}_knee"], at[f"{side}_ankle"] = _limb(hip, field[f"{side}_foot"], usual, pole, LEG_M)
    knee_m = -_soft_max(-at["left_knee"][2], -at["right_knee"][2], 0.03)
    lift_m = _soft_max(LOWEST_M - knee_m, 0, 0.03)  # a knee that meets the floor bears the body
    at = {name: joint + _UP * lift_m for name, joint in at.items()}
    right, forward = _turned(right, forward, field["twist"])
    up, forward = _turned(up, forward, field["bend"])
    at["neck"] = at["chest"] + UPPER_BACK_M * up
    at["head"] = at["neck"] + NECK_M * _turned(up, forward, field["nod"])[0]
    for side, sign in SIDES:
        shoulder = at[f"{side}_shoulder"] = at["chest"] + sign * SHOULDER_M[0] * right + SHOULDER_M[1] * up
        outward, ahead, above = field[f"{side}_hand"]
        hand = shoulder + sign * outward * right + ahead * forward + above * up
        hand[2] = _soft_max(hand[2], LOWEST_M, 0.03)  # a hand that reaches for the floor rests on it
        pole = sign * field["flare"] * right - up
        at[f"{side}_elbow"], at[f"{side}_hand"] = _limb(shoulder, hand, forward, pole, ARM_M)
    return np.stack([at[name] for name in JOINTS]).transpose(2, 0, 1)


def _turned(first: np.ndarray, second: np.ndarray, angle_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two axes (xyz, samples), with the first turned towards the second."""
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return cos * first + sin * second, cos * second - sin * first


def _soft_max(value: np.ndarray, least: float | np.ndarray, width: float) -> np.ndarray:
    return np.maximum(value, least) + np.maximum(width - np.abs(value - least), 0) ** 2 / (4 * width)


def _limb(
    root: np.ndarray, target: np.ndarray, usual: np.ndarray, pole: np.ndarray, lengths_m: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Two-bone inverse kinematics on (xyz, samples): the middle and the end joint.

    Pointing along `usual`, the limb bends towards `pole`. Elsewhere the bend is carried along by the shortest
    turn, so it can only flip opposite `usual`, where no real limb points.
    """
    upper_m, lower_m = lengths_m
    distance = np.sqrt(((target - root) ** 2).sum(axis=0)) + 1e-9
    along = (target - root) / distance
    # A limb that locked straight would snap its middle joint at infinite speed.
    reach = _soft_max(-_soft_max(-distance, -0.997 * (upper_m + lower_m), 0.025), 0.08, 0.03)
    pole = pole - (along + usual) * (along * pole).sum(axis=0) / (1 + 1e-9 + (along * usual).sum(axis=0))
    pole /= np.sqrt((pole**2).sum(axis=0)) + 1e-9
    middle = (upper_m**2 - lower_m**2 + reach**2) / (2 * reach)
    return root + middle * along + np.sqrt(upper_m**2 - middle**2) * pole, root + reach * along


def fit(joints: np.ndarray, head_first: bool = False) -> tuple[Spot, np.ndarray]:
    """Where a body (JOINTS, xyz) is, and the pose there that comes closest to it.

    A body on its back heads the way its feet point, as after sitting back, unless `head_first`.
    """
    right, forward, up = _axes(joints, "pelvis", "chest", "hip")
    along_spine = up if head_first or forward[2] < 0.5 else -up
    ahead = np.array([-right[1], right[0]]) if up[2] > 0.6 else along_spine
    spot = Spot(joints[0, 0], joints[0, 1], np.arctan2(-ahead[0], ahead[1]))
    joints = relative_to(joints, spot)
    hips, shoulders = _axes(joints, "pelvis", "chest", "hip"), shoulder_axes(joints)
    backward, lean, roll = Rotation.from_matrix(hips.T).as_euler("XYZ")
    twist, arch, _ = Rotation.from_matrix(hips @ shoulders.T).as_euler("ZXY")
    head = shoulders @ (joints[JOINT["head"]] - joints[JOINT["neck"]])
    fields = {"pitch": -backward, "lean": lean, "roll": roll, "twist": twist, "bend": -arch}
    for side, sign in SIDES:
        arm = joints[JOINT[f"{side}_hand"]] - joints[JOINT[f"{side}_shoulder"]]
        fields[f"{side}_hand"] = shoulders @ arm * (sign, 1, 1)
        fields[f"{side}_foot"] = joints[JOINT[f"{side}_ankle"]]
    nod = np.arctan2(head[1], head[2])
    return spot, changed(np.zeros(POSE_SIZE), pelvis=joints[0], nod=nod, flare=0.6, **fields)


def _axes(joints: np.ndarray, lower: str, upper: str, pair: str) -> np.ndarray:
    """Rows right, forward and up of a part of the trunk."""
    up = joints[..., JOINT[upper], :] - joints[..., JOINT[lower], :]
    forward = np.cross(up, joints[..., JOINT[f"right_{pair}"], :] - joints[..., JOINT[f"left_{pair}"], :])
    axes = np.stack([np.cross(forward, up), forward, up], axis=-2)
    return axes / np.linalg.norm(axes, axis=-1, keepdims=True)


def shoulder_axes(joints: np.ndarray) -> np.ndarray:
    """Of one body, or of each sample."""
    return _axes(joints, "chest", "neck", "shoulder")


def rebuilt(
    joints: np.ndarray, scale: float = 1.0, bones: Sequence[tuple[int, int, float]] = BONES
) -> np.ndarray:
    """The same motion with exact bone lengths, and nothing through the floor."""
    source = np.ascontiguousarray(joints.transpose(1, 2, 0))
    result, floor_m = source.copy(), LOWEST_M * scale
    footward = (source[JOINT["pelvis"], :2] - source[JOINT["chest"], :2]) / (LOWER_BACK_M * scale)
    for parent, child, reference_m in bones:
        length_m = reference_m * scale
        bone = source[child] - source[parent]
        bone *= length_m / np.sqrt((bone**2).sum(axis=0))
        # A bone that would pierce the floor swings out of it, by preference towards the feet.
        # One that has no side to swing to would flip over, so it lifts the body instead.
        rise = np.minimum(np.maximum(bone[2], floor_m - result[parent, 2]), np.maximum(bone[2], 0))
        bone[:2] += (rise - bone[2]) * footward
        level = np.sqrt(bone[0] ** 2 + bone[1] ** 2) + 1e-9
        spread = np.minimum(np.sqrt(np.maximum(length_m**2 - rise**2, 0)), 2.5 * level)
        bone[:2] *= spread / level
        bone[2] = np.copysign(np.sqrt(np.maximum(length_m**2 - spread**2, 0)), bone[2])
        result[child] = result[parent] + bone
    result[:, 2] += np.maximum(floor_m - result[:, 2].min(axis=0), 0)
    return result.transpose(2, 0, 1)


def retargeted(
    joints: np.ndarray, scale: float = 1.0, bones: Sequence[tuple[int, int, float]] = BONES
) -> np.ndarray:
    """Another skeleton's motion on this one, with its lowest joint as high as it was."""
    joints = _without_glitches(joints)
    result = rebuilt(joints + np.array([0, 0, 1.0]), scale, bones)  # well clear of the floor
    drop_m = result[..., 2].min(axis=1) - np.maximum(joints[..., 2].min(axis=1), LOWEST_M * scale)
    result[..., 2] -= gaussian_filter1d(drop_m, 0.05 * RATE_HZ, mode="nearest")[:, None]
    return result


def _without_glitches(joints: np.ndarray) -> np.ndarray:
    """Bridge the moments when a captured bone collapses: grown back to length, it would whip round."""
    result = joints.copy()
    for parent, child, _ in BONES:
        bone = joints[:, child] - joints[:, parent]
        length_m = np.linalg.norm(bone, axis=1)
        collapsed = length_m < 0.7 * np.median(length_m)
        if collapsed.any():
            sound = ~binary_dilation(collapsed, iterations=RATE_HZ // 6)
            sound[[0, -1]] = True
            bone = PchipInterpolator(np.flatnonzero(sound), bone[sound])(np.arange(len(bone)))
        result[:, child] = result[:, parent] + bone
    return result
