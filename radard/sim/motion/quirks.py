"""How people move otherwise than the generator would. Only those who are trained on have quirks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from radard.sim.motion import body
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ
from radard.sim.motion.curves import envelope, wander

ARMS = [JOINT[f"{side}_{part}"] for side in ("left", "right") for part in ("elbow", "hand")]
SHOULDERS = [JOINT[f"{side}_shoulder"] for side in ("left", "right") for _ in range(2)]
BLEND_S = 0.3
STEADY_S = 0.8  # slower changes of a lender's trunk are its posture, and stay behind
# Limbs waver more than the trunk, in a restless person as in a depth camera's skeleton.
_WAVERING = np.array([3.0 if name.endswith(("elbow", "hand", "knee", "ankle")) else 1.0 for name in JOINTS])


@dataclass(frozen=True)
class Quirks:
    looseness: float  # of poses, against the generator's
    borrowing_share: float  # of motion clips, which get a captured person's sway, and maybe their arms
    smoothing_s: float
    wavering_m: float
    wavering_hz: float


def draw_quirks(rng: np.random.Generator) -> Quirks:
    """About half of all people lack each."""

    def maybe(most: float) -> float:
        return most * max(rng.uniform(-1, 1), 0.0)

    return Quirks(1 + maybe(1.2), maybe(1.0), maybe(0.1), maybe(0.1) ** 2, rng.uniform(0.4, 2.5))


def roughened(
    joints_m: np.ndarray, quirks: Quirks, alive: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Slurred and wavering. Bones don't keep their length."""
    if quirks.smoothing_s:
        joints_m = gaussian_filter1d(joints_m, quirks.smoothing_s * RATE_HZ, axis=0, mode="nearest")
    samples = len(joints_m)
    own = wander(rng, samples, quirks.wavering_hz, joints_m[0].size).reshape(joints_m.shape)
    offsets = own * _WAVERING[:, None] + wander(rng, samples, quirks.wavering_hz / 2, 3)[:, None]
    bouts = (1 + wander(rng, samples, 0.1)) * alive[:, None]
    return joints_m + (quirks.wavering_m * bouts[..., None] * offsets).astype(joints_m.dtype)


def with_sway_of(joints_m: np.ndarray, lender_m: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Adds the small shifts of the lender's chest, where `allowed`. The feet stay."""
    chest_m = lender_m[:, JOINT["chest"]] * (1, 1, 0)
    shift_m = 0.05 * np.tanh((chest_m - gaussian_filter1d(chest_m, STEADY_S * RATE_HZ, axis=0)) / 0.05)
    shift_m *= _faded(allowed)[:, None]
    return joints_m + shift_m[:, None] * (joints_m[..., 2:] / 1.25)


def with_arms_of(joints_m: np.ndarray, lender_m: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The arms move against the shoulders as the lender's do, where `allowed`."""
    lent_m = (lender_m[:, ARMS] - lender_m[:, SHOULDERS]) @ body.shoulder_axes(lender_m).swapaxes(1, 2)
    arms_m = joints_m[:, SHOULDERS] + lent_m @ body.shoulder_axes(joints_m)
    mixed_m = joints_m.copy()
    mixed_m[:, ARMS] += (arms_m - joints_m[:, ARMS]) * _faded(allowed)[:, None, None]
    return mixed_m


def _faded(allowed: np.ndarray) -> np.ndarray:
    """0 wherever it is not allowed, and at both ends."""
    inner = minimum_filter1d(allowed.astype(float), round(6 * BLEND_S * RATE_HZ), mode="nearest")
    return gaussian_filter1d(inner, BLEND_S * RATE_HZ, truncate=3) * envelope(len(allowed), 3 * BLEND_S)
