"""How the board hangs, whether it can see its room, and which walls and zones hold in that view."""

from __future__ import annotations

import math
from typing import List, Optional

import numpy as np
from pydantic import BaseModel, ConfigDict

from radard.decisions.calibration import Calibration
from radard.decisions.mounting import Mounting
from radard.decisions.places import Area, Places
from radard.dsp.static_profile import LOOK_EVERY_S, Picture, StaticProfile
from radard.model.lesson import TaughtFor
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile

KNOCK_RAD = 0.5  # about 10 degrees

COVERED = "the sensor is covered, or faces a wall: the room's echo has gone"
KNOCKED = "the sensor has been knocked or moved"


class DrawnFor(BaseModel):
    """The view in which typed walls and zones were first used."""

    areas: List[Area]
    scenery: Picture


class SavedView(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    mounting: Mounting  # holds only while the same placement is given
    was_knocked: bool = False
    is_covered: bool = False
    scenery: Optional[Picture] = None
    drawn_for: Optional[DrawnFor] = None
    differs: bool = False  # from the view that the walls and zones are for


class View:
    """Walls, zones and a lesson hold only while the board has the view that it had then."""

    def __init__(self, typed: Placement, profile: RadarProfile, taught_for: TaughtFor | None = None) -> None:
        self._taught_for = taught_for
        self.is_as_taught: bool | None = None  # until the board has had a look
        self.typed, self.mounting = typed, Mounting(typed, typed)
        self.calibration: Calibration | None = None
        self._differs = self._was_knocked = False
        self._drawn_for: DrawnFor | None = None
        self._places, self._static, self._looked_s = Places(), StaticProfile(profile), -math.inf

    @property
    def placement(self) -> Placement:
        return self.mounting.placement(is_calibrated=bool(self.calibration) and not self._was_knocked)

    @property
    def places(self) -> Places:
        return Places() if self.has_moved or self.fault else self._places

    @property
    def has_moved(self) -> bool:
        return self._differs or (self.calibration is not None and self.placement != self.mounting.given)

    @property
    def fault(self) -> str | None:
        """Why heights can't be trusted."""
        if self._static.is_covered:
            return COVERED
        return KNOCKED if self._was_knocked and not self.mounting.is_settled else None

    @property
    def source(self) -> str:
        if self.calibration and self.placement == self.mounting.given:
            return "calibrated"
        return "learnt" if self.mounting.is_settled else "typed"

    @property
    def outline(self) -> Area | None:
        return self.places.room or self.mounting.walked

    @property
    def picture(self) -> Picture | None:
        return self._static.picture

    @property
    def can_tell_a_move(self) -> bool:
        """Since the calibration, whose static profile holds only for the radar settings of its day."""
        return self.calibration is not None and self._static.can_compare(self.calibration.scenery)

    def is_as(self, taught_for: TaughtFor) -> bool:
        return self.mounting.given == taught_for.given and self._static.is_as(taught_for.scenery)

    def use_profile(self, profile: RadarProfile) -> None:
        earlier, self._static = self._static, StaticProfile(profile)
        self._static.remember(earlier.picture, earlier.is_covered)
        self.is_as_taught = None

    def use_site(self, calibration: Calibration | None, places: Places) -> None:
        """The mounting is learnt afresh from it."""
        given = calibration.placement if calibration else self.typed
        self._differs &= calibration == self.calibration
        self.calibration, self._places = calibration, places
        self.mounting, self._was_knocked = Mounting(given, given), False
        if calibration:
            self._static.remember(calibration.scenery)
        self._compare()

    def use_plan(self, typed: Placement, places: Places) -> None:
        """New walls and zones alone cost nothing that was learnt, and excuse no knock."""
        self._places = places
        if typed != self.typed:
            self.typed = typed
            self.use_site(self.calibration, places)
        self._compare()

    def look(self, counts: np.ndarray, noise_counts: float, sees_somebody: bool, now_s: float) -> bool:
        """Whether the view is new. It may be new furniture, but one that slid up or down is a knock."""
        if now_s - self._looked_s < LOOK_EVERY_S:
            return False
        self._looked_s, hung = now_s, self.placement
        if change := self._static.look(counts, noise_counts, sees_somebody):
            has_slid = abs(change.shift_rad[1 - hung.quarter_turns % 2]) > KNOCK_RAD
            self._was_knocked = has_slid or self.fault == KNOCKED
            self.mounting = Mounting(self.mounting.given, self.mounting.given)
        self._compare()
        return change is not None

    def snapshot(self) -> SavedView:
        return SavedView(
            mounting=self.mounting,
            was_knocked=self._was_knocked,
            is_covered=self._static.is_covered,
            scenery=self._static.picture,
            drawn_for=self._drawn_for,
            differs=self._differs,
        )

    def restore(self, saved: SavedView) -> None:
        if saved.mounting.given == self.mounting.given:
            self.mounting, self._was_knocked = saved.mounting, saved.was_knocked
            self._static.remember(saved.scenery, saved.is_covered)
        self._drawn_for, self._differs = saved.drawn_for, saved.differs
        self._compare()

    def _compare(self) -> None:
        """Where that can't be told, as under new radar settings, the last answer stands."""
        if not self.calibration and not (self._drawn_for and self._drawn_for.areas == self._places.areas):
            self._drawn_for, self._differs = None, False
        reference = self.calibration or self._drawn_for
        if (differs := self._static.differs_from(reference.scenery if reference else None)) is not None:
            self._differs = differs
        elif not self.calibration and not self._differs:
            self._take_as_drawn_for()
        if self._taught_for and self._looked_s > -math.inf and self._static.has_picture:
            self.is_as_taught = self.is_as(self._taught_for)

    def _take_as_drawn_for(self) -> None:
        """A picture from before a restart may be of a view that whoever drew them had already changed."""
        areas = self._places.areas
        if areas and self._static.is_as_usual and (picture := self._static.picture):
            self._drawn_for = DrawnFor(areas=areas, scenery=picture)
