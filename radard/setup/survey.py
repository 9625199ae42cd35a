"""Keeps what each step of the routine showed, until the mounting is known."""

from __future__ import annotations

import copy
from typing import Sequence

import numpy as np

from radard.common.errors import InputError
from radard.dsp.front_end import FrontEnd
from radard.dsp.grid import STEP_S
from radard.dsp.profiles import range_profiles
from radard.dsp.static_profile import StaticProfile
from radard.sensor.frame_checks import FrameCheck
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.setup.clutter import ClutterMap
from radard.setup.detections import Detection, leading_detection
from radard.setup.movers import Profiles, profiles_of
from radard.setup.routine import Moment
from radard.setup.steps import SiteStep

LEAST_USABLE_SHARE = 0.7


class Survey:
    def __init__(self, steps: Sequence[SiteStep], profile: RadarProfile) -> None:
        self.steps, self.profile = steps, profile
        self.scenery = StaticProfile(profile)
        self._front_end = FrontEnd(profile)
        if not self._front_end.has_angles:
            raise InputError(
                f"heights need all three antennas, and only {list(profile.rx_antennas)} are in use, "
                "so there is nothing to calibrate"
            )
        self._check = FrameCheck(profile.frame_shape)
        self.profiles: list[list[Profiles]] = [[] for _ in steps]
        self.range_profiles: list[list[np.ndarray]] = [[] for _ in steps]  # under a real board's defaults
        self._clutter = ClutterMap()
        self._noises_counts: list[float] = []
        self._flaw = "frames were lost"
        self._reached_s = 0.0

    def add(self, moment: Moment) -> None:
        frame = moment.frame
        self._reached_s = frame.t_s
        if flaw := self._check.flaw(frame.counts):
            self._flaw = flaw
            return
        for observation in self._front_end.push(frame):
            echoes, profiles = observation.echoes, profiles_of(observation.echoes)
            self.profiles[moment.index].append(profiles)
            self.range_profiles[moment.index].append(range_profiles(echoes, Placement()))
            self._noises_counts.append(echoes.noise_counts)
            if self.steps[moment.index].kind == "empty":
                self._clutter.learn(profiles)
                self.scenery.look(frame.counts, echoes.noise_counts, sees_somebody=False)

    def require_whole(self) -> None:
        """The last getting up may be missing."""
        needed_s = sum(step.duration_s for step in self.steps[:-1])
        if self._reached_s < needed_s - 1:
            raise InputError(
                f"the frames end after {self._reached_s:.0f} s, but the routine takes {needed_s:.0f} s"
            )
        if len(self._noises_counts) * STEP_S < LEAST_USABLE_SHARE * needed_s:
            raise InputError(f"too little of the routine was seen ({self._flaw}): run radard doctor")

    def with_place_from(self, retry: Survey, place: slice) -> Survey:
        """A copy in which those steps are the retry's, which has a lead-in before them."""
        mended = copy.copy(self)
        mended.profiles, mended.range_profiles = list(self.profiles), list(self.range_profiles)
        mended.profiles[place], mended.range_profiles[place] = retry.profiles[1:], retry.range_profiles[1:]
        return mended

    @property
    def noise_counts(self) -> float:
        return float(np.median(self._noises_counts))

    def indices(self, kind: str) -> list[int]:
        return [index for index, step in enumerate(self.steps) if step.kind == kind]

    def leading(self, step: int) -> list[Detection]:
        """The nearest clear echo of each map. Later on, what the empty room gave is taken out."""
        is_empty = self.steps[step].kind == "empty"
        found = (
            leading_detection(each, each.power if is_empty else self._clutter.taken_from(each))
            for each in self.profiles[step]
        )
        return list(filter(None, found))
