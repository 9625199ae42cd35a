"""Reads one room's past, for its page and for export."""

from __future__ import annotations

import sqlite3
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from radard.dashboard import trends
from radard.dashboard.clock import DAY_S, local_hour_s, stamp
from radard.dashboard.incident import Incident
from radard.dashboard.journal import decode_incidents

MAX_ROWS_ON_PAGE = 200
FALSE_ALARM_DAYS = 30


class RoomHistory:
    def __init__(self, connection: sqlite3.Connection, site: str, zone: tzinfo, now_s: float) -> None:
        self.site = site
        self.zone = zone
        self._connection = connection
        self._now_s = now_s
        self._today = datetime.fromtimestamp(now_s, zone).date()

    def page(self, day_count: int) -> dict[str, Any]:
        days = self.days(max(day_count, trends.RECENT_DAYS + trends.USUAL_DAYS + 1))
        shown = days[-day_count:]
        return {
            "today": self._timeline(),
            "days": [day.day.isoformat() for day in shown],
            "metrics": [
                {
                    **metric._asdict(),
                    **trends.compare(metric, days),
                    "figures": [day.figures[metric.key] for day in shown],
                }
                for metric in trends.METRICS
            ],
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

    def days(self, count: int) -> list[trends.Day]:
        """The last `count` days, ending with today."""
        first = self._today - timedelta(days=count - 1)
        records = self._records(first - timedelta(days=1))
        dates = (first + timedelta(days=offset) for offset in range(count))
        return [trends.summarise_day(day, records, self.zone, self._now_s) for day in dates]

    def incidents(self, from_s: float = 0) -> list[Incident]:
        """The newest first."""
        query = "SELECT fields FROM incidents WHERE site = ? AND raised_s >= ? ORDER BY raised_s DESC"
        incidents = decode_incidents(self._read(query, from_s))
        return [incident for incident in incidents if incident.type != "NEVER_SEEN"]

    def episodes(self, from_s: float = 0) -> list[tuple[float, float, str]]:
        query = "SELECT start_s, end_s, label FROM episodes WHERE site = ? AND start_s >= ? ORDER BY 1"
        return self._read(query, from_s)

    def actions(self) -> list[tuple[float, str, str | None, str]]:
        return self._read("SELECT at_s, action, incident, who FROM actions WHERE site = ? ORDER BY 1")

    def _latest_incidents(self) -> list[Incident]:
        """Faults have a share of their own, so that dropouts never push a fall off the page."""
        incidents = self.incidents()
        shares = ([each for each in incidents if each.is_about_a_person == kind] for kind in (True, False))
        shown = [each for share in shares for each in share[:MAX_ROWS_ON_PAGE]]
        return sorted(shown, key=lambda each: -each.raised_s)

    def _records(self, first: date) -> trends.Records:
        from_s = local_hour_s(first, 0, self.zone)
        spans = "SELECT start_s, end_s FROM {} WHERE site = ? AND (end_s >= ? OR end_s IS NULL) ORDER BY 1"
        watched, visits = (self._read(spans.format(table), from_s) for table in ("watched", "visits"))
        return trends.Records(watched, visits, self.episodes(from_s))

    def _timeline(self) -> dict[str, Any]:
        records = self._records(self._today)
        return {
            "hours": [stamp(local_hour_s(self._today, hour, self.zone)) for hour in range(0, 25, 3)],
            "now": stamp(self._now_s),
            "watched": [[stamp(start_s), stamp(end_s)] for start_s, end_s in records.watched],
            "visits": [[stamp(start_s), stamp(end_s)] for start_s, end_s in records.visits],
            "episodes": [[stamp(start_s), stamp(end_s), label] for start_s, end_s, label in records.episodes],
        }

    def _read(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, (self.site, *values)).fetchall()
