"""Every room, behind one lock. MQTT's threads, the ticker and the web server all come through here."""

from __future__ import annotations

import logging
import threading
from dataclasses import replace
from typing import Any, Callable

from radard.config.dashboard import DashboardConfig
from radard.dashboard import contract
from radard.dashboard.clock import DAY_S, Now, read_clocks
from radard.dashboard.database import Database
from radard.dashboard.incident import Incident
from radard.dashboard.incident_book import IncidentBook
from radard.dashboard.journal import Journal
from radard.dashboard.room import OUTAGES, Room

log = logging.getLogger(__name__)

THE_DASHBOARD = ""  # stands for a site in the dashboard's own problems; no room can have this name
MAX_ROOMS = 2000
SAVE_WATCHED_EVERY_S = 60
PURGE_EVERY_S = 3600


class Refused(Exception):
    """A carer's request that cannot be met. The message says why."""

    status = 409


class NotFound(Refused):
    status = 404


class Ward:
    def __init__(
        self, config: DashboardConfig, database: Database, clock: Callable[[], Now] = read_clocks
    ) -> None:
        self._config = config
        self._clock = clock
        self._lock = threading.Lock()
        self._journal = Journal(database)
        self._rooms: dict[str, Room] = {}
        self._own = IncidentBook(THE_DASHBOARD, self._journal)
        self._listening_since: Now | None = None
        self._revision = 0
        self._changed_in: dict[str, int] = {}  # site: revision
        self._listeners: set[Callable[[], Any]] = set()
        self._save_watched_at_s = self._purge_at_s = clock().monotonic_s
        self._to_purge: list[str] = []
        self._restore()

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
            return not self._journal.failing

    def set_connected(self, connected: bool) -> None:
        with self._lock:
            if connected == (self._listening_since is not None):
                return
            now = self._clock()
            self._listening_since = now if connected else None
            self._own.set_problem("NO_BROKER", not connected, now.unix_s)
            if not connected:
                for room in self._rooms.values():
                    room.on_broker_lost()
            self._touch(*self._rooms)

    def tick(self) -> None:
        with self._lock:
            now, problems = self._clock(), set(self._own.open)
            if self._listening_since is not None:
                for room in self._shown_rooms():
                    if room.on_tick(self._listening_since, now):
                        self._touch(room.site)
            self._keep_house(now)
            self._own.set_problem("NO_BROKER", self._listening_since is None, now.unix_s)
            self._journal.commit()
            self._own.set_problem("NOT_SAVING", self._journal.failing, now.unix_s)
            if set(self._own.open) != problems:
                self._touch()

    def command(
        self, site: str, incident_id: str, command: str, carer: str, send: Callable[[dict[str, str]], bool]
    ) -> None:
        """Acknowledges or resolves. `send` publishes to the room, and is false when it could not."""
        with self._lock:
            book = self._own if site == THE_DASHBOARD else self._room(site).incidents
            incident = book.open.get(incident_id)
            if incident is None:
                raise NotFound("That alarm is already closed.")
            if incident.local and command == "resolve":
                raise Refused("This ends by itself when the fault is put right.")
            if not incident.local and not send({"command": command, "incident": incident_id, "by": carer}):
                raise Refused("Not sent: there is no connection to the rooms.")
            now_s = self._clock().unix_s
            book.on_command(incident, command, carer, now_s)
            self._journal.save_action(site, now_s, command, incident_id, carer)
            self._journal.commit()
            self._touch(site)

    def erase(self, site: str, carer: str, remove_room: bool = False) -> None:
        """Erases a resident's history. Open incidents stay, unless the room is removed too."""
        with self._lock:
            room, now = self._room(site), self._clock()
            if remove_room:
                if site in self._config.rooms or not room.incidents.problem(*OUTAGES):
                    raise Refused("Only a room that is offline and not in dashboard.rooms can be removed.")
                room.remove(now)
            room.erase_history()
            self._journal.save_action(site, now.unix_s, "remove" if remove_room else "erase", None, carer)
            self._touch(site)
            if not self._journal.scrub():
                raise Refused("The erasing is not finished, because the disk is busy or full. Try again.")

    def rooms(self) -> list[dict[str, Any]]:
        with self._lock:
            views = [room.view() for room in self._shown_rooms()]
        return sorted(views, key=lambda view: (view["rank"], view["site"]))

    def close_up(self, site: str) -> dict[str, Any]:
        with self._lock:
            return self._room(site).close_up(self._clock())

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

    def unanswered(self) -> list[Incident]:
        with self._lock:
            books = [self._own, *(room.incidents for room in self._shown_rooms())]
            return [replace(found) for book in books for found in book.open.values() if found.needs_answer]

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
        for site, present, since_s, trained_on, removed in self._journal.rooms():
            room = self._add_room(site)
            room.known, room.removed, room.trained_on = True, bool(removed), trained_on
            room.present, room.present_since_s = None if present is None else bool(present), since_s
        for site in self._config.rooms:
            (self._rooms.get(site) or self._add_room(site)).removed = False
        for incident in self._journal.open_incidents():
            if incident.site == THE_DASHBOARD:
                self._own.open[incident.id] = incident
            elif incident.site in self._rooms:
                self._rooms[incident.site].incidents.open[incident.id] = incident

    def _deliver(self, room: Room, topic: str, message: contract.Message | None, retained: bool) -> None:
        now, outline = self._clock(), room.outline
        if message is not None:
            room.on_message(message, retained, now)
        elif topic in ("alarm", "state") and not room.removed:
            log.warning("%r sent a message on %s that cannot be read", room.site, topic)
            room.incidents.raise_problem("UNREADABLE", now.unix_s)
        if topic in ("alarm", "state", "presence", "availability") or room.outline != outline:
            self._touch(room.site)

    def _keep_house(self, now: Now) -> None:
        if now.monotonic_s >= self._save_watched_at_s:
            self._save_watched_at_s = now.monotonic_s + SAVE_WATCHED_EVERY_S
            for room in self._rooms.values():
                room.save_watched()
        if now.monotonic_s >= self._purge_at_s and not self._journal.failing:
            self._purge_at_s = now.monotonic_s + PURGE_EVERY_S
            self._to_purge = [THE_DASHBOARD, *self._rooms]
        if self._to_purge:  # one room a tick, so that alarms never wait long
            self._journal.forget(self._to_purge.pop(), now.unix_s - self._config.history_days * DAY_S)

    def _admit(self, site: str) -> Room | None:
        if len(self._rooms) < MAX_ROOMS:
            return self._add_room(site)
        if not self._own.problem("TOO_MANY_ROOMS"):
            self._own.raise_problem("TOO_MANY_ROOMS", self._clock().unix_s)
            self._touch()
        return None

    def _add_room(self, site: str) -> Room:
        room = self._rooms[site] = Room(site, self._journal, self._config.silent_after_s)
        self._touch(site)
        return room

    def _room(self, site: str) -> Room:
        room = self._rooms.get(site)
        if room is None or room.removed:
            raise NotFound("There is no such room.")
        return room

    def _shown_rooms(self) -> list[Room]:
        return [room for room in self._rooms.values() if not room.removed]

    def _touch(self, *sites: str) -> None:
        self._revision += 1
        self._changed_in.update(dict.fromkeys(sites, self._revision))
        for on_change in self._listeners:
            on_change()
