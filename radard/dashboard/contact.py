"""Whether one room is being heard from, and the problem to show where it is not."""

from __future__ import annotations

from collections import deque

from radard.dashboard.clock import Now
from radard.dashboard.incident_book import IncidentBook

OUTAGES = ("OFFLINE", "SILENT", "NEVER_SEEN")
FLAPS, FLAPS_WITHIN_S = 3, 300.0


class Contact:
    """A retained message may be days old, so it proves no life."""

    def __init__(self, book: IncidentBook, silent_after_s: float) -> None:
        self.has_pulse = False  # an activity or a health has come since it last started
        self.is_stopping = False  # it was asked to
        self._book = book
        self._silent_after_s = silent_after_s
        self._is_down = False
        self._heard: Now | None = None  # since the broker was last reached
        self._has_had_grace = False  # since it last worked
        self._drops_s: deque[float] = deque(maxlen=FLAPS)

    @property
    def is_out(self) -> bool:
        return self._is_down or self._book.problem(*OUTAGES) is not None

    @property
    def is_steady(self) -> bool:
        """So the room's own timers are running, and what they raise gets here."""
        return self.has_pulse and not self.is_out and self._book.problem("FLAPPING") is None

    def on_offline(self, retained: bool, now: Now) -> None:
        """A restart that was asked for has `silent_after_s` to come back."""
        is_routine = self.is_stopping and not retained
        if not (retained or is_routine or self._is_down):
            self._drops_s.append(now.monotonic_s)
        if len(self._drops_s) == FLAPS and now.monotonic_s - self._drops_s[0] < FLAPS_WITHIN_S:
            self._book.raise_problem("FLAPPING", now.unix_s)
        if not (is_routine or self._is_down or self._book.problem("FLAPPING")):
            self._book.raise_problem("OFFLINE", now.unix_s, instead_of=OUTAGES)
        self._is_down, self.has_pulse, self.is_stopping = True, False, False

    def on_online(self, now: Now) -> None:
        self._on_return(now)
        self.has_pulse = False

    def on_pulse(self, now: Now, is_working: bool) -> None:
        """A daemon that starts over and over, and never has a frame, counts as silent."""
        self._on_return(now)
        self.has_pulse = True
        if is_working:
            self._heard, self._has_had_grace = now, False
            self._book.end_problem(self._book.problem(*OUTAGES), now.unix_s)

    def on_first_word(self, now: Now) -> None:
        self._heard = now
        self._book.end_problem(self._book.problem("NEVER_SEEN"), now.unix_s)

    def on_broker_lost(self) -> None:
        self._heard, self.has_pulse = None, False

    def on_tick(self, listening_since: Now, is_known: bool, now: Now) -> None:
        last, book = self._heard or listening_since, self._book
        last_drop_s = self._drops_s[-1] if self._drops_s else listening_since.monotonic_s
        if now.monotonic_s - last_drop_s >= FLAPS_WITHIN_S:
            book.end_problem(book.problem("FLAPPING"), now.unix_s)
        if book.problem(*OUTAGES):
            return
        if not is_known:
            book.raise_problem("NEVER_SEEN", now.unix_s)
        elif now.monotonic_s - last.monotonic_s >= self._silent_after_s:
            book.raise_problem("OFFLINE" if self._is_down else "SILENT", last.unix_s)

    def _on_return(self, now: Now) -> None:
        """Its silence counts afresh, but not at every turn of a loop of restarts that nobody was told of."""
        outage = self._book.problem("OFFLINE")
        if outage or (self._is_down and not self._has_had_grace):
            self._heard, self._has_had_grace = now, True
        self._is_down = False
        self._book.end_problem(outage, now.unix_s)
