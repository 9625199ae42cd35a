"""One room's open incidents. One leaves only on positive word, from the room or from a carer."""

from __future__ import annotations

import uuid
from dataclasses import replace
from typing import Any, Callable, Iterable, Optional

from pydantic import AwareDatetime

from radard.dashboard import hearsay
from radard.dashboard.clock import DAY_S
from radard.dashboard.incident import FAULTS, ON_THE_ROOMS_WORD, Incident, Request
from radard.dashboard.journal import Journal
from radard.dashboard.record import Entry, Finding
from radard.mqtt import messages
from radard.mqtt.messages import Alarm, Closure, State

MAX_OPEN = 2000  # above what a `state` of the largest size can list
MAX_EPOCHS = 50
ENDED_BY_ACKNOWLEDGING = ("UNREADABLE", "TOO_MANY_ROOMS", "DAMAGED")
OUTCOME_ASKED_FOR_S = 7 * DAY_S
ToUnixTime = Callable[[Optional[AwareDatetime]], float]


def _is_older(message: Alarm | State, incident: Incident) -> bool:
    """Than the room's latest word on the incident."""
    return message.epoch == incident.epoch and (message.seq or 0) < (incident.seq or 0)


def _could_have_listed(state: State, incident: Incident) -> bool:
    """A state from before the alarm says nothing about it."""
    if state.epoch is not None and state.epoch == incident.epoch:
        return not _is_older(state, incident)
    if state.ts is None or incident.alarm_stamp_s is None:
        return incident.listed
    return incident.listed or state.ts.timestamp() >= incident.alarm_stamp_s


