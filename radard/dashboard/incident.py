"""An incident as carers see it: one that a room raised, or a problem that the dashboard found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from radard.dashboard.clock import stamp


class Kind(NamedTuple):
    priority: str
    headline: str
    headline_when_over: str


KINDS = {
    "LYD": Kind("high", "Person on the floor", "Was on the floor"),
    "LONG_LIE": Kind("high", "Still on the floor", "Was on the floor over a minute"),
    "NO_MOVEMENT": Kind("high", "Not moving", "Was not moving"),
    "LONG_STAY": Kind("medium", "Unusually long stay", "Stayed unusually long"),
    "SENSOR_FAULT": Kind("medium", "Sensor fault", "Had a sensor fault"),
    "MOUNTING": Kind("medium", "Sensor moved or covered", "Sensor was moved or covered"),
    "TEST": Kind("low", "Test alarm", "Test alarm"),
    # Found by the dashboard.
    "OFFLINE": Kind("medium", "Offline", "Was offline"),
    "SILENT": Kind("medium", "Not reporting", "Was not reporting"),
    "NEVER_SEEN": Kind("medium", "Never heard from", "Had never been heard from"),
    "UNREADABLE": Kind("medium", "Sent an unreadable alarm", "Sent an unreadable alarm"),
    "DUPLICATE": Kind("medium", "Two sensors have this name", "Two sensors had this name"),
    "NO_BROKER": Kind("high", "No connection to the rooms", "Had no connection to the rooms"),
    "TOO_MANY_ROOMS": Kind("medium", "Too many rooms: some are not shown", "There were too many rooms"),
    "NOT_SAVING": Kind("medium", "History cannot be saved", "History could not be saved"),
}
PRIORITIES = ("high", "medium", "low")


@dataclass
class Incident:
    site: str
    id: str
    type: str
    raised_s: float  # Unix time, like every time that is stored
    local: bool = False  # found by the dashboard, so acknowledged there too
    active: bool = True
    acknowledged: bool = False
    staged: bool = False
    unconfirmed: bool = False
    listed: bool = False  # the room's `state` has held it
    alarm_stamp_s: float | None = None  # of its latest alarm, by the room's own clock
    stated_priority: str | None = None
    acknowledged_by: str | None = None
    acknowledged_s: float | None = None  # the first time: a long lie can ask for several
    first_acknowledged_by: str | None = None
    resolved_by: str | None = None
    ended_s: float | None = None
    closed_s: float | None = None  # over and acknowledged

    @property
    def kind(self) -> Kind:
        """A type from a newer daemon shows under its own name, and is urgent unless it says otherwise."""
        priority = self.stated_priority if self.stated_priority in PRIORITIES else "high"
        return KINDS.get(self.type) or Kind(str(priority), self.type, self.type)

    @property
    def headline(self) -> str:
        return self.kind.headline if self.active else self.kind.headline_when_over

    @property
    def is_emergency(self) -> bool:
        return self.active and self.kind.priority == "high"

    @property
    def needs_answer(self) -> bool:
        return not self.acknowledged and not self.staged

    @property
    def urgency(self) -> tuple[int, ...]:
        """Sorts the most urgent first. Somebody still down outranks any fault, acknowledged or not."""
        priority = PRIORITIES.index(self.kind.priority)
        return tuple(
            map(int, (self.staged, not self.is_emergency, self.acknowledged, priority, self.raised_s))
        )

    def acknowledge(self, at_s: float, by: str | None) -> None:
        if not self.acknowledged:
            self.acknowledged, self.acknowledged_by = True, by
        if self.acknowledged_s is None:
            self.acknowledged_s, self.first_acknowledged_by = max(at_s, self.raised_s), by

    def set_active(self, active: bool, at_s: float) -> None:
        self.active = active
        self.ended_s = None if active else self.ended_s or max(at_s, self.raised_s)

    def view(self) -> dict[str, Any]:
        return {
            "incident": self.id,
            "type": self.type,
            "headline": self.headline,
            "priority": self.kind.priority,
            "since": stamp(self.raised_s),
            "ended": stamp(self.ended_s),
            "active": self.active,
            "acknowledged": self.acknowledged,
            "acknowledged_by": self.acknowledged_by if self.acknowledged else None,
            "first_acknowledged_by": self.first_acknowledged_by,
            "acknowledged_after_s": self.acknowledged_s and round(self.acknowledged_s - self.raised_s, 1),
            "resolved_by": self.resolved_by,
            "staged": self.staged,
            "unconfirmed": self.unconfirmed,
            "rank": self.urgency,
        }
