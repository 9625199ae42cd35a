"""What the BGT60TR13C can do and radard can use, as named checks."""

from __future__ import annotations

from typing import Callable, NamedTuple

from radard.sensor.profile import RadarProfile
from radard.sensor.timing import (
    CLOCK_HZ,
    MAX_RAMP_TICKS,
    RAMP_LEAD_CYCLES,
    SAMPLING_DELAY_CYCLES,
    TICK_CYCLES,
    Timing,
)

MAX_SLOPE_HZ_S = 400e12
MAX_SAMPLING_CYCLES = MAX_RAMP_TICKS * TICK_CYCLES - RAMP_LEAD_CYCLES - SAMPLING_DELAY_CYCLES
CHIRP_OVERHEAD_S = 7.8e-6  # the synthesiser's settling and return
FRAME_OVERHEAD_S = 80e-6


class Limit(NamedTuple):
    name: str
    formula: str
    value: Callable[[RadarProfile], object]
    holds: Callable[[RadarProfile], bool]


def _within(name: str, key: str, least: float, most: float) -> Limit:
    return Limit(
        name,
        f"{least:g} <= {key} <= {most:g}",
        lambda p: getattr(p, key),
        lambda p: least <= getattr(p, key) <= most,
    )


def _one_of(name: str, key: str, *allowed: int) -> Limit:
    return Limit(
        name, f"{key} in {list(allowed)}", lambda p: getattr(p, key), lambda p: getattr(p, key) in allowed
    )


def _sampling_s(p: RadarProfile) -> float:
    return Timing(p).sampling_cycles / CLOCK_HZ


def shortest_chirp_s(p: RadarProfile) -> float:
    return _sampling_s(p) + CHIRP_OVERHEAD_S


def slowest_sample_rate_hz(p: RadarProfile) -> float:
    """That takes a chirp's samples within the longest ramp."""
    return CLOCK_HZ / max(MAX_SAMPLING_CYCLES // p.samples_per_chirp, 1)


def _shortest_frame_s(p: RadarProfile) -> float:
    return p.chirps_per_frame * p.chirp_period_s + FRAME_OVERHEAD_S


LIMITS = (
    _within("band", "start_frequency_hz", 58e9, 63.5e9),
    _within("band", "end_frequency_hz", 58e9, 63.5e9),
    Limit(
        "rising sweep",
        "end_frequency_hz - start_frequency_hz >= 1e+08",
        lambda p: p.end_frequency_hz - p.start_frequency_hz,
        lambda p: p.end_frequency_hz - p.start_frequency_hz >= 1e8,
    ),
    _within("chirp length", "samples_per_chirp", 16, 4095),
    _within("burst length", "chirps_per_frame", 8, 1024),
    _within("ADC rate", "sample_rate_hz", 78_201, 4e6),
    Limit(
        "ramp length",
        f"samples_per_chirp / sample_rate_hz <= {MAX_SAMPLING_CYCLES / CLOCK_HZ:g}",
        _sampling_s,
        lambda p: Timing(p).ramp_ticks <= MAX_RAMP_TICKS,
    ),
    Limit(
        "ramp slope",
        f"at most {MAX_SLOPE_HZ_S / 1e12:g} MHz a microsecond: a narrower sweep, or a longer time sampling",
        lambda p: Timing(p).slope_hz_s / 1e12,
        lambda p: Timing(p).slope_hz_s <= MAX_SLOPE_HZ_S,
    ),
    Limit(
        "chirp fits its period",
        f"samples_per_chirp / sample_rate_hz + {CHIRP_OVERHEAD_S:g} <= chirp_period_s",
        lambda p: f"{shortest_chirp_s(p):g} > {p.chirp_period_s:g}",
        lambda p: shortest_chirp_s(p) <= p.chirp_period_s,
    ),
    Limit(
        "burst fits its frame",
        f"chirps_per_frame * chirp_period_s + {FRAME_OVERHEAD_S:g} <= frame_period_s",
        lambda p: f"{_shortest_frame_s(p):g} > {p.frame_period_s:g}",
        lambda p: _shortest_frame_s(p) <= p.frame_period_s,
    ),
    _within("a frame for every map", "frame_period_s", 0.005, 0.2),
    Limit(
        "antennas",
        "rx_antennas is one or more of [1, 2, 3], in that order",
        lambda p: list(p.rx_antennas),
        lambda p: bool(p.rx_antennas) and list(p.rx_antennas) == sorted({1, 2, 3} & set(p.rx_antennas)),
    ),
    _within("transmit power", "tx_power_level", 0, 31),
    _within("gain", "if_gain_db", 18, 60),
    _one_of("high-pass filter", "high_pass_hz", 20_000, 45_000, 70_000, 80_000),
    _one_of("low-pass filter", "low_pass_hz", 500_000),
)


def broken_limits(profile: RadarProfile) -> list[str]:
    """Each limit that the profile breaks, with its formula and the value found."""
    return [
        f"{limit.name} needs {limit.formula}, found {_shown(limit.value(profile))}"
        for limit in LIMITS
        if not limit.holds(profile)
    ]


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
