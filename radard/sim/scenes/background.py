"""What comes and goes in a day whoever is there: pets, neighbours, machines, water and draughts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Iterator, Sequence

import numpy as np

from radard.sim.echoes.fixtures import MOVING_FIXTURES, by_a_wall
from radard.sim.echoes.site import Site
from radard.sim.motion.curves import between, sample_count
from radard.sim.motion.neighbour import draw_bedroom, neighbour_visit, passer_by
from radard.sim.motion.person import draw_person, draw_resident
from radard.sim.motion.pets import PETS, pet_visit
from radard.sim.motion.truth import with_bystander
from radard.sim.motion.visit import Visit

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

# The least and most seconds that each lasts, and the mean wait for it. They are far commoner than in life.
SPELLS = {
    "dog": (35, 300, 170),
    "cat": (35, 300, 170),
    "neighbour": (50, 400, 200),
    "passer_by": (6, 20, 200),
    "washer": (30, 300, 170),
    "vacuum": (45, 200, 300),
    "clothes_rack": (30, 400, 150),
    "swinging_door": (2, 15, 500),
    "shower": (10, 120, 2500),
    "tap": (5, 60, 2500),
    "flush": (25, 80, 1500),
    "towel_drop": (1, 2, 1500),
}
EVERYWHERE = ("passer_by", "shower", "tap", "flush", "towel_drop")
REST_S = (10, 400, 200)  # of a fan, a curtain and the like
WIDE_OPEN, IN_THE_CORRIDOR_S = (0.5, 1.0), (10, 25, 25)
LEAD_S = 400.0  # some are already under way when the day begins


def with_background(
    day: Visit, site: Site, pets: Sequence[str], rng: np.random.Generator, library: MotionLibrary | None
) -> Visit:
    for name in (name for name in SPELLS if name in (*EVERYWHERE, *pets, *site.fixtures)):
        for start_s, end_s in _spells(rng, day.duration_s, *SPELLS[name]):
            day = with_spell(day, name, start_s, end_s, site, rng, library)
    stirring = (name for name in site.fixtures if name in MOVING_FIXTURES)
    rests_s = [(name, *span_s) for name in stirring for span_s in _spells(rng, day.duration_s, *REST_S)]
    return replace(day, resting_s=tuple(rests_s))


def with_open_door(day: Visit, site: Site, rng: np.random.Generator) -> Visit:
    """The door stands wide open on a busy corridor, so people there are seen as well as those inside."""
    room = replace(site.room, seen_beyond_door=rng.uniform(*WIDE_OPEN))
    for start_s, _ in _spells(rng, day.duration_s, *IN_THE_CORRIDOR_S):
        actor = passer_by(room, draw_person(int(rng.integers(2**31))), rng, int(rng.choice([0, 0, 1, 2, 4])))
        day = with_bystander(day, "passer_by", replace(actor, start_s=start_s))
    return day


def with_spell(
    day: Visit,
    name: str,
    start_s: float,
    end_s: float,
    site: Site,
    rng: np.random.Generator,
    library: MotionLibrary | None = None,
) -> Visit:
    """One of SPELLS."""
    samples, room = sample_count(end_s - start_s), site.room
    if name in PETS:
        build = site.rng_of(name).random()
        actor = pet_visit(name, room, rng, library, samples, 0.5, end_s - start_s, rng.random() < 0.6, build)
    elif name == "neighbour":
        actor = neighbour_visit(
            draw_bedroom(room, site.rng_of(name)), draw_resident(site.seed), rng, samples, 0.0
        )
    elif name == "passer_by":
        actor = passer_by(room, draw_person(int(rng.integers(2**31))), rng)
    elif name == "towel_drop":
        x_m, y_m, z_m = by_a_wall(site, rng, rng.uniform(0.8, 1.8)).tolist()
        return replace(day, towel_drops=(*day.towel_drops, (start_s, (x_m, y_m, z_m))))
    else:
        return with_running(day, name, start_s, end_s)
    return with_bystander(day, name, replace(actor, start_s=start_s))


def with_running(visit: Visit, name: str, on_s: float, off_s: float) -> Visit:
    running = (name, on_s, off_s)
    return replace(visit, running_s=(*visit.running_s, running), hard_cases=(*visit.hard_cases, running))


def _spells(
    rng: np.random.Generator, duration_s: float, least_s: float, most_s: float, wait_s: float
) -> Iterator[tuple[float, float]]:
    """The waits are exponential, so no clock foretells the next."""
    end_s = -LEAD_S
    while (start_s := end_s + 4 + rng.exponential(wait_s)) < duration_s:
        end_s = start_s + between(rng, least_s, most_s)
        if end_s > 0:
            yield start_s, end_s
