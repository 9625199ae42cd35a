"""Reads one room's past, for its page and for export."""

from __future__ import annotations

import sqlite3
from datetime import tzinfo
from typing import Any, Sequence

from radard.dashboard.clock import DAY_S, stamp
from radard.dashboard.incident import Incident
from radard.dashboard.journal import decode_incidents
from radard.dashboard.routine import Routine
from radard.dashboard.trends import Learnt

MAX_ROWS_ON_PAGE = 200
FALSE_ALARM_DAYS = 30


class RoomHistory:
    def __init__(
        self, connection: sqlite3.Connection, site: str, zone: tzinfo, now_s: float, kept_days: int
    ) -> None:
        self.site = site
        self.zone = zone
        self.routine = Routine(connection, site, zone, now_s, kept_days)
        self._connection = connection
        self._now_s = now_s

    def page(self, day_count: int, learnt: Learnt) -> dict[str, Any]:
        return {
            **self.routine.page(day_count, learnt),
            "incidents": [incident.view() for incident in self._latest_incidents()],
        }

    def actions_on(self, incident_id: str) -> list[dict[str, Any]]:
        query = "SELECT at_s, action, who FROM actions WHERE site = ? AND incident = ? ORDER BY 1"
        rows = self._read(query, incident_id)
        return [{"at": stamp(at_s), "action": action, "by": who} for at_s, action, who in rows]

    def alarm_counts(self) -> dict[str, int]:
        recent = self.incidents(self._now_s - FALSE_ALARM_DAYS * DAY_S)
        real = [
            each for each in recent if each.is_about_a_person and not each.staged and each.outcome != "test"
        ]
        return {"alarms_30d": len(real), "false_alarms_30d": sum(each.outcome == "no_fall" for each in real)}

    def incidents(self, from_s: float = 0) -> list[Incident]:
        """The newest first."""
        query = "SELECT fields FROM incidents WHERE site = ? AND raised_s >= ? ORDER BY raised_s DESC"
        incidents = decode_incidents(self._read(query, from_s))
        return [incident for incident in incidents if incident.type != "NEVER_SEEN"]

    def episodes(self) -> Sequence[tuple[float, float, str]]:
        return self.routine.records(from_s=0).episodes

    def actions(self) -> list[tuple[float, str, str | None, str]]:
        return self._read("SELECT at_s, action, incident, who FROM actions WHERE site = ? ORDER BY 1")

    def _latest_incidents(self) -> list[Incident]:
        """Faults have a share of their own, so that dropouts never push a fall off the page."""
        incidents = self.incidents()
        shares = ([each for each in incidents if each.is_about_a_person == kind] for kind in (True, False))
        shown = [each for share in shares for each in share[:MAX_ROWS_ON_PAGE]]
        return sorted(shown, key=lambda each: -each.raised_s)

    def _read(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, (self.site, *values)).fetchall()
