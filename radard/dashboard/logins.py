"""Carers' passwords and sessions. Both are stored as hashes."""

from __future__ import annotations

import hashlib
import secrets
import sqlite3
import threading
import time
import unicodedata
from collections import deque
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from radard.common.errors import InputError
from radard.dashboard.clock import DAY_S
from radard.dashboard.database import Database
from radard.dashboard.schema import require_login

MAX_NAME_CHARS = 64
MIN_PASSWORD_CHARS = 10
SESSION_S = 30 * DAY_S  # after its last use: a screen on the wall must not log itself out
MAX_FAILURES, FAILURES_WINDOW_S = 10, 60


class TooManyAttempts(Exception):
    pass


class Logins:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._hasher = PasswordHasher()
        self._one_at_a_time = threading.Lock()  # each hash takes 64 MB
        self._failures: deque[tuple[float, str]] = deque()  # (when, from which address)
        self._unsaved: dict[str, tuple[str, str]] = {}  # sessions, with their user's row

    def set_password(self, name: str, password: str) -> None:
        name = _tidy(name)
        if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
            raise InputError(f"a carer's name has 1 to {MAX_NAME_CHARS} printable characters")
        if len(password) < MIN_PASSWORD_CHARS:
            raise InputError(f"a password needs at least {MIN_PASSWORD_CHARS} characters")
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO users VALUES (?, ?)", (name, self._hasher.hash(password)))
            connection.execute("DELETE FROM sessions WHERE name = ?", (name,))
            require_login(connection)

    def names(self) -> list[str]:
        with self._database.transaction() as connection:
            return [name for (name,) in connection.execute("SELECT name FROM users ORDER BY name")]

    def has(self, name: str) -> bool:
        """Raises InputError for another spelling of a carer's name, which may be another person."""
        with self._database.transaction() as connection:
            found = connection.execute("SELECT name FROM users WHERE name = ?", (_tidy(name),)).fetchone()
        if found and found[0] != _tidy(name):
            raise InputError(
                f"{found[0]} has a login already: use another name, or {found[0]!r} for a new password"
            )
        return found is not None

    def remove(self, name: str) -> None:
        with self._database.transaction() as connection:
            if not connection.execute("DELETE FROM users WHERE name = ?", (_tidy(name),)).rowcount:
                raise InputError(f"there is no carer called {name!r}")
            connection.execute("DELETE FROM sessions WHERE name = ?", (_tidy(name),))

    def are_required(self) -> bool:
        """From the first carer on, and also when the last has been removed."""
        with self._database.transaction() as connection:
            query = "SELECT 1 FROM users UNION SELECT 1 FROM flags WHERE name = 'login'"
            return connection.execute(query).fetchone() is not None

    def log_in(self, name: str, password: str, address: str) -> str | None:
        """A new session's token, or None for a wrong name or password."""
        with self._database.transaction() as connection:
            query = "SELECT name, password_hash FROM users WHERE name = ?"
            user = connection.execute(query, (_tidy(name),)).fetchone()
            if not self._verify(user[1] if user else None, password, address):
                return None
            token = secrets.token_urlsafe(32)
            try:
                connection.execute("DELETE FROM sessions WHERE expires_s < ?", (time.time(),))
                values = (_digest(token), user[0], time.time() + SESSION_S)
                connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", values)
                connection.commit()
            except sqlite3.Error:  # a full disk must not lock carers out
                connection.rollback()
                self._unsaved[_digest(token)] = user
        return token

    def log_out(self, token: str) -> None:
        if self._unsaved.pop(_digest(token), None):
            return
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE token_hash = ?", (_digest(token),))

    def carer(self, token: str) -> str | None:
        """Whose session this is. Using it keeps it alive."""
        now_s = time.time()
        with self._database.transaction() as connection:
            if user := self._unsaved.get(_digest(token)):
                query = "SELECT name FROM users WHERE name = ? AND password_hash = ?"
                return user[0] if connection.execute(query, user).fetchone() else None
            query = "SELECT name, expires_s FROM sessions WHERE token_hash = ? AND expires_s > ?"
            name, expires_s = connection.execute(query, (_digest(token), now_s)).fetchone() or (None, 0)
            if name is not None and expires_s < now_s + SESSION_S - DAY_S:
                with suppress(sqlite3.Error):  # a full disk must not lock carers out
                    update = "UPDATE sessions SET expires_s = ? WHERE token_hash = ?"
                    connection.execute(update, (now_s + SESSION_S, _digest(token)))
                    connection.commit()
        return name

    def _verify(self, password_hash: str | None, password: str, address: str) -> bool:
        with self._one_at_a_time:
            while self._failures and self._failures[0][0] < time.monotonic() - FAILURES_WINDOW_S:
                self._failures.popleft()
            if sum(source == address for _, source in self._failures) >= MAX_FAILURES:
                raise TooManyAttempts
            if password_hash is None:
                self._hasher.hash(password)  # an unknown name takes as long as a known one
            else:
                with suppress(VerificationError, InvalidHashError):
                    return self._hasher.verify(password_hash, password)
            self._failures.append((time.monotonic(), address))
            return False


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
