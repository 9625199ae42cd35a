"""A visit and the site that it happens in, both drawn from a seed."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from radard.radar.profile import RadarProfile
from radard.sim.motion.person import draw_person
from radard.sim.room import Room, draw_room
from radard.sim.scripts import make_visit
from radard.sim.site import Site, draw_site
from radard.sim.visit import Visit

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary


@dataclass(frozen=True)
class Scene:
    visit: Visit
    site: Site
    water_s: tuple[float, float] = (-1.0, math.inf)  # when the site's shower and tap run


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
    **site_overrides: Any,
) -> Scene:
    """Give `site` for another visit to one installation, or `site_overrides` to fix fields of a new one."""
    entropy = [zlib.crc32(script.encode()), seed, person]
    room_rng, site_rng, visit_rng, water_rng = (np.random.default_rng([*entropy, part]) for part in range(4))
    if site is None:
        site = draw_site(room or draw_room(room_rng), site_rng, conditions, profile, **site_overrides)
        if script == "fall:shower" and "fixtures" not in site_overrides:
            site = replace(site, fixtures=tuple(sorted({*site.fixtures, "shower"})))
    visit = make_visit(script, site.room, draw_person(person), visit_rng, library, duration_s, at_m=at_m)
    # Water is often turned on or off part-way, and always runs through a fall.
    first_s = min((descent.start_s for descent in visit.descents), default=visit.duration_s / 2)
    on_s = water_rng.uniform(0, first_s) if water_rng.random() < 0.5 else -1.0
    stops = not visit.descents and water_rng.random() < 0.4
    return Scene(visit, site, (on_s, water_rng.uniform(first_s, visit.duration_s) if stops else math.inf))
