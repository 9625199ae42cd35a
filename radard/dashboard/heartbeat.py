"""Calls a dead-man's service while alarms would get through, so that somebody is told when they would not."""

from __future__ import annotations

import logging
import threading
from typing import Callable

import requests
from pydantic import SecretStr

log = logging.getLogger(__name__)

EVERY_S, FIRST_S, TIMEOUT_S = 60.0, 2.0, 10.0


def fetch(url: SecretStr) -> str | None:
    """Why it failed, in words that do not quote the URL."""
    try:
        with requests.get(url.get_secret_value(), timeout=TIMEOUT_S, stream=True) as response:
            return None if response.ok else f"refused with HTTP {response.status_code}"
    except requests.RequestException as error:
        return f"not reached ({type(error).__name__})"


class Heartbeat(threading.Thread):
    def __init__(self, url: SecretStr, is_well: Callable[[], bool]) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self.failing = False
        self._url = url
        self._is_well = is_well
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        wait_s = FIRST_S
        while not self._stopping.wait(wait_s):
            if not self._is_well():
                continue
            wait_s, failure = EVERY_S, fetch(self._url)
            self.failing = failure is not None
            if failure:
                log.warning("dashboard.heartbeat_url: %s", failure)
