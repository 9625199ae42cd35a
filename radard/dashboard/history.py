"""Reads one room's past, for its page and for export."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from datetime import tzinfo
from typing import Any, Sequence

from radard.alerts.incidents import RADAR_ALARMS
from radard.dashboard.clock import DAY_S
from radard.dashboard.incident import Incident
from radard.dashboard.record import Entry
from radard.dashboard.routine import Routine
from radard.dashboard.stored_incidents import ENTRY_COLUMNS, decode_entry, read_incidents
from radard.dashboard.trends import Learnt

MAX_ROWS_ON_PAGE = 200
FALSE_ALARM_DAYS = 30


class RoomHistory:
    def __init__(
        self, connection: sqlite3.Connection, site: str, zone: tzinfo, now_s: float, kept_days: int
    ) -> None:
        self.site = site
        self.zone = zone
        self.now_s, self.kept_from_s = now_s, now_s - kept_days * DAY_S
        self.routine = Routine(connection, site, zone, now_s, kept_days)
        self._connection = connection

    def page(self, day_count: int, learnt: Learnt, model_id: str | None) -> dict[str, Any]:
        return {
            **self.routine.page(day_count, learnt, model_id),
            "incidents": [incident.view() for incident in self._latest_incidents()],
        }

    def alarm_counts(self) -> dict[str, int]:
        recent = self.incidents(self.now_s - FALSE_ALARM_DAYS * DAY_S)
        real = [
            each
            for each in recent
            if each.type in RADAR_ALARMS and not each.is_of_a_pause and each.outcome != "test"
        ]
        return {"alarms_30d": len(real), "false_alarms_30d": sum(each.outcome == "no_fall" for each in real)}

    def incidents(self, from_s: float = 0) -> list[Incident]:
        """The newest first."""
        incidents = read_incidents(self._read, "site = ? AND raised_s >= ?", from_s)
        return [incident for incident in incidents if incident.type != "NEVER_SEEN" and not incident.erased]

    def episodes(self) -> Sequence[tuple[float, float, str]]:
        return self.routine.records(from_s=0).episodes

    def actions(self) -> list[tuple[str | None, Entry]]:
        """The whole record: each entry, with the id of its incident."""
        rows = self._read(
            f"SELECT incident, {ENTRY_COLUMNS} FROM actions WHERE site = ? ORDER BY at_s, rowid"
        )
        return [(incident_id, entry) for incident_id, *row in rows if (entry := decode_entry(row))]

    def _latest_incidents(self) -> list[Incident]:
        """Each kind has its own share, so that no dropout or answered alarm pushes the rest off the page."""
        shares = defaultdict(list)
        for each in self.incidents():
            shares[each.is_about_a_person, each.lacks_outcome].append(each)
        shown = [each for share in shares.values() for each in share[:MAX_ROWS_ON_PAGE]]
        return sorted(shown, key=lambda each: -each.raised_s)

    def _read(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, (self.site, *values)).fetchall()
