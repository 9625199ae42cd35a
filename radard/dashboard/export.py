"""Rooms' history as CSV files for a spreadsheet. Times are the home's, in the form that it reads as times."""

from __future__ import annotations

import json
from datetime import datetime, tzinfo
from itertools import dropwhile
from typing import Any, Callable, Iterable, Iterator, Sequence

from radard.common.spreadsheet import as_csv
from radard.dashboard.clock import local_times
from radard.dashboard.daily import METRICS
from radard.dashboard.history import RoomHistory
from radard.dashboard.incident import OUTCOMES, Incident

Rows = Iterator[Sequence[Any]]
_TIME = "%Y-%m-%d %H:%M:%S"
LABEL_WORDS = {
    **{
        "DRESS": "Dressing",
        "FACE": "Washing",
        "HAIR": "Brushing hair",
        "TEETH": "Brushing teeth",
        "WALK": "Walking",
    },
    **{"SIT": "Sitting down", "REST": "Seated", "STAND": "Standing up", "OTHER": "Other activity"},
    **{"LYD": "Lying down", "FLOOR": "On the floor", "GTU": "Getting up"},
}


def _days(history: RoomHistory, day_count: int) -> Rows:
    days = history.routine.days(day_count)
    # From the first day of which anything is known.
    for day in dropwhile(lambda day: not (day.watched_s or any(map(any, day.figures.values()))), days):
        hours = (round(day.watched_s / 3600, 2), round(day.unwatched_s / 3600, 2))
        yield (day.day, *hours, *(day.figures[metric.key].value for metric in METRICS))


def _incidents(history: RoomHistory, _day_count: int) -> Rows:
    for each in reversed(history.incidents()):
        yield (
            *(each.id, each.type, each.kind.title),
            *(_local(history, each.raised_s), _local(history, each.ended_s), _offset(history, each.raised_s)),
            *(each.duration_s, _paged(history, each), each.acknowledged_after_s, each.first_acknowledged_by),
            *(each.resolved_by, each.attended_by, OUTCOMES.get(each.outcome or ""), each.note, each.staged),
            each.end_seen if each.ended_s and each.is_about_a_person else None,
            *(each.shadow, *_origin(each)),
        )


def _actions(history: RoomHistory, _day_count: int) -> Rows:
    for incident_id, each in history.actions():
        yield (
            *(_local(history, each.at_s), _offset(history, each.at_s), each.action, incident_id, each.by),
            *(each.via, OUTCOMES.get(each.outcome or ""), each.note),
        )


TABLES: dict[str, tuple[Callable[[RoomHistory, int], Rows], Sequence[str]]] = {
    "days": (_days, ("date", "watched_h", "unwatched_h", *(metric.key for metric in METRICS))),
    "incidents": (
        _incidents,
        (
            *("incident", "type", "what", "raised", "ended", "zone", "duration_s", "paged"),
            *("acknowledged_after_s", "first_acknowledged_by", "resolved_by", "who_came", "outcome", "note"),
            "staged",
        ),
    ),
    "actions": (_actions, ("time", "zone", "action", "incident", "by")),
}
EPISODE_HEADS = ("label", "what", "start", "zone", "duration_s")
# These follow `site` and `room`, so that no earlier column changes its place.
LAST_HEADS = {
    "incidents": ("end_seen", "shadow", "version", "model", "settings"),
    "actions": ("via", "outcome", "note"),
}


def to_csv(rooms: Iterable[tuple[str, RoomHistory]], table: str, day_count: int) -> Iterator[bytes]:
    """Each room comes with its display name, and gives one piece, since a large home's is 100 MB."""
    heads = EPISODE_HEADS if table == "episodes" else TABLES[table][1]
    unsent = as_csv([[*heads, "site", "room", *LAST_HEADS.get(table, ())]])
    for name, history in rooms:
        if table == "episodes":
            lines = _episode_lines(history, name)
        else:
            rows = TABLES[table][0](history, day_count)
            lines = _lines((*row[: len(heads)], history.site, name, *row[len(heads) :]) for row in rows)
        yield unsent + lines.encode()
        unsent = b""
    yield unsent


def _episode_lines(history: RoomHistory, name: str) -> str:
    """A room has 20,000 a year, so each text is quoted once, and the times are written all together."""
    episodes = history.episodes()
    if not episodes:
        return ""
    starts_s, labels = [each[0] for each in episodes], {each[2] for each in episodes}
    times, offsets_s = local_times(starts_s, history.zone)
    words = {each: _lines([(each, LABEL_WORDS.get(each, each))]).rstrip() for each in labels}
    zones = {each: _offset(history, at_s) for each, at_s in dict(zip(offsets_s, starts_s)).items()}
    room = _lines([(history.site, name)])
    return "".join(
        f'{words[label]},"{time}","{zones[offset_s]}",{end_s - start_s:.1f},{room}'
        for (start_s, end_s, label), time, offset_s in zip(episodes, times, offsets_s)
    )


def _lines(rows: Iterable[Sequence[Any]]) -> str:
    return as_csv(rows).decode("utf-8-sig")


def pilot_csv(report: dict[str, Any], zone: tzinfo) -> bytes:
    """A row for each room, and a last one for all. An estimate is followed by the ends of its interval."""
    rows = []
    every_setup = [each for room in report["rooms"] for each in room["setups"]]
    in_all = {**report["all"], "site": None, "name": "All rooms", "setups": every_setup}
    rooms: list[dict[str, Any]] = [*report["rooms"], in_all]
    for room in rooms:
        row = {"site": room["site"], "room": room["name"]}
        for name in report["all"]:
            if isinstance(cell := room[name], dict):
                row.update({name: cell["value"], f"{name}_low": cell["low"], f"{name}_high": cell["high"]})
            elif isinstance(cell, str):
                row[name] = f"{datetime.fromisoformat(cell.replace('Z', '+00:00')).astimezone(zone):{_TIME}}"
            else:
                row[name] = cell
        for name in ("version", "model"):
            row[f"{name}s"] = "; ".join(dict.fromkeys(each[name] for each in room["setups"]))
        rows.append(row)
    return as_csv([rows[0].keys(), *(row.values() for row in rows)])


def _origin(incident: Incident) -> Sequence[str | None]:
    origin = incident.raised_by
    return (origin["version"], origin["model"], json.dumps(origin["settings"])) if origin else (None,) * 3


def _paged(history: RoomHistory, incident: Incident) -> str:
    calls = (page for page in incident.pages if page.delivered and page.kind == "call")
    return "; ".join(dict.fromkeys(f"{page.to} at {_local(history, page.at_s)}" for page in calls))


def _local(history: RoomHistory, unix_s: float | None) -> str | None:
    return None if unix_s is None else f"{datetime.fromtimestamp(unix_s, history.zone):{_TIME}}"


def _offset(history: RoomHistory, unix_s: float) -> str:
    return f"UTC{datetime.fromtimestamp(unix_s, history.zone):%z}"
