"""The BGT60TR13C's SPI protocol: resets, registers, the FIFO and the test pattern (data sheet V2.4.9)."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from radard.sensor import raw_clock
from radard.sensor.profile import RadarProfile
from radard.sensor.registers import ADDRESSES, achieved, frame_words, registers, threshold_words
from radard.sensor.source import SourceUnavailable
from radard.sensor.spi_bus import SWITCH_PINS, Bus
from radard.sensor.timing import CLOCK_HZ, WAKE_UP_CYCLES

CHIP_ID = 0x000303
SLOW_CLOCK_HZ = 1_000_000  # any wiring that works at all carries this
BURST_WORDS = 1364  # spidev takes 4096 bytes a message
RESET_PULSE_S, AFTER_RESET_S = 0.001, 0.01  # as in Infineon's own driver
WAKE_UP_S = WAKE_UP_CYCLES[-1] / CLOCK_HZ
POLL_S = 0.0002
OVERDUE_S = 0.05
CLOCKS_DIFFER = 500e-6  # the chip's and ours, at the very most
NO_ANSWER = "every bit from the chip reads"

_MAIN, _SFCTL, _FSTAT = ADDRESSES["MAIN"], ADDRESSES["SFCTL"], ADDRESSES["FSTAT"]
_START, _RESET_ALL, _STOP = 0x1, 0x2, 0xC
_TEST_PATTERN, _ONE_FRAME, _ABOVE_THRESHOLD = 1 << 17, 1, 1 << 21
_READ_FIFO = bytes((0xFF, 0xC0, 0, 0))
# A wrong bit in these would shift samples, or move the sweep.
_READ_BACK = [ADDRESSES["CSU1_1"], *range(ADDRESSES["CCR0"], ADDRESSES["PLL1_3"] + 1)]
_NOISY = "the SPI lines are noisy or stuck: reseat the board, use shorter wires, or lower source.clock_hz"
_OVERFLOW = (
    "the chip's FIFO overflowed: run the reader as the service, which gives it priority, "
    "or raise source.clock_hz"
)
_SILENT = "the chip sends no samples: check its supply, and that the reset line stays high"


class FrameLost(Exception):
    """Nothing marks frames in the stream, so the chip must be started again. Reads "cause: advice"."""


class Chip:
    """`clock` has the `monotonic` and `sleep` of the module `time`."""

    def __init__(self, bus: Bus, clock: Any = raw_clock) -> None:
        self._spi, self._reset_line, self._clock = bus.spi, bus.reset, clock
        self._main = 0
        self._period_s = 0.0
        self._bursts: list[bytes] = []
        self._ready_after_s: list[float] = []
        self.frame_start_s = 0.0  # of the frame to be read next. The true one is never earlier.

    def identify(self) -> None:
        """Resets it by its pin. The slow clock tells wrong wiring from a clock that is too fast."""
        self._spi.max_speed = SLOW_CLOCK_HZ
        for level in (True, False, True):
            self._reset_line.write(level)
            self._clock.sleep(RESET_PULSE_S)
        self._write(_SFCTL, 0)  # out of fast mode
        request = bytes((ADDRESSES["CHIP_ID"] << 1, 0, 0, 0))
        reply = self._spi.transfer(request)
        found = int.from_bytes(reply[1:], "big")
        if reply == request:
            raise SourceUnavailable("SPI works, and hears itself: take the wire off pins 19 and 21")
        if found in (0, 0xFFFFFF):
            raise SourceUnavailable(
                f"{NO_ANSWER} {found & 1}, so the pins are not switched to SPI or no board is fitted: "
                f"{SWITCH_PINS}; check that the board sits on all 40 pins. "
                "A wire from pin 19 to 21, in place of the board, shows whether SPI works"
            )
        if found != CHIP_ID:
            raise SourceUnavailable(
                f"the chip's ID is 0x{found:06X}, and a BGT60TR13C's is 0x{CHIP_ID:06X}: "
                "fit that chip, or check the wires and source.device"
            )

    def passes_test_pattern(self, profile: RadarProfile, clock_hz: int) -> bool:
        """One quiet frame of RX1 in the profile's band. It fits the FIFO, so the reader may be late."""
        probe = replace(
            RadarProfile(rx_antennas=(1,), tx_power_level=0),
            start_frequency_hz=profile.start_frequency_hz,
            end_frequency_hz=profile.end_frequency_hz,
        )
        try:
            self.start(probe, clock_hz, test_pattern=True)
            digits = self.read_frame()[1].hex()
        except FrameLost:
            return False
        samples = [int(digits[index : index + 3], 16) for index in range(0, len(digits), 3)]
        return all(samples) and samples[1:] == [_next_in_pattern(sample) for sample in samples[:-1]]

    def start(
        self, profile: RadarProfile, clock_hz: int, at_s: float = 0, test_pattern: bool = False
    ) -> None:
        """From any state, with the first frame at the monotonic time `at_s` or as soon as can be."""
        values = registers(profile, clock_hz)
        if test_pattern:
            values[_SFCTL] |= _TEST_PATTERN
            values[ADDRESSES["CCR2"]] |= _ONE_FRAME
        self._main = values.pop(_MAIN)
        self._spi.max_speed = clock_hz
        self._write(_MAIN, self._main | _RESET_ALL)
        self._clock.sleep(AFTER_RESET_S)
        for address, value in values.items():
            self._write(address, value)
        if any(self._read(address) != values[address] for address in _READ_BACK):
            raise FrameLost(_NOISY)
        self._plan_reads(achieved(profile))
        self._sleep_until(at_s - WAKE_UP_S)
        self.frame_start_s = self._clock.monotonic() + WAKE_UP_S
        self._write(_MAIN, self._main | _START)

    def stop(self) -> None:
        self._write(_MAIN, self._main | _STOP)

    def read_frame(self) -> tuple[float, bytes]:
        """When it began, and its packed samples."""
        parts = []
        for ready_after_s in self._ready_after_s:
            self._await_threshold(ready_after_s)
            parts += [self._checked(burst)[len(_READ_FIFO) :] for burst in self._bursts]
        self._read(_FSTAT)  # a transfer's errors show only in the next one
        began_s = self.frame_start_s
        self.frame_start_s += self._period_s * (1 - CLOCKS_DIFFER)
        return began_s, b"".join(parts)

    def _plan_reads(self, profile: RadarProfile) -> None:
        words, threshold = frame_words(profile), threshold_words(profile)
        sizes = [min(BURST_WORDS, threshold - done) for done in range(0, threshold, BURST_WORDS)]
        self._bursts = [_READ_FIFO + bytes(3 * size) for size in sizes]
        self._period_s = profile.frame_period_s
        chirp_words = words // profile.chirps_per_frame
        sampling_s = profile.samples_per_chirp / profile.sample_rate_hz
        places = (divmod(last_word, chirp_words) for last_word in range(threshold - 1, words, threshold))
        self._ready_after_s = [
            chirp * profile.chirp_period_s + word / chirp_words * sampling_s for chirp, word in places
        ]

    def _await_threshold(self, ready_after_s: float) -> None:
        """Sleeps until the words are due. Each "not yet" proves a later start, which tracks the chip."""
        self._sleep_until(self.frame_start_s + ready_after_s)
        first_asked_s = asked_s = self._clock.monotonic()
        while not self._read(_FSTAT) & _ABOVE_THRESHOLD:
            if asked_s - first_asked_s > OVERDUE_S:
                raise FrameLost(_SILENT)
            self.frame_start_s = asked_s - ready_after_s
            self._clock.sleep(POLL_S)
            asked_s = self._clock.monotonic()

    def _sleep_until(self, monotonic_s: float) -> None:
        if (wait_s := monotonic_s - self._clock.monotonic()) > 0:
            self._clock.sleep(wait_s)

    def _write(self, address: int, value: int) -> None:
        """Unchecked: after a reset, the reply is in fast mode until SFCTL has been written."""
        self._spi.transfer((address << 25 | 1 << 24 | value).to_bytes(4, "big"))

    def _read(self, address: int) -> int:
        return int.from_bytes(self._checked(bytes((address << 1, 0, 0, 0)))[1:], "big")

    def _checked(self, request: bytes) -> bytes:
        reply = bytes(self._spi.transfer(request))
        status = reply[0] & ~0x04  # without the bit that shows fast mode
        if status != 0xF0:
            raise FrameLost(_OVERFLOW if status == 0xF8 else _NOISY)
        return reply


def _next_in_pattern(sample: int) -> int:
    return sample >> 1 | ((sample ^ sample >> 1 ^ sample >> 2 ^ sample >> 8) & 1) << 11
