"""How the BGT60TR13C's sequencer rounds a profile, in cycles of its clock (data sheet V2.4.9, section 4)."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from radard.sensor.profile import RadarProfile

CLOCK_HZ = 80e6
PLL_STEP_HZ = 640e6 / 2**20
PLL_ZERO_HZ = 96 * 640e6
MAX_RAMP_TICKS = 16383
TICK_CYCLES = 8

# These follow from the fixed delays in CCR0 to CCR3 and MAIN.
RAMP_LEAD_CYCLES = 150  # from the ramp's start to the transmitter's
SAMPLING_DELAY_CYCLES = 249  # from the transmitter's start to the first sample
CHIRP_OVERHEAD_CYCLES = 217
WAKE_UP_CYCLES = (0, 4167, 84050)  # from each power mode: on, idle, deep sleep


class Gap(NamedTuple):
    """A pause in a power mode, set by a timer."""

    mode: int
    ticks: int
    exponent: int

    @property
    def cycles(self) -> int:
        timer = TICK_CYCLES * (self.ticks << self.exponent) + self.exponent + 3 if self.ticks else 1
        return WAKE_UP_CYCLES[self.mode] + timer


def nearest_gap(cycles: int) -> Gap:
    """In the deepest sleep that there is time to wake from."""
    mode = sum(cycles >= wake_up for wake_up in WAKE_UP_CYCLES[1:])
    timer = cycles - WAKE_UP_CYCLES[mode]
    if timer < 7:
        return Gap(mode, 0, 0)
    counts = {power: _rounded((timer - power - 3) / (TICK_CYCLES << power)) for power in range(31, -1, -1)}
    gaps = (Gap(mode, min(max(count, 1), 255), power) for power, count in counts.items())
    return min(gaps, key=lambda gap: abs(gap.cycles - cycles))


class Timing:
    """Also of a profile that breaks a limit: a wanted gap is negative where its period is too short."""

    def __init__(self, profile: RadarProfile) -> None:
        self.adc_divider = _cycles(1 / profile.sample_rate_hz)
        self.sampling_cycles = profile.samples_per_chirp * self.adc_divider
        self.transmit_cycles = self.sampling_cycles + SAMPLING_DELAY_CYCLES
        self.ramp_ticks = math.ceil((self.transmit_cycles + RAMP_LEAD_CYCLES) / TICK_CYCLES)
        self.start_steps = _pll_steps(profile.start_frequency_hz)
        sweep_steps = _pll_steps(profile.end_frequency_hz) - self.start_steps
        self.steps_per_cycle = _rounded(sweep_steps / self.transmit_cycles)

        self.busy_cycles = TICK_CYCLES * self.ramp_ticks + CHIRP_OVERHEAD_CYCLES
        self.wanted_chirp_gap_cycles = _cycles(profile.chirp_period_s) - self.busy_cycles
        self.chirp_gap = nearest_gap(self.wanted_chirp_gap_cycles)
        self.chirp_cycles = self.busy_cycles + self.chirp_gap.cycles
        self.burst_cycles = (profile.chirps_per_frame - 1) * self.chirp_cycles + self.busy_cycles
        self.wanted_frame_gap_cycles = _cycles(profile.frame_period_s) - self.burst_cycles
        self.frame_gap = nearest_gap(self.wanted_frame_gap_cycles)
        self.frame_cycles = self.burst_cycles + self.frame_gap.cycles

    @property
    def slope_hz_s(self) -> float:
        return self.steps_per_cycle * PLL_STEP_HZ * CLOCK_HZ


def with_achieved_timing(profile: RadarProfile) -> RadarProfile:
    """What the chip makes of the sweep and the periods. Ranges, speeds and times are taken from this."""
    timing = Timing(profile)
    start_hz = PLL_ZERO_HZ + timing.start_steps * PLL_STEP_HZ
    return replace(
        profile,
        start_frequency_hz=start_hz,
        end_frequency_hz=start_hz + timing.steps_per_cycle * timing.transmit_cycles * PLL_STEP_HZ,
        sample_rate_hz=CLOCK_HZ / timing.adc_divider,
        chirp_period_s=timing.chirp_cycles / CLOCK_HZ,
        frame_period_s=timing.frame_cycles / CLOCK_HZ,
    )


def _pll_steps(frequency_hz: float) -> int:
    return _rounded((frequency_hz - PLL_ZERO_HZ) / PLL_STEP_HZ)


def _cycles(duration_s: float) -> int:
    return _rounded(min(duration_s, 3600) * CLOCK_HZ)  # so that an absurd value is refused, not infinite


def _rounded(value: float) -> int:
    return math.floor(value + 0.5)
