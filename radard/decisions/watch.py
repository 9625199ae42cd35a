"""Who is in the room and who is down, by the network and by the backstop."""

from __future__ import annotations

import logging
import math
from collections import deque
from typing import Any, List

import numpy as np
from pydantic import Field

from radard.decisions.backstop import Backstop, Echo, leading_echoes
from radard.decisions.evidence import DOUBTFUL, SURE, Evidence, Waits
from radard.decisions.falls import Change, Falls
from radard.decisions.presence import Presence
from radard.decisions.view import SavedView, View
from radard.dsp.grid import STEP_S
from radard.model.lesson import LessonNetwork, Opinion
from radard.model.room_state import RoomState, RoomStateNetwork, SteppedNetwork, setting_of
from radard.recordings.labels import POSTURES
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile

log = logging.getLogger(__name__)

GAP_S = 1.0
PLACE_FIELDS = ("x_m", "y_m", "height_m")
TRACE_MAPS, TRACE_EVERY = 150, 3
UNSURE_SHARE, UNSURE_OVER_S = 0.2, 1800.0  # of the time with somebody present


class SavedWatch(SavedView):
    presence: Presence = Field(default_factory=Presence)
    falls: Falls = Field(default_factory=Falls)
    backstop: Backstop = Field(default_factory=Backstop)
    unsure_share: float = 0.0
    network_id: str = ""
    network_state: List[float] = Field(default_factory=list)
    lesson_id: str = ""
    lesson_state: List[float] = Field(default_factory=list)


