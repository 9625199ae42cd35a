"""Who is on the floor, and who is up again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from radard.alerts.history import TrackHistory, typical
from radard.dsp.track import Track
from radard.labels import Prediction


@dataclass(frozen=True)
class Down:
    body: int
    evidence: dict[str, Any]


@dataclass(frozen=True)
class Up:
    body: int
    evidence: dict[str, Any]


class FallWatch:
    def __init__(self) -> None:
        self.down = False
        self.descending = False
        self._body = 0
        self._history = TrackHistory(30)

    def on_track(self, track: Track, now_s: float) -> list[Down | Up]:
        self._history.add(track, now_s)
        bodies = [t.body for t in self._history.since(now_s - 5) if t.body]
        if len(bodies) < 12:
            return []
        body = typical(bodies)
        evidence = {
            "witness": "track",
            "confirmed": True,
            "degraded": False,
            "range_m": body.range_m,
            "height_m": body.height_m,
        }
        if body.height_m is None:
            return []
        if not self.down and body.height_m < 0.45:
            self.down, self._body = True, self._body + 1
            return [Down(self._body, evidence)]
        if self.down and body.height_m > 0.9:
            self.down = False
            return [Up(self._body, evidence)]
        return []

    def on_prediction(self, prediction: Prediction, now_s: float) -> list[Down | Up]:
        return []

    def on_tick(self, now_s: float) -> list[Down | Up]:
        return []

    def forget(self) -> None:
        self.down = False
        self._history = TrackHistory(30)

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {"down": self.down, "body": self._body}

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self.down, self._body = saved["down"], saved["body"]
