"""Whether somebody is in the room. People leave by moving out, never by keeping still."""

from __future__ import annotations

from typing import Any

from radard.alerts.history import TrackHistory
from radard.dsp.track import Track


class Presence:
    def __init__(self) -> None:
        self.present = False
        self._history = TrackHistory(15)

    def on_track(self, track: Track, now_s: float, somebody_down: bool) -> None:
        if self._history.add(track, now_s):
            seen = sum(t.body is not None and t.body.level_db > 14 for t in self._history.since(now_s - 15))
            self.present = somebody_down or seen >= (3 if self.present else 8)

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {"present": self.present}

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self.present = saved["present"]
