"""The last seconds of the track and of the labels, and the questions that alerts ask of them."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import replace
from itertools import takewhile
from statistics import median
from typing import Sequence

from radard.dsp.track import Echo, Track
from radard.labels import Prediction

SPACING_S = 0.19  # faster maps are thinned, so that a count of tracks is a length of time
TRACKS_PER_S = 5
GAP_S = 1.0


class TrackHistory:
    def __init__(self, length_s: float) -> None:
        self._tracks: deque[Track] = deque(maxlen=round(length_s * TRACKS_PER_S))
        self._latest_source_t_s = float("-inf")

    def add(self, track: Track, now_s: float) -> bool:
        """Whether the track was kept. It is filed under `now_s`, the time that alerts run on."""
        if 0 <= track.t_s - self._latest_source_t_s < SPACING_S:
            return False
        self._latest_source_t_s = track.t_s
        if self._tracks and (unwatched_s := now_s - self._tracks[0].t_s) > GAP_S:
            # Upright before an outage and on the floor after it is a descent, however long it lasted.
            shifted = [replace(each, t_s=each.t_s + unwatched_s - 1 / TRACKS_PER_S) for each in self._tracks]
            self._tracks = deque(shifted, self._tracks.maxlen)
        self._tracks.appendleft(replace(track, t_s=now_s))
        return True

    def between(self, start_s: float, end_s: float = float("inf")) -> list[Track]:
        """Newest first."""
        return [t for t in takewhile(lambda track: track.t_s > start_s, self._tracks) if t.t_s <= end_s]

    def bodies(self, start_s: float, end_s: float = float("inf")) -> list[Echo]:
        return [track.body for track in self.between(start_s, end_s) if track.body]

    def movers(self, start_s: float, end_s: float = float("inf")) -> list[Echo]:
        return [track.mover for track in self.between(start_s, end_s) if track.mover and track.moving]


class LabelHistory:
    def __init__(self, length_s: float) -> None:
        self._length_s = length_s
        self._predictions: deque[Prediction] = deque()

    def add(self, prediction: Prediction, now_s: float) -> None:
        self._predictions.appendleft(Prediction(now_s, prediction.probabilities))
        while self._predictions[-1].t_s < now_s - self._length_s:
            self._predictions.pop()

    def belief(self, labels: Sequence[str], start_s: float, end_s: float) -> float:
        """The mean probability of any of `labels`; 0 unless labels came for most of that time."""
        recent = [p for p in takewhile(lambda p: p.t_s > start_s, self._predictions) if p.t_s <= end_s]
        if not recent or recent[0].t_s - recent[-1].t_s < 0.7 * (end_s - start_s):
            return 0.0
        return sum(p.probabilities.get(label, 0.0) for p in recent for label in labels) / len(recent)

    def seconds_of(self, label: str, start_s: float) -> float:
        """Time since `start_s`, weighed by the label's probability."""
        recent = list(takewhile(lambda p: p.t_s > start_s, self._predictions))
        steps = zip(recent, recent[1:])
        return sum(min(p.t_s - before.t_s, 1.0) * p.probabilities.get(label, 0.0) for p, before in steps)


def typical(echoes: Sequence[Echo]) -> Echo:
    """The median of each field."""
    heights_m = [echo.height_m for echo in echoes if echo.height_m is not None]
    return Echo(
        median([echo.level_db for echo in echoes]),
        median([echo.range_m for echo in echoes]),
        median([echo.x_m for echo in echoes]),
        median([echo.y_m for echo in echoes]),
        median(heights_m) if heights_m else None,
        median([echo.speed_m_s for echo in echoes]),
    )


def is_one_body(echoes: Sequence[Echo]) -> bool:
    """A body stays together from one map to the next, where splashes jump about."""
    steps_m = sorted(
        math.hypot(a.ground_distance_m(b), (a.height_m or 0) - (b.height_m or 0))
        for a, b in zip(echoes, echoes[1:])
    )
    return bool(steps_m) and steps_m[len(steps_m) * 3 // 5] < 0.35


def height_m(echo: Echo) -> float:
    """Not a number where there is no height, so that no comparison holds."""
    return math.nan if echo.height_m is None else echo.height_m
