"""What stays the same about a person from one visit to the next."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.sim.motion.body import REFERENCE_STATURE_M
from radard.sim.motion.curves import rhythm, wander
from radard.sim.motion.quirks import Quirks, draw_quirks


@dataclass(frozen=True)
class Person:
    stature_m: float
    tempo: float  # 1 is a fit adult; at 0.5 everything takes twice as long
    stoop_rad: float
    left_handed: bool
    walk_m_s: float
    steps_hz: float
    foot_lift_m: float  # about 1 cm is a shuffle
    arm_swing: float  # of the hand, as a share of the foot's travel
    limp: float  # 0 is an even gait
    breaths_per_min: float
    breath_depth_m: float  # peak to peak
    standing_sway_m: float
    seated_sway_m: float
    quirks: Quirks | None = None

    @property
    def scale(self) -> float:
        return self.stature_m / REFERENCE_STATURE_M


def draw_person(person: int, has_quirks: bool = False) -> Person:
    """The same number always gives the same person."""
    rng = np.random.default_rng([person, 0xB0D1])
    vigour = rng.random()

    def with_vigour(frail: float, fit: float) -> float:
        return frail + (fit - frail) * (0.7 * vigour + 0.3 * rng.random())

    return Person(
        stature_m=rng.uniform(1.45, 1.95),
        tempo=with_vigour(0.5, 1.3),
        stoop_rad=with_vigour(0.7, 0.0) * rng.random(),
        left_handed=rng.random() < 0.2,
        walk_m_s=with_vigour(0.25, 1.15),
        steps_hz=with_vigour(1.3, 2.05),
        foot_lift_m=with_vigour(0.005, 0.13),
        arm_swing=with_vigour(0.1, 0.9),
        limp=rng.uniform(0.1, 0.5) if rng.random() < 0.25 else 0.0,
        breaths_per_min=rng.triangular(8, 15, 28),
        breath_depth_m=rng.triangular(0.0015, 0.004, 0.010),
        standing_sway_m=with_vigour(0.015, 0.003),
        seated_sway_m=rng.uniform(0.0005, 0.003),
        quirks=draw_quirks(rng) if has_quirks else None,
    )


def draw_breathing(rng: np.random.Generator, samples: int, per_min: float, depth_m: float) -> np.ndarray:
    """How far the chest wall stands out: uneven in rate and depth, with a rest after breathing out."""
    phase = rhythm(rng, samples, per_min / 60, jitter=0.3)
    filled = (0.5 - 0.5 * np.cos(phase + 0.3 * np.cos(phase))) ** rng.uniform(1.0, 1.6)
    return (depth_m * filled * (1 + 0.4 * wander(rng, samples, 0.08)))[:, 0].astype(np.float32)
