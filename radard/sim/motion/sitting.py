"""Sitting down and standing up, in the many ways of people with quirks."""

from __future__ import annotations

import numpy as np

from radard.sim.motion.body import ANKLE_M, changed
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.postures import SEAT_BEHIND_M, at, bent, hanging, seated


def sit_down_anyhow(motion: MotionClip) -> np.ndarray:
    """Onto any seat, maybe straight from a bend or from looking round for it."""
    rng = motion.rng
    seat_m, pitch, left_m, right_m = rng.uniform((0.34, -0.25, -0.2, -0.2), (0.56, 0.45, 0.25, 0.25))
    seat = changed(
        at(seated(seat_m / motion.person.scale), y_m=-SEAT_BEHIND_M),
        pitch=pitch,
        left_foot=(-0.13, left_m, ANKLE_M),
        right_foot=(0.13, right_m, ANKLE_M),
    )
    turned = changed(motion.standing, yaw=motion.pick(-1, 1) * rng.uniform(0.4, 1.1), nod=0.4)
    before = motion.pick(None, None, turned, bent(rng.uniform(0.4, 1.3)))
    if before is not None:
        motion.move("OTHER", motion.paced(0.8, 1.6), motion.varied(before))
    seat = motion.varied(seat)
    _move(motion, "SIT", [*_over_seat(motion, seat), seat])
    return seat


def stand_up_anyhow(motion: MotionClip, seat: np.ndarray) -> None:
    _move(motion, "STAND", [*_over_seat(motion, seat)[::-1], motion.standing])


def _over_seat(motion: MotionClip, seat: np.ndarray) -> list[np.ndarray]:
    """From bolt upright to the nose over the toes, with the hands on the knees, the seat or a rail."""
    pitch, lean, twist = motion.rng.uniform((0.15, -0.2, -0.5), (1.2, 0.2, 0.5))
    holds = (hanging(pitch), (-0.03, 0.4, -0.3), (0.12, -0.1, -0.55), (0.4, 0.25, -0.15), (0, 0.55, 0))
    hands = {"left_hand": motion.pick(*holds), "right_hand": motion.pick(*holds)}
    touching = motion.varied(changed(seat, pitch=pitch * motion.rng.uniform(0.6, 1.1), **hands))
    pelvis = (0, motion.rng.uniform(-0.28, -0.1), seat[2] + (0.92 - seat[2]) * motion.rng.uniform(0.3, 0.75))
    return [changed(touching, pelvis=pelvis, pitch=pitch, lean=lean, twist=twist), touching]


def _move(motion: MotionClip, label: str, keys: list[np.ndarray]) -> None:
    """Any part of it may be the slow one."""
    shares = motion.rng.uniform(0.6, 1.8, len(keys)).tolist()
    motion.move(label, min(motion.paced(1.1, 3.4), 6), *keys, shares=shares)
