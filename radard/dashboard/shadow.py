"""Whether one room is in shadow mode: on its own word, or by the clock here while it is out of reach."""

from __future__ import annotations

import math

from radard.config.alerts import MAX_SHADOW_S
from radard.dashboard.clock import Now, stamp
from radard.mqtt.messages import State


class Shadow:
    def __init__(self) -> None:
        self.is_on = False
        self._until_s = -math.inf

    def on_state(self, state: State, told_s: float) -> None:
        """`told_s` is the state's date, corrected."""
        self.is_on, self._until_s = state.shadow is not None, -math.inf
        if state.shadow:
            left_s = state.shadow.until.timestamp() - (state.ts.timestamp() if state.ts else told_s)
            self._until_s = told_s + min(max(left_s, 0), MAX_SHADOW_S)

    def on_tick(self, is_room_steady: bool, now: Now) -> None:
        has_time_left = 0 < self._until_s - now.unix_s <= MAX_SHADOW_S
        self.is_on = has_time_left or (is_room_steady and math.isfinite(self._until_s))

    @property
    def until(self) -> str | None:
        return stamp(self._until_s) if self.is_on else None
