"""When the GPIO line is on. It has no thread or clock."""

from __future__ import annotations

import math
from typing import Any, Sequence

from radard.alerts.engine import FAULTS
from radard.config.outputs import GpioConfig
from radard.mqtt.topics import Message

SHORTEST_CALL_S = 5.0  # a TEST is over at once, and a watchdog relay takes seconds to drop
BREAK_S = 1.0  # a nurse-call system that was reset at the wall needs a new edge
HUNG_AFTER_S = 10.0


class Call:
    """It ends with the incident, seen or not: without a network nobody can acknowledge."""

    def __init__(self, config: GpioConfig) -> None:
        self._mode = config.mode
        self._types = config.incident_types
        self._is_wanted = False  # by an incident in the latest state
        self._from_s = self._until_s = self._alive_s = -math.inf
        self._beat = False

    def on_messages(self, messages: Sequence[Message], now_s: float) -> None:
        self._alive_s = now_s
        was_calling = self._is_calling(now_s)
        for topic, payload in messages:
            if topic == "state":
                self._is_wanted = any(map(self._wants_a_call, payload["incidents"]))
            elif topic == "alarm" and self._rings(payload):
                if was_calling and now_s >= self._until_s:
                    self._from_s = now_s + BREAK_S
                self._until_s = max(now_s, self._from_s) + SHORTEST_CALL_S

    def next_level(self, now_s: float) -> bool:
        """Off is what a stopped daemon leaves, in every mode. A heartbeat flips each time it is asked."""
        if self._mode == "normally_open":
            return self._is_calling(now_s)
        all_is_well = now_s - self._alive_s < HUNG_AFTER_S and not self._is_calling(now_s)
        self._beat = not self._beat
        return all_is_well and (self._beat or self._mode == "normally_closed")

    def _is_calling(self, now_s: float) -> bool:
        return now_s >= self._from_s and (self._is_wanted or now_s < self._until_s)

    def _wants_a_call(self, incident: dict[str, Any]) -> bool:
        """A line that says "all is well" must not say so of a blind room, whoever has seen the fault."""
        is_blind = incident["type"] in FAULTS and self._mode != "normally_open"
        is_quiet = (incident["acknowledged"] and not is_blind) or incident["staged"] or not incident["active"]
        return incident["type"] in self._types and not is_quiet

    def _rings(self, alarm: dict[str, Any]) -> bool:
        return ("LYD" if alarm["type"] == "LONG_LIE" else alarm["type"]) in self._types and not alarm[
            "staged"
        ]
