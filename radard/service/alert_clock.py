"""The time that alerts run on, for a live sensor: the frames' own, and the monotonic clock without any."""

from __future__ import annotations

MAX_HOLD_S = 5.0  # as long as the queue of frames


class AlertClock:
    """It never goes back. Frames may be on their way, so it stands still for `hold_s` of a silence."""

    def __init__(self, started_monotonic_s: float, hold_s: float) -> None:
        self._hold_s = min(hold_s, MAX_HOLD_S)
        self._now_s = 0.0
        self._frame_offset_s: float | None = None  # from a frame's time to this clock's
        self._lead_s = -started_monotonic_s  # over the monotonic clock, by the promptest frame
        self._arrived_s = started_monotonic_s - self._hold_s

    def on_frame(self, t_s: float, monotonic_s: float) -> float:
        self._arrived_s = monotonic_s
        due_s = max(monotonic_s + self._lead_s, self._now_s)
        if self._frame_offset_s is None or t_s + self._frame_offset_s < max(
            self._now_s, due_s - self._hold_s
        ):
            self._frame_offset_s = due_s - t_s  # the frames' times have left out a silence, or begun again
        self._now_s = max(self._now_s, t_s + self._frame_offset_s)
        self._lead_s = max(self._lead_s, self._now_s - monotonic_s)
        return self._now_s

    def on_silence(self, monotonic_s: float) -> float:
        if monotonic_s - self._arrived_s >= self._hold_s:
            self._now_s = max(self._now_s, monotonic_s + self._lead_s)
        return self._now_s
