"""What the dashboard knows of one room. It has no clock, thread or socket of its own."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from typing import Any

from radard.dashboard import contract
from radard.dashboard.clock import DAY_S, Now, stamp
from radard.dashboard.incident import Incident
from radard.dashboard.incident_book import IncidentBook
from radard.dashboard.journal import Journal

OUTAGES = ("OFFLINE", "SILENT", "NEVER_SEEN")
CLOCK_TOLERANCE_S = 120
OLDEST_BELIEVED_S = 400 * DAY_S  # a board without a clock battery starts years in the past
ACTIVITY_FRESH_S = 5
MAX_NOTICES = 20
VISIT_BRIDGES_GAP_S = 600


class Room:
    def __init__(self, site: str, journal: Journal, silent_after_s: float) -> None:
        self.site = site
        self.incidents = IncidentBook(site, journal)
        self.present: bool | None = None
        self.present_since_s: float | None = None
        self.trained_on: str | None = None
        self.known = False  # heard from, now or in an earlier run
        self.removed = False
        self._journal = journal
        self._silent_after_s = silent_after_s
        self._heard: Now | None = None  # since the broker was last reached
        self._maintenance = False
        self._notices: list[contract.Problem] = []
        self._clock_error_s = 0.0
        self._activity: tuple[contract.Activity, Now] | None = None
        self._watched_from_s: float | None = None
        self._watched_until_s = 0.0
        self._lost_sight_s: float | None = None  # where a long gap began during the current visit

    def on_message(self, message: contract.Message, retained: bool, now: Now) -> None:
        if not self.known or self.removed:
            self.known, self.removed = True, False
            self.incidents.end_problem(self.incidents.problem("NEVER_SEEN"), now.unix_s)
            self._save()
        if isinstance(message, contract.Availability) and message.status == "offline":
            self._begin_outage("OFFLINE", now.unix_s)
            return
        pulse = not retained and isinstance(message, (contract.Activity, contract.Health))
        outage = self.incidents.problem(*OUTAGES)
        if outage is not None:
            # An alarm may come out of the broker's backlog after the room's will.
            back_online = pulse or isinstance(message, contract.Availability)
            if back_online if outage.type == "OFFLINE" else not retained:
                self._end_outage(outage, now)
        # A retained message may be days old: it proves no life, and only starts the wait for some.
        if not retained or self._heard is None:
            self._heard = now
        self._apply(message, retained, now)
        if pulse:
            self._watch(now)

    def on_tick(self, listening_since: Now, now: Now) -> bool:
        """True when the room has just become a problem."""
        last = self._heard or listening_since
        if self.incidents.problem(*OUTAGES):
            return False
        if not self.known:
            self._begin_outage("NEVER_SEEN", now.unix_s)
        elif now.monotonic_s - last.monotonic_s >= self._silent_after_s:
            self._begin_outage("SILENT", last.unix_s)
        else:
            return False
        return True

    def on_broker_lost(self) -> None:
        self._heard = None
        self._stop_watching()

    def save_watched(self) -> None:
        if self._watched_from_s is not None:
            self._journal.save_watched(self.site, self._watched_from_s, self._watched_until_s)

    def erase_history(self) -> None:
        self._watched_from_s = self._lost_sight_s = None
        self._journal.forget(self.site, float("inf"))
        if not self.present:
            self.present_since_s = None
            self._save()

    def remove(self, now: Now) -> None:
        for incident in list(self.incidents.open.values()):
            self.incidents.end_problem(incident, now.unix_s)
        if self.present and self.present_since_s is not None:
            self._journal.save_visit(self.site, self.present_since_s, self.present_since_s)
        self.removed, self.present, self.present_since_s = True, None, None
        self._save()

    @property
    def watched(self) -> bool:
        faulty = self.incidents.problem(*OUTAGES) or self.incidents.has_active("SENSOR_FAULT")
        return self._heard is not None and not faulty

    @property
    def outline(self) -> tuple[Any, ...]:
        """All of `view` that an activity or a health message can change, and cheap to compare."""
        return (self.watched, tuple(self.incidents.open), bool(self._clock_error_s))

    def view(self) -> dict[str, Any]:
        """For the ward's screen, which may hang in a corridor: nothing of what anybody is doing."""
        incidents = self.incidents.by_urgency()
        calm_rank = (2, int(self.watched), int(not self.present), 0, 0)
        return {
            "site": self.site,
            "watched": self.watched,
            "present": self.present if self.watched else None,
            "present_since": stamp(self.present_since_s) if self.watched else None,
            "maintenance": self._maintenance,
            "clock_wrong": bool(self._clock_error_s),
            "incidents": [incident.view() for incident in incidents if not incident.local],
            "problems": [incident.view() for incident in incidents if incident.local],
            "rank": incidents[0].urgency if incidents else calm_rank,
        }

    def close_up(self, now: Now) -> dict[str, Any]:
        activity = None
        if self._activity and now.monotonic_s - self._activity[1].monotonic_s <= ACTIVITY_FRESH_S:
            activity = self._activity[0].model_dump(include={"label", "confidence"})
        notices = [notice.detail for notice in self._notices]
        return {**self.view(), "activity": activity, "trained_on": self.trained_on, "notices": notices}

    def _apply(self, message: contract.Message, retained: bool, now: Now) -> None:
        if isinstance(message, contract.Activity):
            self._activity = (message, now)
        elif isinstance(message, contract.Health):
            self._on_health(message, retained, now)
        elif isinstance(message, contract.Presence):
            self._on_presence(message.present, self._unix_s(message.ts, now))
        elif isinstance(message, contract.Episode):
            end_s = message.end.timestamp() + self._correction_s(message.ts or message.end, now)
            start_s = end_s - (message.end - message.start).total_seconds()
            self._journal.save_episode(self.site, message.id, message.label, start_s, end_s)
        elif isinstance(message, contract.Alarm):
            self.incidents.on_alarm(message, self._unix_s(message.ts, now), now.unix_s)
        elif isinstance(message, contract.State):
            self._maintenance = bool(message.maintenance)
            self.incidents.on_state(message, partial(self._unix_s, now=now))

    def _on_health(self, health: contract.Health, retained: bool, now: Now) -> None:
        trained_on = health.model.trained_on if health.model else None
        if trained_on != self.trained_on:
            self.trained_on = trained_on
            self._save()
        self._notices = (health.problems or [])[:MAX_NOTICES]
        duplicated = any(notice.kind == "duplicate_site" for notice in self._notices)
        self.incidents.set_problem("DUPLICATE", duplicated, now.unix_s)
        if health.ts is not None and not retained:
            error_s = now.unix_s - health.ts.timestamp()
            self._clock_error_s = error_s if abs(error_s) > CLOCK_TOLERANCE_S else 0.0

    def _on_presence(self, present: bool, at_s: float) -> None:
        lost_sight_s, self._lost_sight_s = self._lost_sight_s, None
        if self.present and self.present_since_s is not None:
            end_s = at_s if lost_sight_s is None else min(lost_sight_s, at_s)
            if present and end_s == at_s:
                return
            self._journal.save_visit(self.site, self.present_since_s, max(end_s, self.present_since_s))
        elif present == self.present:
            return
        if present:
            self._journal.save_visit(self.site, at_s, None)
        self.present, self.present_since_s = present, at_s
        self._save()

    def _watch(self, now: Now) -> None:
        if not self.watched:
            self._stop_watching()
            return
        if not 0 <= now.unix_s - self._watched_until_s <= self._silent_after_s:
            self._stop_watching()
        if self._watched_from_s is None:
            self._watched_from_s = now.unix_s
        self._watched_until_s = now.unix_s

    def _stop_watching(self) -> None:
        self.save_watched()
        self._watched_from_s = None

    def _begin_outage(self, type_: str, at_s: float) -> None:
        self.incidents.raise_problem(type_, at_s, instead_of=OUTAGES)
        self._stop_watching()

    def _end_outage(self, outage: Incident, now: Now) -> None:
        if self.present and self._lost_sight_s is None and now.unix_s - outage.raised_s > VISIT_BRIDGES_GAP_S:
            self._lost_sight_s = outage.raised_s
        self.incidents.end_problem(outage, now.unix_s)
        self._heard = now

    def _correction_s(self, stamp: datetime, now: Now) -> float:
        """What to add to a time from a room whose clock is wrong. It may have been set right since."""
        age_s = now.unix_s - stamp.timestamp()
        correction_s = self._clock_error_s if abs(age_s - self._clock_error_s) < abs(age_s) else 0.0
        return correction_s if 0 <= age_s - correction_s <= OLDEST_BELIEVED_S else age_s

    def _unix_s(self, stamp: datetime | None, now: Now) -> float:
        return now.unix_s if stamp is None else stamp.timestamp() + self._correction_s(stamp, now)

    def _save(self) -> None:
        self._journal.save_room(self.site, self.present, self.present_since_s, self.trained_on, self.removed)
