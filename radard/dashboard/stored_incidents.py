"""Reads incidents from the history, each with its record."""

from __future__ import annotations

import logging
from typing import Any, Callable

from pydantic import TypeAdapter

from radard.dashboard.incident import Incident
from radard.dashboard.record import Entry
from radard.dashboard.schema import INCIDENT

log = logging.getLogger(__name__)

ENTRY_COLUMNS = "at_s, action, who, via, outcome, note"
_ENTRY = TypeAdapter(Entry)
Read = Callable[..., list[Any]]  # a query and its values, to rows


def read_incidents(read: Read, condition: str, *values: Any) -> list[Incident]:
    """The newest first. `condition` is SQL on the table `incidents`."""
    incidents: dict[tuple[str, str], Incident] = {}
    chosen = f"FROM incidents WHERE {condition}"
    for site, incident_id, fields in read(
        f"SELECT site, id, fields {chosen} ORDER BY raised_s DESC", *values
    ):
        try:
            incidents[site, incident_id] = INCIDENT.validate_json(fields)
        except ValueError:
            log.error("an incident in the history is damaged")
    entries = f"SELECT site, incident, {ENTRY_COLUMNS} FROM actions WHERE (site, incident) IN"
    for site, incident_id, *row in read(f"{entries} (SELECT site, id {chosen}) ORDER BY rowid", *values):
        if (incident := incidents.get((site, incident_id))) and (entry := decode_entry(row)):
            incident.record = incident.record.plus(entry)
    return list(incidents.values())


def decode_entry(row: list[Any]) -> Entry | None:
    try:
        return _ENTRY.validate_python(row)
    except ValueError:
        log.error("an entry in the history is damaged")
        return None
