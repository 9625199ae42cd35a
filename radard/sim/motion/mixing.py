"""Arms, trunk and legs, each lent by another captured person, so that no label has a style of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from radard.recordings.labels import LABELS
from radard.sim.motion import body
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.curves import envelope
from radard.sim.motion.person import Person

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

SIDES = ("left", "right")
ARMS = [JOINT[f"{side}_{part}"] for side in SIDES for part in ("elbow", "hand")]
SHOULDERS = [JOINT[f"{side}_shoulder"] for side in SIDES for _ in range(2)]
TRUNK = [JOINT[name] for name in ("chest", "neck", "head", "left_shoulder", "right_shoulder")]
LEGS = [JOINT["pelvis"], *(JOINT[f"{side}_{part}"] for side in SIDES for part in ("hip", "knee", "ankle"))]
FREE_ARMS = ("SIT", "STAND", "WALK", "REST", "OTHER")
STIRRING = (*FREE_ARMS, "FACE", "TEETH", "HAIR", "DRESS")
ANY_KIND = ("idle", "idle", "groom", "clean", "dress")
# Under these labels, the arms may be those of these kinds of capture, and are so often.
LENT_ARMS = (
    (FREE_ARMS, ("idle", "idle", "groom", "clean"), 0.45),
    (("DRESS",), ("dress",), 0.35),
    (("HAIR",), ("hair",), 0.35),
)
OUT_OF_STEP_SHARE = 0.3  # of pairs of arms, which are lent by two people
BLEND_S = 0.3
STEADY_S = 0.8  # slower changes of a lender's body are its posture, and stay behind
TRUNK_SHIFT_M, LEGS_SHIFT_M = 0.08, 0.06  # at most
STANDS_BETWEEN_M = (0.7, 0.85)  # of the pelvis in the reference body


def mixed_with_capture(
    joints_m: np.ndarray,
    labels: Sequence[int],
    person: Person,
    library: MotionLibrary,
    rng: np.random.Generator,
) -> np.ndarray:
    names = np.array(LABELS)[labels]

    def lent(kinds: Sequence[str]) -> np.ndarray | None:
        """Played to and fro, for as long as it is needed."""
        lender = library.draw(str(rng.choice(kinds)), rng, person.stature_m, person.tempo)
        if lender is None:
            return None
        last, pace = len(lender.joints_m) - 1, rng.uniform(0.9, 1.6)
        to_and_fro = np.sin(2 * pace * np.arange(len(joints_m)) / last + rng.uniform(0, 2 * np.pi))
        return lender.at(last * (1 + to_and_fro) / 2)

    for under, kinds, share in LENT_ARMS:
        if (allowed := np.isin(names, under)).any() and rng.random() < share:
            for arms in (slice(0, 2), slice(2, 4)) if rng.random() < OUT_OF_STEP_SHARE else (slice(4),):
                if (lender_m := lent(kinds)) is not None:
                    joints_m = with_arms_of(joints_m, lender_m, allowed, arms)
    stirs = _faded(np.isin(names, STIRRING)) * rng.uniform(0.3, 1.2)
    if (lender_m := lent(ANY_KIND)) is not None:
        joints_m = with_trunk_of(joints_m, lender_m, stirs)
    if (lender_m := lent(ANY_KIND)) is not None:
        stands = np.interp(joints_m[:, JOINT["pelvis"], 2] / person.scale, STANDS_BETWEEN_M, (0, 1))
        joints_m = with_legs_of(joints_m, lender_m, stirs * stands)
    return joints_m


def with_arms_of(
    joints_m: np.ndarray, lender_m: np.ndarray, allowed: np.ndarray, which: slice = slice(4)
) -> np.ndarray:
    """The arms move against the shoulders as the lender's do, where `allowed`. `which` cuts ARMS."""
    arms, shoulders = ARMS[which], SHOULDERS[which]
    lent_m = (lender_m[:, arms] - lender_m[:, shoulders]) @ body.shoulder_axes(lender_m).swapaxes(1, 2)
    arms_m = joints_m[:, shoulders] + lent_m @ body.shoulder_axes(joints_m)
    mixed_m = joints_m.copy()
    mixed_m[:, arms] += (arms_m - joints_m[:, arms]) * _faded(allowed)[:, None, None]
    return mixed_m


def with_trunk_of(joints_m: np.ndarray, lender_m: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Adds how the lender leans, twists and nods above the pelvis. The arms go with the shoulders."""
    shifts_m = np.zeros_like(joints_m)
    shifts_m[:, TRUNK] = _stirring_m(lender_m[:, TRUNK] - lender_m[:, LEGS[:1]], TRUNK_SHIFT_M)
    shifts_m[:, ARMS] = shifts_m[:, SHOULDERS]
    return joints_m + shifts_m * weights[:, None, None]


def with_legs_of(joints_m: np.ndarray, lender_m: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Adds how the lender shifts their weight and their feet. The rest goes with the pelvis."""
    legs_m = _stirring_m(lender_m[:, LEGS] * (1, 1, 0), LEGS_SHIFT_M)
    shifts_m = np.repeat(legs_m[:, :1], joints_m.shape[1], axis=1)
    shifts_m[:, LEGS] = legs_m
    return joints_m + shifts_m * weights[:, None, None]


def _stirring_m(points_m: np.ndarray, most_m: float) -> np.ndarray:
    return most_m * np.tanh((points_m - gaussian_filter1d(points_m, STEADY_S * RATE_HZ, axis=0)) / most_m)


def _faded(allowed: np.ndarray) -> np.ndarray:
    """0 wherever it is not allowed, and at both ends."""
    inner = minimum_filter1d(allowed.astype(float), round(6 * BLEND_S * RATE_HZ), mode="nearest")
    return gaussian_filter1d(inner, BLEND_S * RATE_HZ, truncate=3) * envelope(len(allowed), 3 * BLEND_S)
