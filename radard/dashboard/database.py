"""The SQLite file that holds history and logins. Where it can't be used, memory stands in."""

from __future__ import annotations

import logging
import sqlite3
import threading
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Iterator

from radard.common.atomic import make_folder, write_atomically
from radard.common.errors import InputError
from radard.dashboard import schema

log = logging.getLogger(__name__)


class Database:
    """Creates the file, or checks the one that is there. Each user of it takes its own connection."""

    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "dashboard"
        self.path = self.folder / "history.sqlite"
        self.unwritable: str | None = None  # why it is all in memory
        self.damage: str | None = None
        self._memory_uri = f"file:/radard-{uuid.uuid4().hex}?vfs=memdb"
        self._memory: sqlite3.Connection | None = None
        self._holder: sqlite3.Connection | None = None
        self._is_all_in_memory = True
        self._switching = threading.Lock()
        try:
            self._open_file()
            self.client_id = self._read_client_id()
        except (OSError, sqlite3.Error, ValueError) as error:
            self.close()
            self._fall_back(error)
            self.client_id = self._read_client_id()
            self.return_to_disk()

    def require_disk(self) -> Database:
        if self.unwritable:
            raise InputError(
                f"cannot write to {self.folder} ({self.unwritable}): set state_dir in the config"
            )
        return self

    def connect(self, wait_s: float = 5) -> sqlite3.Connection:
        with self._switching:
            uri = self._memory_uri if self._memory else self.path.absolute().as_uri()
            connection = sqlite3.connect(uri, timeout=wait_s, check_same_thread=False, uri=True)
            if not (self._memory or self._holder):
                self._hold_open()
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(self.connect()) as connection, connection:
            yield connection

    def close(self) -> None:
        if self._holder:
            self._holder.close()
            self._holder = None

    def return_to_disk(self) -> bool:
        """True when what was in memory has just been written. Connections must then be made anew."""
        if self._memory is None:
            return False
        draft = self.folder / ".history.new"
        try:
            make_folder(self.folder)
            write_atomically(draft, b"")
            with self._switching:
                with closing(sqlite3.connect(draft)) as copy:
                    self._memory.backup(copy)
                    copy.execute("PRAGMA journal_mode = WAL")
                self._clear_away()
                draft.replace(self.path)
                self._memory.close()
                self._memory = self.unwritable = None
        except (OSError, sqlite3.Error) as error:
            self.unwritable = getattr(error, "strerror", None) or str(error)
            with suppress(OSError):
                draft.unlink()
        return self._memory is None

    def _open_file(self) -> None:
        make_folder(self.folder)
        if not self.path.exists():
            write_atomically(self.path, b"")  # private from the start, and not root's under sudo
        elif not self.path.stat().st_size:
            self.damage = f"{self.path} was empty."
        with self.transaction() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > schema.VERSION:
                raise InputError(f"{self.path} was written by a newer radard (format {version}): upgrade")
            if version:
                schema.check(connection)
            connection.execute("PRAGMA journal_mode = WAL")
            schema.migrate(connection, version)
            self._hold_open()

    def _hold_open(self) -> None:
        """The log's index goes with the last connection, and a full disk could not take a new one."""
        self._holder = self._holder or sqlite3.connect(self.path, check_same_thread=False)
        self._holder.execute("PRAGMA user_version").fetchall()

    def _read_client_id(self) -> str:
        with self.transaction() as connection:
            return connection.execute("SELECT client_id FROM identity").fetchone()[0]

    def _fall_back(self, error: Exception) -> None:
        log.error("%s cannot be used: %s", self.path, error)
        self._memory = sqlite3.connect(self._memory_uri, check_same_thread=False, uri=True)
        with self._memory:
            schema.migrate(self._memory, 0)
        try:
            self._is_all_in_memory = self.path.stat().st_size == 0
            if self._is_all_in_memory:
                return
            self._is_all_in_memory = schema.salvage(self.path, self._memory)
        except PermissionError:
            self._is_all_in_memory = False
        except OSError:
            return  # there is none
        if not self._is_all_in_memory:
            self.damage = f"Some of it could not be read. The file is kept in {self.folder}."
        if not schema.are_logins_whole(self.path):
            with self._memory:
                schema.require_login(self._memory)

    def _clear_away(self) -> None:
        """A file that could not all be read is kept, with its write-ahead log."""
        kept_name = f"history-damaged-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}.sqlite"
        for suffix in ("-wal", "-shm", ""):
            old = Path(f"{self.path}{suffix}")
            with suppress(FileNotFoundError):
                old.unlink() if self._is_all_in_memory else old.rename(self.folder / f"{kept_name}{suffix}")
