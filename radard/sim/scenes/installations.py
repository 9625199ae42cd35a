"""The benchmark's installations: one room and one real board each, and the visits that it sees in turn."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Callable

import numpy as np

from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.echoes.fixtures import WATER
from radard.sim.echoes.site import ALL_FIXTURES, Site, draw_site
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import draw_room
from radard.sim.motion.stage import Stage
from radard.sim.motion.visit import Visit
from radard.sim.scenes.falls import FALL_KINDS, fall_visit
from radard.sim.scenes.nuisances import LONG_EMPTY_S, with_nuisance, with_running
from radard.sim.scenes.ordinary import EMPTY_AFTER_S, held_bend_visit, ordinary_visit, still_on_toilet_visit
from radard.sim.scenes.scene import Scene
from radard.sim.scenes.scripts import act_out

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

SPLITS = ("validation", "test")
VISITS, FALLS = 15, 5
LONG_KINDS = ("held_bend", "still")
INSIDE_S = 45.0
LONG_EMPTY_SHARE = 1 / 6
# The share of visits with each nuisance. A washer and a neighbour come only where the site has one.
AROUND_ORDINARY = {"flush": 0.45, "washer": 0.5, "neighbour": 0.5, "cat": 0.1, "dog": 0.07}
AROUND_FALLS = {"flush": 0.1, "washer": 0.3, "neighbour": 0.2, "cat": 0.06}
FIRST_PERSON = 10**10  # clear of everybody who is trained on


@dataclass(frozen=True)
class Installation:
    """Each scene is drawn by itself, and ends with nobody and no pet in the room."""

    split: str
    number: int
    site: Site
    fall_kinds: tuple[str | None, ...]  # for each visit; None is an ordinary one
    library: MotionLibrary | None

    def scene(self, index: int) -> Scene:
        rng, kind = self._rng(0, index), self.fall_kinds[index]
        shares = AROUND_FALLS if kind else AROUND_ORDINARY
        possible = [name for name in shares if name in self.site.fixtures or name not in ALL_FIXTURES]
        nuisances = [name for name in possible if rng.random() < shares[name]]
        if kind:
            visit = self._acted(partial(fall_visit, duration_s=0, kind=kind, at_m=None), rng)
        else:
            empty_s = LONG_EMPTY_S if rng.random() < LONG_EMPTY_SHARE else EMPTY_AFTER_S
            if empty_s == LONG_EMPTY_S:
                nuisances.append(str(rng.choice([name for name in possible if name != "flush"])))
            visit = self._acted(partial(ordinary_visit, inside_s=INSIDE_S, empty_after_s=empty_s), rng)
        for name in dict.fromkeys(nuisances):
            visit = with_nuisance(visit, name, self.site, rng, self.library)
        return Scene(_with_water(visit, rng), self.site)

    def long_scene(self, kind: str, duration_s: float | None = None, index: int = 0) -> Scene:
        """Somebody motionless for `duration_s`, by default 30 to 120 s. Each `index` is another draw."""
        rng = self._rng(1 + LONG_KINDS.index(kind), index)
        still_s = duration_s or rng.uniform(30, 120)
        act = held_bend_visit if kind == "held_bend" else still_on_toilet_visit
        return Scene(self._acted(lambda stage: act(stage, still_s), rng), self.site)

    def _rng(self, series: int, index: int) -> np.random.Generator:
        return np.random.default_rng([SPLITS.index(self.split), self.number, 1 + series, index])

    def _acted(self, act: Callable[[Stage], Visit], rng: np.random.Generator) -> Visit:
        person = FIRST_PERSON + len(SPLITS) * int(rng.integers(2**31)) + SPLITS.index(self.split)
        return act_out(act, self.site.room, draw_person(person), rng, self.library)


def installation(split: str, number: int, library: MotionLibrary | None = None) -> Installation:
    """Without a library all motion is keyframed."""
    if split not in SPLITS or (library is not None and library.split != split):
        raise ValueError(f"the split must be one of {SPLITS}, and the motion library's too, not {split!r}")
    rng = np.random.default_rng([SPLITS.index(split), number, 0])
    site = draw_site(draw_room(rng), rng, "cluttered", DEFAULT_PROFILE)
    # Here the visitors turn the water on.
    site = replace(site, fixtures=tuple(name for name in site.fixtures if name not in WATER))
    falls = [FALL_KINDS[(FALLS * number + turn) % len(FALL_KINDS)] for turn in range(FALLS)]
    kinds = [*falls, *[None] * (VISITS - FALLS)]
    return Installation(split, number, site, tuple(kinds[at] for at in rng.permutation(VISITS)), library)


def _with_water(visit: Visit, rng: np.random.Generator) -> Visit:
    """It runs for whoever washes, and through their fall. Now and then it is left on."""
    left_s = visit.occupied_s[-1][1]
    showers = [(start_s, end_s) for name, start_s, end_s in visit.hard_cases if name == "showering"]
    if "fall:shower" in visit.tags:
        showers = [(rng.uniform(visit.occupied_s[0][0], visit.descents[0].start_s - 2), left_s - 4)]
    taps = [(s.start_s, s.end_s) for s in visit.segments if s.label in ("FACE", "TEETH")]
    for name, spans in (("shower", showers), ("tap", taps)):
        if spans:
            off_s = visit.duration_s if rng.random() < 0.2 else min(spans[-1][1] + rng.uniform(0, 6), left_s)
            visit = with_running(visit, name, max(spans[0][0] - rng.uniform(0, 2), 0.0), off_s)
    return visit
