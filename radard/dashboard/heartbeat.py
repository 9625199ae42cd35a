"""Calls a dead-man's service while alarms would get through, so that somebody is told when they would not."""

from __future__ import annotations

import logging
import threading
from typing import Callable

import requests

log = logging.getLogger(__name__)

EVERY_S, FIRST_S, TIMEOUT_S = 60.0, 2.0, 10.0


def beat(url: str, is_well: Callable[[], bool], stopping: threading.Event) -> None:
    wait_s = FIRST_S
    while not stopping.wait(wait_s):
        if not is_well():
            continue
        wait_s = EVERY_S
        try:
            requests.get(url, timeout=TIMEOUT_S, stream=True).raise_for_status()
        except requests.RequestException as error:  # its message would quote the URL, which is a secret
            log.warning("dashboard.heartbeat_url could not be reached (%s)", type(error).__name__)