class RoomWatch:
    def __init__(
        self,
        network: RoomStateNetwork,
        placement: Placement,
        profile: RadarProfile,
        waits: Waits,
        lesson: LessonNetwork | None = None,
    ) -> None:
        self.state: RoomState | None = None  # the network's latest word
        self.network_flaw: str | None = None
        self.maps = 0  # so far
        self.presence, self.falls, self.backstop = Presence(), Falls(), Backstop()
        self.view = View(placement, profile, lesson.taught_for if lesson else None)
        self._lesson, self._opinion, self._overruled = lesson, Opinion(), Evidence()
        self.network, self._waits, self._reach_m = network, waits, profile.reach_m
        self._heights_m: deque[float | None] = deque([None] * TRACE_MAPS, maxlen=TRACE_MAPS)
        self._mover: Echo | None = None
        self._breath: Echo | None = None
        self._stepped_s = -math.inf
        self._unsure_share, self._has_angles = 0.0, True

    @property
    def present(self) -> bool:
        return self.presence.is_present or self.falls.is_anybody_down

    @property
    def moving(self) -> bool:
        return self.present and self.state is not None and self.state.moving > DOUBTFUL

    @property
    def is_in_bed(self) -> bool:
        zone = self.state and self.falls.lain_s and self.view.places.lying_zone_at(*self.state.place_m)
        return bool(zone and zone.kind == "bed" and not self.falls.is_anybody_down)

    @property
    def is_often_unsure(self) -> bool:
        return self._unsure_share > UNSURE_SHARE

    @property
    def lesson_flaw(self) -> str | None:
        """Why the model's lesson is not heeded."""
        if self._lesson and self._lesson.taught_for.network_id != self.network.id:
            return "it was taught to another release's network"
        return (
            "the sensor's view or mounting is not as it was then" if self.view.is_as_taught is False else None
        )

    def whereabouts(self) -> dict[str, Any]:
        """Of the lowest person, or else of a clear echo. A lone walker's own echo is the finer measure."""
        state, echo = self.state, self._mover or self._breath
        if not (state and self.present and state.present > 0):
            nowhere = dict.fromkeys(("range_m", *PLACE_FIELDS))
            return {**(self._place(echo.place_m(self.view.placement)) if echo else nowhere), "posture": None}
        place_m = state.place_m
        if self._mover and max(state.company, state.pet, state.down) < 0:
            x_m, y_m, height_m = self._mover.place_m(self.view.placement)  # which may be a foot's
            place_m = x_m, y_m, place_m[2] if state.present > SURE else height_m
        return {**self._place(place_m), "posture": POSTURES[int(state.posture.argmax())]}

    def use_profile(self, profile: RadarProfile) -> None:
        self.view.use_profile(profile)
        self._reach_m, self._stepped_s = profile.reach_m, -math.inf

    def on_map(self, rows: np.ndarray, now_s: float, has_angles: bool = True) -> list[Change]:
        after_gap, self._stepped_s, self._has_angles = now_s - self._stepped_s > GAP_S, now_s, has_angles
        if after_gap and self.backstop.silent_s < self._waits.remembered_s:  # whoever was heard may have left
            self.presence.may_end_s = self._waits.remembered_s
        if after_gap and not self.present:  # or the memory of an empty room hides whoever has come since
            _forget(self.network, self._lesson)
        told, changes = self.view.placement, []
        self.maps += 1
        self.state = state = self._ask_the_network(rows, told, after_gap)
        if state:
            self.presence.step(state, self.view.places, self._waits)
            self._heights_m.append(state.place_m[2] if state.present > 0 else None)
            changes = self._judge(state, STEP_S)
        if state and self.present:
            is_unsure = min(abs(state.present), abs(state.down)) < DOUBTFUL
            self._unsure_share += STEP_S / UNSURE_OVER_S * (is_unsure - self._unsure_share)
            if has_angles:
                self.view.mounting.learn(state, told, self._waits)
        self._mover, self._breath = leading_echoes(rows)
        given, places = self.view.mounting.given, self.view.places
        is_disputed = state is not None and state.present > DOUBTFUL and state.down < -SURE
        has_lasted = self.backstop.step(self._mover, self._breath, given, places, is_disputed)
        if self.falls.is_anybody_down:  # or that time would count against them once they are up
            self.backstop.lain_s = 0.0
        elif has_lasted and has_angles:
            changes.append(self._with_evidence(self.falls.open("backstop", False), self.backstop.place_m))
        if state:
            self._heed_the_lesson(state)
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
        is_new = self.view.look(counts, noise_counts, self.present and not self.backstop.silent_s, now_s)
        if is_new and not self.present:  # a gap clears the network, which would hold to the old mounting
            self._stepped_s = -math.inf

    def release(self, body: int | None) -> None:
        """A carer's word outweighs what the network remembers, so whoever is still there is found afresh."""
        self.falls.release(body, self._waits)
        self._look_afresh(self.network, self._lesson)
        self.backstop.lain_s = 0.0

    def snapshot(self) -> SavedWatch:
        return SavedWatch(
            **dict(self.view.snapshot()),
            presence=self.presence,
            falls=self.falls,
            backstop=self.backstop,
            unsure_share=self._unsure_share,
            network_id=self.network.id,
            network_state=self.network.state.astype(float).round(3).tolist(),
            lesson_id=self._lesson.id if self._lesson else "",
            lesson_state=self._lesson.state.astype(float).round(3).tolist() if self._lesson else [],
        )

    def restore(self, saved: SavedWatch) -> None:
        self.presence, self.falls, self.backstop = saved.presence, saved.falls, saved.backstop
        self.view.restore(saved)
        if saved.mounting.given == self.view.mounting.given:
            self._unsure_share = saved.unsure_share
        if saved.network_id == self.network.id:
            self.network.state[:] = saved.network_state
        if self._lesson and saved.lesson_id == self._lesson.id:
            self._lesson.state[:] = saved.lesson_state

    def _look_afresh(self, *networks: SteppedNetwork | None) -> None:
        if not self.falls.bodies and not self.falls.down.level and not self.moving:
            self.presence.may_end_s = self._waits.remembered_s
            if self.state is None or self.state.present > 0:  # or it would forget that the echo is a pet's
                _forget(*networks)
                self._stepped_s, self.state = -math.inf, None

    def _heed_the_lesson(self, state: RoomState) -> None:
        """It stands in for a carer's word, or the network would go on believing in a silent body."""
        doubt = (
            SURE
            if state.down > 0 and self._opinion.at_most < DOUBTFUL and not self.falls.is_anybody_down
            else -SURE
        )
        if self._overruled.add(doubt, self._waits.overruled_s) and not self.moving:
            self._overruled = Evidence()
            self._look_afresh(self.network)

    def _ask_the_network(self, rows: np.ndarray, told: Placement, after_gap: bool) -> RoomState | None:
        """Whatever goes wrong there, the backstop goes on."""
        try:
            setting = setting_of(told, self._reach_m, self._has_angles)
            after_gap = after_gap or self.network_flaw is not None
            state = self.network.step(rows, setting, after_gap)
            opinion = self._lesson.step(rows, setting, after_gap) if self._lesson else Opinion()
        except Exception as error:
            if self.network_flaw is None:
                log.exception("the room-state network failed")
            self.network_flaw = f"the network that finds falls has stopped ({type(error).__name__})"
            return None
        self.network_flaw = None
        self._opinion = opinion if self.view.is_as_taught and not self.lesson_flaw else Opinion()
        return self._opinion.raising(state)

    def _judge(self, state: RoomState, step_s: float) -> list[Change]:
        changes = self.falls.step(
            state, self.present, self.view.places, self._waits, step_s, self._opinion.at_most
        )
        return [self._with_evidence(change, state.place_m) for change in changes]

    def _with_evidence(self, change: Change, place_m: tuple[float, ...]) -> Change:
        evidence = {**change.evidence, **self._place(place_m)}
        if change.is_down:
            backs = range(0, TRACE_MAPS, TRACE_EVERY)
            evidence["degraded"] = not self._has_angles or self.view.fault is not None
            evidence["trace"] = [(-back * STEP_S, self._heights_m[-1 - back]) for back in reversed(backs)]
        return change._replace(evidence=evidence)

    def _place(self, place_m: tuple[float, ...]) -> dict[str, float | None]:
        range_m = math.dist(place_m, (0, 0, self.view.placement.height_m))
        is_known = self._has_angles and self.view.fault is None
        return {
            "range_m": range_m,
            **{name: at_m if is_known else None for name, at_m in zip(PLACE_FIELDS, place_m)},
        }


def _forget(*networks: SteppedNetwork | None) -> None:
    for network in filter(None, networks):
        network.state[:] = 0
