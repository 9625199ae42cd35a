"""Dates come from the wall clock; intervals from the monotonic one."""

from __future__ import annotations

import time
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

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
