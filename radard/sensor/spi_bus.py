"""Opens the SPI device and the reset line, and says what to do about either."""

from __future__ import annotations

import errno
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple

from periphery import GPIO, SPI, GPIOError

from radard.sensor.port import claim_port, no_permission
from radard.sensor.source import SourceUnavailable
from radard.sensor.wiring import Wiring

COMPATIBLE = Path("/proc/device-tree/compatible")
DEV = Path("/dev")
SWITCH_PINS = "switch SPI on (spi1 in Jetson-IO, or raspi-config on a Pi) and reboot"
NANO, ORIN_NANO = "nvidia,jetson-nano", "+p3767-"

# Header pin 32, by a word of the device tree. Only one GPIO chip of each computer has such a line.
_PIN_32: dict[str, int | str] = {NANO: 168, ORIN_NANO: "PG.06", "raspberrypi,": "GPIO12"}


class Bus(NamedTuple):
    spi: SPI
    reset: GPIO


@contextmanager
def open_bus(wiring: Wiring) -> Iterator[Bus]:
    if not wiring.device.exists():
        raise SourceUnavailable(
            f"there is no {wiring.device}: {SWITCH_PINS}, and load its driver with sudo modprobe spidev"
        )
    try:
        with ExitStack() as held:
            held.enter_context(claim_port(wiring.device, "spi"))
            spi = held.enter_context(SPI(str(wiring.device), 0, wiring.clock_hz))
            yield Bus(spi, held.enter_context(_open_reset_line(wiring)))
    except OSError as error:
        raise bus_failure(wiring, error) from None


def computer() -> str:
    """The device tree's words for it."""
    return COMPATIBLE.read_text() if COMPATIBLE.exists() else ""


def bus_failure(wiring: Wiring, error: OSError) -> SourceUnavailable:
    return SourceUnavailable(
        f"{wiring.device} or the reset line failed ({error.strerror}): check the config's source, and dmesg"
    )


def _open_reset_line(wiring: Wiring) -> GPIO:
    line = _pin_32() if wiring.reset_line is None else wiring.reset_line
    for chip in [wiring.reset_chip] if wiring.reset_chip else sorted(DEV.glob("gpiochip*")):
        try:
            return GPIO(str(chip), line, "high", label="radard reset")
        except LookupError:
            continue
        except GPIOError as error:
            if error.errno == errno.EACCES:
                raise no_permission(chip, "gpio") from None
            if error.errno == errno.EBUSY:
                raise SourceUnavailable(
                    f"the reset line, {line} of {chip}, is in use: "
                    "keep outputs.gpio, other programs and PWM off that pin"
                ) from None
            if error.errno not in (errno.EINVAL, errno.ENOENT):
                raise
    raise SourceUnavailable(
        f"there is no reset line {line} on {wiring.reset_chip or 'any GPIO chip'}: "
        "set source.reset_chip and source.reset_line, from what gpioinfo lists"
    )


def _pin_32() -> int | str:
    for word, line in _PIN_32.items():
        if word in computer():
            return line
    raise SourceUnavailable(
        "radard does not know this computer's header: set source.reset_chip and source.reset_line"
    )
