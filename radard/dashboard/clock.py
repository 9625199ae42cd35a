"""Dates come from the wall clock; intervals from the monotonic one."""

from __future__ import annotations

import time
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple, Sequence

import numpy as np
import tzlocal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from radard.common.errors import InputError
from radard.mqtt.topics import rfc3339

DAY_S = 24 * 3600


class Now(NamedTuple):
    unix_s: float
    monotonic_s: float


def read_clocks() -> Now:
    return Now(time.time(), time.monotonic())


def stamp(unix_s: float | None) -> str | None:
    return None if unix_s is None else rfc3339(unix_s)


def home_zone(name: str | None) -> ZoneInfo:
    unnamed = "UTC" if time.timezone == 0 and not time.daylight else ""  # never a guess
    try:
        return ZoneInfo(name or tzlocal.get_localzone_name() or unnamed)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError("dashboard.timezone: give the home's time zone, such as Europe/London") from error


def local_hour_s(day: date, hour: int, zone: tzinfo) -> float:
    """When the home's clocks show `hour` on `day`; -2 is 22:00 the evening before."""
    return (datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(hours=hour)).timestamp()


def local_times(times_s: Sequence[float], zone: tzinfo) -> tuple[list[str], list[int]]:
    """Each as "2026-06-15 12:00:00" on the home's clocks, and their offset from UTC then, in seconds."""

    def offsets_at(instants_s: np.ndarray) -> np.ndarray:
        moments = (datetime.fromtimestamp(each, zone) for each in instants_s.tolist())
        return np.array([(each.utcoffset() or timedelta()).total_seconds() for each in moments], np.int64)

    whole_s = np.floor(np.add(times_s, 5e-7)).astype(np.int64)  # as `datetime`, which rounds to microseconds
    days, day_of = np.unique(whole_s // DAY_S, return_inverse=True)
    offsets_s = offsets_at(days * DAY_S)[day_of]
    on_a_change = offsets_s != offsets_at((days + 1) * DAY_S)[day_of]
    offsets_s[on_a_change] = offsets_at(whole_s[on_a_change])
    texts = (whole_s + offsets_s).astype("datetime64[s]").astype("S19").tolist()
    return [each.decode().replace("T", " ") for each in texts], offsets_s.tolist()
