"""Reads a BGT60TR13C on the 40-pin header."""

from __future__ import annotations

import math
from contextlib import ExitStack, suppress
from typing import Any

from radard.sensor import raw_clock
from radard.sensor.chip import Chip, FrameLost
from radard.sensor.profile import RadarProfile
from radard.sensor.registers import FIFO_WORDS, achieved, frame_words, threshold_words
from radard.sensor.source import Reading, SourceUnavailable
from radard.sensor.spi_bus import bus_failure, open_bus
from radard.sensor.wiring import Wiring

MAX_LOSSES_IN_A_ROW = 5
LONGEST_READ_S = 3.0  # that many tries at the longest frame period
BUS_HEADROOM = 1.25  # for the pauses between transfers
_CLOCKS_TO_TRY_MHZ = (40, 32, 24, 20, 16, 12, 10, 8, 4, 1)


class SpiReader:
    def __init__(self, profile: RadarProfile, wiring: Wiring, clock: Any = raw_clock) -> None:
        self._wanted, self._achieved = profile, achieved(profile)
        self._wiring, self._clock = wiring, clock
        self._held = ExitStack()
        self._chip: Chip | None = None

    def read(self) -> Reading:
        try:
            return self._read_or_restart()
        except (OSError, SourceUnavailable) as error:
            self.close()
            raise (bus_failure(self._wiring, error) if isinstance(error, OSError) else error) from None

    def close(self) -> None:
        self._chip = None
        with suppress(SourceUnavailable):  # the device may be gone
            self._held.close()

    def _read_or_restart(self) -> Reading:
        loss, start_at_s = None, None
        if self._chip is None:
            self._chip, start_at_s = self._open(), 0.0
        for _ in range(MAX_LOSSES_IN_A_ROW):
            try:
                if start_at_s is not None:
                    self._chip.start(self._wanted, self._wiring.clock_hz, start_at_s)
                began_s, samples = self._chip.read_frame()
                return Reading(self._achieved, None, began_s, samples, True, loss)
            except FrameLost as error:
                # On the beat of the frames so far, so that just one is missing.
                loss, start_at_s = str(error), self._chip.frame_start_s + self._achieved.frame_period_s
        raise SourceUnavailable(loss)

    def _open(self) -> Chip:
        chip = Chip(self._held.enter_context(open_bus(self._wiring)), self._clock)
        chip.identify()
        self._held.callback(chip.stop)
        check_clock(chip, self._wanted, self._wiring.clock_hz)
        return chip


def check_clock(chip: Chip, profile: RadarProfile, clock_hz: int, frames: int = 1) -> None:
    """SPI has no checksum, so only the test pattern shows that samples arrive as they were sent."""
    least_mhz = math.ceil(least_clock_hz(profile) / 1e6)
    if clock_hz < least_mhz * 1e6:
        raise SourceUnavailable(
            f"these radar settings need an SPI clock of {least_mhz} MHz, and it is {clock_hz / 1e6:g}: "
            "raise source.clock_hz, to 50 MHz at most, or take fewer chirps or samples"
        )

    def passes(hz: int) -> bool:
        return all(chip.passes_test_pattern(profile, hz) for _ in range(frames))

    if passes(clock_hz):
        return
    slower = (mhz for mhz in _CLOCKS_TO_TRY_MHZ if mhz * 1e6 < clock_hz)
    good_mhz = next((mhz for mhz in slower if passes(mhz * 1_000_000)), None)
    cause = f"the chip's test pattern arrives damaged at {clock_hz / 1e6:g} MHz"
    if good_mhz is None:
        raise SourceUnavailable(f"{cause}, and at every slower clock: reseat the board, and check its supply")
    if good_mhz < least_mhz:
        raise SourceUnavailable(
            f"{cause}, and whole only at {good_mhz}, where {least_mhz} are needed: use shorter wires"
        )
    raise SourceUnavailable(
        f"{cause}, and whole at {good_mhz}: set source.clock_hz to {good_mhz}000000, or use shorter wires"
    )


def least_clock_hz(profile: RadarProfile) -> float:
    """What the FIFO can't hold must leave it during the chirps, and the whole frame within its period."""
    words = frame_words(profile)
    words_per_s = words / profile.frame_period_s
    if words > FIFO_WORDS:
        reading_s = profile.chirps_per_frame * profile.chirp_period_s * (1 - threshold_words(profile) / words)
        words_per_s = max(words_per_s, (words - FIFO_WORDS) / reading_s)
    return 24 * words_per_s * BUS_HEADROOM
