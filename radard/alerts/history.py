"""The last seconds of the track and of the labels, and the questions that alerts ask of them."""

from __future__ import annotations

import math
from bisect import bisect_right
from typing import Generic, Sequence, TypeVar

from radard.alerts.reader import ROWS_PER_STEP
from radard.alerts.track_reader import Odds
from radard.dsp.track import Echo, Track
from radard.labels import Prediction

TRACKS_PER_S = 5  # whatever the maps, so that a count of tracks is a length of time
GAP_S = 1.0
ONE_BODY_STEP_M = 0.35

Entry = TypeVar("Entry")


class _History(Generic[Entry]):
    """Entries are filed under the time that alerts run on, and come back newest first."""

    def __init__(self, length_s: float) -> None:
        self._length_s = length_s
        self._times_s: list[float] = []
        self._entries: list[Entry] = []

    def between(self, start_s: float, end_s: float = math.inf) -> list[Entry]:
        return self._entries[self._span(start_s, end_s)][::-1]

    def _span(self, start_s: float, end_s: float) -> slice:
        return slice(bisect_right(self._times_s, start_s), bisect_right(self._times_s, end_s))

    def _file(self, entry: Entry, now_s: float) -> None:
        self._times_s.append(now_s)
        self._entries.append(entry)
        expired = self._span(-math.inf, now_s - self._length_s)
        del self._times_s[expired], self._entries[expired]


class TrackHistory(_History[Track]):
    def add(self, track: Track, now_s: float) -> None:
        if self._entries and track.has_heights != self._entries[-1].has_heights:
            self._times_s, self._entries = [], []  # places with and without angles don't compare
        if self._times_s and (unwatched_s := now_s - self._times_s[-1]) > GAP_S:
            # Upright before an outage and on the floor after it is a descent, however long it lasted.
            self._times_s = [t_s + unwatched_s - 1 / TRACKS_PER_S for t_s in self._times_s]
        self._file(track, now_s)

    def bodies(self, start_s: float, end_s: float = math.inf) -> list[Echo]:
        return [track.body for track in self.between(start_s, end_s) if track.body]

    def movers(self, start_s: float, end_s: float = math.inf) -> list[Echo]:
        return [track.mover for track in self.between(start_s, end_s) if track.mover and track.moving]


class OddsHistory(_History[Odds]):
    def add(self, odds: Odds, now_s: float) -> None:
        self._file(odds, now_s)

    def mean(self, start_s: float, end_s: float) -> Odds:
        """Not numbers, unless odds came for most of that time."""
        recent = self.between(start_s, end_s)
        if not recent or len(recent) < 0.6 * (end_s - start_s) * TRACKS_PER_S / ROWS_PER_STEP:
            return Odds(*[math.nan] * len(Odds._fields))
        return Odds(*(sum(each) / len(recent) for each in zip(*recent)))


class LabelHistory(_History[Prediction]):
    def add(self, prediction: Prediction, now_s: float) -> None:
        self._file(prediction, now_s)

    def belief(self, labels: Sequence[str], start_s: float, end_s: float) -> float:
        """The mean probability of any of `labels`; 0 unless labels came for most of that time."""
        span = self._span(start_s, end_s)
        times_s, recent = self._times_s[span], self._entries[span]
        if not recent or times_s[-1] - times_s[0] < 0.7 * (end_s - start_s):
            return 0.0
        return sum([p.probabilities.get(label, 0.0) for p in recent for label in labels]) / len(recent)

    def seconds_of(self, label: str, start_s: float) -> float:
        """Time since `start_s`, weighed by the label's probability."""
        span = self._span(start_s, math.inf)
        times_s = self._times_s[span]
        steps = zip(times_s, times_s[1:], self._entries[span][1:])
        return sum(min(end - start, GAP_S) * p.probabilities.get(label, 0.0) for start, end, p in steps)


def quantile(values: Sequence[float], share: float = 0.5) -> float:
    return sorted(values)[int(len(values) * share)]


def typical(echoes: Sequence[Echo]) -> Echo:
    """The median of each field."""
    heights_m = [echo.height_m for echo in echoes if echo.height_m is not None]
    return Echo(
        quantile([echo.level_db for echo in echoes]),
        quantile([echo.range_m for echo in echoes]),
        quantile([echo.x_m for echo in echoes]),
        quantile([echo.y_m for echo in echoes]),
        quantile(heights_m) if heights_m else None,
        quantile([echo.speed_m_s for echo in echoes]),
    )


def step_m(a: Echo, b: Echo) -> float:
    return math.hypot(a.x_m - b.x_m, a.y_m - b.y_m, (a.height_m or 0) - (b.height_m or 0))


def is_one_body(echoes: Sequence[Echo]) -> bool:
    """A body stays together from one map to the next, where splashes jump about."""
    steps_m = [step_m(*pair) for pair in zip(echoes, echoes[1:])]
    return bool(steps_m) and quantile(steps_m, 0.6) < ONE_BODY_STEP_M


def height_m(echo: Echo) -> float:
    """Not a number where there is no height, so that no comparison holds."""
    return math.nan if echo.height_m is None else echo.height_m
