"""A stretch of a bathroom's day: visits at any spacing, seen from any moment on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple, Sequence

import numpy as np

from radard.sim.echoes.site import Site
from radard.sim.motion.person import Person
from radard.sim.motion.splice import delayed, spliced
from radard.sim.motion.visit import Visit
from radard.sim.scenes.background import with_background, with_running
from radard.sim.scenes.scripts import make_visit

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

MAP_S = 0.2
FOUND_WITHIN_S = 12.0  # of going down, or of sitting still
FLUSHED_SHARE, LEFT_RUNNING_SHARE = 0.4, 0.15
Opening = Literal["empty", "anywhere", "down", "seated"]


class Plan(NamedTuple):
    """Of one visit."""

    script: str
    person: Person
    after_s: float  # for which the room is empty before it
    duration_s: float | None = None
    floor_s: float | None = None


@dataclass(frozen=True)
class Stay:
    """One visit, from the first person in to the last one out."""

    script: str
    enters_s: float  # before 0 for somebody who was there when the day began
    leaves_s: float
    person: Person


@dataclass(frozen=True)
class Day:
    visit: Visit  # all of them as one, with all that goes on around them
    site: Site
    stays: tuple[Stay, ...]


def act_day(
    site: Site,
    plans: Sequence[Plan],
    empty_after_s: float,
    rng: np.random.Generator,
    library: MotionLibrary | None = None,
    *,
    opening: Opening = "empty",
    pets: Sequence[str] | None = (),
) -> Day:
    """Any `opening` but `empty` lies within the first visit. With `pets` None, nothing else goes on."""
    visits: list[Visit] = []
    stays, now_s = [], 0.0
    for plan in plans:
        visit = make_visit(
            plan.script, site.room, plan.person, rng, library, plan.duration_s, None, plan.floor_s
        )
        visit = _with_door_and_water(visit, site, rng)
        enters_s, leaves_s = visit.occupied_s[0][0], visit.occupied_s[-1][1]
        delay_s = now_s + plan.after_s - enters_s
        if not visits and opening != "empty":
            delay_s = -_moment_s(visit, opening, rng)
        visits.append(delayed(visit, delay_s))
        stays.append(Stay(plan.script, enters_s + delay_s, leaves_s + delay_s, plan.person))
        now_s = leaves_s + delay_s
    whole = spliced(visits, round((now_s + empty_after_s) / MAP_S) * MAP_S, int(rng.integers(2**31)))
    return Day(
        whole if pets is None else with_background(whole, site, pets, rng, library), site, tuple(stays)
    )


def _moment_s(visit: Visit, opening: Opening, rng: np.random.Generator) -> float:
    if opening == "down":
        return visit.descents[-1].floor_s + rng.uniform(0.5, FOUND_WITHIN_S)
    if opening == "seated":
        still_s = next(start_s for name, start_s, _ in visit.hard_cases if name == "still")
        return still_s + rng.uniform(0.5, FOUND_WITHIN_S)
    return rng.uniform(visit.occupied_s[0][0], visit.occupied_s[-1][1])


def _with_door_and_water(visit: Visit, site: Site, rng: np.random.Generator) -> Visit:
    """Water runs for whoever washes, and through their fall. Now and then it is left on."""
    enters_s, left_s = visit.occupied_s[0][0], visit.occupied_s[-1][1]
    showers = [(start_s, end_s) for name, start_s, end_s in visit.hard_cases if name == "showering"]
    if "fall:shower" in visit.tags:
        showers = [(rng.uniform(enters_s, visit.descents[0].start_s - 2), left_s - 4)]
    taps = [(s.start_s, s.end_s) for s in visit.segments if s.label in ("FACE", "TEETH")]
    for name, spans in (("shower", showers), ("tap", taps)):
        if spans:
            off_s = min(spans[-1][1] + rng.uniform(0, 6), left_s)
            off_s = left_s + rng.uniform(10, 90) if rng.random() < LEFT_RUNNING_SHARE else off_s
            visit = with_running(visit, name, spans[0][0] - rng.uniform(0, 2), off_s)
    if rng.random() < FLUSHED_SHARE:
        on_s = left_s - rng.uniform(1, 7)
        visit = with_running(visit, "flush", on_s, on_s + rng.uniform(25, 80))
    if "swinging_door" not in site.fixtures:
        return visit
    swings_s = [
        ("swinging_door", t_s - rng.uniform(1.5, 3), t_s + rng.uniform(2, 5)) for t_s in (enters_s, left_s)
    ]
    return replace(visit, running_s=(*visit.running_s, *swings_s))
