"""One entry of the ladder: what it is paged of, when, and in what words."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from radard.alerts.incidents import ASK_AGAIN_S
from radard.config.dashboard import DashboardConfig, NotifyConfig
from radard.dashboard.answers import awaits_answer
from radard.dashboard.clock import Now, stamp
from radard.dashboard.incident import Incident
from radard.dashboard.pager import Page
from radard.dashboard.recipient import Words

SETTLE_S = 5  # an old alarm from the broker's backlog may have its acknowledgement right behind it
ROUTINE_RESTART_S = 30  # of the broker or the dashboard


@dataclass
class _Call:
    """One rung's paging of one ask. Its times are monotonic."""

    shown_s: float
    age_s: float  # of the incident, at `shown_s`
    sent_s: float | None = None  # when the latest page fell due
    page: Page | None = None  # it stays on offer, for a recipient that has yet to get it


class Rung:
    """Works out the pages that one entry of `dashboard.notify` is due."""

    def __init__(self, number: int, entry: NotifyConfig, config: DashboardConfig, zone: tzinfo) -> None:
        self.name = entry.name_as(number)
        self._entry, self._config, self._zone = entry, config, zone
        self._calls: dict[tuple[str, str, int], _Call] = {}  # by site, incident and ask

    def review(self, incidents: list[Incident], now: Now, is_attended: bool) -> dict[Page, Words]:
        """The most urgent first."""
        calls, self._calls = self._calls, {}
        pages = {}
        for incident in sorted(filter(self._concerns, incidents), key=lambda found: found.urgency):
            key = incident.site, incident.id, incident.asks
            if awaits_answer(incident):
                call = self._calls[key] = calls.get(key) or self._resume(incident, now)
                self._advance(call, incident, now, is_attended)
                if call.page:
                    pages[call.page] = self._words(incident, call.page.kind)
            if self._owes_all_clear(incident):
                page = Page(*key[:2], "all_clear", incident.ended_s or 0, incident.asks)
                pages[page] = self._words(incident, "all_clear")
        return pages

    def _resume(self, incident: Incident, now: Now) -> _Call:
        """What was delivered before a restart is not sent again."""
        call = _Call(now.monotonic_s, _age_s(incident, now))
        mine = [page for page in incident.pages if (page.to, page.ask) == (self.name, incident.asks)]
        sent = [page for page in mine if page.kind != "all_clear"]
        if sent and sent[-1].delivered:
            call.sent_s = now.monotonic_s - max(now.unix_s - sent[-1].at_s, 0)
        return call

    def _advance(self, call: _Call, incident: Incident, now: Now, is_attended: bool) -> None:
        if call.sent_s is None:
            wait_s = self._wait_s(incident, is_attended)
            due_s = call.shown_s + max(wait_s - call.age_s, self._least_wait_s(wait_s, call.age_s))
            kind = "call"
        elif incident.is_emergency:
            # One that fell due while the dashboard was down may have its answer in the broker's backlog.
            due_s, kind = max(call.sent_s + ASK_AGAIN_S, call.shown_s + SETTLE_S), "reminder"
        else:
            return
        if now.monotonic_s >= due_s:
            call.sent_s = now.monotonic_s - (now.monotonic_s - due_s) % ASK_AGAIN_S
            call.page = Page(incident.site, incident.id, kind, due_s, incident.asks)

    def _concerns(self, incident: Incident) -> bool:
        """Whoever is paged of any room must hear that the dashboard has lost them all."""
        entry = self._entry
        in_rooms = entry.rooms is None or incident.site in entry.rooms or not incident.site
        return in_rooms and incident.kind.priority in entry.priorities

    def _wait_s(self, incident: Incident, is_attended: bool) -> float:
        if self._entry.after_s is not None:
            return max(self._entry.after_s, ROUTINE_RESTART_S * (incident.type == "NO_BROKER"))
        is_prompt = incident.kind.priority == "high" or incident.type == "TEST"
        if is_attended or not is_prompt or "notify_after_s" in self._config.model_fields_set:
            return self._config.notify_after_s
        return ROUTINE_RESTART_S if incident.local else 0.0

    def _least_wait_s(self, wait_s: float, age_s: float) -> float:
        is_prompt = self._entry.after_s == 0 or self._config.notify_after_s == 0
        return 0.0 if is_prompt else SETTLE_S if age_s > 2 * SETTLE_S else min(wait_s, SETTLE_S)

    def _owes_all_clear(self, incident: Incident) -> bool:
        told = [page for page in incident.pages if page.to == self.name and page.delivered]
        if not told or incident.ended_s is None or told[-1].kind == "all_clear":
            return False
        return incident.closed_s is not None or told[-1].at_s < incident.ended_s

    def _words(self, incident: Incident, kind: str) -> Words:
        since = datetime.fromtimestamp(incident.raised_s, self._zone)
        name = self._config.names.get(incident.site, incident.site) or "Dashboard"
        title = f"{name}: {incident.headline}"
        line = f"{title} ({since:%a %H:%M})"
        # A test rings as a fall would, which shows whether a silenced phone is heard.
        is_urgent = incident.is_emergency or incident.type == "TEST"
        if kind == "all_clear":
            title, is_urgent = f"All clear. {title}", False
            line += (
                f". Over now, answered by {incident.attended_by}." if incident.attended_by else ". Over now."
            )
        fields: dict[str, Any] = {
            **{"event": kind, "site": incident.site, "room": name, "incident": incident.id},
            **{"type": incident.type, "priority": incident.kind.priority, "headline": incident.headline},
            **{"since": stamp(incident.raised_s), "active": incident.active},
        }
        return Words(" ".join(title.split()), " ".join(line.split()), is_urgent, fields)


def _age_s(incident: Incident, now: Now) -> float:
    """A silence is dated from its start, and a long lie that asks again from the fall."""
    return 0.0 if incident.local or incident.asks > 1 else now.unix_s - incident.raised_s
