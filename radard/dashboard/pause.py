"""One room's pause for cleaning: when it ends, and whether the room has confirmed a carer's press."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from radard.alerts.maintenance import MAX_MAINTENANCE_S
from radard.dashboard.clock import Now, stamp
from radard.dashboard.presses import RESEND_S, Send
from radard.mqtt.messages import Maintenance, Reply, State


@dataclass
class _Press:
    minutes: float
    by: str
    sent_s: float
    stage: str = "sent"  # then unconfirmed


class Pause:
    def __init__(self, send: Send) -> None:
        self.is_on = False
        self._send = send
        self._said: Any = None  # the room's `maintenance`
        self.until_s = -math.inf
        self._press: _Press | None = None
        self._refusal: str | None = None

    def press(self, minutes: float, by: str, now: Now) -> bool:
        """False if it could not be sent."""
        press = _Press(minutes, by, now.monotonic_s)
        if not self._send(_command(press)):
            return False
        self._press, self._refusal = press if minutes or self._said else None, None
        return True

    def on_state(self, state: State, told_s: float) -> bool:
        """True for a change that was not asked for here. `told_s` is the state's date, corrected."""
        said, press = state.maintenance, self._press
        if said == self._said:
            return False
        left_s = MAX_MAINTENANCE_S
        if isinstance(said, Maintenance) and said.until:
            left_s = min(left_s, said.until.timestamp() - (state.ts.timestamp() if state.ts else told_s))
        has_run_out = not said and told_s >= self.until_s - 1
        self._said, self.until_s = said, told_s + left_s if said else -math.inf
        self.is_on, self._refusal = bool(said), None
        if press and (said or not press.minutes):
            self._press = None
        return press is None and not has_run_out

    def on_reply(self, reply: Reply) -> None:
        if reply.command == "maintenance" and not reply.accepted:
            self._refusal = f"The room refused the pause: {reply.detail or reply.refusal}."
            self._press = None

    def on_tick(self, is_room_steady: bool, now: Now) -> None:
        """Only an end is sent again: a pause that came late would silence a room that is in use."""
        has_time_left = 0 < self.until_s - now.unix_s <= MAX_MAINTENANCE_S  # the date may have gone back
        self.is_on = bool(self._said) and (is_room_steady or has_time_left)
        press = self._press
        if press is None or now.monotonic_s - press.sent_s < RESEND_S:
            return
        press.stage = "unconfirmed"
        is_moot = now.monotonic_s - press.sent_s > 60 * press.minutes if press.minutes else not self.is_on
        if is_moot:
            self._press = None
        elif not press.minutes and is_room_steady and self._send(_command(press)):
            press.sent_s = now.monotonic_s

    @property
    def by(self) -> str | None:
        return self._said.by if self.is_on and isinstance(self._said, Maintenance) else None

    def view(self) -> dict[str, Any]:
        press = self._press
        return {
            "maintenance": self.is_on,
            "maintenance_until": stamp(self.until_s) if self.is_on else None,
            "maintenance_by": self.by,
            "maintenance_request": press and {"minutes": press.minutes, "stage": press.stage},
            "refusal": self._refusal,
        }


def _command(press: _Press) -> dict[str, Any]:
    return {"command": "maintenance", "minutes": press.minutes, "by": press.by}
