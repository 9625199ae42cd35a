"""Every room, behind one lock. MQTT's threads, the ticker and the web server all come through here."""

from __future__ import annotations

import logging
import threading
import uuid
from dataclasses import replace
from functools import partial
from typing import Any, Callable

from radard.alerts.closures import MAX_MISSED_FALLS_A_DAY
from radard.config.dashboard import DashboardConfig
from radard.dashboard import contract
from radard.dashboard.clock import DAY_S, Now, read_clocks
from radard.dashboard.database import Database
from radard.dashboard.incident import Incident, Paging, Request
from radard.dashboard.incident_book import OUTCOME_ASKED_FOR_S, IncidentBook
from radard.dashboard.journal import Journal
from radard.dashboard.record import Entry, Finding
from radard.dashboard.room import Room
from radard.dashboard.upkeep import Upkeep
from radard.mqtt.obeying import CLOCKS_MAY_DIFFER_S, OLDEST_REPORT_DAYS

log = logging.getLogger(__name__)

THE_DASHBOARD = ""  # stands for a site in the dashboard's own problems; no room can have this name
MAX_ROOMS = 2000
ALL_CLEAR_WITHIN_S = 3600.0  # after that, one that could not be delivered is given up
BACKLOG_S = 10.0  # after the start, until the broker has said what happened meanwhile
Send = Callable[[str, dict[str, Any]], bool]  # a command to a site; false when it could not publish


class Refused(Exception):
    """A carer's request that cannot be met. The message says why."""

    status = 409


class NotFound(Refused):
    status = 404


class Impossible(Refused):
    status = 400


class Outdated(Refused):
    """Somebody else has recorded a finding that this carer has not seen."""

    def __init__(self, findings: list[Entry]) -> None:
        super().__init__("Somebody else has recorded what happened meanwhile.")
        self.details = {"findings": len(findings), "latest": findings[-1].view()}


