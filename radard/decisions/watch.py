"""All that the pipeline knows of its room: who is in it, who is down, and whether the board can see them."""

from __future__ import annotations

import logging
import math
from collections import deque
from typing import Any, List, Optional

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from radard.decisions.backstop import Backstop, Echo, leading_echoes
from radard.decisions.calibration import Calibration
from radard.decisions.evidence import DOUBTFUL, SURE, Waits
from radard.decisions.falls import Change, Falls
from radard.decisions.mounting import Mounting
from radard.decisions.places import Area, Places
from radard.decisions.presence import Presence
from radard.dsp.grid import STEP_S
from radard.dsp.scenery import LOOK_EVERY_S, Picture, Scenery
from radard.model.room_state import RoomState, RoomStateNetwork, setting_of
from radard.recordings.labels import POSTURES
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile

log = logging.getLogger(__name__)

KNOCK_RAD = 0.5  # about 10 degrees
GAP_S = 1.0
PLACE_FIELDS = ("x_m", "y_m", "height_m")
TRACE_MAPS, TRACE_EVERY = 150, 3
UNSURE_SHARE, UNSURE_OVER_S = 0.2, 1800.0  # of the time with somebody present

COVERED = "the sensor is covered, or faces a wall: the room's echo has gone"
KNOCKED = "the sensor has been knocked or moved"


