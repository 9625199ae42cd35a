"""The history's tables, their versions, and what can be saved from a damaged file."""

from __future__ import annotations

import os
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any, Iterator, Optional

from pydantic import AfterValidator, Field, TypeAdapter
from typing_extensions import Annotated

from radard.dashboard.incident import Incident
from radard.dashboard.record import LAST_DATE_S, Date
from radard.dashboard.record_migration import move_answers_to_the_record

# Each brings the version before it up by one.
MIGRATIONS = (
    """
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
""",
    "CREATE TABLE flags (name TEXT PRIMARY KEY);",
    """
ALTER TABLE actions ADD COLUMN via TEXT DEFAULT 'dashboard';
ALTER TABLE actions ADD COLUMN outcome TEXT;
ALTER TABLE actions ADD COLUMN note TEXT;
CREATE INDEX actions_by_incident ON actions (site, incident);
""",
)
VERSION = len(MIGRATIONS)
# Version 1 renamed a fall that lasted, and knew of logins only while a carer had one.
FROM_VERSION_1 = """
UPDATE incidents SET fields = json_set(fields, '$.type', 'LYD', '$.long_lie', json('true'))
    WHERE json_extract(fields, '$.type') = 'LONG_LIE';
INSERT OR IGNORE INTO flags SELECT 'login' FROM users;
"""
TABLES = (
    "identity",
    "users",
    "sessions",
    "rooms",
    "incidents",
    "alarms",
    "actions",
    "visits",
    "watched",
    "episodes",
    "flags",
)

INCIDENT = TypeAdapter(Incident)


def _is_an_incident(fields: str) -> str:
    incident = INCIDENT.validate_json(fields)
    if not all(0 <= (at_s or 0) <= LAST_DATE_S for at_s in (incident.raised_s, incident.ended_s)):
        raise ValueError("an impossible date")
    return fields


# What the live view rests on. SQLite's own check does not look inside a row.
_ROWS: dict[str, TypeAdapter[Any]] = {
    "identity": TypeAdapter(tuple[Annotated[str, Field(pattern=r"^[\w-]+$")]]),
    "rooms": TypeAdapter(tuple[str, Optional[int], Optional[Date], Optional[str], int]),
    "incidents": TypeAdapter(
        tuple[str, str, Date, Optional[Date], Annotated[str, AfterValidator(_is_an_incident)]]
    ),
    "users": TypeAdapter(tuple[str, str]),
}


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """It always writes, so that a disk which takes nothing shows at once."""
    steps = "".join(MIGRATIONS[version:]) + (FROM_VERSION_1 if version == 1 else "")
    connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {VERSION};")
    if version == 0:  # the broker keeps our session under this id, so it must outlive the process
        connection.execute("INSERT INTO identity VALUES (?)", (f"dashboard-{uuid.uuid4().hex[:12]}",))
    _check_columns(connection)
    if version < 3:
        move_answers_to_the_record(connection)


def require_login(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT OR IGNORE INTO flags VALUES ('login')")


def check(connection: sqlite3.Connection) -> None:
    """Raises sqlite3.Error or ValueError."""
    if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict)
    for table, row in _ROWS.items():
        for values in connection.execute(f"SELECT * FROM {table}"):
            row.validate_python(values)
    if not connection.execute("SELECT 1 FROM identity").fetchone():
        raise sqlite3.DatabaseError("it has no identity")


def salvage(path: Path, into: sqlite3.Connection) -> bool:
    """Copies every sound row. True if that was all of them."""
    uri = _uri(path)
    failures: list[Exception] = []
    with into:
        for table in TABLES:
            columns = [name for (name,) in into.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            for row in _sound_rows(uri, table, failures):
                try:
                    if table == "identity":
                        into.execute("DELETE FROM identity")
                    names = ", ".join(columns[: len(row)])  # an older version has fewer
                    into.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", row)
                except sqlite3.Error as error:
                    failures.append(error)
    into.executescript(FROM_VERSION_1)
    with into:
        move_answers_to_the_record(into)
    try:
        with _reader(uri) as old:
            check(old)
    except (sqlite3.Error, ValueError):
        return False
    return not failures


def are_logins_whole(path: Path) -> bool:
    """Where they are not, a carer's row may be what was lost."""
    failures: list[Exception] = []
    for table in ("users", "flags"):
        list(_sound_rows(_uri(path), table, failures))
    return not failures


def _uri(path: Path) -> str:
    """A full or read-only disk has no room for the log's index, which an exclusive reader keeps in memory."""
    has_log = os.path.exists(f"{path}-wal")
    return f"{path.absolute().as_uri()}?{'mode=ro&vfs=unix-none' if has_log else 'immutable=1'}"


def _reader(uri: str) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(uri, uri=True)
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    connection.execute(
        "PRAGMA writable_schema = ON"
    )  # a fault in one table's definition then spares the rest
    return closing(connection)


def _sound_rows(uri: str, table: str, failures: list[Exception]) -> Iterator[tuple[Any, ...]]:
    try:
        with _reader(uri) as old:
            if table == "flags" and old.execute("PRAGMA user_version").fetchone() == (1,):
                return
            old.text_factory = lambda text: text.decode(errors="replace")
            for row in old.execute(f"SELECT * FROM {table}"):
                try:
                    yield _ROWS[table].validate_python(row) if table in _ROWS else row
                except ValueError as error:
                    failures.append(error)
    except (sqlite3.Error, ValueError) as error:
        failures.append(error)


def _check_columns(connection: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript("".join(MIGRATIONS))
        for table in TABLES:
            query = f"SELECT name, pk FROM pragma_table_info('{table}')"
            if connection.execute(query).fetchall() != model.execute(query).fetchall():
                raise sqlite3.DatabaseError(f"the table {table} has other columns")
