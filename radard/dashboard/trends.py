"""Daily figures for one resident, and how the last week compares with their own usual range."""

from __future__ import annotations

import statistics
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, tzinfo
from typing import Any, NamedTuple, Sequence

from radard.dashboard.clock import local_hour_s

NIGHT_HOURS = (-2, 6)  # a day's night is the one that ends on its morning: 22:00 to 06:00
WATCHED_SHARE = 0.9
RECENT_DAYS, RECENT_NEEDS_DAYS = 7, 3
USUAL_DAYS, USUAL_NEEDS_DAYS = 28, 7


class Metric(NamedTuple):
    key: str
    title: str
    unit: str
    summed_label: str | None = None


METRICS = (
    Metric("visits", "Visits", ""),
    Metric("night_visits", "Night visits", ""),
    Metric("seated_min", "Time seated", "min", "REST"),
    Metric("stand_up_s", "Time to stand up", "s"),
    Metric("washing_min", "Washing", "min", "FACE"),
    Metric("teeth_min", "Brushing teeth", "min", "TEETH"),
    Metric("hair_min", "Brushing hair", "min", "HAIR"),
    Metric("dressing_min", "Dressing", "min", "DRESS"),
)


class Records(NamedTuple):
    """Each list is in order of its first column."""

    watched: Sequence[tuple[float, float]]
    visits: Sequence[tuple[float, float | None]]
    episodes: Sequence[tuple[float, float, str]]


class Figure(NamedTuple):
    value: float | None  # None: unwatched, or nothing to measure
    watched: bool  # for nearly all of its period


@dataclass(frozen=True)
class Day:
    day: date
    watched_s: float
    unwatched_s: float
    figures: dict[str, Figure]


def summarise_day(day: date, records: Records, zone: tzinfo, now_s: float) -> Day:
    start_s, end_s = local_hour_s(day, 0, zone), local_hour_s(day, 24, zone)
    dusk_s, dawn_s = (local_hour_s(day, hour, zone) for hour in NIGHT_HOURS)
    durations_s = defaultdict(list)
    for began_s, ended_s, label in _starting_in(records.episodes, start_s, end_s):
        durations_s[label].append(ended_s - began_s)
    visits = len(_starting_in(records.visits, start_s, end_s))
    values: dict[str, float | None] = {
        "visits": visits,
        "stand_up_s": statistics.median(durations_s["STAND"]) if durations_s["STAND"] else None,
    }
    for metric in METRICS:
        if metric.summed_label:
            values[metric.key] = sum(durations_s[metric.summed_label]) / 60
    watched_s = _overlap_s(records.watched, start_s, end_s)
    figures = {key: _figure(value, watched_s, start_s, end_s, now_s) for key, value in values.items()}
    night_visits = len(_starting_in(records.visits, dusk_s, dawn_s))
    night_watched_s = _overlap_s(records.watched, dusk_s, dawn_s)
    figures["night_visits"] = _figure(night_visits, night_watched_s, dusk_s, dawn_s, now_s)
    return Day(day, watched_s, max(0.0, min(end_s, now_s) - start_s - watched_s), figures)


def compare(metric: Metric, days: Sequence[Day]) -> dict[str, Any]:
    """`days` end with today. The usual range stops where the last week starts, so a change stands out."""
    figures = [day.figures[metric.key] for day in days[:-1]]
    recent = _trusted(figures[-RECENT_DAYS:])
    earlier = _trusted(figures[-RECENT_DAYS - USUAL_DAYS : -RECENT_DAYS])
    typical = round(statistics.median(recent), 1) if len(recent) >= RECENT_NEEDS_DAYS else None
    usual = verdict = None
    if len(earlier) >= USUAL_NEEDS_DAYS:
        deciles = statistics.quantiles(earlier, n=10, method="inclusive")
        digits = 1 if metric.unit else 0
        usual = (round(deciles[0], digits), round(deciles[-1], digits))
    if usual is not None and typical is not None:
        verdict = "below" if typical < usual[0] else "above" if typical > usual[1] else "usual"
    return {"recent": typical, "usual": usual, "verdict": verdict}


def _figure(value: float | None, watched_s: float, start_s: float, end_s: float, now_s: float) -> Figure:
    """Zero is a finding only where the room was watched. What did get through counts anyway."""
    share = watched_s / max(min(end_s, now_s) - start_s, 1.0)
    watched = share >= WATCHED_SHARE
    return Figure(None if value is None or (value == 0 and not watched) else round(value, 2), watched)


def _trusted(figures: Sequence[Figure]) -> list[float]:
    return [figure.value for figure in figures if figure.watched and figure.value is not None]


def _starting_in(rows: Sequence[Any], start_s: float, end_s: float) -> Sequence[Any]:
    return rows[bisect_left(rows, (start_s,)) : bisect_left(rows, (end_s,))]


def _overlap_s(spans: Sequence[tuple[float, float]], start_s: float, end_s: float) -> float:
    first = max(0, bisect_left(spans, (start_s,)) - 1)
    near = spans[first : bisect_left(spans, (end_s,))]
    return sum(max(0.0, min(until_s, end_s) - max(from_s, start_s)) for from_s, until_s in near)
