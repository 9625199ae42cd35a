"""What the dashboard knows of one room. It has no clock, thread or socket of its own."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from typing import Any

from radard.config.dashboard import DashboardConfig
from radard.dashboard import contract
from radard.dashboard.clock import DAY_S, Now, stamp
from radard.dashboard.contact import Contact
from radard.dashboard.erasure import erase_history
from radard.dashboard.incident import FAULTS
from radard.dashboard.incident_book import IncidentBook
from radard.dashboard.journal import Journal
from radard.dashboard.pause import Pause
from radard.dashboard.presses import Presses, Send
from radard.dashboard.record import Entry
from radard.dashboard.reminders import remind
from radard.dashboard.shadow import Shadow
from radard.dashboard.visits import VISIT_BRIDGES_GAP_S
from radard.mqtt import messages

CLOCK_TOLERANCE_S = 120
OLDEST_BELIEVED_S = 400 * DAY_S  # a board without a clock battery starts years in the past
ACTIVITY_FRESH_S = 5
MAX_NOTICES = 20
BLINDING_PROBLEMS = ("sensor", "mounting")
SOUNDING_PROBLEMS = {"DUPLICATE": "duplicate_site", "NO_CORD": "pull_cord"}  # by their kind in `health`


class Room:
    def __init__(self, site: str, journal: Journal, config: DashboardConfig, send: Send) -> None:
        self.site = site
        self.name = config.names.get(site, site)
        self.incidents = IncidentBook(site, journal)
        self.contact = Contact(self.incidents, config.silent_after_s)
        self.presses = Presses(self.incidents, self.contact, send)
        self.pause = Pause(send)
        self.shadow = Shadow()
        self.present: bool | None = None
        self.present_since_s: float | None = None
        self.trained_on: str | None = None
        self.known = False  # heard from, now or in an earlier run
        self.removed = False
        self._journal = journal
        self._config = config
        self._health: messages.Health = contract.lenient(messages.Health)()
        self._has_frames = False
        self._clock_error_s = 0.0
        self._activity: tuple[messages.Activity, Now] | None = None
        self._watched_from_s: float | None = None
        self._watched_until_s = 0.0
        self._lost_sight_s: float | None = None  # where a long gap began during the current visit

    def on_message(self, message: contract.Message, retained: bool, now: Now) -> None:
        if not self.known or self.removed:
            self.known, self.removed = True, False
            self.contact.on_first_word(now)
            self._save()
        self._apply(message, retained, now)
        if isinstance(message, (messages.Activity, messages.Health)) and not retained:
            self._has_frames = not isinstance(message, messages.Health) or message.frame_rate_hz != 0
            self.contact.on_pulse(now, is_working=self._has_frames or self._is_blind)
            self._watch(now)
        elif not self.watched:
            self._stop_watching()

    def on_tick(self, listening_since: Now | None, has_caught_up: bool, now: Now) -> bool:
        """True when its view has changed."""
        outline = self.outline
        if listening_since is not None:
            self.contact.on_tick(listening_since, self.known, now)
        if not self.watched:
            self._stop_watching()
        self.incidents.on_tick(now.unix_s)
        self.pause.on_tick(self.contact.is_steady, now)
        self.shadow.on_tick(self.contact.is_steady, now)
        has_asked = has_caught_up and remind(
            self.incidents, self.contact.is_steady, self.pause.is_on, self.shadow.is_on, now.unix_s
        )
        return self.presses.on_tick(now) or has_asked or self.outline != outline

    def on_broker_lost(self) -> None:
        self.contact.on_broker_lost()
        self._stop_watching()

    def save_watched(self) -> None:
        if self._watched_from_s is not None:
            self._journal.save_watched(self.site, self._watched_from_s, self._watched_until_s)

    def erase_history(self, now: Now) -> None:
        self._watched_from_s = self._lost_sight_s = None
        erase_history(self.incidents, self._journal, now.unix_s)
        if not self.present:
            self.present_since_s = None
            self._save()

    def remove(self, now: Now) -> None:
        for incident in list(self.incidents.open.values()):
            incident.acknowledged = False  # so that it sounds again, should the room return with it
            self.incidents.end_problem(incident, now.unix_s)
        if self.present and self.present_since_s is not None:
            self._journal.save_visit(self.site, self.present_since_s, self.present_since_s)
        self.removed, self.present, self.present_since_s = True, None, None
        self._save()

    @property
    def model_id(self) -> str | None:
        return self._health.model.id if self._health.model else None

    @property
    def status(self) -> str:
        if self.contact.is_out:
            return "offline"
        if not self.contact.has_pulse:
            return "unknown"
        return "blind" if self._is_blind else "watching" if self._has_frames else "starting"

    @property
    def watched(self) -> bool:
        return self.status == "watching"

    @property
    def is_removable(self) -> bool:
        return self.contact.is_out and self.site not in self._config.rooms

    @property
    def outline(self) -> tuple[Any, ...]:
        """All of `view` that an activity, a health message or time can change, and cheap to compare."""
        held = tuple(self.incidents.open), tuple(self.incidents.unexplained)
        return (
            self.status,
            self._blindness,
            held,
            bool(self._clock_error_s),
            self.pause.view(),
            self.shadow.is_on,
        )

    def view(self) -> dict[str, Any]:
        """For the ward's screen, which may hang in a corridor: nothing of what anybody is doing."""
        incidents = self.incidents.by_urgency()
        calm_rank = (2, int(self.watched), int(not self.present), 0, 0)
        unexplained = sorted(self.incidents.unexplained.values(), key=lambda each: -each.raised_s)
        return {
            "site": self.site,
            "name": self.name,
            "status": self.status,
            "status_detail": self._blindness,
            "watched": self.watched,
            "present": self.present if self.watched else None,
            "present_since": stamp(self.present_since_s) if self.watched else None,
            **self.pause.view(),
            "shadow_until": self.shadow.until,
            "removable": self.is_removable,
            "clock_wrong": bool(self._clock_error_s),
            "incidents": [incident.view() for incident in incidents if not incident.local],
            "problems": [incident.view() for incident in incidents if incident.local],
            "lacking_outcome": [incident.view() for incident in unexplained[:MAX_NOTICES]],
            "lacking_outcome_count": len(unexplained),
            "erased": stamp(self.incidents.erased_s or None),
            "holds_erased_words": bool(self.incidents.retracted),
            "rank": incidents[0].urgency if incidents else calm_rank,
        }

    def close_up(self, now: Now) -> dict[str, Any]:
        activity = None
        if self._activity and now.monotonic_s - self._activity[1].monotonic_s <= ACTIVITY_FRESH_S:
            activity = self._activity[0].model_dump(include={"label", "confidence"})
        return {
            **self.view(),
            "incidents": [each.report() for each in self.incidents.by_urgency() if not each.local],
            "activity": activity,
            "trained_on": self.trained_on,
            "notices": [notice.detail for notice in self._notices],
            "outline": self._health.room and self._health.room.model_dump(),
        }

    def device(self) -> dict[str, Any]:
        health = self._health.model_dump(mode="json")
        return {
            **{key: health[key] for key in ("version", "model", "backend", "frame_rate_hz")},
            "site": self.site,
            "name": self.name,
            "status": self.status,
            "clock_wrong": bool(self._clock_error_s),
            "faults": [
                each.headline
                for each in self.incidents.by_urgency()
                if each.active and not each.is_about_a_person and each.type != "NO_VISIT"
            ],
            "reported": health["ts"],
            "problems": [notice.model_dump() for notice in self._notices],
            "health": {key: health[key] for key in ("noise_counts", "mounting")},
        }

    @property
    def _notices(self) -> list[messages.Problem]:
        return (self._health.problems or [])[:MAX_NOTICES]

    @property
    def _blindness(self) -> str | None:
        return next((each.detail for each in self._notices if each.kind in BLINDING_PROBLEMS), None)

    @property
    def _is_blind(self) -> bool:
        """Its health still says so after a carer has resolved the alarm."""
        return self._blindness is not None or self.incidents.has_active(*FAULTS)

    def _apply(self, message: contract.Message, retained: bool, now: Now) -> None:
        if isinstance(message, messages.Activity):
            self._activity = (message, now)
        elif isinstance(message, contract.Availability):
            if message.status == "offline":
                self.contact.on_offline(retained, now)
            elif not retained:
                self.contact.on_online(now)
        elif isinstance(message, messages.Health):
            self._on_health(message, retained, now)
        elif isinstance(message, messages.Presence):
            self._on_presence(message.present, self._unix_s(message.ts, now))
        elif isinstance(message, messages.Episode):
            self._on_episode(message, now)
        elif isinstance(message, messages.Alarm):
            self.incidents.on_alarm(message, self._unix_s(message.ts, now), now.unix_s)
        elif isinstance(message, messages.State):
            self._on_state(message, retained, now)
        elif isinstance(message, messages.Reply):
            self.presses.on_reply(message, now)
            self.pause.on_reply(message)

    def _on_state(self, state: messages.State, retained: bool, now: Now) -> None:
        is_first, told_s = self.incidents.latest is None, self._unix_s(state.ts, now)
        if not self.incidents.on_state(state, partial(self._unix_s, now=now)):
            return
        self.shadow.on_state(state, told_s)
        is_news = self.pause.on_state(state, told_s) and not (retained or is_first)
        if told_s < self.incidents.erased_s:
            return
        self._journal.save_pause(
            self.site, told_s, max(self.pause.until_s, told_s) if self.pause.is_on else None
        )
        if is_news:
            action = "pause" if self.pause.is_on else "end pause"
            self._journal.add_entry(self.site, None, Entry(told_s, action, self.pause.by, "mqtt"))

    def _on_health(self, health: messages.Health, retained: bool, now: Now) -> None:
        if retained and self.contact.has_pulse:
            return
        trained_on = health.model.trained_on if health.model else None
        if trained_on != self.trained_on:
            self.trained_on = trained_on
            self._save()
        self._health = health
        self.incidents.on_outline(health.room.model_dump() if health.room else None)
        self.contact.is_stopping = bool(health.stopping) and not retained
        for type_, kind in SOUNDING_PROBLEMS.items():
            self.incidents.set_problem(type_, any(each.kind == kind for each in self._notices), now.unix_s)
        if health.ts is not None and not retained:
            error_s = now.unix_s - health.ts.timestamp()
            self._clock_error_s = error_s if abs(error_s) > CLOCK_TOLERANCE_S else 0.0

    def _on_episode(self, episode: messages.Episode, now: Now) -> None:
        end_s = episode.end.timestamp() + self._correction_s(episode.ts or episode.end, now)
        start_s = end_s - (episode.end - episode.start).total_seconds()
        if end_s > self.incidents.erased_s:
            self._journal.save_episode(self.site, episode.id, episode.label, start_s, end_s)

    def _on_presence(self, present: bool, at_s: float) -> None:
        self._note_gap(at_s)
        lost_sight_s, self._lost_sight_s = self._lost_sight_s, None
        erased_s = self.incidents.erased_s
        if self.present and self.present_since_s is not None:
            end_s = at_s if lost_sight_s is None else min(lost_sight_s, at_s)
            if present and end_s == at_s:
                return
            self._journal.save_visit(self.site, self.present_since_s, max(end_s, self.present_since_s))
        elif present == self.present:
            return
        is_erased = at_s < erased_s
        if present and not is_erased:
            self._journal.save_visit(self.site, at_s, None)
        self.present, self.present_since_s = present, None if is_erased else at_s
        self._save()

    def _note_gap(self, at_s: float) -> None:
        """A visit ends where a long outage began."""
        seen_s = max(self._watched_until_s, self.present_since_s or 0.0)
        has_been_away = self._watched_until_s and not self._watched_from_s
        if (
            self.present
            and self._lost_sight_s is None
            and has_been_away
            and at_s - seen_s > VISIT_BRIDGES_GAP_S
        ):
            self._lost_sight_s = seen_s

    def _watch(self, now: Now) -> None:
        if not (self.watched and 0 <= now.unix_s - self._watched_until_s <= self._config.silent_after_s):
            self._stop_watching()
        if not self.watched:
            return
        if self._watched_from_s is None:
            self._note_gap(now.unix_s)
            self._watched_from_s = now.unix_s
        self._watched_until_s = now.unix_s

    def _stop_watching(self) -> None:
        self.save_watched()
        self._watched_from_s = None

    def _correction_s(self, stamp: datetime, now: Now) -> float:
        """What to add to a time from a room whose clock is wrong. It may have been set right since."""
        age_s = now.unix_s - stamp.timestamp()
        correction_s = self._clock_error_s if abs(age_s - self._clock_error_s) < abs(age_s) else 0.0
        return correction_s if 0 <= age_s - correction_s <= OLDEST_BELIEVED_S else age_s

    def _unix_s(self, stamp: datetime | None, now: Now) -> float:
        return now.unix_s if stamp is None else stamp.timestamp() + self._correction_s(stamp, now)

    def _save(self) -> None:
        self._journal.save_room(self.site, self.present, self.present_since_s, self.trained_on, self.removed)
