"""What the BGT60TR13C can do and radard can use, as named checks."""

from __future__ import annotations

from typing import Callable, NamedTuple

from radard.radar.profile import RadarProfile

ADC_CLOCK_HZ = 80e6  # the sample rate is rounded to a whole fraction of this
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


def _shortest_chirp_s(p: RadarProfile) -> float:
    ticks_per_sample = round(ADC_CLOCK_HZ / max(p.sample_rate_hz, 1))
    return p.samples_per_chirp * ticks_per_sample / ADC_CLOCK_HZ + CHIRP_OVERHEAD_S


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
        "chirp fits its period",
        f"samples_per_chirp / sample_rate_hz + {CHIRP_OVERHEAD_S:g} <= chirp_period_s",
        lambda p: f"{_shortest_chirp_s(p):g} > {p.chirp_period_s:g}",
        lambda p: _shortest_chirp_s(p) <= p.chirp_period_s,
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
