"""Who has gone down, and who is up again. Each body has a number, and only its own rise ends its fall."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, List, NamedTuple

from radard.decisions.evidence import Evidence, Waits, logit_of
from radard.decisions.places import LYING_BELOW_M, Places
from radard.model.room_state import RoomState
from radard.recordings.labels import POSTURES

NO_BODY = 0  # theirs begin at 1
LOW = POSTURES.index("low")


class Change(NamedTuple):
    body: int
    is_down: bool
    evidence: dict[str, Any]


@dataclass
class Falls:
    bodies: List[int] = field(default_factory=list)  # whom the network sees on the floor
    lost: List[int] = field(default_factory=list)  # who were down, and were not seen to rise
    bodies_so_far: int = 0
    never_fell: bool = False  # the body only stayed low, or on a bed, for too long
    descent_seen_s: float = 0.0  # for so much longer
    recheck_s: float = 0.0  # until somebody may be found down again, after a carer's word
    lain_s: float = 0.0  # in a bath or on a bed
    down: Evidence = field(default_factory=Evidence)
    low: Evidence = field(default_factory=Evidence)
    risen: Evidence = field(default_factory=Evidence)
    vanished: Evidence = field(default_factory=Evidence)

    @property
    def is_anybody_down(self) -> bool:
        return bool(self.bodies or self.lost)

    def step(
        self,
        state: RoomState,
        is_present: bool,
        places: Places,
        waits: Waits,
        step_s: float,
        down_at_most: float,
    ) -> list[Change]:
        """`down_at_most` is a lesson's. It can hold an alarm back, but ends none."""
        self.recheck_s = max(self.recheck_s - step_s, 0.0)
        if self.bodies:
            return self._watch_the_fallen(state, waits, step_s)
        left_s = max(self.descent_seen_s - step_s * (state.down < 0), 0.0)
        self.descent_seen_s = waits.remembered_s if state.went_down > 0 else left_s
        zone = places.lying_zone_at(*state.place_m) if is_present else None
        self.lain_s = self.lain_s + step_s if zone and state.place_m[2] < LYING_BELOW_M else 0.0
        most = math.inf if is_present and not zone else -math.inf
        most = min(most, down_at_most) if state.down > 0 else most

        wait_s = 1 / float((state.posture / waits.down_s).sum())
        if not self.descent_seen_s:
            wait_s = waits.lost_s if self.lost else waits.found_s
        is_down = self.down.add(min(state.down, most), wait_s, step_s)
        if is_down and self.lost and not self.descent_seen_s:  # heard again
            self._follow([self.lost.pop()])
            return []
        if is_down and self.down.lasted_s >= waits.confirm_s and (self.descent_seen_s or not self.recheck_s):
            return [self.open("network", bool(self.descent_seen_s))]
        lowness = min(state.present, logit_of(float(state.posture[LOW:].sum())), most)
        has_stayed = self.low.add(lowness, waits.low_s, step_s) or (
            zone and self.lain_s >= zone.longest_lying_s
        )
        return (
            [self.open("network", False, never_fell=state.down < 0)] if has_stayed and not self.lost else []
        )

    def open(self, witness: str, descent_seen: bool, never_fell: bool = False) -> Change:
        self.bodies_so_far += 1
        self._follow([*self.bodies, self.bodies_so_far], never_fell)
        evidence = {"witness": witness, "confirmed": descent_seen, "descent_seen": descent_seen}
        return Change(self.bodies_so_far, True, evidence)

    def release(self, body: int | None, waits: Waits) -> None:
        """A carer says that it is over; with None, for every body."""
        self.lost = [each for each in self.lost if body not in (each, None)]
        if (others := [each for each in self.bodies if body not in (each, None)]) != self.bodies:
            self.recheck_s = waits.recheck_s
            self._follow(others)

    def _watch_the_fallen(self, state: RoomState, waits: Waits, step_s: float) -> list[Change]:
        bodies, is_there, rose = self.bodies, state.down, state.rose
        if self.never_fell:  # so the network sees no rise, but only somebody on their feet
            is_there = max(state.down, min(state.present, -logit_of(float(state.posture[0]))))
            rose = max(rose, min(state.present, -is_there))
        if self.risen.add(min(rose, -is_there), waits.risen_s, step_s):
            self._follow([])
            return [Change(body, False, {"witness": "network"}) for body in bodies]
        if self.vanished.add(-max(rose, is_there), waits.lost_s, step_s):
            self.lost += bodies
            self._follow([])
        elif (
            len(bodies) == 1 and not self.recheck_s and self.down.add(state.both_down, waits.second_s, step_s)
        ):
            return [self.open("network", False)]
        return []

    def _follow(self, bodies: list[int], never_fell: bool = False) -> None:
        self.bodies, self.never_fell, self.descent_seen_s, self.lain_s = bodies, never_fell, 0.0, 0.0
        self.down, self.low, self.risen, self.vanished = Evidence(), Evidence(), Evidence(), Evidence()
