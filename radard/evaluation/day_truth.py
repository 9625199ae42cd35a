"""All of a simulated day that its alarms are judged by."""

from __future__ import annotations

from typing import List, Optional, Tuple

import numpy as np
from pydantic import BaseModel

from radard.sim.echoes.fixtures import MOVING_FIXTURES
from radard.sim.motion.clip import JOINT
from radard.sim.motion.visit import Actor, Descent
from radard.sim.scenes.day import MAP_S, Day, Stay

AFTERMATH_S = 45.0  # so much of the empty room after a visit belongs to it
SMALL_M, STOOPED_RAD, MIRROR = 1.5, 0.7, 0.85
CARER_SCRIPTS = ("helped", "fall:helped", "fall:beside_carer", "fall:visitor")


class StayTruth(BaseModel):
    script: str
    enters_s: float
    leaves_s: float
    ends_s: float  # with its aftermath, or as the next begins
    empty_before_s: float
    tags: List[str]
    descents: List[Descent]
    in_view: List[bool]  # of each descent
    comes_into_view_s: Optional[float]
    still_in_view_s: Optional[Tuple[float, float]]


class DayTruth(BaseModel):
    duration_s: float
    disturbance: Optional[str]
    stays: List[StayTruth]

    @classmethod
    def of(cls, day: Day, disturbance: str | None = None, tags: tuple[str, ...] = ()) -> DayTruth:
        lefts_s = [0.0, *(stay.leaves_s for stay in day.stays)]
        nexts_s = [*(stay.enters_s for stay in day.stays[1:]), day.visit.duration_s]
        stays = [_truth_of(day, *each, tags) for each in zip(day.stays, lefts_s, nexts_s)]
        return cls(duration_s=day.visit.duration_s, disturbance=disturbance, stays=stays)

    @property
    def descents(self) -> list[Descent]:
        return [descent for stay in self.stays for descent in stay.descents]


def _truth_of(day: Day, stay: Stay, left_s: float, next_s: float, tags: tuple[str, ...]) -> StayTruth:
    visit, ends_s = day.visit, min(stay.leaves_s + AFTERMATH_S, next_s)
    people = [
        a
        for a in visit.actors
        if a.kind == "person" and a.start_s < stay.leaves_s and stay.enters_s < a.end_s
    ]

    def is_in_view(actor: Actor, t_s: float) -> bool:
        joints_m = actor.joints_m[actor.samples_at(np.array(t_s))]
        is_inside = actor.visibility_at(np.array(t_s)) > 0.5
        return bool(is_inside) and day.site.has_in_view(
            joints_m[JOINT["chest"]], joints_m[: JOINT["head"] + 1]
        )

    times_s = np.arange(max(stay.enters_s, 0), stay.leaves_s, MAP_S).tolist()
    descents = [
        each for each in visit.descents if max(stay.enters_s, 0) < (each.rising_s or np.inf) < stay.leaves_s
    ]
    around = [case for case in visit.hard_cases if case[1] < ends_s and max(stay.enters_s, 0) < case[2]]
    stills_s = [(start_s, end_s) for name, start_s, end_s in around if name == "still"]
    return StayTruth(
        script=stay.script,
        enters_s=stay.enters_s,
        leaves_s=stay.leaves_s,
        ends_s=ends_s,
        empty_before_s=stay.enters_s - left_s,
        tags=sorted({*tags, *(name for name, _, _ in around), *_tags_of(day, stay)}),
        descents=descents,
        in_view=[is_in_view(visit.actors[each.actor], max(each.floor_s, 0) + 0.5) for each in descents],
        comes_into_view_s=next((t_s for t_s in times_s if any(is_in_view(a, t_s) for a in people)), None),
        still_in_view_s=next((s for s in stills_s if any(is_in_view(a, s[1] - 1) for a in people)), None),
    )


def _tags_of(day: Day, stay: Stay) -> list[str]:
    site, person = day.site, stay.person
    holds = {
        stay.script: stay.script.startswith(("fall:", "still:")) or stay.script in ("helped", "brief"),
        "second_person": stay.script in CARER_SCRIPTS,
        "small": person.stature_m < SMALL_M,
        "stooped": person.stoop_rad > STOOPED_RAD,
        "walking_aid": bool(person.aid),
        "mirror": max(site.reflectivity[2:]) >= MIRROR,
    }
    stirring = (name for name in site.fixtures if name in MOVING_FIXTURES)
    return [*(name for name in holds if holds[name]), *(panel.name for panel in site.panels), *stirring]
