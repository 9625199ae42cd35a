"""A visit and the site that it happens in, both drawn from a seed."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from radard.common.errors import InputError
from radard.sensor.profile import RadarProfile
from radard.sim.echoes.fixtures import MOVING_FIXTURES, WATER
from radard.sim.echoes.site import ALL_FIXTURES, CONDITIONS, Site, draw_site
from radard.sim.motion.person import Person, draw_person
from radard.sim.motion.room import Room, draw_room
from radard.sim.motion.visit import Visit
from radard.sim.scenes.household import any_day, draw_household
from radard.sim.scenes.nuisances import LONG_EMPTY_S, NUISANCES, with_nuisance
from radard.sim.scenes.ordinary import ordinary_visit
from radard.sim.scenes.scripts import SCRIPTS, act_out, make_visit

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

DAY_S = 300.0
NUISANCE_SCRIPTS = (*NUISANCES, "curtain", "plants")  # an ordinary visit, and then a long empty room


@dataclass(frozen=True)
class Scene:
    visit: Visit
    site: Site
    water_s: tuple[float, float] = (-1.0, math.inf)  # when the site's shower and tap run

    @property
    def tags(self) -> set[str]:
        """The kinds of fall, bend, company and nuisance in it."""
        stirring = {*MOVING_FIXTURES, *WATER}.intersection(self.site.fixtures)
        return {*self.visit.tags, *(name for name, _, _ in self.visit.hard_cases), *stirring}


def make_scene(
    script: str,
    seed: int,
    person: int,
    *,
    library: MotionLibrary | None = None,
    profile: RadarProfile | None = None,
    duration_s: float | None = None,
    conditions: str = "nominal",
    room: Room | None = None,
    site: Site | None = None,
    at_m: tuple[float, float] | None = None,
    resident: Person | None = None,
    **site_overrides: Any,
) -> Scene:
    """Give `site` for another visit to one installation, or `site_overrides` to fix fields of a new one."""
    if script not in (names := (*SCRIPTS, *NUISANCE_SCRIPTS, "day")):
        raise InputError(f"Unknown script {script!r}; choose from {', '.join(names)}.")
    entropy = [zlib.crc32(script.encode()), seed, person]
    room_rng, site_rng, visit_rng, water_rng = (np.random.default_rng([*entropy, part]) for part in range(4))
    if script == "day":
        household = draw_household(site_rng, "home", profile, **site_overrides)
        return Scene(any_day(household, duration_s or DAY_S, visit_rng, library).visit, household.site)
    if site is None:
        site = draw_site(room or draw_room(room_rng), site_rng, conditions, profile, **site_overrides)
        needed = script.rpartition(":")[2]
        if needed in ALL_FIXTURES and "fixtures" not in site_overrides:
            site = replace(site, fixtures=tuple(sorted({*site.fixtures, needed})))
    resident = resident or draw_person(person, CONDITIONS[conditions].has_quirks)
    if script in NUISANCE_SCRIPTS:
        act = partial(ordinary_visit, inside_s=duration_s or 30, empty_after_s=LONG_EMPTY_S)
        visit = act_out(act, site.room, resident, visit_rng, library)
        if script in NUISANCES:
            visit = with_nuisance(visit, script, site, visit_rng, library)
    else:
        visit = make_visit(script, site.room, resident, visit_rng, library, duration_s, at_m=at_m)
    # Water is often turned on or off part-way, and always runs through a fall.
    first_s = min((descent.start_s for descent in visit.descents), default=visit.duration_s / 2)
    on_s = water_rng.uniform(0, first_s) if water_rng.random() < 0.5 else -1.0
    stops = not visit.descents and water_rng.random() < 0.4
    return Scene(visit, site, (on_s, water_rng.uniform(first_s, visit.duration_s) if stops else math.inf))
