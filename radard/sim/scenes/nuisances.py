"""What goes on around a visit and is nobody in the room: when each thing starts and stops."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from radard.sim.echoes.site import Site
from radard.sim.motion.curves import sample_count
from radard.sim.motion.neighbour import draw_bedroom, neighbour_visit
from radard.sim.motion.person import draw_person
from radard.sim.motion.pets import PETS, pet_visit
from radard.sim.motion.truth import with_bystander
from radard.sim.motion.visit import Visit
from radard.sim.scenes.background import with_running

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

NUISANCES = ("flush", "washer", "cat", "dog", "neighbour")
LONG_EMPTY_S = 70.0  # after a visit, for a nuisance to outlast every wait before an alarm
SHORTEST_STAY_S = 45.0  # of a pet or a neighbour, with their ways in and out


def with_nuisance(
    visit: Visit, name: str, site: Site, rng: np.random.Generator, library: MotionLibrary | None
) -> Visit:
    """One of NUISANCES, begun during the visit or just after it, and over by the last sample."""
    left_s, end_s = visit.occupied_s[-1][1], visit.duration_s
    if name == "flush":
        on_s = left_s - rng.uniform(1, 7)
        return with_running(visit, name, on_s, min(on_s + rng.uniform(25, 80), end_s))
    latest_s = max(min(left_s + 6, end_s - SHORTEST_STAY_S), 1.0)
    start_s = rng.uniform(max(latest_s - 10, 0.0) if rng.random() < 0.5 else 0.0, latest_s)
    if name == "washer":
        return with_running(visit, name, start_s, rng.uniform(max(start_s + 20, end_s - 20), end_s))
    samples = sample_count(end_s)
    if name in PETS:
        actor = pet_visit(name, site.room, rng, library, samples, start_s, end_s, sleeps=True)
    else:
        bedroom = draw_bedroom(site.room, site.rng_of(name))
        actor = neighbour_visit(bedroom, draw_person(site.seed), rng, samples, start_s)
    return with_bystander(visit, name, actor)