class IncidentBook:
    def __init__(self, site: str, journal: Journal) -> None:
        self.open: dict[str, Incident] = {}
        self.owed: dict[str, Incident] = {}  # open or closed, with a request that the room has yet to confirm
        self.unexplained: dict[str, Incident] = {}  # closed lately, and lacking an outcome
        self.retracted: dict[str, Finding] = {}  # where the room repeats words that the record has dropped
        self.erased_s = 0.0
        self.latest: State | None = None
        self.site = site
        self._journal = journal
        self._seqs: dict[str, int] = {}  # the highest of each epoch
        self._closures: dict[str, Closure] = {}
        self._outline: dict[str, Any] | None = None
        self._before_health: set[str] | None = set()  # falls that came before the room gave its walls

    def by_urgency(self) -> list[Incident]:
        return sorted(self.open.values(), key=lambda incident: incident.urgency)

    def has_active(self, *types: str) -> bool:
        return any(incident.active and incident.type in types for incident in self.open.values())

    def find(self, incident_id: str) -> Incident | None:
        held = self.open.get(incident_id) or self.owed.get(incident_id)
        return held or self._journal.find_incident(self.site, incident_id)

    def listing(self, incident: Incident) -> messages.Incident | None:
        entries = self.latest.incidents if self.latest else []
        return next((each for each in entries if each.incident == incident.id), None)

    def on_outline(self, outline: dict[str, Any] | None) -> None:
        """A fall's alarm may overtake the health that has its walls."""
        waiting, self._outline, self._before_health = self._before_health or (), outline, None
        for incident in filter(None, map(self.find, {*waiting, *self.open})):
            if outline and incident.type == "LYD" and not incident.outline:
                incident.outline = outline
                self.save(incident)

    def on_alarm(self, alarm: Alarm, at_s: float, received_s: float) -> None:
        if self._journal.has_alarm(self.site, alarm.id):
            return
        self._journal.save_alarm(self.site, alarm, received_s)
        type_ = "LYD" if alarm.type in ("GTU", "LONG_LIE") else alarm.type
        incident = self.find(alarm.incident) or Incident(self.site, alarm.incident, type_, at_s)
        incident.long_lie |= alarm.type == "LONG_LIE"
        incident.type = incident.type or type_  # an erased one has none
        incident.shadow |= bool(alarm.shadow)
        if alarm.raised_by and not incident.raised_by:
            incident.raised_by = alarm.raised_by.model_dump()
        is_repeat = alarm.type in ("LONG_LIE", "NO_MOVEMENT", "CALL") and incident.evidence
        if alarm.type != "GTU" and alarm.evidence and not is_repeat:
            incident.evidence = alarm.evidence.model_dump(exclude_none=True)
            incident.unconfirmed = alarm.evidence.confirmed is False
            incident.outline = incident.outline or self._outline
            if self._before_health is not None and type_ == "LYD" and not incident.outline:
                self._before_health.add(incident.id)
        if not _is_older(alarm, incident):
            self._follow_alarm(incident, alarm, at_s)
        if alarm.type == "GTU" and not (incident.active and _is_older(alarm, incident)):
            incident.see_rise(at_s)
        self.save(incident)

    def on_state(self, state: State, to_unix_s: ToUnixTime) -> bool:
        """False for one that is older than another, as a broker may keep through a crash."""
        if state.epoch is not None and state.seq is not None:
            highest = self._seqs.pop(state.epoch, state.seq)
            self._seqs = dict([*self._seqs.items(), (state.epoch, max(highest, state.seq))][-MAX_EPOCHS:])
            if state.seq < highest:
                return False
        self.latest, at_s = state, to_unix_s(state.ts)
        earlier, self._closures = self._closures, {closure.incident: closure for closure in state.closures}
        self.retracted = {key: each for key, each in self.retracted.items() if key in self._closures}
        for closure in state.closures:
            if earlier.get(closure.incident) != closure:
                self._close_on_word(closure, state, to_unix_s)
        for entry in state.incidents:
            self._follow(entry, state, at_s, to_unix_s(entry.since or state.ts))
        listed_ids = {entry.incident for entry in state.incidents}
        for incident in self._of_the_room(but_not=listed_ids):
            if _could_have_listed(state, incident):
                self._miss(incident, state, at_s)
        return True

    def on_request(self, incident: Incident, request: Request, finding: Finding, at_s: float) -> None:
        """What the room lists changes only when the room says so. The rest has nobody else to answer."""
        if request.command == "acknowledge":
            self.enter(incident, Entry(at_s, "acknowledge", request.by))
        else:
            action = "resolve" if incident.closed_s is None else "amend"
            self.enter(incident, Entry(at_s, action, request.by, "dashboard", *finding))
        incident.refusal = None
        if incident.local:
            incident.acknowledge(at_s, request.by)
            if incident.type in ENDED_BY_ACKNOWLEDGING:
                incident.close(at_s)
        elif not (incident.request and incident.request.command == "resolve" != request.command):
            incident.request = request
            if incident.lost or incident.overdue or not incident.listed or incident.closed_s is not None:
                self.take_carers_word(incident, at_s)
        self.save(incident)

    def take_carers_word(self, incident: Incident, at_s: float) -> None:
        """The request still goes to the room, when it can."""
        if incident.request is None:
            return
        incident.acknowledge(at_s, incident.request.by or None)
        if incident.request.command == "resolve" or not incident.active:
            incident.close(at_s)

    def take_rooms_word(self, incident: Incident, at_s: float) -> None:
        """The room has not obeyed, and may be right: somebody could be down under this very id."""
        if entry := self.listing(incident):
            incident.type = entry.type
            self._as_listed(incident, entry, at_s)

    def on_tick(self, now_s: float) -> None:
        from_s = now_s - OUTCOME_ASKED_FOR_S
        self.unexplained = {
            key: each for key, each in self.unexplained.items() if (each.closed_s or 0) > from_s
        }

    def raise_problem(
        self, type_: str, at_s: float, instead_of: tuple[str, ...] = (), reason: str | None = None
    ) -> None:
        """One that is open already goes on, under the new name."""
        found, evidence = self.problem(type_, *instead_of), {"reason": reason} if reason else {}
        if found is None:
            self.save(Incident(self.site, uuid.uuid4().hex, type_, at_s, local=True, evidence=evidence))
        elif (found.type, found.evidence) != (type_, evidence):
            self.save(replace(found, type=type_, evidence=evidence))

    def set_problem(self, type_: str, holds: bool, at_s: float, reason: str | None = None) -> None:
        if holds:
            self.raise_problem(type_, at_s, reason=reason)
        else:
            self.end_problem(self.problem(type_), at_s)

    def problem(self, *types: str) -> Incident | None:
        return next((found for found in self.open.values() if found.local and found.type in types), None)

    def end_problem(self, incident: Incident | None, at_s: float) -> None:
        if incident is not None:
            incident.request = None
            incident.close(at_s)
            self.save(incident)

    def hold(self, incident: Incident) -> None:
        for held, belongs in (
            (self.open, incident.closed_s is None),
            (self.owed, incident.request),
            (self.unexplained, incident.lacks_outcome),
        ):
            if belongs:
                held[incident.id] = incident
            else:
                held.pop(incident.id, None)

    def save(self, incident: Incident) -> None:
        if incident.closed_s is None and incident.id not in self.open and len(self.open) >= MAX_OPEN:
            self._raise_overflow(incident.raised_s)
            return
        if incident.erased and incident.closed_s is not None:
            incident = incident.bare(incident.closed_s)
        else:
            incident.erased = False
        self.hold(incident)
        self._compare_words(incident.id, incident.record.finding)
        self._journal.save_incident(incident)

    def enter(self, incident: Incident, *entries: Entry) -> None:
        for entry in () if incident.erased else entries:
            incident.record = incident.record.plus(entry)
            self._journal.add_entry(self.site, incident.id, entry)

    def _compare_words(self, incident_id: str, finding: Finding) -> None:
        closure = self._closures.get(incident_id)
        if closure and ((closure.outcome and not finding.outcome) or (closure.note and not finding.note)):
            self.retracted[incident_id] = finding
        else:
            self.retracted.pop(incident_id, None)

    def _raise_overflow(self, at_s: float) -> None:
        if not self.problem("UNREADABLE"):
            evidence = {"reason": f"It has over {MAX_OPEN} open alarms, and no more are shown."}
            self.hold(Incident(self.site, uuid.uuid4().hex, "UNREADABLE", at_s, True, evidence=evidence))

    def _of_the_room(self, but_not: Iterable[str]) -> list[Incident]:
        return [each for each in self.open.values() if not each.local and each.id not in but_not]

    def _follow_alarm(self, incident: Incident, alarm: Alarm, at_s: float) -> None:
        stamp_s = alarm.ts.timestamp() if alarm.ts else None
        is_same_run = alarm.epoch is not None and alarm.epoch == incident.epoch
        is_known = is_same_run and alarm.seq == incident.seq  # from the `state` that came with it
        if alarm.type == "GTU":
            incident.set_active(False, at_s)
        elif (
            incident.closed_s
            and not (incident.request or is_known)
            and (is_same_run or at_s > incident.closed_s)
        ):
            incident.ask_again()
            incident.set_active(True, at_s)
            incident.listed = incident.lost = False
        if alarm.type != "GTU":
            incident.stated_priority = alarm.priority
        if alarm.type == "TEST":
            incident.set_active(False, at_s)
        if not incident.listed or (alarm.staged is not None and alarm.type != "GTU" and not is_known):
            incident.staged = bool(alarm.staged) and not incident.unstaged
        incident.alarm_stamp_s, incident.epoch, incident.seq = stamp_s, alarm.epoch, alarm.seq
        latest = self.latest
        if latest is None or incident.closed_s is not None or self.listing(incident):
            return
        if incident.lost or (latest.epoch is not None and _could_have_listed(latest, incident)):
            self._miss(incident, latest, at_s)

    def _follow(self, entry: messages.Incident, state: State, at_s: float, since_s: float) -> None:
        incident = self.find(entry.incident) or Incident(self.site, entry.incident, entry.type, since_s)
        if _is_older(state, incident):
            return
        before = replace(incident)
        incident.listed, incident.lost, incident.type = True, False, entry.type
        incident.raised_s = min(incident.raised_s, since_s)
        request = incident.request
        if request and request.command == "acknowledge" and entry.acknowledged:
            self.enter(incident, *hearsay.of_acknowledgement(incident, entry.acknowledged_by, at_s))
            incident.acknowledge(at_s, entry.acknowledged_by or request.by)
            incident.request = request = None
        if incident.closed_s is not None and entry.type not in FAULTS and incident.acknowledged:
            # The room has forgotten its answer, or this is an old copy. Resolving makes it look afresh.
            if request is None:
                incident.request = Request("resolve", incident.resolved_by or ON_THE_ROOMS_WORD, "kept")
            elif request.stage == "unconfirmed":
                self._as_listed(incident, entry, at_s)
        elif not (request and request.stage == "kept"):
            self._as_listed(incident, entry, at_s)
        if incident != before:
            incident.epoch, incident.seq = state.epoch, state.seq
            self.save(incident)

    def _as_listed(self, incident: Incident, entry: messages.Incident, at_s: float) -> None:
        incident.shadow |= bool(entry.shadow)
        if entry.staged is not None:
            incident.unstaged &= entry.staged
            incident.staged = entry.staged and not incident.unstaged
        incident.overdue &= entry.acknowledged
        if entry.acknowledged and not (incident.acknowledged or incident.overdue):
            self.enter(incident, *hearsay.of_acknowledgement(incident, entry.acknowledged_by, at_s))
            incident.acknowledge(at_s, entry.acknowledged_by)
        elif not entry.acknowledged and (incident.acknowledged or (entry.active and not incident.active)):
            incident.ask_again()
        incident.closed_s = None
        if entry.active:
            incident.set_active(True, at_s)
        else:
            incident.see_end(at_s)

    def _close_on_word(self, closure: Closure, state: State, to_unix_s: ToUnixTime) -> None:
        closed_s, incident = to_unix_s(closure.closed or state.ts), self.find(closure.incident)
        if incident is None:
            if closed_s <= self.erased_s:
                self._compare_words(closure.incident, Finding())
            if closed_s <= self.erased_s or closure.type is None:
                return
            incident = Incident(self.site, closure.incident, closure.type, to_unix_s(closure.since))
            incident.staged, incident.shadow = bool(closure.staged), bool(closure.shadow)
        has_returned = incident.type in FAULTS and state.epoch != incident.epoch and incident.active
        if _is_older(state, incident) or (has_returned and (incident.alarm_stamp_s or 0) > _stamp_s(state)):
            return
        before = replace(incident)
        self.enter(incident, *hearsay.of_closure(incident, closure, closed_s, to_unix_s(state.ts)))
        incident.rooms_finding = hearsay.rooms_finding(incident, closure)
        if closure.resolved is False and not incident.end_seen and not incident.erased:
            incident.see_end(closed_s)
        incident.acknowledge(closed_s, closure.by)
        incident.close(closed_s)
        is_told = closure.resolved and incident.outcome in (None, closure.outcome)
        if incident.request is None or incident.request.command == "acknowledge" or is_told:
            incident.request = None
        self._compare_words(incident.id, incident.record.finding)
        incident.lost = False
        if incident != before:
            incident.epoch, incident.seq = state.epoch, state.seq
            self.save(incident)

    def _miss(self, incident: Incident, state: State, at_s: float) -> None:
        """The room says nothing of it: it has a new card or a twin, or is 0.1.0, which has no closures."""
        before = replace(incident)
        is_same_run = state.epoch is not None and state.epoch == incident.epoch
        if is_same_run or not incident.is_about_a_person:  # the room would list it, were it still going on
            incident.set_active(False, at_s)
        incident.lost = True
        self.take_carers_word(incident, at_s)
        if not incident.active and (incident.acknowledged or incident.staged):
            incident.close(at_s)
        if incident.staged and incident.closed_s is None and state.epoch is None:
            incident.close(at_s)
        if incident != before:
            self.save(incident)


def _stamp_s(state: State) -> float:
    return state.ts.timestamp() if state.ts else 0.0
