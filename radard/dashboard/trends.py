"""Daily figures for one resident, and how the last week compares with their own usual range."""

from __future__ import annotations

import math
import statistics
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, tzinfo
from itertools import takewhile
from typing import Any, NamedTuple, Sequence

from radard.dashboard.clock import local_hour_s

NIGHT_HOURS = (-2, 6)  # a day's night is the one that ends on its morning: 22:00 to 06:00
WATCHED_SHARE = 0.9
RECENT_DAYS, RECENT_NEEDS_DAYS = 7, 3
USUAL_DAYS, USUAL_NEEDS_DAYS = 28, 7
RUN_DAYS = 3  # this many in a row outside the usual range are a change, whatever the week's median
VISIT_BRIDGES_GAP_S = 600
RESUMED_VISIT_S = 60  # a room that regains its sight takes a moment to find that nobody is there


class Metric(NamedTuple):
    key: str
    title: str
    unit: str
    summed_label: str | None = None
    at_night: bool = False
    adds_up: bool = True  # so that part of a day gives a lower bound


METRICS = (
    Metric("visits", "Visits", ""),
    Metric("night_visits", "Night visits", "", at_night=True),
    Metric("seated_min", "Time seated", "min", "REST"),
    Metric("stand_up_s", "Time to stand up", "s", adds_up=False),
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
    night_unwatched_s: float
    night_is_over: bool
    figures: dict[str, Figure]


def seen_visits(
    visits: Sequence[tuple[float, float | None]], watched: Sequence[tuple[float, float]], now_s: float
) -> list[tuple[float, float | None]]:
    """Cuts the long gaps out of each visit: a room that is blind or offline cannot say that one ended."""
    seen: list[tuple[float, float | None]] = []
    for start_s, end_s in visits:
        last_s = now_s if end_s is None else end_s
        pieces = [[start_s, start_s]]
        for from_s, until_s in [*_clipped(watched, start_s, last_s), (last_s, last_s)]:
            if from_s - pieces[-1][1] > VISIT_BRIDGES_GAP_S:
                pieces.append([from_s, until_s])
            pieces[-1][1] = until_s
        seen += [
            (from_s, end_s if until_s == last_s else until_s)
            for from_s, until_s in pieces
            if from_s == start_s or until_s - from_s >= RESUMED_VISIT_S
        ]
    return seen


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
    unwatched_s = max(0.0, min(end_s, now_s) - start_s - watched_s)
    night_unwatched_s = max(0.0, min(dawn_s, now_s) - dusk_s - night_watched_s)
    return Day(day, watched_s, unwatched_s, night_unwatched_s, now_s >= dawn_s, figures)


def compare(metric: Metric, days: Sequence[Day]) -> dict[str, Any]:
    """`days` end with today. The usual range stops where the last week starts, so a change stands out."""
    *figures, today = (day.figures[metric.key] for day in days)
    usual = _usual_range(metric, figures[-RECENT_DAYS - USUAL_DAYS : -RECENT_DAYS])
    is_over = metric.at_night and days[-1].night_is_over
    # Today, or a day with gaps, counts as soon as it is above the range: the rest could only add to it.
    ceiling = usual[1] if usual and metric.adds_up else math.inf
    week = [
        figure.value
        for figure in (*figures[-RECENT_DAYS:], Figure(today.value, today.watched and is_over))
        if figure.value is not None and (figure.watched or figure.value > ceiling)
    ][-RECENT_DAYS:]
    typical = round(statistics.median(week), 1) if len(week) >= RECENT_NEEDS_DAYS else None
    verdict, run = None, 0
    if usual is not None and typical is not None:
        sides = [_side(value, usual) for value in reversed(week)]
        in_a_row = len(list(takewhile(lambda side: side == sides[0] != "usual", sides)))
        if in_a_row >= RUN_DAYS:
            run, typical = in_a_row, round(statistics.median(week[-in_a_row:]), 1)
        verdict = _side(typical, usual)
    return {
        "recent": typical,
        "usual": usual,
        "verdict": verdict,
        "run": run,
        "today_is_over": is_over,
        "unwatched_s": [round(day.night_unwatched_s if metric.at_night else day.unwatched_s) for day in days],
    }


def _usual_range(metric: Metric, figures: Sequence[Figure]) -> tuple[float, float] | None:
    values = [figure.value for figure in figures if figure.watched and figure.value is not None]
    if len(values) < USUAL_NEEDS_DAYS:
        return None
    deciles = statistics.quantiles(values, n=10, method="inclusive")
    digits = 1 if metric.unit else 0
    return round(deciles[0], digits), round(deciles[-1], digits)


def _side(value: float, usual: tuple[float, float]) -> str:
    shown = round(value, 1)  # as the range is
    return "below" if shown < usual[0] else "above" if shown > usual[1] else "usual"


def _figure(value: float | None, watched_s: float, start_s: float, end_s: float, now_s: float) -> Figure:
    """Zero is a finding only where the room was watched. What did get through counts anyway."""
    share = watched_s / max(min(end_s, now_s) - start_s, 1.0)
    watched = share >= WATCHED_SHARE
    return Figure(None if value is None or (value == 0 and not watched) else round(value, 2), watched)


def _starting_in(rows: Sequence[Any], start_s: float, end_s: float) -> Sequence[Any]:
    return rows[bisect_left(rows, (start_s,)) : bisect_left(rows, (end_s,))]


def _clipped(spans: Sequence[tuple[float, float]], start_s: float, end_s: float) -> list[tuple[float, float]]:
    first = max(0, bisect_left(spans, (start_s,)) - 1)
    near = spans[first : bisect_left(spans, (end_s,))]
    return [(max(from_s, start_s), min(until_s, end_s)) for from_s, until_s in near if until_s >= start_s]


def _overlap_s(spans: Sequence[tuple[float, float]], start_s: float, end_s: float) -> float:
    return sum(until_s - from_s for from_s, until_s in _clipped(spans, start_s, end_s))
