"""The time in which falls are staged, and nobody should be paged."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

MAX_MAINTENANCE_S = 3600.0


@dataclass
class Maintenance:
    until_s: float
    until_unix_s: float
    by: str | None

    @classmethod
    def lasting(cls, duration_s: float, by: str | None, now_s: float, now_unix_s: float) -> Maintenance:
        duration_s = min(duration_s, MAX_MAINTENANCE_S)
        return cls(now_s + duration_s, now_unix_s + duration_s, by)

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {"left_s": self.until_s - now_s, "until_unix_s": self.until_unix_s, "by": self.by}

    @classmethod
    def restored(cls, saved: dict[str, Any], now_s: float, now_unix_s: float) -> Maintenance:
        """Time switched off counts, and a clock that went back ends it: in doubt, alarms are real."""
        left_s = saved["until_unix_s"] - now_unix_s
        trusted = left_s <= saved["left_s"] + 1
        return cls.lasting(left_s if trusted else 0, saved["by"], now_s, now_unix_s)
