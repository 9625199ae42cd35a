"""Writes to the history. They wait in memory until `commit`, and stay there while the disk refuses them."""

from __future__ import annotations

import logging
import sqlite3
from collections import deque
from typing import Any

from radard.alerts.maintenance import MAX_MAINTENANCE_S
from radard.dashboard.database import Database
from radard.dashboard.incident import Incident
from radard.dashboard.record import Entry
from radard.dashboard.schema import INCIDENT
from radard.dashboard.stored_incidents import ENTRY_COLUMNS, read_incidents
from radard.dashboard.visits import PAUSE_LABEL
from radard.mqtt.messages import Alarm

log = logging.getLogger(__name__)

MAX_WAITING_WRITES = 200_000
LOCK_WAIT_S = 0.25  # alarms wait behind a commit

# For each plain table of history, the column that says how old a row is. An open visit has NULL.
AGE_COLUMNS = {
    "alarms": "received_s",
    "episodes": "start_s",
    "visits": "end_s",
    "watched": "end_s",
}

ERASURES = "('erase', 'remove')"
_IS_OWED = "json_extract(fields, '$.request') IS NOT NULL"
_OF_NO_INCIDENT = "NOT EXISTS (SELECT 1 FROM incidents WHERE site = actions.site AND id = actions.incident)"


