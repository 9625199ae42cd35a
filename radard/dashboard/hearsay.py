"""The entries that a room's `state` adds to a record: answers that did not come from this dashboard."""

from __future__ import annotations

from radard.dashboard.incident import Incident
from radard.dashboard.record import Entry, Finding
from radard.mqtt.messages import Closure


def of_acknowledgement(incident: Incident, by: str | None, at_s: float) -> list[Entry]:
    is_echo = incident.request is not None and incident.record.names(by)
    return [] if incident.acknowledged or is_echo else [Entry(at_s, "acknowledge", by, "mqtt")]


def rooms_finding(incident: Incident, closure: Closure) -> Finding:
    """`amend` always leaves a note, if only an empty one. Without any, nothing was taken back."""
    before = incident.rooms_finding
    if closure.note is None:
        return Finding(closure.outcome or before.outcome, before.note)
    return Finding(closure.outcome, closure.note or None)


def of_closure(incident: Incident, closure: Closure, closed_s: float, told_s: float) -> list[Entry]:
    record, finding = incident.record, _with_rooms_changes(incident, closure)
    is_open = incident.closed_s is None
    is_own = incident.request is not None and incident.request.command == "resolve"
    is_own = is_own and record.names(closure.by)
    was_answered = closure.by or not closure.shadow  # one in shadow mode closes by itself
    entries = []
    if closure.resolved and is_open and not is_own:
        is_later = closure.recorded_by not in (None, closure.by)  # two answers, and one `state` for both
        entries.append(
            Entry(closed_s, "resolve", closure.by, "mqtt", *record.finding if is_later else finding)
        )
    elif not closure.resolved and is_open and was_answered and not record.names(closure.by):
        entries.append(Entry(closed_s, "acknowledge", closure.by, "mqtt"))
    stands = entries[0].finding if entries and closure.resolved else record.finding
    if finding != stands:
        entries.append(Entry(told_s, "amend", closure.recorded_by, "mqtt", *finding))
    return entries


def _with_rooms_changes(incident: Incident, closure: Closure) -> Finding:
    """Only what the room says anew counts, and not its late echo of what a carer said here."""
    record, said = incident.record, rooms_finding(incident, closure)
    own = [each for each in record.findings if each.via == "dashboard" and each.finding == said]
    if any(closure.recorded_by == each.by or (incident.request and not closure.recorded_by) for each in own):
        return record.finding
    fields = zip(said, incident.rooms_finding, record.finding)
    return Finding(*(now if now != before else recorded for now, before, recorded in fields))
