"""One room's open incidents. The room's `state` rules them; an `alarm` may come before or after it."""

from __future__ import annotations

import uuid
from dataclasses import replace
from typing import Callable, Optional

from pydantic import AwareDatetime

from radard.dashboard.contract import Alarm, ListedIncident, State
from radard.dashboard.incident import Incident
from radard.dashboard.journal import Journal

MAX_OPEN = 2000  # above what a `state` of the largest size can list
ToUnixTime = Callable[[Optional[AwareDatetime]], float]


def _could_have_listed(state: State, incident: Incident) -> bool:
    """A state from before the alarm says nothing about it."""
    if state.ts is None or incident.alarm_stamp_s is None:
        return incident.listed
    return incident.listed or state.ts.timestamp() > incident.alarm_stamp_s


class IncidentBook:
    def __init__(self, site: str, journal: Journal) -> None:
        self._site = site
        self._journal = journal
        self.open: dict[str, Incident] = {}
        self._last_request: dict[str, tuple[str, str]] = {}  # incident: (command, carer)

    def by_urgency(self) -> list[Incident]:
        return sorted(self.open.values(), key=lambda incident: incident.urgency)

    def has_active(self, type_: str) -> bool:
        return any(incident.active and incident.type == type_ for incident in self.open.values())

    def on_alarm(self, alarm: Alarm, at_s: float, received_s: float) -> None:
        if self._journal.has_alarm(self._site, alarm.id):
            return
        self._journal.save_alarm(self._site, alarm, received_s)
        incident = self._find(alarm.incident, "LYD" if alarm.type == "GTU" else alarm.type, at_s)
        if alarm.type == "GTU":
            incident.set_active(False, at_s)
        else:
            if incident.closed_s is not None and at_s > incident.closed_s:
                self._reopen(incident, at_s)
            incident.stated_priority = alarm.priority
            incident.unconfirmed = alarm.evidence is not None and alarm.evidence.confirmed is False
        incident.alarm_stamp_s = alarm.ts.timestamp() if alarm.ts else None
        if alarm.type == "LONG_LIE":
            incident.type = alarm.type
        if alarm.type == "TEST":
            incident.set_active(False, at_s)
        if not incident.listed:
            incident.staged = bool(alarm.staged)
        elif alarm.staged is not None and alarm.type != "GTU":
            incident.staged = alarm.staged
        self._save(incident)

    def on_state(self, state: State, to_unix_s: ToUnixTime) -> None:
        at_s = to_unix_s(state.ts)
        listed_ids = {entry.incident for entry in state.incidents}
        for incident in list(self.open.values()):
            if incident.id not in listed_ids and _could_have_listed(state, incident):
                self._close(incident, at_s)
        for entry in state.incidents:
            self._follow(entry, at_s, to_unix_s(entry.since or state.ts))

    def on_command(self, incident: Incident, command: str, carer: str, at_s: float) -> None:
        """What the room lists changes only when the room says so. The rest has nobody else to answer."""
        self._last_request[incident.id] = (command, carer)
        if incident.local:
            incident.acknowledge(at_s, carer)
            self._save(incident)
            if incident.type in ("UNREADABLE", "TOO_MANY_ROOMS"):  # nothing else ends these
                self.end_problem(incident, at_s)
        elif not incident.listed and (command == "resolve" or not incident.active):
            self._close(incident, at_s)

    def raise_problem(self, type_: str, at_s: float, instead_of: tuple[str, ...] = ()) -> None:
        """One that is open already goes on, under the new name."""
        found = self.problem(type_, *instead_of)
        if found is None:
            self._save(Incident(self._site, uuid.uuid4().hex, type_, at_s, local=True))
        elif found.type != type_:
            self._save(replace(found, type=type_))

    def set_problem(self, type_: str, holds: bool, at_s: float) -> None:
        if holds:
            self.raise_problem(type_, at_s)
        else:
            self.end_problem(self.problem(type_), at_s)

    def problem(self, *types: str) -> Incident | None:
        return next((found for found in self.open.values() if found.local and found.type in types), None)

    def end_problem(self, incident: Incident | None, at_s: float) -> None:
        if incident is not None:
            incident.set_active(False, at_s)
            incident.closed_s = at_s
            self._save(incident)

    def _find(self, incident_id: str, type_: str, raised_s: float) -> Incident:
        return (
            self.open.get(incident_id)
            or self._journal.find_incident(self._site, incident_id)
            or Incident(self._site, incident_id, type_, raised_s)
        )

    def _follow(self, entry: ListedIncident, at_s: float, since_s: float) -> None:
        incident = self._find(entry.incident, entry.type, since_s)
        before = replace(incident)
        incident.listed, incident.closed_s = True, None
        incident.raised_s = min(incident.raised_s, since_s)
        if incident.type != "LONG_LIE":
            incident.type = entry.type
        if entry.staged is not None:
            incident.staged = entry.staged
        if entry.acknowledged:
            incident.acknowledge(at_s, entry.acknowledged_by or self._requester(incident))
        incident.acknowledged = entry.acknowledged
        if incident.active and not entry.active:
            incident.resolved_by = self._requester(incident, "resolve")
        incident.set_active(entry.active, at_s)
        if incident != before:
            self._save(incident)

    def _reopen(self, incident: Incident, at_s: float) -> None:
        incident.closed_s, incident.acknowledged, incident.listed = None, False, False
        incident.set_active(True, at_s)

    def _close(self, incident: Incident, at_s: float) -> None:
        if not incident.staged or incident.id in self._last_request:  # a staged one may just expire
            incident.acknowledge(at_s, self._requester(incident))
        incident.resolved_by = incident.resolved_by or self._requester(incident, "resolve")
        incident.set_active(False, at_s)
        incident.closed_s = max(at_s, incident.raised_s)
        self._save(incident)

    def _requester(self, incident: Incident, only_command: str | None = None) -> str | None:
        command, carer = self._last_request.get(incident.id, (None, None))
        return carer if only_command in (None, command) else None

    def _save(self, incident: Incident) -> None:
        if incident.closed_s is not None:
            self.open.pop(incident.id, None)
            self._last_request.pop(incident.id, None)
        elif incident.id in self.open or len(self.open) < MAX_OPEN:
            self.open[incident.id] = incident
        else:
            return
        self._journal.save_incident(incident)