class Journal:
    """Not thread-safe: the ward's lock guards it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection = database.connect(LOCK_WAIT_S)
        self._waiting: deque[tuple[str, tuple[Any, ...]]] = deque(maxlen=MAX_WAITING_WRITES)
        self._unsaved_incidents: dict[tuple[str, str], Incident] = {}
        self._unsaved_alarms: set[tuple[str, str]] = set()
        self.failing = False

    @property
    def is_on_disk(self) -> bool:
        return not (self.failing or self._database.unwritable)

    def return_to_disk(self) -> None:
        if self._database.return_to_disk():
            self._connection.close()
            self._connection = self._database.connect(LOCK_WAIT_S)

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
            self._unsaved_incidents.clear()
            self._unsaved_alarms.clear()
            self.failing = False

    def close(self) -> None:
        self.commit()
        self._connection.close()
        self._database.close()

    def rooms(self) -> list[tuple[Any, ...]]:
        return self._read("SELECT site, present, present_since_s, trained_on, removed FROM rooms")

    def erasures_s(self) -> list[tuple[Any, ...]]:
        """Each site's latest."""
        query = f"SELECT site, max(at_s) FROM actions WHERE action IN {ERASURES} AND typeof(at_s) = 'real'"
        return self._read(f"{query} GROUP BY 1")

    def unfinished_incidents(self, closed_from_s: float) -> list[Incident]:
        """With those closed since then, which may still lack an outcome."""
        return read_incidents(self._read, f"closed_s IS NULL OR closed_s >= ? OR {_IS_OWED}", closed_from_s)

    def closed_incidents(self, site: str) -> list[Incident]:
        self.commit()
        saved = read_incidents(self._read, "site = ? AND closed_s IS NOT NULL", site)
        latest = {**{(each.site, each.id): each for each in saved}, **self._unsaved_incidents}
        return [each for each in latest.values() if each.site == site and each.closed_s is not None]

    def find_incident(self, site: str, incident_id: str) -> Incident | None:
        unsaved = self._unsaved_incidents.get((site, incident_id))
        return unsaved or next(
            iter(read_incidents(self._read, "site = ? AND id = ?", site, incident_id)), None
        )

    def count_missed_falls(self, site: str, reported_from_s: float) -> int:
        reported = read_incidents(self._read, "site = ? AND closed_s >= ?", site, reported_from_s)
        return sum(each.type == "MISSED_FALL" for each in reported)

    def has_alarm(self, site: str, alarm_id: str) -> bool:
        query = "SELECT 1 FROM alarms WHERE site = ? AND id = ?"
        return (site, alarm_id) in self._unsaved_alarms or bool(self._read(query, site, alarm_id))

    def save_room(
        self, site: str, present: bool | None, since_s: float | None, trained_on: str | None, removed: bool
    ) -> None:
        self._write("REPLACE INTO rooms VALUES (?, ?, ?, ?, ?)", site, present, since_s, trained_on, removed)

    def save_alarm(self, site: str, alarm: Alarm, received_s: float) -> None:
        self._unsaved_alarms.add((site, alarm.id))
        values = (site, alarm.id, alarm.incident, alarm.type, received_s)
        self._write("REPLACE INTO alarms VALUES (?, ?, ?, ?, ?)", *values)

    def save_incident(self, incident: Incident) -> None:
        values = (incident.site, incident.id, incident.raised_s, incident.closed_s)
        self._unsaved_incidents[incident.site, incident.id] = incident
        fields = INCIDENT.dump_json(incident, exclude={"record"}).decode()
        self._write("REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)", *values, fields)

    def add_entry(self, site: str, incident_id: str | None, entry: Entry) -> None:
        insert = f"INSERT INTO actions (site, incident, {ENTRY_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._write(insert, site, incident_id, *entry)

    def drop_entries(self, site: str, incident_id: str) -> None:
        self._write("DELETE FROM actions WHERE site = ? AND incident = ?", site, incident_id)

    def save_episode(self, site: str, episode_id: str, label: str, start_s: float, end_s: float) -> None:
        values = (site, start_s, episode_id, end_s, label)
        self._write("INSERT OR IGNORE INTO episodes VALUES (?, ?, ?, ?, ?)", *values)

    def save_pause(self, site: str, at_s: float, until_s: float | None) -> None:
        """The room's word at `at_s`, which ends any pause before it."""
        running = "site = ?1 AND start_s BETWEEN ?2 - ?3 AND ?2 AND end_s > ?2 AND label = ?4"
        self._write(
            f"UPDATE episodes SET end_s = ?2 WHERE {running}", site, at_s, MAX_MAINTENANCE_S, PAUSE_LABEL
        )
        if until_s is not None:
            values = (
                site,
                at_s,
                f"{PAUSE_LABEL} {at_s}",
                min(until_s, at_s + MAX_MAINTENANCE_S),
                PAUSE_LABEL,
            )
            self._write("REPLACE INTO episodes VALUES (?, ?, ?, ?, ?)", *values)

    def save_visit(self, site: str, start_s: float, end_s: float | None) -> None:
        self._write("REPLACE INTO visits VALUES (?, ?, ?)", site, start_s, end_s)

    def save_watched(self, site: str, start_s: float, end_s: float) -> None:
        self._write("REPLACE INTO watched VALUES (?, ?, ?)", site, start_s, end_s)

    def forget(self, site: str, before_s: float) -> None:
        """An incident's entries stay as long as it does."""
        self._write(
            f"DELETE FROM incidents WHERE site = ? AND closed_s < ? AND NOT {_IS_OWED}", site, before_s
        )
        is_due = "(at_s < ? OR incident IS NOT NULL)"
        self._write(f"DELETE FROM actions WHERE site = ? AND {is_due} AND {_OF_NO_INCIDENT}", site, before_s)
        for table, column in AGE_COLUMNS.items():
            self._write(f"DELETE FROM {table} WHERE site = ? AND {column} < ?", site, before_s)

    def erase(self, site: str, now_s: float) -> None:
        """What stays is the record of erasures, and the bare ids of alarms, which may yet be sent again."""
        self._write(
            "UPDATE alarms SET incident = NULL, type = NULL, received_s = ? WHERE site = ?", now_s, site
        )
        self._write(f"DELETE FROM actions WHERE site = ? AND action NOT IN {ERASURES}", site)
        self._write("DELETE FROM incidents WHERE site = ? AND closed_s IS NOT NULL", site)
        for table in AGE_COLUMNS.keys() - {"alarms"}:
            self._write(f"DELETE FROM {table} WHERE site = ? AND {AGE_COLUMNS[table]} IS NOT NULL", site)

    def scrub(self) -> bool:
        """Commits, then empties the write-ahead log, which still holds deleted rows. False on failure."""
        self.commit()
        return self.is_on_disk and self._read("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]

    def _write(self, statement: str, *values: Any) -> None:
        self._waiting.append((statement, values))

    def _read(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:  # a damaged file must not stop an alarm from showing
            log.error("history cannot be read: %s", error)
            return []
