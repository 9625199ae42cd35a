"""Writes to the history. They wait in memory until `commit`, and stay there while the disk refuses them."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections import deque
from dataclasses import asdict
from typing import Any

from radard.dashboard.contract import Alarm
from radard.dashboard.database import Database
from radard.dashboard.incident import Incident

log = logging.getLogger(__name__)

MAX_WAITING_WRITES = 200_000
LOCK_WAIT_S = 0.25  # alarms wait behind a commit

# For each table of history, the column that says how old a row is. Open incidents and visits have NULL.
AGE_COLUMNS = {
    "alarms": "received_s",
    "incidents": "closed_s",
    "actions": "at_s",
    "episodes": "start_s",
    "visits": "end_s",
    "watched": "end_s",
}


def decode_incident(fields: str) -> Incident:
    return Incident(**json.loads(fields))


class Journal:
    """Not thread-safe: the ward's lock guards it."""

    def __init__(self, database: Database) -> None:
        self._connection = database.connect(LOCK_WAIT_S)
        self._waiting: deque[tuple[str, tuple[Any, ...]]] = deque(maxlen=MAX_WAITING_WRITES)
        self.failing = False

    def commit(self) -> None:
        if not self._waiting:
            return
        try:
            with self._connection:
                for statement, values in self._waiting:
                    self._connection.execute(statement, values)
        except sqlite3.Error as error:
            if not self.failing:
                log.error("history cannot be saved: %s", error)
            self.failing = True
        else:
            self._waiting.clear()
            self.failing = False

    def close(self) -> None:
        self.commit()
        self._connection.close()

    def rooms(self) -> list[tuple[Any, ...]]:
        return self._read("SELECT site, present, present_since_s, trained_on, removed FROM rooms")

    def open_incidents(self) -> list[Incident]:
        rows = self._read("SELECT fields FROM incidents WHERE closed_s IS NULL")
        return [decode_incident(fields) for (fields,) in rows]

    def find_incident(self, site: str, incident_id: str) -> Incident | None:
        rows = self._read("SELECT fields FROM incidents WHERE site = ? AND id = ?", site, incident_id)
        return decode_incident(rows[0][0]) if rows else None

    def has_alarm(self, site: str, alarm_id: str) -> bool:
        return bool(self._read("SELECT 1 FROM alarms WHERE site = ? AND id = ?", site, alarm_id))

    def save_room(
        self, site: str, present: bool | None, since_s: float | None, trained_on: str | None, removed: bool
    ) -> None:
        self._write("REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", site, present, since_s, trained_on, removed)

    def save_alarm(self, site: str, alarm: Alarm, received_s: float) -> None:
        values = (site, alarm.id, alarm.incident, alarm.type, received_s)
        self._write("REPLACE INTO alarms VALUES (?, ?, ?, ?, ?)", *values)

    def save_incident(self, incident: Incident) -> None:
        values = (incident.site, incident.id, incident.raised_s, incident.closed_s)
        self._write("REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)", *values, json.dumps(asdict(incident)))

    def save_action(self, site: str, at_s: float, action: str, incident_id: str | None, who: str) -> None:
        self._write("INSERT INTO actions VALUES (?, ?, ?, ?, ?)", site, at_s, action, incident_id, who)

    def save_episode(self, site: str, episode_id: str, label: str, start_s: float, end_s: float) -> None:
        values = (site, start_s, episode_id, end_s, label)
        self._write("INSERT OR IGNORE INTO episodes VALUES (?, ?, ?, ?, ?)", *values)

    def save_visit(self, site: str, start_s: float, end_s: float | None) -> None:
        self._write("REPLACE INTO visits VALUES (?, ?, ?)", site, start_s, end_s)

    def save_watched(self, site: str, start_s: float, end_s: float) -> None:
        self._write("REPLACE INTO watched VALUES (?, ?, ?)", site, start_s, end_s)

    def forget(self, site: str, before_s: float) -> None:
        for table, column in AGE_COLUMNS.items():
            self._write(f"DELETE FROM {table} WHERE site = ? AND {column} < ?", site, before_s)

    def scrub(self) -> bool:
        """Commits, then empties the write-ahead log, which still holds deleted rows. False on failure."""
        self.commit()
        return not self.failing and self._read("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]

    def _write(self, statement: str, *values: Any) -> None:
        self._waiting.append((statement, values))

    def _read(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:  # a damaged file must not stop an alarm from showing
            log.error("history cannot be read: %s", error)
            return []
