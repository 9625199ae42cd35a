"""Up to version 2 an incident held its own answers, and `actions` only the presses on the dashboard."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from radard.dashboard.record import Entry

_MOVED = ("acknowledged_s", "first_acknowledged_by", "resolved_by", "outcome", "note")
_CLOCKS_MAY_DIFFER_S = 120


def move_answers_to_the_record(connection: sqlite3.Connection) -> None:
    """It leaves alone an incident that is up to date."""
    risen = set(connection.execute("SELECT site, incident FROM alarms WHERE type = 'GTU'"))
    old = "SELECT site, id, fields FROM incidents WHERE json_type(fields, '$.resolved_by') IS NOT NULL"
    for site, incident_id, text in connection.execute(old).fetchall():
        key, fields = (site, incident_id), json.loads(text)
        was = {name: fields.pop(name, None) for name in _MOVED}
        fields["end_seen"] = bool(fields.get("ended_s")) and (
            key in risen if fields["type"] == "LYD" else not was["resolved_by"]
        )
        query = "SELECT at_s, action, who FROM actions WHERE site = ? AND incident = ?"
        rows = connection.execute(f"{query} AND typeof(at_s) = 'real' ORDER BY rowid", key)
        entries = _entries([Entry(*row) for row in rows], was, fields)
        if fields.get("acknowledged"):
            fields["quiet_from_s"] = max((entry.at_s for entry in entries), default=None)
        connection.execute("DELETE FROM actions WHERE site = ? AND incident = ?", key)
        connection.executemany(
            "INSERT INTO actions (site, incident, at_s, action, who, via, outcome, note) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((*key, *entry) for entry in entries),
        )
        update = "UPDATE incidents SET fields = ? WHERE site = ? AND id = ?"
        connection.execute(update, (json.dumps(fields), *key))


def _entries(presses: list[Entry], was: dict[str, Any], fields: dict[str, Any]) -> list[Entry]:
    closed_s = fields.get("closed_s")
    written_up_from_s = (closed_s or float("inf")) + (0 if fields["end_seen"] else _CLOCKS_MAY_DIFFER_S)
    entries = [
        each._replace(action="amend") if each.action == "resolve" and each.at_s > written_up_from_s else each
        for each in presses
    ]
    answered_s, first_by, resolved_by = (was[name] for name in _MOVED[:3])
    has_finding = any(each.action != "acknowledge" for each in entries)
    is_resolver_known = has_finding and resolved_by in (None, *(each.by for each in entries))
    if not is_resolver_known and (resolved_by or was["outcome"] or was["note"]):
        entries.append(Entry(closed_s or answered_s or fields["raised_s"], "resolve", resolved_by, "mqtt"))
    answers = [each for each in entries if each.action != "amend" and first_by in (None, each.by)]
    if answered_s and not any(each.via == "dashboard" or each.at_s <= answered_s for each in answers):
        entries.append(Entry(answered_s, "acknowledge", first_by, "mqtt"))
    entries.sort(key=lambda each: each.at_s)
    for at in [at for at, each in enumerate(entries) if each.action != "acknowledge"][-1:]:
        entries[at] = entries[at]._replace(outcome=was["outcome"], note=was["note"])
    return entries
