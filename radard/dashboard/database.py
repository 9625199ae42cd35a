"""The SQLite file that holds history and logins."""

from __future__ import annotations

import sqlite3
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Iterator

from radard.atomic import make_folder, write_atomically
from radard.errors import InputError

VERSION = 1
SCHEMA = """
CREATE TABLE identity (client_id TEXT NOT NULL);
CREATE TABLE rooms (
    site TEXT PRIMARY KEY, present INTEGER, present_since_s REAL, trained_on TEXT, removed INTEGER NOT NULL);
CREATE TABLE alarms (
    site TEXT, id TEXT, incident TEXT, type TEXT, received_s REAL, PRIMARY KEY (site, id)) WITHOUT ROWID;
CREATE TABLE incidents (
    site TEXT, id TEXT, raised_s REAL, closed_s REAL, fields TEXT, PRIMARY KEY (site, id)) WITHOUT ROWID;
CREATE TABLE actions (site TEXT, at_s REAL, action TEXT, incident TEXT, who TEXT);
CREATE INDEX actions_by_site ON actions (site, at_s);
CREATE TABLE episodes (
    site TEXT, start_s REAL, id TEXT, end_s REAL, label TEXT, PRIMARY KEY (site, start_s, id)) WITHOUT ROWID;
CREATE UNIQUE INDEX episodes_by_id ON episodes (site, id);
CREATE TABLE visits (site TEXT, start_s REAL, end_s REAL, PRIMARY KEY (site, start_s)) WITHOUT ROWID;
CREATE TABLE watched (site TEXT, start_s REAL, end_s REAL, PRIMARY KEY (site, start_s)) WITHOUT ROWID;
CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, password_hash TEXT NOT NULL);
CREATE TABLE sessions (token_hash TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, expires_s REAL);
"""


class Database:
    """Creates the file, or checks the one that is there. Each user of it takes its own connection."""

    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "dashboard"
        self.path = self.folder / "history.sqlite"
        try:
            make_folder(self.folder)
            if not self.path.exists():
                write_atomically(self.path, b"")  # private from the start, and not root's under sudo
        except OSError as error:
            raise InputError(
                f"cannot write to {self.folder} ({error.strerror}): set state_dir in the config"
            ) from error
        try:
            with self.transaction() as connection:
                self.client_id = self._prepare(connection)
        except sqlite3.Error as error:
            raise InputError(f"cannot use {self.path} ({error}): restore it, or move it away") from error

    def _prepare(self, connection: sqlite3.Connection) -> str:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise InputError(f"{self.path} was written by a newer radard (format {version}): upgrade")
        if version == 0:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {VERSION};")
            # The broker keeps our session under this id, so it must outlive the process.
            connection.execute("INSERT INTO identity VALUES (?)", (f"dashboard-{uuid.uuid4().hex[:12]}",))
        return connection.execute("SELECT client_id FROM identity").fetchone()[0]

    def connect(self, wait_s: float = 5) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=wait_s, check_same_thread=False)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(self.connect()) as connection, connection:
            yield connection
