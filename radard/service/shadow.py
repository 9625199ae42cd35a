"""Whether shadow mode is in force. A date that can't be trusted may end it early, but never late."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from radard.alerts.engine import AlertEngine
from radard.common.atomic import write_atomically
from radard.common.errors import InputError
from radard.config import Config
from radard.config.alerts import MAX_SHADOW_S
from radard.config.section import Section
from radard.recordings.json_file import NewerFile, read_versioned
from radard.service.health import clock_is_synchronised

SHADOW_FILE, VERSION = "shadow.json", 1
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
CLOCK_SLACK_S = 2.0
_DOUBT = "shadow mode is off, and alarms are real, until this device's clock is synchronised"


class Term(Section):
    """The monotonic clock can't be set, and runs on through the daemon's restarts, but not the board's."""

    version: Literal[1] = 1
    until_unix_s: float  # as configured
    boot_id: str = ""
    ends_monotonic_s: float = 0.0


class ShadowKeeper:
    def __init__(self, config: Config) -> None:
        until = config.alerts.shadow_until
        self._until_unix_s = until.timestamp() if until else None
        self._path: Path | None = config.state_dir / SHADOW_FILE
        self._boot_id = BOOT_ID.read_text().strip() if until else ""
        self._term = self._read(config.state_dir / SHADOW_FILE)
        self._is_in_doubt = False

    def problems(self) -> list[tuple[str, str]]:
        return [("shadow", _DOUBT)] if self._is_in_doubt else []

    def refresh(self, alerts: AlertEngine, now_s: float) -> None:
        left_s = 0.0 if self._until_unix_s is None else self._left_s(self._until_unix_s)
        alerts.on_shadow(time.time() + left_s if left_s > 0 else None, now_s)

    def _left_s(self, until_unix_s: float) -> float:
        term, monotonic_s, by_date_s = self._term, time.monotonic(), until_unix_s - time.time()
        if term and term.boot_id == self._boot_id:
            if term.ends_monotonic_s - monotonic_s <= max(by_date_s, 0) + CLOCK_SLACK_S:
                return min(term.ends_monotonic_s - monotonic_s, by_date_s)
        else:  # only a time server knows how long the board was switched off
            has_lost_count = term is not None and clock_is_synchronised() is False
            self._is_in_doubt = by_date_s > (0 if has_lost_count else MAX_SHADOW_S)
            if self._is_in_doubt:
                return 0.0
        self._keep(
            Term(until_unix_s=until_unix_s, boot_id=self._boot_id, ends_monotonic_s=monotonic_s + by_date_s)
        )
        return by_date_s

    def _read(self, path: Path) -> Term | None:
        """One that can't be read counts as that of an earlier boot."""
        if self._until_unix_s is None or not path.exists():
            return None
        try:
            term = read_versioned(Term, path, VERSION)
        except InputError as error:
            self._path = None if isinstance(error, NewerFile) else path
            return Term(until_unix_s=self._until_unix_s)
        return term if term.until_unix_s == self._until_unix_s else None

    def _keep(self, term: Term) -> None:
        self._term = term
        if self._path:
            with suppress(OSError):  # the state store tells of a folder that can't be written
                write_atomically(self._path, term.model_dump_json().encode())
