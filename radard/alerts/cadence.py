"""Alerts count tracks as time, so they get five a second, however long a model's maps are."""

from __future__ import annotations

from dataclasses import replace

from radard.alerts.history import TRACKS_PER_S
from radard.dsp.track import Track


class Cadence:
    def __init__(self, map_period_s: float) -> None:
        self._tracks_per_map = map_period_s * TRACKS_PER_S
        self._owed = 0.0

    def __call__(self, track: Track) -> list[Track]:
        """None, this one, or several like it that end with it."""
        self._owed += self._tracks_per_map
        count = int(self._owed + 1e-6)
        self._owed -= count
        backs_s = [(self._owed + back) / TRACKS_PER_S for back in reversed(range(count))]
        return [replace(track, t_s=track.t_s - back_s) if back_s > 1e-6 else track for back_s in backs_s]
