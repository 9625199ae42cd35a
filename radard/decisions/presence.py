"""Whether somebody is in the room. Stillness is not absence: only a seen exit, or a carer's word, ends it."""

from __future__ import annotations

from dataclasses import dataclass, field

from radard.decisions.evidence import Evidence, Waits
from radard.decisions.places import Places
from radard.dsp.grid import STEP_S
from radard.model.room_state import RoomState


@dataclass
class Presence:
    is_present: bool = False
    may_end_s: float = 0.0  # for so much longer the network is believed if it finds the room empty
    change: Evidence = field(default_factory=Evidence)

    def step(self, state: RoomState, places: Places, waits: Waits) -> None:
        """Walls and zones decide where somebody may first be seen. They drop nobody who is inside."""
        self.may_end_s = (
            waits.remembered_s if max(state.left, state.moving) > 0 else max(self.may_end_s - STEP_S, 0)
        )
        if self.is_present:
            has_changed = self.change.add(-state.present if self.may_end_s else 0.0, waits.gone_s)
        else:
            wait_s = waits.arrived_s if state.moving > 0 else waits.found_still_s
            has_changed = self.change.add(state.present * places.admits(*state.place_m[:2]), wait_s)
        if has_changed:
            self.is_present, self.change = not self.is_present, Evidence()
