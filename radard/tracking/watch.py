"""All that the pipeline knows of its room: the people in it, and whether the board can still see them."""

from __future__ import annotations

import math
from typing import List, Optional

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from radard.dsp import grid
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.tracking.calibration import Calibration
from radard.tracking.falls import Change
from radard.tracking.learning import Learning
from radard.tracking.mounting import Sighting
from radard.tracking.people import Parameters, People
from radard.tracking.places import Area, Places
from radard.tracking.profiles import Profiles
from radard.tracking.rivals import Rivals
from radard.tracking.scenery import LOOK_EVERY_S, Picture, Scenery
from radard.tracking.track import Track

KNOCK_RAD = 0.5  # about 10 degrees
GAP_S = 1.0

COVERED = "the sensor is covered, or faces a wall: the room's echo has gone"
KNOCKED = "the sensor has been knocked or moved"
ASKEW = "heights can't be right: the sensor seems to be askew"


class SavedWatch(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    given: Placement  # what was typed or calibrated. The rest of the mounting holds only with it.
    start: Placement  # of the estimate
    sightings: List[Sighting] = []
    suspected: Optional[Placement] = None
    was_knocked: bool = False
    is_covered: bool = False
    scenery: Optional[Picture] = None
    clutter: Optional[List[float]] = Field(
        None, min_length=2 * grid.RANGE_BINS, max_length=2 * grid.RANGE_BINS
    )
    tracks: List[Track] = []
    tracks_so_far: int = 0
    unseen_body: Optional[int] = None


class RoomWatch:
    """Places that were calibrated hold only while the board has the view that it had then."""

    def __init__(self, placement: Placement, profile: RadarProfile, parameters: Parameters) -> None:
        self.people = People(placement, profile, parameters)
        self.calibration: Calibration | None = None
        self.has_moved = False
        self._typed = self._given = placement
        self._places = Places()
        self._rivals = Rivals(self.people)
        self._scenery = Scenery(profile)
        self._looked_s = self._stepped_s = -math.inf

    @property
    def placement(self) -> Placement:
        return self.people.learning.placement

    @property
    def fault(self) -> str | None:
        """Why heights can't be trusted."""
        learning = self.people.learning
        if self._scenery.is_covered:
            return COVERED
        return (
            KNOCKED
            if learning.was_knocked and not learning.is_settled
            else ASKEW
            if learning.is_askew
            else None
        )

    @property
    def source(self) -> str:
        if self.calibration and self.placement == self._given:
            return "calibrated"
        return "learnt" if self.people.learning.is_settled else "typed"

    @property
    def outline(self) -> Area | None:
        return self.people.places.room or self.people.learning.walkers.outline

    def use_profile(self, profile: RadarProfile) -> None:
        picture, was_covered = self._scenery.picture, self._scenery.is_covered
        self._scenery, self.people.profile = Scenery(profile), profile
        self._scenery.remember(picture, was_covered)
        self._on_gap()

    def use_site(self, calibration: Calibration | None, places: Places) -> None:
        """The mounting is learnt afresh from it. Whoever is down stays down."""
        people, earlier = self.people, self.placement
        self.calibration, self._places = calibration, places
        self._given = calibration.placement if calibration else self._typed
        people.learning = Learning(self._given, people.parameters.learning, is_calibrated=bool(calibration))
        people.turn_tracks(earlier)
        self._rivals.forget()
        if calibration:
            self._scenery.remember(calibration.scenery)
            for mover in calibration.movers:
                range_m = math.hypot(mover.x_m, mover.y_m, mover.height_m - self._given.height_m)
                people.clutter.expect(range_m, mover.level_db)
        self._compare_view()

    def on_map(self, profiles: Profiles, now_s: float, has_angles: bool = True) -> list[Change]:
        if now_s - self._stepped_s > GAP_S:
            self._on_gap()
        self._stepped_s = now_s
        changes = self.people.step(profiles, now_s, has_angles, trusts_heights=self.fault is None)
        if has_angles and self.fault is None:
            return changes + self._rivals.step(profiles, now_s)
        self._rivals.forget()
        return changes

    def on_view(self, counts: np.ndarray, noise_counts: float, now_s: float) -> None:
        """A new view may be new furniture, and only walkers can tell. One that slid up or down is a knock."""
        if now_s - self._looked_s < LOOK_EVERY_S:
            return
        self._looked_s = now_s
        sees_somebody = any(not track.hidden_s for track in self.people.tracker.people)
        if change := self._scenery.look(counts, noise_counts, sees_somebody):
            has_slid = abs(change.shift_rad[1 - self.placement.quarter_turns % 2]) > KNOCK_RAD
            learning = self.people.learning
            learning.start_afresh(learning.believed, was_knocked=has_slid or self.fault == KNOCKED)
        self._compare_view()

    def on_tick(self, step_s: float, now_s: float) -> list[Change]:
        is_blind = now_s - self._stepped_s > GAP_S
        return self.people.falls.on_silence(self.people.places, step_s) if is_blind else []

    def snapshot(self) -> SavedWatch:
        people, learning = self.people, self.people.learning
        return SavedWatch(
            given=self._given,
            start=learning.estimate.given,
            sightings=[each for kept in learning.estimate.sightings.values() for each in kept],
            suspected=learning.suspected,
            was_knocked=learning.was_knocked,
            is_covered=self._scenery.is_covered,
            scenery=self._scenery.picture,
            clutter=people.clutter.level.ravel().astype(float).round(1).tolist(),
            tracks=[track for track in people.tracker.tracks if track.kind != "unknown"],
            tracks_so_far=people.tracker.tracks_so_far,
            unseen_body=people.falls.unseen_body,
        )

    def restore(self, saved: SavedWatch) -> None:
        people = self.people
        people.tracker.tracks, people.tracker.tracks_so_far = saved.tracks, saved.tracks_so_far
        people.falls.unseen_body = saved.unseen_body
        if saved.clutter:
            people.clutter.level = np.array(saved.clutter, np.float32).reshape(2, -1)
        if saved.given == self._given:
            self._scenery.remember(saved.scenery, saved.is_covered)
            people.learning.start_afresh(saved.start, saved.was_knocked)
            people.learning.add(saved.sightings)
            people.learning.suspected = saved.suspected
            self._compare_view()

    def _on_gap(self) -> None:
        self.people.tracker.on_gap()
        self._rivals.forget()

    def _compare_view(self) -> None:
        calibration = self.calibration
        self.has_moved = calibration is not None and (
            self.placement != self._given or self._scenery.differs_from(calibration.scenery)
        )
        self.people.places = Places() if self.has_moved or self.fault else self._places
