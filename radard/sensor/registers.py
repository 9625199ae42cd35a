"""The BGT60TR13C's registers for a profile (data sheet V2.4.9, section 4)."""

from __future__ import annotations

import math
from dataclasses import replace

from radard.sensor.profile import RadarProfile
from radard.sensor.timing import RAMP_LEAD_CYCLES, Gap, Timing, with_achieved_timing

ADDRESSES = {
    "MAIN": 0x00, "ADC0": 0x01, "CHIP_ID": 0x02, "PACR1": 0x04, "PACR2": 0x05, "SFCTL": 0x06,
    "SADC_CTRL": 0x07, "CSI_0": 0x08, "CSI_1": 0x09, "CSI_2": 0x0A, "CSCI": 0x0B,
    "CSDS_0": 0x0C, "CSDS_1": 0x0D, "CSDS_2": 0x0E, "CSCDS": 0x0F,
    "CSU1_0": 0x10, "CSU1_1": 0x11, "CSU1_2": 0x12, "CSC1": 0x16, "CSC2": 0x1D, "CSC3": 0x24, "CSC4": 0x2B,
    "CCR0": 0x2C, "CCR1": 0x2D, "CCR2": 0x2E, "CCR3": 0x2F,
    "PLL1_0": 0x30, "PLL1_1": 0x31, "PLL1_2": 0x32, "PLL1_3": 0x33,
    "PLL1_4": 0x34, "PLL1_5": 0x35, "PLL1_6": 0x36, "PLL1_7": 0x37,
    "PLL2_7": 0x3F, "PLL3_7": 0x47, "PLL4_7": 0x4F, "RFT1": 0x56, "UNNAMED": 0x5B, "FSTAT": 0x5F,
}  # fmt: skip

FIFO_WORDS = 8192  # of two samples each
BEST_THRESHOLD_WORDS = 1024  # few wake-ups, and most of the FIFO left to cover a late one
FAST_MODE_HZ = 25e6  # from this SPI clock on, the chip must send half a cycle early
FAST_MODE = 1 << 16

_FIXED = {
    "MAIN": 0x1E8270,  # 1 ms to wake from deep sleep
    "PACR1": 0xE967FD, "PACR2": 0x0805B4,
    "CSI_0": 0, "CSI_1": 0, "CSI_2": 0, "CSCI": 0x000BE0,  # what stays on while idle,
    "CSDS_0": 0, "CSDS_1": 0, "CSDS_2": 0, "CSCDS": 0x000B60,  # and in deep sleep
    "CSC1": 0x000490, "CSC2": 0x000480, "CSC3": 0x000480, "CSC4": 0x000480,
    "CCR0": 0x11BE0E, "CCR3": 0x787E1E,  # the delays that timing.py counts with
    "PLL1_4": 0, "PLL1_5": 0, "PLL1_6": 0,  # no falling ramp
    "PLL2_7": 0x000100, "PLL3_7": 0x000100, "PLL4_7": 0x000100,  # no other shapes
    "RFT1": 0, "UNNAMED": 0,
}  # fmt: skip
_RECEIVER_BITS = {1: 0x003400, 2: 0x00C000, 3: 0x030400}  # RX1 and RX3 share a buffer
_HIGH_PASS_HZ = (20_000, 45_000, 70_000, 80_000)
_GAIN_BITS = {
    first_stage_db + 5 * step: bits | 4 * step * 0x421
    for first_stage_db, bits in ((18, 0x700000), (30, 0))
    for step in range(7)
}
# The temperature sensor averages for as long as the chirp allows: the least cycles, and the bits.
_SENSOR_ADC_BITS = (
    (5760, 0xE00), (3712, 0x600), (720, 0xC00), (464, 0x400), (360, 0xA00), (232, 0x200), (180, 0x800), (0, 0)
)  # fmt: skip


def registers(profile: RadarProfile, clock_hz: float) -> dict[int, int]:
    """Values by address, in order, for a profile within the chip's limits and an SPI clock."""
    timing = Timing(profile)
    antenna_mask = receiver_bits = 0
    for antenna in profile.rx_antennas:
        antenna_mask |= 1 << (antenna - 1)
        receiver_bits |= _RECEIVER_BITS[antenna]
    sensor_adc_bits = next(bits for least, bits in _SENSOR_ADC_BITS if timing.sampling_cycles >= least)
    values = {
        **_FIXED,
        "ADC0": timing.adc_divider << 14 | (0x210 if timing.adc_divider >= 28 else 0x010),
        "SFCTL": 0x102000 | FAST_MODE * (clock_hz >= FAST_MODE_HZ) | threshold_words(profile) - 1,
        "SADC_CTRL": 0x010100 | sensor_adc_bits,
        "CSU1_0": 0x100851 | receiver_bits,
        "CSU1_1": antenna_mask << 20 | 0x0FF400 | profile.tx_power_level,
        "CSU1_2": _GAIN_BITS[_nearest_gain_db(profile)] | _HIGH_PASS_HZ.index(profile.high_pass_hz) * 0x421,
        "CCR1": _gap_bits(timing.frame_gap) | 0x00A,
        "CCR2": profile.chirps_per_frame - 1 << 12,  # and frames without end
        "PLL1_0": (timing.start_steps - RAMP_LEAD_CYCLES * timing.steps_per_cycle) % 2**24,
        "PLL1_1": timing.steps_per_cycle,
        "PLL1_2": timing.ramp_ticks,
        "PLL1_3": profile.samples_per_chirp,
        "PLL1_7": _gap_bits(timing.chirp_gap) | 0x110,
    }
    return {address: values[name] for name, address in ADDRESSES.items() if name in values}


def achieved(profile: RadarProfile) -> RadarProfile:
    """What the chip does with these registers."""
    return replace(with_achieved_timing(profile), if_gain_db=_nearest_gain_db(profile))


def frame_words(profile: RadarProfile) -> int:
    return math.prod(profile.frame_shape) // 2


def threshold_words(profile: RadarProfile) -> int:
    """How much the reader waits for. It divides the frame, whose tail would else wait for the next frame."""
    words = frame_words(profile)
    divisors = (size for size in range(1, FIFO_WORDS) if words % size == 0)
    return min(divisors, key=lambda size: abs(math.log(size / BEST_THRESHOLD_WORDS)))


def _nearest_gain_db(profile: RadarProfile) -> int:
    return min(_GAIN_BITS, key=lambda gain_db: abs(gain_db - profile.if_gain_db))


def _gap_bits(gap: Gap) -> int:
    return gap.exponent << 19 | gap.ticks << 11 | gap.mode << 9
