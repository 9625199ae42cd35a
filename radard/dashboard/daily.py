"""A resident's daily figures, and whether the room was watched well enough for each."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from datetime import date, tzinfo
from typing import NamedTuple, Sequence

import numpy as np

from radard.dashboard.clock import local_hour_s
from radard.dashboard.cusum import Sensitivity
from radard.dashboard.visits import Records, Span, merged

DAY_HOURS = (0, 24)
NIGHT_HOURS = (-2, 6)  # a day's night is the one that ends on its morning: 22:00 to 06:00
MOST_MISSED_SHARE = 0.1
ROUTINE_DAYS = 28  # the days before, which tell at what times the resident does a thing
SLOTS = 96  # of a day or a night


class Metric(NamedTuple):
    key: str
    title: str
    unit: str
    label: str | None = None  # of the episodes that it is made of; without one it counts visits
    at_night: bool = False
    adds_up: bool = True  # so that part of a day gives a lower bound
    # All of a resident's charts share one false flag a quarter, and more night visits get most of it.
    sensitivity: Sensitivity = Sensitivity(7.5, 7.5, 0.25)


METRICS = (
    Metric("visits", "Visits", "", sensitivity=Sensitivity(4.25, 6, 0.5, is_count=True)),
    Metric(
        "night_visits", "Night visits", "", at_night=True, sensitivity=Sensitivity(3, 6, 0.5, is_count=True)
    ),
    Metric("seated_min", "Time seated", "min", "REST", sensitivity=Sensitivity(6, 7.5, 0.25)),
    Metric(
        "stand_up_s", "Time to stand up", "s", "STAND", adds_up=False, sensitivity=Sensitivity(7, 7.5, 0.25)
    ),
    Metric("washing_min", "Washing", "min", "FACE"),
    Metric("teeth_min", "Brushing teeth", "min", "TEETH"),
    Metric("hair_min", "Brushing hair", "min", "HAIR"),
    Metric("dressing_min", "Dressing", "min", "DRESS"),
)


class Figure(NamedTuple):
    value: float | None  # None: unwatched, or nothing to measure
    watched: bool  # for nearly all of its period, and of the times at which the resident does it


@dataclass(frozen=True)
class Day:
    day: date
    watched_s: float
    unwatched_s: float
    night_unwatched_s: float
    is_over: bool
    night_is_over: bool
    figures: dict[str, Figure]


class _Periods:
    """A run of days or of nights, each cut into slots."""

    def __init__(
        self, dates: Sequence[date], hours: tuple[int, int], records: Records, zone: tzinfo, now_s: float
    ) -> None:
        starts_s, ends_s = ([local_hour_s(day, hour, zone) for day in dates] for hour in hours)
        self._edges_s = np.linspace(starts_s, ends_s, SLOTS + 1, axis=1)
        passed_s = np.minimum(self._edges_s, now_s)
        watched_s = _covered_s(records.watched, passed_s)
        self._missed_s = np.minimum(
            np.diff(passed_s) - watched_s + _covered_s(records.paused, passed_s), np.diff(passed_s)
        )
        self._passed_s = np.diff(passed_s).sum(1)
        self.watched_s = watched_s.sum(1).round(3)
        self.unwatched_s = np.maximum(self._passed_s - self.watched_s, 0).round(3)
        self.is_over = self._edges_s[:, -1] <= now_s

    def figures(self, metric: Metric, records: Records) -> list[Figure]:
        """Zero is a finding only where the room was watched. What did get through counts anyway."""
        if metric.label is None:
            events = [(start_s, 1.0) for start_s, _ in records.visits]
        else:
            unit_s = 60 if metric.unit == "min" else 1
            episodes = (each for each in records.episodes if each[2] == metric.label)
            events = [(start_s, (end_s - start_s) / unit_s) for start_s, end_s, _ in episodes]
        times_s, amounts = np.reshape(events, (-1, 2)).T
        before = np.searchsorted(times_s, self._edges_s)
        by_slot = np.diff(np.append(0, amounts.cumsum())[before])
        values: list[float | None] = by_slot.sum(1).round(2).tolist()
        if metric.label is None:
            values = np.diff(before).sum(1).tolist()
        elif not metric.adds_up:
            of_days = (amounts[first:last].tolist() for first, last in before[:, [0, -1]])
            values = [round(statistics.median(each), 2) if each else None for each in of_days]
        return [
            Figure(value if value or is_watched else None, is_watched)
            for value, is_watched in zip(values, self._were_watched(by_slot).tolist())
        ]

    def _were_watched(self, by_slot: np.ndarray) -> np.ndarray:
        """Two hours are little of a day, but may be all of the morning wash."""
        routine = by_slot.cumsum(0) - by_slot
        routine[ROUTINE_DAYS:] -= routine[:-ROUTINE_DAYS].copy()
        missed = (routine * self._missed_s / np.diff(self._edges_s)).sum(1)
        saw_the_routine = missed.round(6) <= MOST_MISSED_SHARE * routine.sum(1).round(6)
        return saw_the_routine & (self.unwatched_s < MOST_MISSED_SHARE * self._passed_s)


def summarise_days(dates: Sequence[date], records: Records, zone: tzinfo, now_s: float) -> list[Day]:
    """`dates` follow one another."""
    days, nights = (_Periods(dates, hours, records, zone, now_s) for hours in (DAY_HOURS, NIGHT_HOURS))
    figures = {each.key: (nights if each.at_night else days).figures(each, records) for each in METRICS}
    columns = (days.watched_s, days.unwatched_s, nights.unwatched_s, days.is_over, nights.is_over)
    return [
        Day(day, *row, figures={key: each[index] for key, each in figures.items()})  # type: ignore[misc]
        for index, (day, *row) in enumerate(zip(dates, *(column.tolist() for column in columns)))
    ]


def _covered_s(spans: Sequence[Span], edges_s: np.ndarray) -> np.ndarray:
    """How much of the time between each two edges lies in a span."""
    ends_s = np.reshape(merged(spans) or [(0.0, 0.0)], (-1, 2))
    so_far_s = np.diff(ends_s).cumsum()
    at_ends_s = np.column_stack([np.append(0, so_far_s[:-1]), so_far_s])
    return np.diff(np.interp(edges_s, ends_s.ravel(), at_ends_s.ravel()))
