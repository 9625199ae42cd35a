"""Times for frames that come without any."""

from __future__ import annotations

MAX_SLEW = 500e-6  # several times what two crystals differ by


class FrameClock:
    """Counts periods, because the sensor's clock is steady and arrival times are not."""

    def __init__(self) -> None:
        self._origin_s: float | None = None
        self._t_s = 0.0

    def stamp(self, arrived_s: float, period_s: float, restarted: bool) -> float:
        """Seconds since the first frame. `arrived_s` is monotonic time."""
        if self._origin_s is None:
            self._origin_s = arrived_s
            return self._t_s
        self._t_s += period_s
        behind_s = arrived_s - self._origin_s - self._t_s
        if restarted:
            self._t_s += max(1, round(behind_s / period_s)) * period_s
        else:  # closely, so that a restart counts the lost frames right
            self._t_s += min(max(behind_s, -MAX_SLEW * period_s), MAX_SLEW * period_s)
        return self._t_s
