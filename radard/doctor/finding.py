"""What one check found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warn", "fail", "skip"]
    detail: str
    remedy: str | None = None


def sensor_failure(check: str, error: Exception) -> Finding:
    """A sensor's errors read "cause: advice"."""
    cause, _, advice = str(error).rpartition(": ")
    return Finding(check, "fail", cause or advice, advice if cause else "run radard doctor again")
