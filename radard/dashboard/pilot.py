"""The pilot's report: how well the rooms did, by what carers found. Doubt never counts in their favour."""

from __future__ import annotations

import math
from itertools import groupby
from typing import Any, Iterable, NamedTuple, Sequence

from radard.alerts.incidents import RADAR_ALARMS, SOMEBODY_IS_DOWN
from radard.dashboard import exact_intervals
from radard.dashboard.clock import stamp
from radard.dashboard.history import RoomHistory
from radard.dashboard.incident import Incident
from radard.dashboard.known_falls import KnownFall, known_falls
from radard.dashboard.visits import Span, merged, overlap_s, without

VERSION = 1
WEEK_H = 7 * 24


class RoomTally(NamedTuple):
    site: str
    name: str
    watched: Sequence[Span]  # less the pauses
    occupied_s: float
    alarms: Sequence[Incident]  # the radar's word on a person, outside pauses
    falls: Sequence[KnownFall]
    setups: Sequence[dict[str, Any]]


def pilot_report(rooms: Iterable[tuple[str, RoomHistory]], period: Span) -> dict[str, Any]:
    """Each room comes with its display name."""
    tallies = [_tally(name, history, period) for name, history in rooms]
    return {
        "version": VERSION,
        "all": _figures(tallies),
        "rooms": [
            {
                "site": room.site,
                "name": room.name,
                **_figures([room]),
                "falls": [_fall(fall, room.watched) for fall in room.falls],
                "setups": room.setups,
            }
            for room in tallies
        ],
    }


def _tally(name: str, history: RoomHistory, period: Span) -> RoomTally:
    from_s, until_s = max(period[0], history.kept_from_s), min(period[1], history.now_s)
    records = history.routine.records(from_s, with_activities=False)
    watched = without(records.watched, [(-math.inf, from_s), *records.paused, (until_s, math.inf)])
    visits = merged((start_s, end_s or until_s) for start_s, end_s in records.visits)
    incidents = [each for each in reversed(history.incidents(from_s)) if each.raised_s < period[1]]
    counted = [each for each in incidents if each.is_about_a_person and not each.is_of_a_pause]
    alarms = [each for each in counted if each.type in RADAR_ALARMS]
    occupied_s = sum(overlap_s(watched, *visit) for visit in visits)
    return RoomTally(
        history.site, name, watched, occupied_s, alarms, known_falls(counted), _setups(incidents)
    )


def _figures(rooms: Sequence[RoomTally]) -> dict[str, Any]:
    watched = [span for room in rooms for span in room.watched]
    alarms = [alarm for room in rooms for alarm in room.alarms]
    falls = [fall for room in rooms for fall in room.falls]
    caught = [fall for fall in falls if fall.alarm]
    watched_h = sum(end_s - start_s for start_s, end_s in watched) / 3600
    outcomes = [alarm.outcome for alarm in alarms]
    false, doubtful = outcomes.count("no_fall"), outcomes.count(None)
    calls = [each for each in alarms if each.type in SOMEBODY_IS_DOWN and not each.staged and not each.shadow]
    answers_s = [each.acknowledged_after_s for each in calls if each.outcome != "test"]
    estimates = {
        "sensitivity": exact_intervals.share(len(caught), len(falls)),
        "time_to_alarm_s": exact_intervals.median([fall.time_to_alarm_s for fall in caught]),
        "time_to_answer_s": exact_intervals.median(
            [math.inf if each is None else each for each in answers_s]
        ),
        "false_alarms_a_week": exact_intervals.rate(false, watched_h / WEEK_H),
        "false_or_no_outcome_a_week": exact_intervals.rate(false + doubtful, watched_h / WEEK_H),
    }
    return {
        "first_watched": stamp(min((start_s for start_s, _ in watched), default=None)),
        "last_watched": stamp(max((end_s for _, end_s in watched), default=None)),
        "watched_h": round(watched_h, 2),
        "occupied_h": round(sum(room.occupied_s for room in rooms) / 3600, 2),
        "falls_caught": len(caught),
        "falls_missed": len(falls) - len(caught),
        "falls_to_check": sum(fall.needs_checking for fall in falls),
        "alarms": len(alarms),
        "false_alarms": false,
        "no_outcome": doubtful,
        "tests": outcomes.count("test"),
        "in_shadow": sum(alarm.shadow for alarm in alarms),
        "calls": len(answers_s),
        "calls_unanswered": answers_s.count(None),
        "changes": sum(len(room.setups[1:]) for room in rooms),
        **{name: estimate._asdict() for name, estimate in estimates.items()},
    }


def _fall(fall: KnownFall, watched: Sequence[Span]) -> dict[str, Any]:
    reports = (each for each in fall.incidents if each.type == "MISSED_FALL")
    incident, at_s = fall.alarm or next(reports, fall.incidents[0]), fall.incidents[0].raised_s
    return {
        "incident": incident.id,
        "type": incident.type,
        "title": incident.kind.title,
        "at": stamp(at_s),
        "caught": fall.alarm is not None,
        "time_to_alarm_s": fall.time_to_alarm_s if math.isfinite(fall.time_to_alarm_s) else None,
        "watched": overlap_s(watched, at_s - 1, at_s + 1) > 0,
        "needs_checking": fall.needs_checking,
    }


def _setups(incidents: Sequence[Incident]) -> list[dict[str, Any]]:
    """Each run of incidents that one version, model and set of settings raised."""
    setups, earlier = [], None
    for origin, run in groupby((each for each in incidents if each.raised_by), lambda each: each.raised_by):
        assert origin
        raised, settings = list(run), origin["settings"]
        earlier = settings if earlier is None else earlier
        alarms = [each for each in raised if each.type in RADAR_ALARMS and not each.is_of_a_pause]
        keys = sorted(key for key in {*earlier, *settings} if earlier.get(key) != settings.get(key))
        setups.append(
            {
                **origin,
                "since": stamp(raised[0].raised_s),
                "changed": [{"key": key, "from": earlier.get(key), "to": settings.get(key)} for key in keys],
                "alarms": len(alarms),
                "false_alarms": sum(each.outcome == "no_fall" for each in alarms),
            }
        )
        earlier = settings
    return setups
