"""An incident as carers see it: one that a room raised, or a problem that the dashboard found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Optional

from radard.dashboard.clock import stamp


class Kind(NamedTuple):
    priority: str
    title: str
    headline: str
    headline_when_over: str


KINDS = {
    "LYD": Kind("high", "Fall", "Person on the floor", "Was on the floor"),
    "NO_MOVEMENT": Kind("high", "No movement", "Not moving", "Was not moving"),
    "LONG_STAY": Kind("medium", "Long stay", "Unusually long stay", "Stayed unusually long"),
    "SENSOR_FAULT": Kind("medium", "Sensor fault", "Sensor fault", "Had a sensor fault"),
    "MOUNTING": Kind("medium", "Sensor moved", "Sensor moved or covered", "Sensor was moved or covered"),
    "TEST": Kind("low", "Test", "Test alarm", "Test alarm"),
    # Found by the dashboard.
    "OFFLINE": Kind("medium", "Offline", "Offline", "Was offline"),
    "SILENT": Kind("medium", "Not reporting", "Not reporting", "Was not reporting"),
    "FLAPPING": Kind("medium", "Dropouts", "Keeps dropping out", "Kept dropping out"),
    "NEVER_SEEN": Kind("medium", "Never heard from", "Never heard from", "Had never been heard from"),
    "UNREADABLE": Kind("medium", "Unreadable alarm", "Sent an unreadable alarm", "Sent an unreadable alarm"),
    "DUPLICATE": Kind("medium", "Name in use", "Two sensors have this name", "Two sensors had this name"),
    "NO_VISIT": Kind("medium", "No visit", "No visit for a long time", "Had no visit for a long time"),
    "NO_BROKER": Kind("high", "No connection", "No connection to the rooms", "The rooms were cut off"),
    "TOO_MANY_ROOMS": Kind(
        "medium", "Too many rooms", "Too many rooms: some are not shown", "Too many rooms"
    ),
    "NOT_SAVING": Kind("medium", "Not saving", "History cannot be saved", "History could not be saved"),
    "DAMAGED": Kind("medium", "Damaged history", "History was damaged", "History was damaged"),
}
LONG_LIE = KINDS["LYD"]._replace(
    headline="Still on the floor", headline_when_over="Was on the floor over a minute"
)
FAULTS = ("SENSOR_FAULT", "MOUNTING")  # one that returns soon has the same id
PRIORITIES = ("high", "medium", "low")
OUTCOMES = {"fall": "A real fall", "no_fall": "No fall", "test": "A test"}
MAX_PAGES = 200


@dataclass(frozen=True)
class Request:
    """A carer's press that the room has yet to confirm."""

    command: Literal["acknowledge", "resolve"]
    by: str
    stage: Literal["sent", "unconfirmed", "kept"] = "sent"


@dataclass(frozen=True)
class Paging:
    at_s: float
    to: str
    kind: str  # call, reminder or all_clear
    delivered: bool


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
    lost: bool = False  # the room's `state` has dropped it, with no word that it was answered
    alarm_stamp_s: Optional[float] = None  # of its latest alarm, by the room's own clock
    epoch: Optional[str] = None  # with `seq`, the room's latest word on it
    seq: Optional[int] = None
    stated_priority: Optional[str] = None
    long_lie: bool = False
    asks: int = 1  # how often it has needed an answer
    evidence: dict[str, Any] = field(default_factory=dict)
    request: Optional[Request] = None
    refusal: Optional[str] = None
    pages: tuple[Paging, ...] = ()
    acknowledged_by: Optional[str] = None
    acknowledged_s: Optional[float] = None  # the first time: a long lie can ask for several
    first_acknowledged_by: Optional[str] = None
    resolved_by: Optional[str] = None
    outcome: Optional[str] = None
    note: Optional[str] = None
    ended_s: Optional[float] = None
    closed_s: Optional[float] = None  # over and acknowledged

    @property
    def kind(self) -> Kind:
        """A type from a newer daemon shows under its own name, and is urgent unless it says otherwise."""
        priority = self.stated_priority if self.stated_priority in PRIORITIES else "high"
        unknown = Kind(str(priority), self.type, self.type, self.type)
        return LONG_LIE if self.long_lie else KINDS.get(self.type, unknown)

    @property
    def headline(self) -> str:
        return self.kind.headline if self.active else self.kind.headline_when_over

    @property
    def is_about_a_person(self) -> bool:
        return not self.local and self.type not in (*FAULTS, "TEST")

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

    @property
    def duration_s(self) -> float | None:
        return self.ended_s and round(self.ended_s - self.raised_s, 1)

    @property
    def acknowledged_after_s(self) -> float | None:
        return self.acknowledged_s and round(self.acknowledged_s - self.raised_s, 1)

    @property
    def attended_by(self) -> str | None:
        return self.resolved_by or self.acknowledged_by or self.first_acknowledged_by

    def acknowledge(self, at_s: float, by: str | None) -> None:
        if not self.acknowledged:
            self.acknowledged, self.acknowledged_by = True, by
        if self.acknowledged_s is None:
            self.acknowledged_s, self.first_acknowledged_by = max(at_s, self.raised_s), by

    def ask_again(self) -> None:
        self.asks += self.acknowledged or not self.active
        self.acknowledged, self.closed_s = False, None

    def set_active(self, active: bool, at_s: float) -> None:
        self.active = active
        self.ended_s = None if active else self.ended_s or max(at_s, self.raised_s)

    def close(self, at_s: float) -> None:
        self.set_active(False, at_s)
        self.closed_s = self.closed_s or max(at_s, self.raised_s)

    def add_page(self, page: Paging) -> None:
        """Of a run of failures only the first is kept, and of a great many pages the first and the latest."""
        earlier = [each for each in self.pages if each.to == page.to][-1:]
        if page.delivered or not earlier or earlier[0].delivered:
            pages = (*self.pages, page)
            self.pages = pages[: MAX_PAGES // 2] + pages[MAX_PAGES // 2 :][-MAX_PAGES // 2 :]

    def view(self) -> dict[str, Any]:
        """For a screen in a corridor: no evidence, and no note."""
        return {
            "incident": self.id,
            "type": self.type,
            "title": self.kind.title,
            "headline": self.headline,
            "priority": self.kind.priority,
            "about_person": self.is_about_a_person,
            "since": stamp(self.raised_s),
            "ended": stamp(self.ended_s),
            "duration_s": self.duration_s,
            "closed": self.closed_s is not None,
            "acknowledged_by": self.acknowledged_by if self.acknowledged else None,
            "acknowledged_after_s": self.acknowledged_after_s,
            "detail": self.evidence.get("reason"),
            "request": self.request and {"command": self.request.command, "stage": self.request.stage},
            "rank": self.urgency,
            **{name: getattr(self, name) for name in _SHOWN_AS_THEY_ARE},
        }

    def report(self) -> dict[str, Any]:
        pages = [
            {"at": stamp(page.at_s), "to": page.to, "kind": page.kind, "delivered": page.delivered}
            for page in self.pages
        ]
        details = {"evidence": self.evidence, "note": self.note, "attended_by": self.attended_by}
        return {**self.view(), **details, "pages": pages}


_SHOWN_AS_THEY_ARE = (
    *("active", "acknowledged", "first_acknowledged_by", "resolved_by", "outcome", "refusal"),
    *("staged", "unconfirmed", "local", "lost", "long_lie", "asks"),
)
