"""How the board hangs, by what the network makes of people who move. It is bounded, and can be dropped."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import List, Optional

from radard.decisions.evidence import SURE, Evidence, Waits, logit_of
from radard.decisions.places import WALL_MARGIN_M, Area
from radard.dsp.grid import STEP_S
from radard.model.room_state import RoomState
from radard.sensor.placement import Placement

SETTLED_S, MEAN_OVER_S = 10.0, 40.0  # of somebody moving
MOST_TILT_DEG, MOST_HEIGHT_M = 40.0, 1.0  # from what was given
CALIBRATED_TILT_DEG = 10.0  # people overrule a calibration only beyond it


@dataclass
class Mounting:
    given: Placement  # typed or calibrated
    learnt: Placement
    moved_s: float = 0.0
    turns: List[Evidence] = field(default_factory=lambda: [Evidence() for _ in range(3)])
    walked: Optional[Area] = None

    @property
    def is_settled(self) -> bool:
        return self.moved_s >= SETTLED_S

    def placement(self, is_calibrated: bool) -> Placement:
        is_near = abs(self.learnt.tilt_deg - self.given.tilt_deg) < CALIBRATED_TILT_DEG
        is_confirmed = is_near and self.learnt.quarter_turns == self.given.quarter_turns
        return self.given if is_calibrated and is_confirmed else self.learnt

    def learn(self, state: RoomState, told: Placement, waits: Waits) -> None:
        """`told` is what the network was given. Nobody who is down, and no pet, teaches anything."""
        if min(state.present - SURE, state.moving, -state.down, -state.pet) < 0:
            return
        for further, evidence in enumerate(self.turns, 1):
            if evidence.add(logit_of(float(state.turn[further])), waits.turned_s):
                turned = replace(self.given, quarter_turns=(told.quarter_turns + further) % 4)
                vars(self).update(vars(Mounting(self.given, turned)))
                return
        if logit_of(float(state.turn[0])) < 0:
            return
        self.moved_s += STEP_S
        gain, learnt = STEP_S / min(SETTLED_S + self.moved_s, MEAN_OVER_S), self.learnt
        tilt_deg = learnt.tilt_deg + gain * (told.tilt_deg + state.tilt_error_deg - learnt.tilt_deg)
        height_m = learnt.height_m + gain * (told.height_m + state.height_error_m - learnt.height_m)
        self.learnt = replace(
            learnt,
            tilt_deg=_within(tilt_deg, self.given.tilt_deg, MOST_TILT_DEG),
            height_m=_within(height_m, self.given.height_m, MOST_HEIGHT_M),
        )
        if self.is_settled:
            self.walked = Area.around(*state.place_m[:2], WALL_MARGIN_M, self.walked)


def _within(value: float, middle: float, most: float) -> float:
    return min(max(value, middle - most), middle + most)
