"""What the history needs now and then: saving watched time, forgetting the old, and trying the disk again."""

from __future__ import annotations

from collections import deque
from typing import Mapping

from radard.dashboard.clock import DAY_S, Now
from radard.dashboard.erasure import forget_history
from radard.dashboard.incident_book import IncidentBook
from radard.dashboard.journal import Journal
from radard.dashboard.room import Room

SAVE_EVERY_S = 60
PURGE_EVERY_S = 3600
CLOCK_READINGS = 24  # one a purge


class Upkeep:
    def __init__(self, journal: Journal, history_days: int, now: Now) -> None:
        self._journal = journal
        self._kept_s = history_days * DAY_S
        self._save_at_s = now.monotonic_s + SAVE_EVERY_S
        self._purge_at_s = now.monotonic_s + PURGE_EVERY_S
        self._date_offsets_s = deque([now.unix_s - now.monotonic_s], maxlen=CLOCK_READINGS)
        self._to_purge: list[IncidentBook] = []

    def on_tick(self, now: Now, rooms: Mapping[str, Room], own: IncidentBook) -> None:
        if now.monotonic_s >= self._save_at_s:
            self._save_at_s = now.monotonic_s + SAVE_EVERY_S
            for room in rooms.values():
                room.save_watched()
            self._journal.return_to_disk()
        if now.monotonic_s >= self._purge_at_s and not self._journal.failing:
            self._purge_at_s = now.monotonic_s + PURGE_EVERY_S
            self._date_offsets_s.append(now.unix_s - now.monotonic_s)
            self._to_purge = [own, *(room.incidents for room in rooms.values())]
        if self._to_purge:  # one room a tick, so that alarms never wait long
            # The earliest date that the clock has lately claimed: one that leaps ahead must erase nothing.
            earliest_s = min(now.monotonic_s + min(self._date_offsets_s), now.unix_s)
            forget_history(self._to_purge.pop(), self._journal, earliest_s - self._kept_s)
