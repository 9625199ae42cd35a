"""What each computer's 40-pin header gets wrong with no error, and the remedy for it."""

from __future__ import annotations

import re
import struct
import subprocess
from pathlib import Path
from typing import Iterator, NamedTuple

from periphery import MMIO

from radard.config import Config
from radard.doctor.finding import Finding
from radard.sensor.spi import least_clock_hz
from radard.sensor.spi_bus import NANO, ORIN_NANO, computer

NANO_GPIO_NODE = "/gpio@6000d000/default"
NANO_GPIO_INPUTS = Path(f"/proc/device-tree{NANO_GPIO_NODE}/gpio-input")
NANO_SPI_LINES = range(16, 21)  # pins 19, 21, 23, 24 and 26
BOOT_ENTRIES = Path("/boot/extlinux/extlinux.conf")
TEGRA_RELEASE = Path("/etc/nv_tegra_release")
FIRST_RELEASE_OF_JETPACK_6 = 36

# The control register of the pad, by its line, for the Orin Nano's pins 7, 15, 29, 31, 32 and 33.
ORIN_PADS = {144: 0x2448030, 85: 0x2440020, 105: 0x2430068, 106: 0x2430070, 41: 0x2434080, 43: 0x2434040}
ORIN_RESET_LINE = 41
TRISTATE, INPUT, SPECIAL_FUNCTION = 1 << 4, 1 << 6, 1 << 10

PI_4, PI_4_CORE_MHZ, PI_4_IDLE_CORE_MHZ = "bcm2711", 500, 200


class _Line(NamedTuple):
    use: str
    number: int
    is_input: bool = False


def check_header(config: Config) -> Iterator[Finding]:
    words = computer()
    if NANO in words and config.outputs.gpio:
        remedy = "drive a buzzer or a relay through a transistor or a buffer, and prove it with --test-alarm"
        yield Finding("header", "warn", "a Nano's pins are too weak to drive a load", remedy)
    if ORIN_NANO in words and _tegra_release() >= FIRST_RELEASE_OF_JETPACK_6:
        yield from map(_check_pad, _lines(config))
    if PI_4 in words and config.source.type == "spi":
        yield _check_core_clock(config)


def dead_spi_remedy() -> str | None:
    """For a silent chip on a Nano where Jetson-IO has run, which leaves SPI dead on some JetPack 4.6."""
    if not (NANO_GPIO_INPUTS.exists() and BOOT_ENTRIES.exists()):
        return None
    inputs = [line for (line,) in struct.iter_unpack(">I", NANO_GPIO_INPUTS.read_bytes())]
    others = [line for line in inputs if line not in NANO_SPI_LINES]
    trees = re.findall(r"^\s*FDT\s+(\S+)", BOOT_ENTRIES.read_text(), re.MULTILINE)
    if not trees or others == inputs:
        return None
    return (
        "if spi1 is ticked in Jetson-IO, running that again won't help, because the device tree also claims "
        f"the pins as GPIO. Keep a copy of {trees[-1]}, run sudo fdtput -t u {trees[-1]} {NANO_GPIO_NODE} "
        f"gpio-input {' '.join(map(str, others))} and reboot"
    )


def _tegra_release() -> int:
    found = re.search(r"R(\d+)", TEGRA_RELEASE.read_text()) if TEGRA_RELEASE.exists() else None
    return int(found[1]) if found else 0


def _lines(config: Config) -> Iterator[_Line]:
    if config.source.type == "spi":
        line = config.source.reset_line
        yield _Line("the chip's reset", ORIN_RESET_LINE if line is None else line)
    if config.outputs.gpio:
        yield _Line("outputs.gpio", config.outputs.gpio.line)
    if config.pull_cord:
        yield _Line("pull_cord", config.pull_cord.line, is_input=True)


def _check_pad(line: _Line) -> Finding:
    """From JetPack 6, requesting a line no longer switches its pad."""
    name, address = f"line {line.number}, for {line.use},", ORIN_PADS.get(line.number)
    if address is None:
        remedy = "use pin 7, 15, 29, 31 or 33, or switch its pad in the pinmux and test it"
        return Finding("header", "warn", f"{name} may stay still, as JetPack 6 leaves its pad alone", remedy)
    try:
        with MMIO(address, 4) as register:
            pad = register.read32(0)
    except OSError as error:
        return Finding("header", "warn", f"the pad of {name} can't be read ({error.strerror})", "use sudo")
    wanted = pad & ~SPECIAL_FUNCTION | INPUT if line.is_input else pad & ~(SPECIAL_FUNCTION | TRISTATE)
    if pad == wanted:
        return Finding("header", "ok", f"{name} is switched to GPIO")
    remedy = (
        "run sudo apt install busybox and sudo systemctl edit radard, add under [Service] the line "
        f"ExecStartPre=+/bin/busybox devmem {address:#x} w {wanted:#x} and restart the service"
    )
    return Finding("header", "fail", f"{name} does nothing, because its pad is not switched to GPIO", remedy)


def _check_core_clock(config: Config) -> Finding:
    """The test pattern fits the chip's FIFO, so it passes at a clock that is too slow for frames."""
    remedy = f"add core_freq_min={PI_4_CORE_MHZ} to /boot/firmware/config.txt, as install.sh does, and reboot"
    try:
        setting = subprocess.check_output(["vcgencmd", "get_config", "core_freq_min"], text=True, timeout=10)
        core_mhz = int(setting.partition("=")[2]) or PI_4_IDLE_CORE_MHZ
    except (OSError, ValueError, subprocess.SubprocessError):
        return Finding("header", "warn", "vcgencmd does not say how far the SPI clock falls", remedy)
    idle_hz = config.source.clock_hz * min(core_mhz / PI_4_CORE_MHZ, 1)
    detail = f"the SPI clock is {idle_hz / 1e6:g} MHz while the core idles"
    if idle_hz < least_clock_hz(config.radar.to_profile()) <= config.source.clock_hz:
        return Finding("header", "fail", f"{detail}, which is too slow for frames", remedy)
    return Finding("header", "ok", detail)
