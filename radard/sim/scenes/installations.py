"""The benchmark's sets. Each installation is one household and one board, drawn from its set and number."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Iterator, NamedTuple

import numpy as np

from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.echoes.site import Site
from radard.sim.scenes.day import FOUND_WITHIN_S, Day, Opening, Plan, act_day
from radard.sim.scenes.falls import DESCENTS, STRANGE_FALL
from radard.sim.scenes.household import FALLS, Household, draw_household

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary


class Set(NamedTuple):
    conditions: str
    motion_split: str
    installations: int


SETS = {
    "development": Set("home", "validation", 56),
    "test": Set("home", "test", 232),
    "strange_development": Set("strange", "strange_development", 24),
    "strange_test": Set("strange", "strange_test", 32),
}
LONG_LIES = [f"fall:{kind}" for kind in DESCENTS]
FALL_VISITS, ORDINARY_VISITS = 5, 15
VISITS = FALL_VISITS + ORDINARY_VISITS
DISTURBED_ORDINARY_VISITS = 4
# Each comes in one installation of so many.
DISTURBED_EVERY, EMPTY_HOUR_EVERY, LONG_LIE_EVERY, HELD_BEND_EVERY, TYPED_ROOM_EVERY = 8, 8, 5, 2, 3
DISTURBANCES = ("turned", "knocked", "rehung")
KNOCK_DEG = 25.0
# Long enough for every deadline to pass.
FLOOR_S, FOUND_S, LONG_LIE_S, GAP_S = (47.0, 60.0), 63.0 + FOUND_WITHIN_S, 305.0, (33.0, 45.0)
BACK_TO_BACK_SHARE, BACK_TO_BACK_S = 0.25, (0.5, 12.0)
LONE_AFTER_S = 4.0
HELD_BEND_S = (30.0, 120.0)
STRANGE_FALL_SHARE = 0.4
# Of the day after a restart. The first day opens on an empty room.
OPENINGS: tuple[Opening, ...] = ("down", "seated", "down", "anywhere", "empty")


class Part(NamedTuple):
    """Between two of them the daemon is restarted."""

    day: Day
    disturbance: str | None  # the board no longer hangs as its config says


@dataclass(frozen=True)
class Installation:
    set_name: str
    number: int
    household: Household
    library: MotionLibrary | None

    @property
    def disturbance(self) -> str | None:
        turn, rest = divmod(self.number, DISTURBED_EVERY)
        return DISTURBANCES[turn % len(DISTURBANCES)] if rest == DISTURBED_EVERY - 1 else None

    @property
    def has_typed_room(self) -> bool:
        return self.number % TYPED_ROOM_EVERY == 0

    def parts(self) -> Iterator[Part]:
        rng, site = _rng(self.set_name, self.number, 1), self.household.site
        if self.disturbance:
            yield from self._disturbed_parts(site, rng)
            return
        opening, falls = OPENINGS[self.number % len(OPENINGS)], self._falls(rng)
        opens_with = self.household.ordinary_plan(self._gap_s(rng), rng)
        if opening == "down":
            opens_with = falls.pop()._replace(floor_s=FOUND_S)
        elif opening == "seated":
            opens_with = opens_with._replace(script="still:toilet", duration_s=FOUND_S)
        plans = [*falls, *self._ordinary(ORDINARY_VISITS - (opening != "down"), rng)]
        if self.number % HELD_BEND_EVERY == 0:
            plans.append(
                Plan("bend", self.household.visitor(rng), self._gap_s(rng), rng.uniform(*HELD_BEND_S))
            )
        plans = [plans[index] for index in rng.permutation(len(plans))]
        if self.number % EMPTY_HOUR_EVERY == 2:
            index = int(rng.integers(len(plans)))
            plans[index] = plans[index]._replace(after_s=3600.0)
        split = int(rng.integers(1, len(plans)))
        yield Part(self._day(site, plans[:split], "empty", rng), None)
        yield Part(self._day(site, [opens_with, *plans[split:]], opening, rng), None)

    def lone_falls(self) -> Iterator[Day]:
        """Its falls, each as a day of its own."""
        rng = _rng(self.set_name, self.number, 1)
        for plan in self._falls(rng):
            yield self._day(self.household.site, [plan._replace(after_s=LONE_AFTER_S)], "empty", rng)

    def _disturbed_parts(self, site: Site, rng: np.random.Generator) -> Iterator[Part]:
        """A turned board hangs so from the start. The others move while the power is off."""
        hung = site.placement
        if self.disturbance == "turned":
            hung = replace(hung, quarter_turns=(hung.quarter_turns + int(rng.integers(1, 4))) % 4)
        else:
            yield Part(self._day(site, self._ordinary(DISTURBED_ORDINARY_VISITS, rng), "empty", rng), None)
        if self.disturbance == "knocked":
            hung = replace(hung, tilt_deg=hung.tilt_deg + KNOCK_DEG * rng.choice([-1, 1]))
        elif self.disturbance == "rehung":  # lower or higher on its wall, and aimed at the same floor
            height_m = hung.height_m + rng.uniform(0.5, 0.9) * (-1 if hung.height_m > 1.5 else 1)
            hung = replace(hung, height_m=height_m, tilt_deg=hung.tilt_deg + 22 * (height_m - hung.height_m))
            site = replace(site, room=replace(site.room, ceiling_m=max(site.room.ceiling_m, height_m + 0.1)))
        plans = [*self._falls(rng), *self._ordinary(DISTURBED_ORDINARY_VISITS, rng)]
        plans = [plans[index] for index in rng.permutation(len(plans))]
        yield Part(self._day(replace(site, placement=hung), plans, "empty", rng), self.disturbance)

    def _day(self, site: Site, plans: list[Plan], opening: Opening, rng: np.random.Generator) -> Day:
        return act_day(site, plans, GAP_S[0], rng, self.library, opening=opening, pets=self.household.pets)

    def _gap_s(self, rng: np.random.Generator) -> float:
        return rng.uniform(*(BACK_TO_BACK_S if rng.random() < BACK_TO_BACK_SHARE else GAP_S))

    def _ordinary(self, count: int, rng: np.random.Generator) -> list[Plan]:
        return [self.household.ordinary_plan(self._gap_s(rng), rng) for _ in range(count)]

    def _falls(self, rng: np.random.Generator) -> list[Plan]:
        scripts = [str(script) for script in rng.choice(FALLS, FALL_VISITS)]
        if SETS[self.set_name].conditions == "strange":
            scripts = [f"fall:{STRANGE_FALL}" if rng.random() < STRANGE_FALL_SHARE else s for s in scripts]
        plans = [
            Plan(script, self.household.visitor(rng), self._gap_s(rng), floor_s=rng.uniform(*FLOOR_S))
            for script in scripts
        ]
        if self.number % LONG_LIE_EVERY == 1:
            plans[0] = plans[0]._replace(script=str(rng.choice(LONG_LIES)), floor_s=LONG_LIE_S)
        return plans


def _rng(set_name: str, number: int, part: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(set_name.encode()), number, part])


def installation(set_name: str, number: int, library: MotionLibrary | None = None) -> Installation:
    """Without a library all motion is keyframed."""
    chosen = SETS[set_name]
    if library is not None and library.split != chosen.motion_split:
        raise ValueError(
            f"the {set_name} set takes the {chosen.motion_split} motion, not the {library.split}"
        )
    household = draw_household(_rng(set_name, number, 0), chosen.conditions, DEFAULT_PROFILE)
    return Installation(set_name, number, household, library)
