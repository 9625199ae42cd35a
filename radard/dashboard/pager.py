"""One Apprise URL, with a thread of its own, so that a dead one delays no other."""

from __future__ import annotations

import logging
import threading
from typing import Any, Callable, NamedTuple

import apprise

from radard.common.errors import InputError

log = logging.getLogger(__name__)

FIRST_RETRY_S, LAST_RETRY_S = 1, 60
SHARED_TRIES = 3  # where each try reaches the working recipients of a URL again
MAX_LINES = 20
TITLES = {"call": "Bathroom alarm: nobody has answered", "all_clear": "Bathroom alarm: all clear"}
URGENT = ("max", "emergency", "urgent", "critical", "high")  # as Apprise's services name their top priority


class Page(NamedTuple):
    """One occasion to tell somebody of an incident."""

    site: str
    incident: str
    kind: str  # call, reminder or all_clear
    due_s: float
    ask: int = 1


class Words(NamedTuple):
    line: str
    is_urgent: bool
    fields: dict[str, Any]


def pagers_for(number: int, url: str, report: Callable[[Page, bool], None]) -> list[Pager]:
    """One for each recipient, where the service lists them."""
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise InputError(
            f"dashboard.notify: entry {number} is not an Apprise URL, such as ntfys://HOST/TOPIC"
        )
    for name in ("topics", "targets"):
        recipients = getattr(service, name, None)
        if isinstance(recipients, list) and 1 < len(recipients) == len(service):
            return [Pager(number, url, {name: [recipient]}, report) for recipient in recipients]
    return [Pager(number, url, {}, report)]


class Pager(threading.Thread):
    def __init__(
        self, number: int, url: str, recipient: dict[str, Any], report: Callable[[Page, bool], None]
    ) -> None:
        super().__init__(name=f"notify-{number}", daemon=True)
        self.failing = False
        self._number = number
        self._report = report
        self._services = {False: _service(url, recipient), True: _service(_as_urgent(url), recipient)}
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
            for is_clear in (False, True):
                due = {p: words for p, words in pages.items() if p not in done}
                due = {page: words for page, words in due.items() if (page.kind == "all_clear") == is_clear}
                if not due:
                    continue
                self.failing = not self._send(list(due.values()), is_clear)
                failures = failures + 1 if self.failing else 0
                for page in due:
                    self._report(page, not self.failing)
                if self.failing:
                    log.warning("notify entry %d failed", self._number)
                if not self.failing or (len(self._services[False]) > 1 and failures % SHARED_TRIES == 0):
                    done |= due.keys()
            retry_s = min(FIRST_RETRY_S * 2 ** min(failures - 1, 10), LAST_RETRY_S)
            self._woken.wait(retry_s if pages.keys() - done else None)

    def _send(self, due: list[Words], is_clear: bool) -> bool:
        lines = [words.line for words in due[:MAX_LINES]]
        lines += [f"and {len(due) - MAX_LINES} more"] * (len(due) > MAX_LINES)
        service = self._services[any(words.is_urgent for words in due)]
        if service.url().startswith("json"):
            service.payload_extras["incidents"] = [words.fields for words in due]
        sender = apprise.Apprise()
        sender.add(service)
        return bool(
            sender.notify(
                title=TITLES["all_clear" if is_clear else "call"],
                body="\n".join(lines),
                notify_type=apprise.NotifyType.SUCCESS if is_clear else apprise.NotifyType.FAILURE,
                body_format=apprise.NotifyFormat.TEXT,
            )
        )


def _service(url: str, recipient: dict[str, Any]) -> Any:
    service = apprise.Apprise.instantiate(url)
    for name, value in recipient.items():
        setattr(service, name, list(value))
    return service


def _as_urgent(url: str) -> str:
    """A priority that the URL gives stands."""
    choices = _service(url, {}).template_args.get("priority", {}).get("values") or ()
    names = choices.values() if isinstance(choices, dict) else choices
    top = next((name for name in URGENT if name in names), None)
    return url if top is None or "priority=" in url else f"{url}{'&' if '?' in url else '?'}priority={top}"
