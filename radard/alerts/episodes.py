"""Turns a flickering label for each window into one episode for each finished activity."""

from __future__ import annotations

from radard.recordings.labels import TRANSITION_NEEDS_S, TRANSITIONS, Segment

NO_ACTIVITY = "EMPTY"
TAKES_OVER_S = 0.8  # from the first to the last window of a new label
MAX_SILENCE_S = 2.0  # beyond the window that any gap in the frames costs


class Episodes:
    def __init__(self, window_s: float) -> None:
        self._window_s = window_s
        self._label: str | None = None
        self._start_s = 0.0
        self._last_s = 0.0
        self._left_s: float | None = None  # the first window since the last that agreed with `_label`
        self._rival = NO_ACTIVITY
        self._rival_s = 0.0

    def on_label(self, label: str, now_s: float) -> Segment | None:
        self._last_s = now_s
        if label == self._label:
            self._left_s = None
            return None
        if self._left_s is None or label != self._rival:
            self._rival, self._rival_s = label, now_s
        if self._left_s is None:
            self._left_s = now_s
        if now_s - self._rival_s < TAKES_OVER_S - 1e-6:
            return None
        end_s = max(self._left_s - self._lag_s(label), self._start_s + TRANSITION_NEEDS_S)
        finished = self._finished(end_s)
        self._start_s = max(self._rival_s - self._lag_s(label), end_s)
        self._label, self._left_s = label, None
        return finished

    def on_tick(self, now_s: float) -> Segment | None:
        return self.finish() if now_s - self._last_s > self._window_s + MAX_SILENCE_S else None

    def finish(self) -> Segment | None:
        """Ends the current episode where it was last seen."""
        finished = self._finished(self._last_s if self._left_s is None else self._left_s)
        self._label = self._left_s = None
        return finished

    def _finished(self, end_s: float) -> Segment | None:
        if self._label is None or self._label == NO_ACTIVITY or end_s <= self._start_s:
            return None
        return Segment(self._start_s, end_s, self._label)

    def _lag_s(self, label: str) -> float:
        """How long after a change the first window shows it, by the rule of labels.window_label."""
        if label in TRANSITIONS:
            return TRANSITION_NEEDS_S
        return self._window_s - TRANSITION_NEEDS_S if self._label in TRANSITIONS else self._window_s / 2
