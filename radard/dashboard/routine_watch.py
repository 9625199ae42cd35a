"""Follows each resident's routine whether or not a page is open: it learns the usual, and misses a visit."""

from __future__ import annotations

import logging
import sqlite3
import threading
from contextlib import contextmanager, suppress
from datetime import date, datetime, tzinfo
from typing import Callable, Iterator

from radard.config.dashboard import DashboardConfig
from radard.dashboard.clock import DAY_S, Now, read_clocks
from radard.dashboard.daily import Metric
from radard.dashboard.database import Database
from radard.dashboard.learnt_files import LearntFiles
from radard.dashboard.routine import Routine
from radard.dashboard.trends import Learnt
from radard.dashboard.ward import NotFound, Refused, Ward

log = logging.getLogger(__name__)

ROUND_EVERY_S = 60


class RoutineWatch:
    def __init__(
        self,
        config: DashboardConfig,
        database: Database,
        ward: Ward,
        zone: tzinfo,
        clock: Callable[[], Now] = read_clocks,
    ) -> None:
        self._config, self._database, self._ward = config, database, ward
        self._zone, self._clock = zone, clock
        self._files = LearntFiles(database.folder / "usual")
        self._lock = threading.Lock()  # or what was just erased could be written back
        self._settled_on: dict[str, date] = {}
        self._round: list[str] = []
        self._round_at_s = clock().monotonic_s

    def tick(self) -> None:
        """One room at a time, so that alarms never wait long."""
        now = self._clock()
        if not self._round and now.monotonic_s >= self._round_at_s:
            self._round, self._round_at_s = self._ward.sites(), now.monotonic_s + ROUND_EVERY_S
        if not self._round:
            return
        site = self._round.pop()
        try:
            with suppress(NotFound), self._routine(site) as routine:  # it may have been removed since
                self._look_for_a_visit(site, routine)
                self._settle(site, routine)
        except (sqlite3.Error, OSError) as error:  # a bad disk has its own problem on the ward's page
            log.error("the routine in %r cannot be followed: %s", site, error)

    def learnt(self, site: str) -> Learnt:
        return self._files.read(site)

    def accept(self, site: str, metric: Metric, carer: str) -> None:
        """Makes a flagged change the usual."""
        self._ward.bring_history_up_to_date(site)
        model_id = self._ward.model_id(site)
        with self._routine(site) as routine, _refusing_a_bad_disk():
            learnt, kept_days = self._files.read(site), self._config.history_days
            days = routine.days(learnt.open_days(routine.today, kept_days))
            accepted = learnt.settled(days, kept_days).accepting(metric, days, model_id)
            if accepted is None:
                raise Refused("That change is no longer flagged.")
            self._files.write(site, accepted)
        self._ward.record_action(site, f"new usual: {metric.key}", carer)

    def forget(self, site: str) -> None:
        with self._lock, _refusing_a_bad_disk():
            self._files.delete(site)
            with suppress(NotFound):  # the room was removed too
                self._ward.set_problem(site, "NO_VISIT", None)

    @contextmanager
    def _routine(self, site: str) -> Iterator[Routine]:
        with self._lock, self._database.transaction() as connection:
            yield Routine(connection, site, self._zone, self._clock().unix_s, self._config.history_days)

    def _look_for_a_visit(self, site: str, routine: Routine) -> None:
        # It must be missed before it is forgotten, and being forgotten ends nothing.
        limit_s = min(self._config.no_visit_after_h * 3600, 0.9 * self._config.history_days * DAY_S)
        if not limit_s or self._ward.is_in_shadow(site):  # it rests on the radar's word too
            self._ward.set_problem(site, "NO_VISIT", None)
        elif last := routine.last_visit():
            seen, watched_since_s = datetime.fromtimestamp(last[0], self._zone), last[1]
            reason = f"The last visit was seen on {seen:%a %d %b at %H:%M}."
            self._ward.set_problem(site, "NO_VISIT", reason if watched_since_s >= limit_s else None)
        elif routine.watched_s() >= limit_s:  # as when a new room's radar sees nobody
            self._ward.set_problem(
                site, "NO_VISIT", "No visit is on record. If there was one, the radar missed it."
            )

    def _settle(self, site: str, routine: Routine) -> None:
        if self._settled_on.get(site) != routine.today:
            self._settled_on[site] = routine.today  # after a failure too: tomorrow takes in today's days
            learnt, kept_days = self._files.read(site), self._config.history_days
            settled = learnt.settled(routine.days(learnt.open_days(routine.today, kept_days)), kept_days)
            if settled != learnt:
                self._files.write(site, settled)


@contextmanager
def _refusing_a_bad_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"The dashboard’s disk refused that ({error.strerror}). Try again.") from error
