"""How people move otherwise than the generator would. Only those who are trained on have quirks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from radard.sim.motion.clip import JOINTS, RATE_HZ
from radard.sim.motion.curves import wander

# Limbs waver more than the trunk, in a restless person as in a depth camera's skeleton.
_WAVERING = np.array([3.0 if name.endswith(("elbow", "hand", "knee", "ankle")) else 1.0 for name in JOINTS])


@dataclass(frozen=True)
class Quirks:
    looseness: float  # of poses, against the generator's
    borrowing_share: float  # of motion clips, which are mixed with captured people's
    smoothing_s: float
    wavering_m: float
    wavering_hz: float


def draw_quirks(rng: np.random.Generator) -> Quirks:
    """About half of all people lack each, but nearly all borrow."""

    def maybe(most: float) -> float:
        return most * max(rng.uniform(-1, 1), 0.0)

    return Quirks(1 + maybe(1.2), rng.random(), maybe(0.1), maybe(0.1) ** 2, rng.uniform(0.4, 2.5))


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