class SavedWatch(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    mounting: Mounting  # holds only while the same placement is given
    was_knocked: bool = False
    is_covered: bool = False
    scenery: Optional[Picture] = None
    presence: Presence = Field(default_factory=Presence)
    falls: Falls = Field(default_factory=Falls)
    backstop: Backstop = Field(default_factory=Backstop)
    unsure_share: float = 0.0
    network_id: str = ""
    network_state: List[float] = []


class RoomWatch:
    """Places that were calibrated hold only while the board has the view that it had then."""

    def __init__(
        self, network: RoomStateNetwork, placement: Placement, profile: RadarProfile, waits: Waits
    ) -> None:
        self.state: RoomState | None = None  # the network's latest word
        self.network_flaw: str | None = None
        self.presence, self.falls, self.backstop = Presence(), Falls(), Backstop()
        self.calibration: Calibration | None = None
        self.has_moved = False
        self._network, self.typed, self._waits, self._reach_m = network, placement, waits, profile.reach_m
        self._mounting, self._was_knocked = Mounting(placement, placement), False
        self._places, self._scenery = Places(), Scenery(profile)
        self._heights_m: deque[float | None] = deque([None] * TRACE_MAPS, maxlen=TRACE_MAPS)
        self._mover: Echo | None = None
        self._breath: Echo | None = None
        self._looked_s = self._stepped_s = -math.inf
        self._unsure_share, self._has_angles = 0.0, True

    @property
    def present(self) -> bool:
        return self.presence.is_present or self.falls.is_anybody_down

    @property
    def moving(self) -> bool:
        return self.present and self.state is not None and self.state.moving > DOUBTFUL

    @property
    def is_in_bed(self) -> bool:
        zone = self.state and self.falls.lain_s and self.places.lying_zone_at(*self.state.place_m)
        return bool(zone and zone.kind == "bed" and not self.falls.is_anybody_down)

    @property
    def is_often_unsure(self) -> bool:
        return self._unsure_share > UNSURE_SHARE

    @property
    def placement(self) -> Placement:
        return self._mounting.placement(is_calibrated=bool(self.calibration) and not self._was_knocked)

    @property
    def places(self) -> Places:
        return Places() if self.has_moved or self.fault else self._places

    @property
    def fault(self) -> str | None:
        """Why heights can't be trusted."""
        if self._scenery.is_covered:
            return COVERED
        return KNOCKED if self._was_knocked and not self._mounting.is_settled else None

    @property
    def source(self) -> str:
        if self.calibration and self.placement == self._mounting.given:
            return "calibrated"
        return "learnt" if self._mounting.is_settled else "typed"

    @property
    def outline(self) -> Area | None:
        return self.places.room or self._mounting.walked

    def whereabouts(self) -> dict[str, Any]:
        """Of the lowest person, or else of a clear echo. A lone walker's own echo is the finer measure."""
        state, echo = self.state, self._mover or self._breath
        if not (state and self.present and state.present > 0):
            nowhere = dict.fromkeys(("range_m", *PLACE_FIELDS))
            return {**(self._place(echo.place_m(self.placement)) if echo else nowhere), "posture": None}
        place_m = state.place_m
        if self._mover and max(state.company, state.pet, state.down) < 0:
            x_m, y_m, height_m = self._mover.place_m(self.placement)  # which may be a foot's
            place_m = x_m, y_m, place_m[2] if state.present > SURE else height_m
        return {**self._place(place_m), "posture": POSTURES[int(state.posture.argmax())]}

    def use_profile(self, profile: RadarProfile) -> None:
        picture, was_covered = self._scenery.picture, self._scenery.is_covered
        self._scenery, self._reach_m, self._stepped_s = Scenery(profile), profile.reach_m, -math.inf
        self._scenery.remember(picture, was_covered)

    def use_site(self, calibration: Calibration | None, places: Places) -> None:
        """The mounting is learnt afresh from it. Whoever is down stays down."""
        given = calibration.placement if calibration else self.typed
        self.calibration, self._places = calibration, places
        self._mounting, self._was_knocked = Mounting(given, given), False
        if calibration:
            self._scenery.remember(calibration.scenery)
        self._compare_view()

    def use_plan(self, typed: Placement, places: Places) -> None:
        """New walls and zones alone cost nothing that was learnt, and excuse no knock."""
        self._places = places
        if typed != self.typed:
            self.typed = typed
            self.use_site(self.calibration, places)

    def on_map(self, rows: np.ndarray, now_s: float, has_angles: bool = True) -> list[Change]:
        after_gap, self._stepped_s, self._has_angles = now_s - self._stepped_s > GAP_S, now_s, has_angles
        if after_gap and self.backstop.silent_s < self._waits.remembered_s:  # whoever was heard may have left
            self.presence.may_end_s = self._waits.remembered_s
        if after_gap and not self.present:  # or the memory of an empty room hides whoever has come since
            self._network.state[:] = 0
        told, changes = self.placement, []
        self.state = state = self._ask_the_network(rows, told, after_gap)
        if state:
            self.presence.step(state, self.places, self._waits)
            self._heights_m.append(state.place_m[2] if state.present > 0 else None)
            changes = self._judge(state, STEP_S)
        if state and self.present:
            is_unsure = min(abs(state.present), abs(state.down)) < DOUBTFUL
            self._unsure_share += STEP_S / UNSURE_OVER_S * (is_unsure - self._unsure_share)
            if has_angles:
                self._mounting.learn(state, told, self._waits)
        self._mover, self._breath = leading_echoes(rows)
        has_lasted = self.backstop.step(self._mover, self._breath, self._mounting.given, self.places)
        if self.falls.is_anybody_down:  # or that time would count against them once they are up
            self.backstop.lain_s = 0.0
        elif has_lasted and has_angles:
            changes.append(self._with_evidence(self.falls.open("backstop", False), self.backstop.place_m))
        return changes

    def on_tick(self, step_s: float, now_s: float) -> list[Change]:
        """Once the frames have stopped, whoever was on the floor stays there."""
        if now_s - self._stepped_s <= GAP_S or not (
            self.state and self.state.down > 0 and self.falls.down.level
        ):
            return []
        changes = self._judge(self.state, step_s)
        return [change._replace(evidence={**change.evidence, "confirmed": False}) for change in changes]

    def on_view(self, counts: np.ndarray, noise_counts: float, now_s: float) -> None:
        """A new view may be new furniture, and only people can tell. One that slid up or down is a knock."""
        if now_s - self._looked_s < LOOK_EVERY_S:
            return
        self._looked_s, hung = now_s, self.placement
        if change := self._scenery.look(counts, noise_counts, self.present and not self.backstop.silent_s):
            has_slid = abs(change.shift_rad[1 - hung.quarter_turns % 2]) > KNOCK_RAD
            self._was_knocked = has_slid or self.fault == KNOCKED
            self._mounting = Mounting(self._mounting.given, self._mounting.given)
        self._compare_view()

    def release(self, body: int | None) -> None:
        """A carer's word outweighs what the network remembers, so whoever is still there is found afresh."""
        self.falls.release(body, self._waits)
        if not self.falls.bodies and not self.falls.down.level and not self.moving:
            self.presence.may_end_s = self._waits.remembered_s
            if self.state is None or self.state.present > 0:  # or it would forget that the echo is a pet's
                self._network.state[:], self._stepped_s, self.state = 0, -math.inf, None
        self.backstop.lain_s = 0.0

    def snapshot(self) -> SavedWatch:
        return SavedWatch(
            mounting=self._mounting,
            was_knocked=self._was_knocked,
            is_covered=self._scenery.is_covered,
            scenery=self._scenery.picture,
            presence=self.presence,
            falls=self.falls,
            backstop=self.backstop,
            unsure_share=self._unsure_share,
            network_id=self._network.id,
            network_state=self._network.state.astype(float).round(3).tolist(),
        )

    def restore(self, saved: SavedWatch) -> None:
        self.presence, self.falls, self.backstop = saved.presence, saved.falls, saved.backstop
        if saved.mounting.given == self._mounting.given:
            self._mounting, self._was_knocked, self._unsure_share = (
                saved.mounting,
                saved.was_knocked,
                saved.unsure_share,
            )
            self._scenery.remember(saved.scenery, saved.is_covered)
            self._compare_view()
        if saved.network_id == self._network.id:
            self._network.state[:] = saved.network_state

    def _ask_the_network(self, rows: np.ndarray, told: Placement, after_gap: bool) -> RoomState | None:
        """Whatever goes wrong there, the backstop goes on."""
        try:
            setting = setting_of(told, self._reach_m, self._has_angles)
            state = self._network.step(rows, setting, after_gap or self.network_flaw is not None)
        except Exception as error:
            if self.network_flaw is None:
                log.exception("the room-state network failed")
            self.network_flaw = f"the network that finds falls has stopped ({type(error).__name__})"
            return None
        self.network_flaw = None
        return state

    def _judge(self, state: RoomState, step_s: float) -> list[Change]:
        changes = self.falls.step(state, self.present, self.places, self._waits, step_s)
        return [self._with_evidence(change, state.place_m) for change in changes]

    def _with_evidence(self, change: Change, place_m: tuple[float, ...]) -> Change:
        evidence = {**change.evidence, **self._place(place_m)}
        if change.is_down:
            backs = range(0, TRACE_MAPS, TRACE_EVERY)
            evidence["degraded"] = not self._has_angles or self.fault is not None
            evidence["trace"] = [(-back * STEP_S, self._heights_m[-1 - back]) for back in reversed(backs)]
        return change._replace(evidence=evidence)

    def _place(self, place_m: tuple[float, ...]) -> dict[str, float | None]:
        range_m = math.dist(place_m, (0, 0, self.placement.height_m))
        is_known = self._has_angles and self.fault is None
        return {
            "range_m": range_m,
            **{name: at_m if is_known else None for name, at_m in zip(PLACE_FIELDS, place_m)},
        }

    def _compare_view(self) -> None:
        calibration = self.calibration
        self.has_moved = calibration is not None and (
            self.placement != self._mounting.given or self._scenery.differs_from(calibration.scenery)
        )
