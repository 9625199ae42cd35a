"""The state folder: undelivered messages and the alerts' state, in SQLite. No fault here stops an alarm."""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import sqlite3
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from radard.common.errors import InputError
from radard.mqtt.topics import Message
from radard.service.state_migration import from_version_1, from_version_2

FORMAT_VERSION = 3
MIGRATIONS = {1: from_version_1, 2: from_version_2}
DATABASE_FILE = "state.db"
STALL_FILE = "stalled"
_ALERTS = "alerts"  # the id and the topic of the one row that is no message
_TABLE = "CREATE TABLE IF NOT EXISTS entries (id TEXT UNIQUE, topic TEXT, body BLOB, crc32 INTEGER)"
_KEEP_JOURNAL = "PRAGMA journal_mode = PERSIST"
_PERSONAL_FIELDS = ("id", "acknowledged_by", "by", "recorded_by", "outcome", "note")


@dataclass
class Saved:
    alerts: dict[str, Any] | None = None
    messages: list[Message] = field(default_factory=list)


class StateStore:
    """It opens the file anew for each save, so it recovers by itself when the folder does."""

    def __init__(self, folder: Path) -> None:
        self.is_failing = False
        self._folder = folder
        self._path = folder / DATABASE_FILE
        self._problems: dict[str, str] = {}
        self._lock_fd: int | None = None
        self._is_unread = False
        self._is_newer = False
        self._notes: set[str] = set()  # all that the files may hold
        self._journalled: set[str] | None = None  # what the journal may hold; at the start, anything

    def problems(self) -> list[tuple[str, str]]:
        return [("storage", detail) for detail in self._problems.values()]

    def open(self) -> Saved:
        """Takes the folder, and gives what can be read. Raises InputError if another daemon has it."""
        saved = Saved()
        try:
            self._lock()
            if self._path.exists():
                self._read(saved)
        except BlockingIOError:
            raise InputError(
                f"another radard is using {self._folder}: stop it, or give this one its own state_dir"
            ) from None
        except (OSError, sqlite3.Error, ValueError, LookupError, TypeError) as error:
            self._is_unread = True  # also where the file is out of sight for now
            if os.path.exists(self._path):
                self.give_up_file(str(error))
        self._notes = _notes_in(saved.alerts or {})
        return saved

    def give_up_file(self, reason: str) -> None:
        """The next save keeps the file under another name and starts a new one."""
        self._is_unread = True
        self._problems["damage"] = (
            f"{self._path} could not be read ({reason}), so earlier incidents may be lost; "
            f"it is kept as {DATABASE_FILE}.damaged-*"
        )

    def save(self, alerts: dict[str, Any], messages: Sequence[Message]) -> None:
        """One transaction makes the file hold exactly these."""
        if self._is_newer:
            return
        try:
            self._lock()
            try:
                self._write(alerts, messages)
            except sqlite3.OperationalError:  # full, read-only or failing, with the file as it was
                raise
            except sqlite3.DatabaseError as error:
                self.give_up_file(str(error))
                self._write(alerts, messages)
        except (OSError, sqlite3.Error) as error:
            self.is_failing = True
            self._problems["write"] = (
                f"{self._folder} can't be written ({error}): alarms go out, but won't survive a restart"
            )
        else:
            self.is_failing = False
            self._problems.pop("write", None)
            self._wipe_dropped(_notes_in(alerts), _personal_in(alerts, messages))

    def note_stall(self) -> None:
        with suppress(OSError):
            (self._folder / STALL_FILE).touch()

    def take_stall(self) -> bool:
        """Whether the last run ended because its processing hung or crashed."""
        try:
            (self._folder / STALL_FILE).unlink()
        except OSError:
            return False
        return True

    def close(self) -> None:
        if self._lock_fd is not None:
            os.close(self._lock_fd)
            self._lock_fd = None

    def _lock(self) -> None:
        """On the folder itself, which works where nothing can be written."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock_fd is not None and os.path.samestat(os.fstat(self._lock_fd), self._folder.stat()):
            return
        self.close()
        self._lock_fd = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock_fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise

    def _read(self, saved: Saved) -> None:
        with closing(sqlite3.connect(self._path, timeout=1)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                self._is_newer = True
                self._problems["version"] = (
                    f"{self._path} has format {version}, and this radard knows {FORMAT_VERSION}: it is left "
                    "alone, and nothing is saved until radard is upgraded or the file is moved away"
                )
                return
            if version:
                self._read_entries(database, saved)
            if version in MIGRATIONS and saved.alerts is not None:
                alerts, saved.alerts = saved.alerts, None
                saved.alerts = MIGRATIONS[version](alerts)
            if saved.alerts is None and not self._is_unread:
                self.give_up_file("it is empty")

    def _read_entries(self, database: sqlite3.Connection, saved: Saved) -> None:
        for topic, body, crc32 in database.execute("SELECT topic, body, crc32 FROM entries ORDER BY rowid"):
            if not isinstance(body, bytes) or _checksum(topic, body) != crc32:
                self.give_up_file("a checksum is wrong")
            elif topic == _ALERTS:
                saved.alerts = json.loads(body)
            else:
                saved.messages.append(Message(topic, json.loads(body)))

    def _write(self, alerts: dict[str, Any], messages: Sequence[Message]) -> None:
        if self._is_unread:
            self._set_aside()
        if self._path.exists():
            return self._commit(self._path, alerts, messages)
        # A first save that fails must leave no empty file, which would pass for a truncated one.
        draft = self._folder / f"{DATABASE_FILE}.new"
        for stale in (draft, Path(f"{draft}-journal"), Path(f"{self._path}-journal")):
            stale.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        self._commit(draft, alerts, messages)
        draft.rename(self._path)
        os.rename(f"{draft}-journal", f"{self._path}-journal")
        if self._lock_fd is not None:
            os.fsync(self._lock_fd)

    def _commit(self, path: Path, alerts: dict[str, Any], messages: Sequence[Message]) -> None:
        with closing(_connect(path)) as database:
            # The journal keeps its blocks, so a disk that others have filled can often still be written.
            database.execute(_KEEP_JOURNAL)
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA secure_delete = ON")  # the default differs between builds of SQLite
            database.execute("BEGIN IMMEDIATE")
            database.execute(_TABLE)
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            on_disk = {key for (key,) in database.execute("SELECT id FROM entries")}
            wanted = {message.payload["id"]: message for message in messages}
            if on_disk.isdisjoint(wanted):  # unlike row by row, this leaves no copy that a moved row left
                database.execute("DELETE FROM entries")
            else:
                database.executemany("DELETE FROM entries WHERE id = ?", zip(on_disk - wanted.keys()))
            new = [(key, message) for key, message in wanted.items() if key not in on_disk]
            rows = (_row(key, message) for key, message in [*new, (_ALERTS, Message(_ALERTS, alerts))])
            database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)
            database.execute("COMMIT")

    def _wipe_dropped(self, notes: set[str], personal: set[str]) -> None:
        """The journal still holds what a save deleted. After a failure, the next save tries again."""
        self._notes |= notes
        journalled, self._journalled = self._journalled, None
        with suppress(OSError, sqlite3.Error):
            if self._notes != notes:
                self._rebuild()
            if journalled is None or not journalled <= personal:
                self._wipe_journal()
            self._notes, self._journalled = notes, personal

    def _rebuild(self) -> None:
        with closing(_connect(self._path)) as database:
            database.execute(_KEEP_JOURNAL)
            database.execute("PRAGMA temp_store = MEMORY")
            database.execute("VACUUM")

    def _wipe_journal(self) -> None:
        """Only the part in use, since one long outage leaves it large for good."""
        with open(f"{self._path}-journal", "r+b") as journal:
            used_bytes = len(journal.read().rstrip(b"\0"))
            journal.seek(0)
            journal.write(bytes(used_bytes))
            journal.flush()
            os.fsync(journal.fileno())

    def _set_aside(self) -> None:
        names = (self._folder / f"{DATABASE_FILE}.damaged-{serial}" for serial in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        for suffix in ("-journal", ""):
            with suppress(FileNotFoundError):
                os.rename(f"{self._path}{suffix}", f"{kept}{suffix}")
        self._is_unread = False


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=0.2, isolation_level=None)


def _notes_in(alerts: dict[str, Any]) -> set[str]:
    return {closure["note"] for closure in alerts.get("closures", ()) if closure.get("note")}


def _personal_in(alerts: dict[str, Any], messages: Sequence[Message]) -> set[str]:
    """Not the timers, so that the routine saves cost the card no second write."""
    records = [*alerts.get("incidents", ()), *alerts.get("closures", ())]
    return {message.payload["id"] for message in messages} | {
        json.dumps([record.get(key) for key in _PERSONAL_FIELDS]) for record in records
    }


def _row(key: str, message: Message) -> tuple[str, str, bytes, int]:
    body = message.to_json().encode()
    return key, message.topic, body, _checksum(message.topic, body)


def _checksum(topic: object, body: bytes) -> int:
    return zlib.crc32(str(topic).encode() + body)
