"""Reads one room's past, for its page and for export."""

from __future__ import annotations

import sqlite3
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

from radard.dashboard import trends
from radard.dashboard.clock import local_hour_s, stamp
from radard.dashboard.incident import Incident
from radard.dashboard.journal import decode_incident

MAX_ROWS_ON_PAGE = 200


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
            "incidents": [incident.view() for incident in self.incidents(MAX_ROWS_ON_PAGE)],
        }

    def days(self, count: int) -> list[trends.Day]:
        """The last `count` days, ending with today."""
        first = self._today - timedelta(days=count - 1)
        records = self._records(first - timedelta(days=1))
        dates = (first + timedelta(days=offset) for offset in range(count))
        return [trends.summarise_day(day, records, self.zone, self._now_s) for day in dates]

    def incidents(self, limit: int = -1) -> list[Incident]:
        """The newest first."""
        rows = self._read("SELECT fields FROM incidents WHERE site = ? ORDER BY raised_s DESC LIMIT ?", limit)
        incidents = (decode_incident(fields) for (fields,) in rows)
        return [incident for incident in incidents if incident.type != "NEVER_SEEN"]

    def episodes(self, from_s: float = 0) -> list[tuple[float, float, str]]:
        query = "SELECT start_s, end_s, label FROM episodes WHERE site = ? AND start_s >= ? ORDER BY 1"
        return self._read(query, from_s)

    def actions(self) -> list[tuple[float, str, str | None, str]]:
        return self._read("SELECT at_s, action, incident, who FROM actions WHERE site = ? ORDER BY 1")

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
