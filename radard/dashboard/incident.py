"""An incident as carers see it: one that a room raised, or a problem that the dashboard found."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Optional

from radard.dashboard.clock import stamp
from radard.dashboard.record import Finding, Record


class Kind(NamedTuple):
    priority: str
    title: str
    headline: str
    headline_when_over: str


KINDS = {
    "LYD": Kind("high", "Fall", "Person on the floor", "Was on the floor"),
    "NO_MOVEMENT": Kind("high", "No movement", "Not moving", "Was not moving"),
    "CALL": Kind("high", "Pull cord", "Calling for help", "Called for help"),
    "MISSED_FALL": Kind("high", "Missed fall", "Fell, with no alarm", "Fell, with no alarm"),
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
    "NO_CORD": Kind("medium", "Cord fault", "Pull cord not working", "Pull cord was not working"),
    "NO_VISIT": Kind("medium", "No visit", "No visit for a long time", "Had no visit for a long time"),
    "NOT_PAGED": Kind("medium", "Not paged", "A fall here would page nobody", "Had nobody to page"),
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
ON_THE_ROOMS_WORD = ""  # as `Request.by`: nobody is named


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
    ask: int = 1  # which of the incident's `asks` it was about
    receipts: tuple[str, ...] = ()  # Pushover's, for an emergency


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
    shadow: bool = False  # it began in shadow mode, whether or not it was raised for real later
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
    raised_by: Optional[dict[str, Any]] = None  # the room's version, model and settings
    request: Optional[Request] = None
    refusal: Optional[str] = None
    pages: tuple[Paging, ...] = ()
    acknowledged_by: Optional[str] = None
    quiet_from_s: Optional[float] = None  # its latest acknowledgement
    overdue: bool = False  # the dashboard has asked again, so the room's acknowledgement is out of date
    unstaged: bool = False  # the dashboard has ended its pause, so the room's `staged` is out of date
    outline: Optional[dict[str, Any]] = None  # the walls, as they were known then
    record: Record = field(default_factory=Record)  # stored in a table of its own
    rooms_finding: Finding = field(default_factory=Finding)  # as the room last gave it
    ended_s: Optional[float] = None
    end_seen: bool = False  # or else `ended_s` is only when somebody closed it
    closed_s: Optional[float] = None  # over and acknowledged
    erased: bool = False  # all that is left is that this id was answered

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
    def is_of_a_pause(self) -> bool:
        """So it says nothing of the resident, or of how well the room works."""
        return self.staged and not self.shadow

    @property
    def is_untold_report(self) -> bool:
        """A missed fall that was reported here, and that the room has yet to repeat."""
        return self.type == "MISSED_FALL" and self.outcome == "fall" and self.epoch is None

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
        answer = None if self.type == "MISSED_FALL" else self.record.first_answer
        return None if answer is None else round(max(answer.at_s - self.raised_s, 0.0), 1)

    @property
    def first_acknowledged_by(self) -> str | None:
        answer = self.record.first_answer
        return answer.by if answer else None

    @property
    def resolved_by(self) -> str | None:
        return self.record.resolved_by

    @property
    def outcome(self) -> str | None:
        return self.record.finding.outcome

    @property
    def note(self) -> str | None:
        return self.record.finding.note

    @property
    def lacks_outcome(self) -> bool:
        """It is closed, and nobody has been asked what happened. "I can't say" is an answer."""
        is_call = self.is_about_a_person and self.kind.priority == "high" and not self.is_of_a_pause
        was_asked = any(entry.outcome or entry.via == "dashboard" for entry in self.record.findings)
        return is_call and self.closed_s is not None and not (was_asked or self.erased)

    @property
    def attended_by(self) -> str | None:
        return self.record.who_came

    def acknowledge(self, at_s: float, by: str | None) -> None:
        if not self.acknowledged:
            self.acknowledged, self.acknowledged_by = True, by
        self.quiet_from_s, self.overdue = max(at_s, self.quiet_from_s or 0.0), False

    def ask_again(self) -> None:
        self.asks += self.acknowledged or not self.active
        self.acknowledged, self.closed_s, self.quiet_from_s = False, None, None

    def set_active(self, active: bool, at_s: float) -> None:
        self.active, self.end_seen = active, self.end_seen and not active
        self.ended_s = None if active else self.ended_s or max(at_s, self.raised_s)

    def see_end(self, at_s: float) -> None:
        """The room says that it ended by itself. Of a fall, only GTU says when."""
        self.set_active(False, at_s)
        self.end_seen |= self.type != "LYD"

    def see_rise(self, at_s: float) -> None:
        if not self.end_seen:
            self.active, self.ended_s, self.end_seen = False, max(at_s, self.raised_s), True

    def bare(self, at_s: float) -> Incident:
        """What erasing leaves, so that an old message can't raise it anew and the room is still told."""
        bare = Incident(self.site, self.id, "", at_s, acknowledged=True, listed=self.listed, erased=True)
        bare.request = self.request and replace(self.request, by=ON_THE_ROOMS_WORD)
        bare.epoch, bare.seq = self.epoch, self.seq
        bare.close(at_s)
        return bare

    def close(self, at_s: float) -> None:
        self.set_active(False, self.raised_s if self.type == "MISSED_FALL" else at_s)  # no alarm lasted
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
            "findings": len(self.record.findings),
            "shadow": self.shadow and self.staged,
            "rank": self.urgency,
            **{name: getattr(self, name) for name in _SHOWN_AS_THEY_ARE},
        }

    def report(self) -> dict[str, Any]:
        pages = [
            {"at": stamp(page.at_s), "to": page.to, "kind": page.kind, "delivered": page.delivered}
            for page in self.pages
        ]
        actions = [entry.view() for entry in self.record.entries]
        details = {"evidence": self.evidence, "outline": self.outline, "note": self.note}
        return {**self.view(), **details, "raised_by": self.raised_by, "pages": pages, "actions": actions}


_SHOWN_AS_THEY_ARE = (
    *("active", "acknowledged", "first_acknowledged_by", "resolved_by", "outcome", "refusal"),
    *("staged", "unconfirmed", "local", "lost", "long_lie", "asks", "end_seen", "attended_by"),
)
