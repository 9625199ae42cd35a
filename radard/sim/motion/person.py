"""What stays the same about a person from one visit to the next."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from radard.sim.motion.body import REFERENCE_STATURE_M
from radard.sim.motion.life_signs import LifeSigns, draw_life_signs
from radard.sim.motion.quirks import Quirks, draw_quirks
from radard.sim.motion.visit import Aid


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
    aid: Aid | None = None
    signs: LifeSigns | None = None  # without them the breath is nearly even, and the echo never fades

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


def draw_resident(person: int, has_quirks: bool = False) -> Person:
    """As in a care home: some are very small or stooped, or lean on an aid, and nobody breathes evenly."""
    rng, drawn = np.random.default_rng([person, 0xCA2E]), draw_person(person, has_quirks)
    is_small, is_stooped, has_aid = rng.random(3) < (0.15, 0.18, 0.25)
    aids: tuple[Aid, ...] = ("frame", "frame", "stick")
    return replace(
        drawn,
        stature_m=rng.uniform(1.3, 1.5) if is_small else drawn.stature_m,
        stoop_rad=rng.uniform(0.7, 1.4) if is_stooped else drawn.stoop_rad,
        walk_m_s=min(drawn.walk_m_s, rng.uniform(0.25, 0.7)) if has_aid else drawn.walk_m_s,
        breath_depth_m=drawn.breath_depth_m * rng.choice([1, 1, 1, 0.4]),
        aid=aids[rng.integers(len(aids))] if has_aid else None,
        signs=draw_life_signs(rng),
    )
