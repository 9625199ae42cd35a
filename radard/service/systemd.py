"""Readiness, status, the watchdog and the journal, through systemd-python where systemd started us."""

from __future__ import annotations

import importlib.util
import logging
import os
import sys

log = logging.getLogger(__name__)


def _has_bindings() -> bool:
    return importlib.util.find_spec("systemd") is not None


def start_logging() -> None:
    handler: logging.Handler
    if _stderr_is_the_journal() and _has_bindings():
        from systemd.journal import JournalHandler

        handler = JournalHandler(SYSLOG_IDENTIFIER="radard")
    else:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])


def _stderr_is_the_journal() -> bool:
    stderr = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}"


class Notifier:
    def __init__(self) -> None:
        self._is_heard = "NOTIFY_SOCKET" in os.environ
        if self._is_heard and not _has_bindings():
            self._is_heard = False
            log.error("systemd expects notifications, but systemd-python is missing: install radard[systemd]")

    def notify(self, *assignments: str) -> None:
        if self._is_heard:
            from systemd import daemon

            try:
                daemon.notify("\n".join(assignments))
            except OSError as error:
                log.warning("systemd could not be notified: %s", error)
