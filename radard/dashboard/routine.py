"""Reads a resident's daily life from the history: today, the days before, and the last visit."""

from __future__ import annotations

import sqlite3
from datetime import datetime, timedelta, tzinfo
from typing import Any

from radard.alerts.maintenance import MAX_MAINTENANCE_S
from radard.dashboard.clock import DAY_S, local_hour_s, stamp
from radard.dashboard.daily import METRICS, NIGHT_HOURS, ROUTINE_DAYS, Day, summarise_days
from radard.dashboard.trends import RECENT_DAYS, Learnt, compare
from radard.dashboard.visits import PAUSE_LABEL, Records, of_the_resident, overlap_s


class Routine:
    def __init__(
        self, connection: sqlite3.Connection, site: str, zone: tzinfo, now_s: float, kept_days: int
    ) -> None:
        self.today = datetime.fromtimestamp(now_s, zone).date()
        self._connection, self._site, self._zone = connection, site, zone
        self._now_s, self._kept_days = now_s, kept_days

    def page(self, day_count: int, learnt: Learnt, model_id: str | None) -> dict[str, Any]:
        days = self.days(max(day_count, RECENT_DAYS + 1, learnt.open_days(self.today, self._kept_days)))
        shown = days[-day_count:]
        return {
            "today": self._timeline(),
            "days": [day.day.isoformat() for day in shown],
            "metrics": [
                {
                    **compare(metric, days, learnt, model_id),
                    "figures": [day.figures[metric.key] for day in shown],
                }
                for metric in METRICS
            ],
        }

    def days(self, count: int) -> list[Day]:
        """The last `count` days, ending with today."""
        dates = [self.today - timedelta(days=ago) for ago in reversed(range(count + ROUTINE_DAYS))]
        records = self.records(local_hour_s(dates[0], NIGHT_HOURS[0], self._zone))
        return summarise_days(dates, records, self._zone, self._now_s)[ROUTINE_DAYS:]

    def last_visit(self) -> tuple[float, float] | None:
        """When the resident was last seen, and for how many seconds the room has been watched since."""
        for from_s in (self._now_s - DAY_S, 0):  # nearly always the short read will do
            records = self.records(from_s, with_activities=False)
            if records.visits:
                seen_s = max(end_s or self._now_s for _, end_s in records.visits)
                return seen_s, overlap_s(records.watched, seen_s, self._now_s)
        return None

    def watched_s(self) -> float:
        """In all of the history."""
        return overlap_s(self.records(0, with_activities=False).watched, 0, self._now_s)

    def records(self, from_s: float, with_activities: bool = True) -> Records:
        spans = "SELECT start_s, end_s FROM {} WHERE site = ? AND (end_s >= ? OR end_s IS NULL) ORDER BY 1"
        visits = self._read(spans.format("visits"), from_s)
        since_s = min(from_s, visits[0][0]) if visits else from_s
        # One long span of watching outlives the visits in it, which would then read as none.
        kept_s = self._now_s - self._kept_days * DAY_S
        watched = self._read(spans.format("watched"), max(since_s, kept_s))
        watched = [(max(start_s, kept_s), end_s) for start_s, end_s in watched]
        episodes = (
            "SELECT start_s, end_s{} FROM episodes WHERE site = ? AND start_s >= ? AND label {} ? ORDER BY 1"
        )
        paused = self._read(episodes.format("", "="), since_s - MAX_MAINTENANCE_S, PAUSE_LABEL)
        activities = (
            self._read(episodes.format(", label", "!="), from_s, PAUSE_LABEL) if with_activities else []
        )
        return of_the_resident(Records(watched, visits, activities, paused), self._now_s)

    def _timeline(self) -> dict[str, Any]:
        records = self.records(local_hour_s(self.today, 0, self._zone))
        return {
            "hours": [stamp(local_hour_s(self.today, hour, self._zone)) for hour in range(0, 25, 3)],
            "now": stamp(self._now_s),
            **{
                name: [[stamp(start_s), stamp(end_s), *label] for start_s, end_s, *label in rows]
                for name, rows in records._asdict().items()
                if name != "paused"
            },
        }

    def _read(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, (self._site, *values)).fetchall()