class Ward:
    def __init__(
        self, config: DashboardConfig, database: Database, send: Send, clock: Callable[[], Now] = read_clocks
    ) -> None:
        self._config = config
        self._send = send
        self._clock = clock
        self._lock = threading.Lock()
        self._journal = Journal(database)
        self._rooms: dict[str, Room] = {}
        self._own = IncidentBook(THE_DASHBOARD, self._journal)
        self._listening_since: Now | None = None
        self._revision = 0
        self._changed_in: dict[str, int] = {}  # site: revision
        self._listeners: set[Callable[[], Any]] = set()
        self._paged_s: dict[tuple[str, str], float] = {}  # by site and incident: when it was last seen open
        self._started_s = clock().monotonic_s
        self._upkeep = Upkeep(self._journal, config.history_days, clock())
        self._restore()
        if database.damage:
            self._own.raise_problem("DAMAGED", clock().unix_s, reason=database.damage)

    def receive(self, site: str, topic: str, payload: bytes, retained: bool) -> bool:
        """Takes in one MQTT message. True once all that it changed is on the disk."""
        if not payload or not 0 < len(site) <= contract.MAX_NAME_CHARS:  # an empty one clears a topic
            return True
        message = contract.parse(topic, payload)
        with self._lock:
            room = self._rooms.get(site)
            if room is None and message is not None:
                room = self._admit(site)
            if room is None or (room.removed and retained):
                return True
            self._deliver(room, topic, message, retained)
            if not self._journal.failing:  # otherwise `tick` tries again, and no message waits for it
                self._journal.commit()
            return self._journal.is_on_disk

    def set_connected(self, connected: bool, complaint: str | None = None) -> None:
        with self._lock:
            now = self._clock()
            self._own.set_problem("NO_BROKER", not connected, now.unix_s, complaint)
            if connected == (self._listening_since is not None):
                return
            self._listening_since = now if connected else None
            if not connected:
                for room in self._rooms.values():
                    room.on_broker_lost()
            self._touch(*self._rooms)

    def tick(self) -> None:
        with self._lock:
            now, problems = self._clock(), set(self._own.open)
            has_caught_up = now.monotonic_s - self._started_s >= BACKLOG_S
            for room in self._shown_rooms():
                if room.on_tick(self._listening_since, has_caught_up, now):
                    self._touch(room.site)
            self._upkeep.on_tick(now, self._rooms, self._own)
            if self._listening_since is None and not self._own.problem("NO_BROKER"):
                self._own.raise_problem("NO_BROKER", now.unix_s)
            self._journal.commit()
            self._own.set_problem("NOT_SAVING", not self._journal.is_on_disk, now.unix_s)
            if set(self._own.open) != problems:
                self._touch()

    def answer(
        self,
        site: str,
        incident_id: str,
        request: Request,
        outcome: str | None = None,
        note: str | None = None,
        findings: int | None = None,
    ) -> None:
        """Acknowledges or resolves. Of a closed incident, resolving records only what was found.

        With `findings`, the number that the carer has seen, an outcome or a note that is None is cleared.
        """
        with self._lock:
            book, now = self._book(site), self._clock()
            incident = book.find(incident_id)
            has_words = outcome or note or findings is not None
            if incident is None or incident.erased or (incident.closed_s is not None and not has_words):
                raise NotFound("That alarm is already closed.")
            if incident.local and request.command == "resolve":
                raise Refused("This ends by itself when the fault is put right.")
            if findings is None:
                outcome, note = outcome or incident.outcome, note or incident.note
            elif findings < len(incident.record.findings):
                raise Outdated(incident.record.findings)
            book.on_request(incident, request, Finding(outcome, note or None), now.unix_s)
            if not incident.local:
                self._room(site).presses.press(incident, now)
            self._journal.commit()
            self._touch(site)

    def report_missed_fall(self, site: str, at_s: float, note: str | None, carer: str) -> str:
        """Gives the incident's id. It is on record at once, and the room is told when it can be."""
        with self._lock:
            room, now = self._room(site), self._clock()
            days = min(self._config.history_days, OLDEST_REPORT_DAYS)
            if not -CLOCKS_MAY_DIFFER_S <= now.unix_s - at_s <= days * DAY_S:
                raise Impossible(f"The time of the fall must lie within the last {days} days.")
            if self._journal.count_missed_falls(site, now.unix_s - DAY_S) >= MAX_MISSED_FALLS_A_DAY:
                raise Refused(f"A room takes {MAX_MISSED_FALLS_A_DAY} reports of missed falls a day.")
            incident = Incident(site, uuid.uuid4().hex, "MISSED_FALL", at_s, acknowledged=True)
            incident.close(now.unix_s)
            room.incidents.on_request(incident, Request("resolve", carer), Finding("fall", note), now.unix_s)
            room.presses.press(incident, now)
            self._journal.commit()
            self._touch(site)
            return incident.id

    def pause(self, site: str, minutes: float, carer: str) -> None:
        """It is never kept for later, when it would silence a room that is in use."""
        with self._lock:
            room, now = self._room(site), self._clock()
            if room.contact.is_out or not room.pause.press(minutes, carer, now):
                raise Refused("Not sent: the room cannot be reached.")
            self._journal.add_entry(site, None, Entry(now.unix_s, "pause" if minutes else "end pause", carer))
            self._journal.commit()
            self._touch(site)

    def record_action(self, site: str, action: str, carer: str) -> None:
        with self._lock:
            self._journal.add_entry(site, None, Entry(self._clock().unix_s, action, carer))
            self._journal.commit()

    def set_problem(self, site: str, type_: str, reason: str | None) -> None:
        """It holds while there is a reason."""
        with self._lock:
            room = self._room(site)
            outline = room.outline
            room.incidents.set_problem(type_, reason is not None, self._clock().unix_s, reason)
            if room.outline != outline:
                self._touch(site)

    def record_page(self, site: str, incident_id: str, page: Paging) -> None:
        with self._lock:
            book = self._rooms[site].incidents if site in self._rooms else self._own
            if incident := book.find(incident_id):
                incident.add_page(page)
                book.save(incident)
                self._paged_s[site, incident_id] = self._clock().monotonic_s

    def erase(self, site: str, carer: str, remove_room: bool = False) -> bool:
        """Open incidents stay, unless the room is removed too. True if the room can't yet drop its copies."""
        with self._lock:
            room, now = self._room(site), self._clock()
            if remove_room:
                if not room.is_removable:
                    raise Refused("Only a room that is offline and not in dashboard.rooms can be removed.")
                room.remove(now)
            room.erase_history(now)
            self._journal.add_entry(
                site, None, Entry(now.unix_s, "remove" if remove_room else "erase", carer)
            )
            self._touch(site)
            if not self._journal.scrub():
                raise Refused("The erasing is not finished, because the disk is busy or full. Try again.")
            return bool(room.incidents.retracted) and not room.contact.has_pulse

    def rooms(self) -> list[dict[str, Any]]:
        with self._lock:
            views = [room.view() for room in self._shown_rooms()]
        return sorted(views, key=lambda view: (view["rank"], view["site"]))

    def sites(self) -> list[str]:
        with self._lock:
            return [room.site for room in self._shown_rooms()]

    def is_in_shadow(self, site: str) -> bool:
        with self._lock:
            return self._room(site).shadow.is_on

    def model_id(self, site: str) -> str | None:
        with self._lock:
            return self._room(site).model_id

    def close_up(self, site: str) -> dict[str, Any]:
        with self._lock:
            return self._room(site).close_up(self._clock())

    def devices(self) -> list[dict[str, Any]]:
        with self._lock:
            return [room.device() for room in self._shown_rooms()]

    def report(self, site: str, incident_id: str) -> dict[str, Any]:
        with self._lock:
            room = self._room(site)
            if (incident := room.incidents.find(incident_id)) is None or incident.erased:
                raise NotFound("There is no such incident on record.")
            return {**incident.report(), "site": site, "name": room.name}

    def bring_history_up_to_date(self, site: str) -> None:
        with self._lock:
            self._room(site).save_watched()
            self._journal.commit()

    def changes(self, after_revision: int) -> dict[str, Any]:
        with self._lock:
            changed = [room for site, room in self._rooms.items() if self._changed_in[site] > after_revision]
            return {
                "revision": self._revision,
                "rooms": [room.view() for room in changed if not room.removed],
                "removed": [room.site for room in changed if room.removed],
                "problems": [incident.view() for incident in self._own.by_urgency()],
            }

    def to_page(self) -> list[Incident]:
        """The open incidents, and those closed lately that somebody was paged of."""
        with self._lock:
            now_s, books = self._clock().monotonic_s, [self._own, *(r.incidents for r in self._shown_rooms())]
            found = {(each.site, each.id): each for book in books for each in book.open.values()}
            self._paged_s.update({key: now_s for key, each in found.items() if each.pages})
            self._paged_s = {
                key: at_s for key, at_s in self._paged_s.items() if now_s - at_s < ALL_CLEAR_WITHIN_S
            }
            closed = (self._journal.find_incident(*key) for key in self._paged_s.keys() - found.keys())
            return [replace(each) for each in [*found.values(), *closed] if each]

    def add_listener(self, on_change: Callable[[], Any]) -> None:
        self._listeners = self._listeners | {on_change}  # a new set, since another thread may be in the old

    def remove_listener(self, on_change: Callable[[], Any]) -> None:
        self._listeners = self._listeners - {on_change}

    def close(self) -> None:
        with self._lock:
            for room in self._rooms.values():
                room.save_watched()
            self._journal.close()

    def _restore(self) -> None:
        now = self._clock()
        for site, present, since_s, trained_on, removed in self._journal.rooms():
            room = self._add_room(site)
            room.known, room.removed, room.trained_on = True, bool(removed), trained_on
            room.present, room.present_since_s = None if present is None else bool(present), since_s
        for site in self._config.rooms:
            (self._rooms.get(site) or self._add_room(site)).removed = False
        for incident in self._journal.unfinished_incidents(now.unix_s - OUTCOME_ASKED_FOR_S):
            if incident.pages and now.unix_s - (incident.closed_s or now.unix_s) < ALL_CLEAR_WITHIN_S:
                self._paged_s[incident.site, incident.id] = now.monotonic_s
            if incident.site == THE_DASHBOARD:
                self._own.hold(incident)
            else:
                (self._rooms.get(incident.site) or self._add_room(incident.site)).incidents.hold(incident)
        for site, erased_s in self._journal.erasures_s():
            if site in self._rooms:
                self._rooms[site].incidents.erased_s = min(erased_s, now.unix_s)

    def _deliver(self, room: Room, topic: str, message: contract.Message | None, retained: bool) -> None:
        now, outline = self._clock(), room.outline
        if message is not None:
            room.on_message(message, retained, now)
        elif topic in ("alarm", "state") and not room.removed:
            log.warning("%r sent a message on %s that cannot be read", room.site, topic)
            room.incidents.raise_problem("UNREADABLE", now.unix_s)
        if topic in ("alarm", "state", "presence", "availability", "reply") or room.outline != outline:
            self._touch(room.site)

    def _admit(self, site: str) -> Room | None:
        if len(self._rooms) < MAX_ROOMS:
            return self._add_room(site)
        if not self._own.problem("TOO_MANY_ROOMS"):
            self._own.raise_problem("TOO_MANY_ROOMS", self._clock().unix_s)
            self._touch()
        return None

    def _add_room(self, site: str) -> Room:
        room = self._rooms[site] = Room(site, self._journal, self._config, partial(self._send, site))
        self._touch(site)
        return room

    def _room(self, site: str) -> Room:
        room = self._rooms.get(site)
        if room is None or room.removed:
            raise NotFound("There is no such room.")
        return room

    def _book(self, site: str) -> IncidentBook:
        return self._own if site == THE_DASHBOARD else self._room(site).incidents

    def _shown_rooms(self) -> list[Room]:
        return [room for room in self._rooms.values() if not room.removed]

    def _touch(self, *sites: str) -> None:
        self._revision += 1
        self._changed_in.update(dict.fromkeys(sites, self._revision))
        for on_change in self._listeners:
            on_change()
