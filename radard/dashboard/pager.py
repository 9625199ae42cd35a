"""One recipient's pages, with a thread of its own, so that a dead one delays no other."""

from __future__ import annotations

import logging
import threading
from typing import Callable, NamedTuple

from radard.dashboard.backoff import wait_after
from radard.dashboard.recipient import Delivery, Recipient, Words

log = logging.getLogger(__name__)

SHARED_TRIES = 3  # where each try reaches the working recipients of a URL again
MAX_SINGLY = 5  # more at once share a message, or a power cut would ring for every room


class Page(NamedTuple):
    """One occasion to tell somebody of an incident."""

    site: str
    incident: str
    kind: str  # call, reminder or all_clear
    due_s: float
    ask: int = 1


Button = Callable[[Page], "str | None"]  # gives ntfy's actions


class Pager(threading.Thread):
    """With `button`, the page can be answered, and so each incident gets a message of its own."""

    def __init__(
        self,
        number: int,
        recipient: Recipient,
        report: Callable[[Page, Delivery], None],
        button: Button | None = None,
    ) -> None:
        super().__init__(name=f"notify-{number}", daemon=True)
        self.failing = False
        self._number = number
        self._recipient = recipient
        self._report = report
        self._button = button
        self._pages: dict[Page, Words] = {}
        self._woken = threading.Event()
        self._stopping = threading.Event()

    @property
    def is_stuck(self) -> bool:
        return not self.is_alive() or (self.failing and bool(self._pages))

    def offer(self, pages: dict[Page, Words]) -> None:
        is_new, self._pages = pages.keys() - self._pages.keys(), pages
        if is_new:
            self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def run(self) -> None:
        done: set[Page] = set()
        failures = 0
        while not self._stopping.is_set():
            self._woken.clear()
            pages = self._pages
            done &= pages.keys()
            due = self._next_message({page: words for page, words in pages.items() if page not in done})
            if not due:
                self._woken.wait()
                continue
            delivery = self._send(due, pages)
            self.failing = not delivery.succeeded
            failures = failures + 1 if self.failing else 0
            if not self.failing or (len(self._recipient.service) > 1 and failures % SHARED_TRIES == 0):
                done.update(due)
            if self.failing:
                wait = wait_after(failures, delivery.responses)
                log.warning("notify entry %d failed, and waits %.0f s", self._number, wait.seconds)
                (self._stopping if wait.is_demanded else self._woken).wait(wait.seconds)

    def _next_message(self, pages: dict[Page, Words]) -> list[Page]:
        calls = [page for page in pages if page.kind != "all_clear"]
        if not (calls and self._button):
            return calls or list(pages)
        first = [page for page in calls if pages[page].is_urgent] or calls
        return first[:1] if len(first) <= MAX_SINGLY else first

    def _send(self, due: list[Page], words: dict[Page, Words]) -> Delivery:
        is_clear = due[0].kind == "all_clear"
        actions = self._button(due[0]) if self._button and len(due) == 1 and not is_clear else None
        delivery = self._recipient.send([words[page] for page in due], is_clear, actions)
        for page in due:
            self._report(page, delivery)
        return delivery
