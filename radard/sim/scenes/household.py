"""Who lives with a bathroom, and what they do there in a day."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from radard.sensor.profile import RadarProfile
from radard.sim.echoes.mounting import draw_mounting
from radard.sim.echoes.site import CONDITIONS, Site, draw_site
from radard.sim.motion.curves import between
from radard.sim.motion.person import Person, draw_resident
from radard.sim.scenes.day import Day, Opening, Plan, act_day
from radard.sim.scenes.falls import FALL_KINDS, PAIR_FALL

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

PET_SHARES = {"dog": 0.2, "cat": 0.15}
RESIDENT_SHARE = 0.6  # of the visits; the rest are each somebody else's
# How likely each visit without a fall is, and the least and most seconds that are asked of it.
ORDINARY = {
    "ordinary": (0.53, 35, 65),
    "brief": (0.1, 3, 10),
    "chair": (0.08, 10, 80),
    "stool": (0.08, 10, 90),
    "shower_chair": (0.05, 15, 80),
    "helped": (0.06, 20, 60),
    "still:toilet": (0.05, 45, 110),
    "still:silent": (0.025, 45, 110),
    "wheelchair": (0.025, 40, 70),
}
# A day can open on any fall, and a household's own dog comes to any.
FALLS = tuple(f"fall:{kind}" for kind in FALL_KINDS if kind != "found_down")
# Training draws more of the slow descents, and of those that another body hides.
TRAINING_FALLS = (*FALLS, *(f"fall:{kind}" for kind in ("lie_down", "wall_slide", "beside_carer") * 2))
OFTEN_MISREAD = ("attended", "attended", "pacing", "stool", "stool")
LONG_SITS = ("still:toilet", "still:toilet", "chair", "shower_chair")
PEOPLE = 2**40


@dataclass(frozen=True)
class Household:
    site: Site
    mounting: str
    resident: Person
    pets: tuple[str, ...]
    has_quirks: bool

    def visitor(self, rng: np.random.Generator) -> Person:
        return self.resident if rng.random() < RESIDENT_SHARE else _somebody(rng, self.has_quirks)

    def ordinary_plan(self, after_s: float, rng: np.random.Generator) -> Plan:
        script = str(rng.choice(list(ORDINARY), p=[share for share, _, _ in ORDINARY.values()]))
        return Plan(script, self.visitor(rng), after_s, rng.uniform(*ORDINARY[script][1:]))


def _somebody(rng: np.random.Generator, has_quirks: bool) -> Person:
    """One of so many that nobody is drawn twice."""
    return draw_resident(PEOPLE + int(rng.integers(PEOPLE)), has_quirks and rng.random() < 0.5)


def draw_household(
    rng: np.random.Generator,
    conditions: str,
    profile: RadarProfile | None = None,
    mounting: str | None = None,
    depth_m: float | None = None,
    **site_overrides: Any,
) -> Household:
    hung, has_quirks = draw_mounting(rng, mounting), CONDITIONS[conditions].has_quirks
    site = draw_site(hung.draw_room(rng, depth_m), rng, conditions, profile, hung, **site_overrides)
    pets = tuple(name for name, share in PET_SHARES.items() if rng.random() < share)
    return Household(site, hung.name, _somebody(rng, has_quirks), pets, has_quirks)


def any_day(
    household: Household, duration_s: float, rng: np.random.Generator, library: MotionLibrary | None
) -> Day:
    """For training: every wait is drawn so widely that no clock tells what comes next."""

    def gap_s() -> float:
        return between(rng, 0.5, 60) if rng.random() < 0.85 else between(rng, 40, 400)

    def plan() -> Plan:
        chance = rng.random()
        if chance < 0.45:
            floor_s = between(rng, 7, 70) if rng.random() < 0.95 else between(rng, 70, 400)
            return Plan(str(rng.choice(TRAINING_FALLS)), household.visitor(rng), gap_s(), floor_s=floor_s)
        if chance < 0.52:
            return Plan("bend", household.visitor(rng), gap_s(), between(rng, 15, 150))
        if chance < 0.54:
            return Plan("bed", household.visitor(rng), gap_s(), between(rng, 15, 150))
        if chance < 0.565:
            return Plan(f"fall:{PAIR_FALL}", household.visitor(rng), gap_s(), floor_s=between(rng, 35, 80))
        if chance < 0.68:
            return Plan(str(rng.choice(OFTEN_MISREAD)), household.visitor(rng), gap_s(), between(rng, 15, 70))
        if chance < 0.71:
            return Plan(str(rng.choice(LONG_SITS)), household.visitor(rng), gap_s(), between(rng, 110, 450))
        return household.ordinary_plan(gap_s(), rng)

    openings: tuple[Opening, ...] = ("empty", "anywhere", "down", "seated")
    opening = openings[rng.choice(len(openings), p=[0.34, 0.33, 0.22, 0.11])]
    plans = [plan()]
    if opening == "down":
        plans[0] = Plan(str(rng.choice(FALLS)), household.resident, 0, floor_s=between(rng, 25, 120))
    elif opening == "seated":
        plans[0] = Plan("still:toilet", household.resident, 0, between(rng, 25, 120))
    elif opening == "anywhere" and rng.random() < 0.35:  # nobody is seen to come in
        plans[0] = Plan(str(rng.choice(["attended", "pacing"])), household.resident, 0, between(rng, 30, 90))
    elif opening == "empty":
        plans[0] = plans[0]._replace(after_s=between(rng, 0.5, 3600 if rng.random() < 0.03 else 200))
    while sum(each.after_s + (each.floor_s or each.duration_s or 0) + 25 for each in plans) < duration_s:
        plans.append(plan())
    return act_day(household.site, plans, gap_s(), rng, library, opening=opening, pets=household.pets)
