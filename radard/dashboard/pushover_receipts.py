"""Pushover's emergencies: asks whether one was acknowledged, and stops one that need ring no more."""

from __future__ import annotations

import logging
import re
import threading
from contextlib import suppress
from typing import Any, Callable, Iterator, Sequence
from urllib.parse import urljoin

import requests

from radard.dashboard.answers import awaits_answer
from radard.dashboard.backoff import wait_after
from radard.dashboard.incident import Incident

log = logging.getLogger(__name__)

EVERY_S = 5.0  # Pushover allows no faster
TIMEOUT_S = 10.0
LONGEST_RING_S = 3 * 3600


def receipts_in(responses: Sequence[requests.Response]) -> tuple[str, ...]:
    found = []
    for response in responses:
        with suppress(ValueError, KeyError, TypeError):  # only an emergency has one
            found += re.findall(r"^[A-Za-z0-9]{1,64}$", response.json()["receipt"])
    return tuple(found)


class PushoverReceipts(threading.Thread):
    """For one entry. The receipts are stored with the incidents' pages, so a restart loses none."""

    def __init__(self, name: str, service: Any, on_answer: Callable[[Incident], None]) -> None:
        super().__init__(name="pushover-receipts", daemon=True)
        self.failing = False
        self._entry_name = name
        self._service = service
        self._on_answer = on_answer
        self._ringing: dict[str, list[Incident]] = {}  # by receipt: those for which it still has reason to
        self._stopping = threading.Event()

    def review(self, incidents: list[Incident], now_s: float) -> None:
        ringing: dict[str, list[Incident]] = {}
        for incident in incidents:
            for receipt, is_wanted in self._receipts(incident, now_s):
                ringing.setdefault(receipt, []).extend([incident] * is_wanted)
        self._ringing = ringing

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        settled: set[str] = set()
        turns: list[str] = []
        failures, wait_s = 0, 0.0
        while not self._stopping.wait(max(wait_s, EVERY_S)):
            ringing = self._ringing
            settled &= ringing.keys()
            turns = [each for each in dict.fromkeys([*turns, *ringing]) if each in ringing.keys() - settled]
            try:
                if turns and self._follow(turns[0], ringing[turns[0]]):
                    settled.add(turns[0])
                failures, wait_s = 0, 0.0
            except requests.RequestException as error:  # its message would quote the token
                log.warning("a receipt from Pushover cannot be followed (%s)", type(error).__name__)
                failures += 1
                wait_s = wait_after(failures, [] if error.response is None else [error.response]).seconds
            self.failing = failures > 1
            turns = turns[1:] + turns[:1]

    def _receipts(self, incident: Incident, now_s: float) -> Iterator[tuple[str, bool]]:
        """A reminder or an all-clear takes over from the pages before it."""
        is_wanted = awaits_answer(incident)
        for page in reversed(incident.pages):
            if page.to == self._entry_name and now_s - page.at_s < LONGEST_RING_S:
                if page.kind != "all_clear":
                    yield from ((each, is_wanted and page.ask == incident.asks) for each in page.receipts)
                is_wanted &= not page.delivered

    def _follow(self, receipt: str, incidents: list[Incident]) -> bool:
        """True when there is no more to do for it."""
        url, token = urljoin(self._service.notify_url, f"receipts/{receipt}"), {"token": self._service.token}
        if incidents:
            response = requests.get(f"{url}.json", params=token, timeout=TIMEOUT_S)
        else:
            response = requests.post(f"{url}/cancel.json", data=token, timeout=TIMEOUT_S)
        if response.status_code in (400, 404):  # Pushover says not to repeat such a request
            log.warning("Pushover does not know a receipt of %s", self._entry_name)
            return True
        response.raise_for_status()
        status = response.json()
        if status.get("acknowledged") and len(incidents) == 1:
            self._on_answer(incidents[0])
        return bool(not incidents or status.get("acknowledged") or status.get("expired"))
