"""Keeps what each step of the routine showed, until the mounting is known."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from radard.alerts.sensor import FrameCheck
from radard.dsp.echoes import Echoes
from radard.dsp.front_end import FrontEnd
from radard.dsp.placement import Placement
from radard.dsp.positions import cell_positions_m
from radard.dsp.track import Track, find_track
from radard.errors import InputError
from radard.radar.profile import RadarProfile
from radard.routine import Moment
from radard.site.scenery import Scenery
from radard.site.sighting import Sighting, leading_body
from radard.site.steps import SiteStep

MAP_PERIOD_S = 0.2
FAINTEST_DB = 10.0  # a breath is averaged over seconds, so even this has a direction
SAME_RANGE_M, SAME_PHASE_RAD, SAME_LEVEL_DB = 0.25, 0.6, 3.0
LEAST_USABLE_SHARE = 0.7


@dataclass(frozen=True)
class _Map:
    step: int
    t_s: float
    echoes: Echoes
    sighting: Sighting | None


class Survey:
    """About 50 MB for the five minutes."""

    def __init__(self, steps: Sequence[SiteStep], profile: RadarProfile) -> None:
        self.steps, self.profile = steps, profile
        self.scenery = Scenery(profile)
        self._front_end = FrontEnd(profile, map_period_s=MAP_PERIOD_S)
        if not self._front_end.has_angles:
            raise InputError(
                f"heights need all three antennas, and only {list(profile.rx_antennas)} are in use, "
                "so there is nothing to calibrate"
            )
        self._check = FrameCheck(profile.frame_shape)
        self._maps: list[_Map] = []
        self._flaw = "frames were lost"
        self._reached_s = 0.0

    def add(self, moment: Moment) -> None:
        frame = moment.frame
        self._reached_s = frame.t_s
        if flaw := self._check.flaw(frame.counts):
            self._flaw = flaw
            return
        for observation in self._front_end.push(frame):
            echoes = replace(observation.echoes, power=np.empty(0))
            body = leading_body(echoes, FAINTEST_DB)
            self._maps.append(_Map(moment.index, observation.t_s, echoes, body.sighting if body else None))
            if self.steps[moment.index].kind == "empty":
                self.scenery.look(frame.counts, echoes.noise_counts, sees_somebody=False)

    def require_whole(self) -> None:
        """The last getting up may be missing."""
        needed_s = sum(step.duration_s for step in self.steps[:-1])
        if self._reached_s < needed_s - 1:
            raise InputError(
                f"the frames end after {self._reached_s:.0f} s, but the routine takes {needed_s:.0f} s"
            )
        if len(self._maps) * MAP_PERIOD_S < LEAST_USABLE_SHARE * needed_s:
            raise InputError(f"too little of the routine was seen ({self._flaw}): run radard doctor")

    @property
    def noise_counts(self) -> float:
        return float(np.median([each.echoes.noise_counts for each in self._maps]))

    def indices(self, kind: str) -> list[int]:
        return [index for index, step in enumerate(self.steps) if step.kind == kind]

    def sightings(self, step: int) -> list[Sighting]:
        """But for those that the empty room gave too."""
        fixtures = self._sightings(self.indices("empty")[0])
        return [each for each in self._sightings(step) if not any(_explains(f, each) for f in fixtures)]

    def _sightings(self, step: int) -> list[Sighting]:
        return [each.sighting for each in self._maps if each.step == step and each.sighting]

    def tracks(self, placement: Placement) -> list[list[Track]]:
        """For each step, what the daemon would have tracked."""
        tracks: list[list[Track]] = [[] for _ in self.steps]
        for each in self._maps:
            positions_m = cell_positions_m(each.echoes, placement, self.profile.reach_m)
            tracks[each.step].append(find_track(each.t_s, each.echoes, positions_m, self.profile.reach_m))
        return tracks


def _explains(fixture: Sighting, sighting: Sighting) -> bool:
    return (
        abs(fixture.range_m - sighting.range_m) < SAME_RANGE_M
        and sighting.level_db < fixture.level_db + SAME_LEVEL_DB
        and all(abs(cmath.phase(a / b)) < SAME_PHASE_RAD for a, b in zip(fixture.phasors, sighting.phasors))
    )
