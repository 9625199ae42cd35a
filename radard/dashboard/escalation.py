"""The ladder: hands each rung's pages to its pagers, and phones' answers to the ward."""

from __future__ import annotations

import time
from contextlib import suppress
from datetime import tzinfo
from functools import partial
from typing import Any, Callable

from radard.config.dashboard import DashboardConfig
from radard.dashboard.answers import Answers
from radard.dashboard.clock import Now
from radard.dashboard.heartbeat import Heartbeat
from radard.dashboard.incident import Incident, Paging, Request
from radard.dashboard.ntfy_replies import NtfyReplies, NtfyServer
from radard.dashboard.open_topics import is_open_to_strangers
from radard.dashboard.pager import Button, Page, Pager
from radard.dashboard.paging_gaps import PagingGaps
from radard.dashboard.pushover_receipts import PushoverReceipts, receipts_in
from radard.dashboard.recipient import Delivery, Recipient, recipients_of
from radard.dashboard.rung import Rung
from radard.dashboard.ward import Refused, Ward


class Escalation:
    def __init__(self, config: DashboardConfig, zone: tzinfo, ward: Ward, key: bytes) -> None:
        self._config = config
        self._ward = ward
        self._answers = Answers(key)
        self._gaps = PagingGaps(config, ward)
        self._ladder: list[tuple[Rung, list[Pager]]] = []
        self._may_answer: list[str] = []
        self._guessable: set[str] = set()
        self._replies: dict[NtfyServer, NtfyReplies] = {}
        self._receipts: list[PushoverReceipts] = []
        self._heartbeat: Heartbeat | None = None
        for number, entry in enumerate(config.notify, start=1):
            rung, pagers = Rung(number, entry, config, zone), []
            self._may_answer += [rung.name] * entry.can_acknowledge
            for recipient in recipients_of(number, entry.url.get_secret_value()):
                report = partial(self._report, rung.name, recipient)
                pagers.append(Pager(number, recipient, report, self._way_back(rung.name, recipient)))
            self._ladder.append((rung, pagers))

    def start(self, would_page: Callable[[], bool]) -> None:
        if self._config.heartbeat_url:
            self._heartbeat = Heartbeat(self._config.heartbeat_url, would_page)
        for thread in self._threads():
            thread.start()

    def stop(self) -> None:
        for thread in self._threads():
            thread.stop()

    def review(self, now: Now, is_attended: bool) -> None:
        incidents = self._ward.to_page()
        for rung, pagers in self._ladder:
            pages = rung.review(incidents, now, is_attended)
            for pager in pagers:
                pager.offer(pages)
        for receipts in self._receipts:
            receipts.review(incidents, now.unix_s)
        for incident, name in self._answers.take(incidents, self._may_answer):
            with suppress(Refused):  # it has just been closed
                self._ward.answer(incident.site, incident.id, Request("acknowledge", name))
        self._gaps.review()

    @property
    def is_stuck(self) -> bool:
        """A page is due, and can't be delivered."""
        return any(pager.is_stuck for _, pagers in self._ladder for pager in pagers)

    def status(self) -> dict[str, Any]:
        heartbeat = self._heartbeat
        return {
            "targets": len(self._ladder),
            "failing": sum(any(map(_is_failing, pagers)) for _, pagers in self._ladder),
            "deaf": any(map(_is_failing, self._replies.values())) or any(map(_is_failing, self._receipts)),
            "unknown_rooms": self._gaps.unknown_rooms,
            "guessable": sorted(self._guessable),
            "heartbeat": "none" if heartbeat is None else "failing" if _is_failing(heartbeat) else "ok",
        }

    def _way_back(self, name: str, recipient: Recipient) -> Button | None:
        """Prepares to hear this recipient's answers, where its service can give any."""
        if recipient.kind == "Pushover":  # its repeats are cancelled, whether or not its answers count
            self._receipts.append(PushoverReceipts(name, recipient.service, partial(self._hear, name)))
            return lambda _page: None  # the button is Pushover's own
        if is_open_to_strangers(recipient):  # it is still paged, since silence would be worse
            self._guessable.add(name)
            return None
        if recipient.kind != "Ntfy" or name not in self._may_answer:
            return None
        server = NtfyServer.of(recipient.service)
        replies = self._replies.setdefault(server, NtfyReplies(server, self._answers))
        return lambda page: replies.button(self._answers.token(name, page.site, page.incident, page.ask))

    def _hear(self, name: str, incident: Incident) -> None:
        self._answers.hear(self._answers.token(name, incident.site, incident.id, incident.asks))

    def _report(self, name: str, recipient: Recipient, page: Page, delivery: Delivery) -> None:
        receipts = receipts_in(delivery.responses) if recipient.kind == "Pushover" else ()
        paging = Paging(time.time(), name, page.kind, delivery.succeeded, page.ask, receipts)
        self._ward.record_page(page.site, page.incident, paging)

    def _threads(self) -> list[Pager | NtfyReplies | PushoverReceipts | Heartbeat]:
        pagers = [pager for _, pagers in self._ladder for pager in pagers]
        return [*pagers, *self._replies.values(), *self._receipts, *filter(None, [self._heartbeat])]


def _is_failing(thread: Pager | NtfyReplies | PushoverReceipts | Heartbeat) -> bool:
    return thread.failing or not thread.is_alive()
