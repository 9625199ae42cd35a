"""The last seconds of the track, and the questions that alerts ask of them."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from itertools import takewhile
from statistics import median
from typing import Sequence

from radard.dsp.track import Echo, Track

SPACING_S = 0.19  # faster maps are thinned, so that a count of tracks is a length of time
TRACKS_PER_S = 5


class TrackHistory:
    def __init__(self, length_s: float) -> None:
        self._tracks: deque[Track] = deque(maxlen=round(length_s * TRACKS_PER_S))
        self._latest_source_t_s = float("-inf")

    def add(self, track: Track, now_s: float) -> bool:
        """Whether the track was kept. It is filed under `now_s`, the time that alerts run on."""
        if 0 <= track.t_s - self._latest_source_t_s < SPACING_S:
            return False
        self._latest_source_t_s = track.t_s
        self._tracks.appendleft(replace(track, t_s=now_s))
        return True

    def since(self, start_s: float) -> list[Track]:
        """Newest first."""
        return list(takewhile(lambda track: track.t_s > start_s, self._tracks))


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
