"""Tells phones and webhooks, through Apprise, what nobody at the screen has acknowledged."""

from __future__ import annotations

import logging
import threading
from datetime import datetime, tzinfo
from typing import NamedTuple

import apprise

from radard.config.dashboard import DashboardConfig
from radard.dashboard.clock import Now
from radard.dashboard.incident import Incident
from radard.errors import InputError

log = logging.getLogger(__name__)

REMIND_EVERY_S = 300
SETTLE_S = 5  # an old alarm from the broker's backlog may have its acknowledgement right behind it
FIRST_RETRY_S, LAST_RETRY_S = 1, 60
MAX_LINES = 20
TITLE = "Bathroom alarm: nobody has answered"


class Page(NamedTuple):
    """One occasion to tell somebody of an incident."""

    site: str
    incident: str
    due_s: float


class Overdue:
    """Works out which incidents have waited too long."""

    def __init__(self, after_s: float, zone: tzinfo) -> None:
        self._after_s = after_s
        self._zone = zone
        self._due_s: dict[tuple[str, str], float] = {}

    def review(self, unanswered: list[Incident], now: Now) -> dict[Page, str]:
        """The pages that are due, the most urgent first, each with its line of text."""
        known, self._due_s = self._due_s, {}
        pages = {}
        for incident in sorted(unanswered, key=lambda found: found.urgency):
            key = (incident.site, incident.id)
            due_s = self._due_s[key] = known.get(key, now.monotonic_s + self._wait_s(incident, now))
            if now.monotonic_s >= due_s:
                if incident.is_emergency:
                    due_s += (now.monotonic_s - due_s) // REMIND_EVERY_S * REMIND_EVERY_S
                pages[Page(*key, due_s)] = self._line(incident)
        return pages

    def _wait_s(self, incident: Incident, now: Now) -> float:
        # A silence is dated from its start, and a long lie that asks again from the fall.
        shown_just_now = incident.local or incident.acknowledged_s is not None
        waited_s = 0 if shown_just_now else now.unix_s - incident.raised_s
        return min(self._after_s, max(SETTLE_S, self._after_s - waited_s))

    def _line(self, incident: Incident) -> str:
        since = datetime.fromtimestamp(incident.raised_s, self._zone)
        return " ".join(f"{incident.site or 'Dashboard'}: {incident.headline} ({since:%a %H:%M})".split())


class Target(threading.Thread):
    """One URL. It has its own thread, so that a dead one delays no other."""

    def __init__(self, number: int, url: str) -> None:
        super().__init__(name=f"notify-{number}", daemon=True)
        self.failing = False
        self._number = number
        self._service = apprise.Apprise()
        if not self._service.add(url):
            raise InputError(
                f"dashboard.notify: entry {number} is not an Apprise URL, such as ntfys://HOST/TOPIC"
            )
        self._pages: dict[Page, str] = {}
        self._woken = threading.Event()
        self._stopping = threading.Event()

    def offer(self, pages: dict[Page, str]) -> None:
        if pages.keys() != self._pages.keys():
            self._pages = pages
            self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def run(self) -> None:
        delivered: set[Page] = set()
        retry_s: float | None = None
        while not self._stopping.is_set():
            pages = self._pages
            delivered &= pages.keys()
            lines = [line for page, line in pages.items() if page not in delivered]
            if lines:
                self.failing = not self._send(lines)
            if lines and self.failing:
                retry_s = FIRST_RETRY_S if retry_s is None else min(2 * retry_s, LAST_RETRY_S)
                log.warning("notify entry %d failed; trying again in %d s", self._number, retry_s)
            else:
                delivered, retry_s = set(pages), None
            self._woken.wait(retry_s)
            self._woken.clear()

    def _send(self, lines: list[str]) -> bool:
        if len(lines) > MAX_LINES:
            lines = [*lines[:MAX_LINES], f"and {len(lines) - MAX_LINES} more"]
        sent = self._service.notify(
            title=TITLE,
            body="\n".join(lines),
            notify_type=apprise.NotifyType.FAILURE,
            body_format=apprise.NotifyFormat.TEXT,
        )
        return bool(sent)


class Escalation:
    def __init__(self, config: DashboardConfig, zone: tzinfo) -> None:
        # Apprise's own log lines can quote a URL, and with it a token.
        logging.getLogger("apprise").setLevel(logging.CRITICAL)
        self._overdue = Overdue(config.notify_after_s, zone)
        self._targets = [Target(n, url.get_secret_value()) for n, url in enumerate(config.notify, start=1)]

    def start(self) -> None:
        for target in self._targets:
            target.start()

    def stop(self) -> None:
        for target in self._targets:
            target.stop()

    def review(self, unanswered: list[Incident], now: Now) -> None:
        pages = self._overdue.review(unanswered, now)
        for target in self._targets:
            target.offer(pages)

    def status(self) -> dict[str, int]:
        return {"targets": len(self._targets), "failing": sum(target.failing for target in self._targets)}
