"""A room's history as CSV files for a spreadsheet. Times are the home's, with their offset."""

from __future__ import annotations

import csv
import io
from datetime import datetime
from itertools import dropwhile
from typing import Any, Callable, Iterator, Sequence

from radard.dashboard.history import RoomHistory
from radard.dashboard.trends import METRICS

Rows = Iterator[Sequence[Any]]
FORMULA_STARTS = ("=", "+", "-", "@")


def _days(history: RoomHistory, day_count: int) -> Rows:
    yield ("date", "watched_h", "unwatched_h", *(metric.key for metric in METRICS))
    days = history.days(day_count)
    # From the first day of which anything is known.
    for day in dropwhile(lambda day: not (day.watched_s or any(map(any, day.figures.values()))), days):
        hours = (round(day.watched_s / 3600, 2), round(day.unwatched_s / 3600, 2))
        yield (day.day, *hours, *(day.figures[metric.key].value for metric in METRICS))


def _incidents(history: RoomHistory, _day_count: int) -> Rows:
    details = ("acknowledged_after_s", "first_acknowledged_by", "resolved_by", "staged")
    yield ("incident", "type", "raised", "ended", *details)
    for incident in reversed(history.incidents()):
        times = (_local(history, incident.raised_s), _local(history, incident.ended_s))
        yield (incident.id, incident.type, *times, *map(incident.view().get, details))


def _episodes(history: RoomHistory, _day_count: int) -> Rows:
    yield ("label", "start", "duration_s")
    for start_s, end_s, label in history.episodes():
        yield (label, _local(history, start_s), round(end_s - start_s, 1))


def _actions(history: RoomHistory, _day_count: int) -> Rows:
    yield ("time", "action", "incident", "by")
    for at_s, *rest in history.actions():
        yield (_local(history, at_s), *rest)


TABLES: dict[str, Callable[[RoomHistory, int], Rows]] = {
    "days": _days,
    "incidents": _incidents,
    "episodes": _episodes,
    "actions": _actions,
}


def to_csv(history: RoomHistory, table: str, day_count: int) -> bytes:
    text = io.StringIO()
    # All text is quoted: some spreadsheets would start a new cell at a semicolon or a tab.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_as_text(cell) for cell in row] for row in TABLES[table](history, day_count))
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell


def _local(history: RoomHistory, unix_s: float | None) -> str | None:
    if unix_s is None:
        return None
    return datetime.fromtimestamp(unix_s, history.zone).isoformat(timespec="seconds")
