"""The kernel's spidev and GPIO drivers, between python-periphery and a ChipModel.

    header = FakeHeader(folder, chip).install(monkeypatch)    # source: {type: spi, device: header.device}

Requests are decoded by LAYOUT alone, which a test holds against the kernel's headers.
"""

import ctypes
import errno
import itertools
import math
import os
import struct
import time
from pathlib import Path

import periphery.gpio
import periphery.spi
from periphery import gpio_cdev1, gpio_cdev2

from radard.sensor import spi_bus
from tests.support.chip_model import ChipModel, Film, ModelClock, packed

LAYOUT = {
    "SPI_IOC_WR_MODE": 0x40016B01,
    "SPI_IOC_WR_BITS_PER_WORD": 0x40016B03,
    "SPI_IOC_WR_MAX_SPEED_HZ": 0x40046B04,
    "SPI_IOC_MESSAGE(1)": 0x40206B00,
    "offsetof(struct spi_ioc_transfer, tx_buf)": 0,
    "offsetof(struct spi_ioc_transfer, rx_buf)": 8,
    "offsetof(struct spi_ioc_transfer, len)": 16,
    "GPIO_GET_CHIPINFO_IOCTL": 0x8044B401,
    "offsetof(struct gpiochip_info, lines)": 64,
    "GPIO_GET_LINEINFO_IOCTL": 0xC048B402,
    "offsetof(struct gpioline_info, line_offset)": 0,
    "offsetof(struct gpioline_info, name)": 8,
    "GPIO_GET_LINEHANDLE_IOCTL": 0xC16CB403,
    "GPIOHANDLE_REQUEST_OUTPUT": 2,
    "offsetof(struct gpiohandle_request, lineoffsets)": 0,
    "offsetof(struct gpiohandle_request, flags)": 256,
    "offsetof(struct gpiohandle_request, default_values)": 260,
    "offsetof(struct gpiohandle_request, fd)": 360,
    "GPIOHANDLE_SET_LINE_VALUES_IOCTL": 0xC040B409,
    "offsetof(struct gpiohandle_data, values)": 0,
    # From kernel 5.10.
    "GPIO_V2_GET_LINEINFO_IOCTL": 0xC100B405,
    "offsetof(struct gpio_v2_line_info, name)": 0,
    "offsetof(struct gpio_v2_line_info, offset)": 64,
    "GPIO_V2_GET_LINE_IOCTL": 0xC250B407,
    "GPIO_V2_LINE_FLAG_OUTPUT": 8,
    "offsetof(struct gpio_v2_line_request, offsets)": 0,
    "offsetof(struct gpio_v2_line_request, config.flags)": 288,
    "offsetof(struct gpio_v2_line_request, config.attrs[0].attr.values)": 328,
    "offsetof(struct gpio_v2_line_request, fd)": 588,
    "GPIO_V2_LINE_SET_VALUES_IOCTL": 0xC010B40F,
    "offsetof(struct gpio_v2_line_values, bits)": 0,
}
REQUESTS = {number: name for name, number in LAYOUT.items() if "_IOC" in name}
TRANSFER, BUFSIZ = LAYOUT["SPI_IOC_MESSAGE(1)"], 4096
TX, RX, LENGTH = (
    LAYOUT[f"offsetof(struct spi_ioc_transfer, {name})"] for name in ("tx_buf", "rx_buf", "len")
)

# The device tree's words, the GPIO interface, each chip's lines, and the chip, line and name of pin 32.
COMPUTERS = {
    "nano": ("nvidia,p3449-0000-b00+p3448-0000-b00\0nvidia,jetson-nano\0", 1, (256, 8), (0, 168, "")),
    "orin": ("nvidia,p3768-0000+p3767-0005\0nvidia,tegra234\0", 2, (32, 164), (1, 41, "PG.06")),
    "pi": ("raspberrypi,4-model-b\0brcm,bcm2711\0", 2, (58, 8), (0, 12, "GPIO12")),
}


class FakeHeader:
    def __init__(self, folder, chip, computer="nano"):
        self.folder, self.chip = Path(folder), chip
        self.device = self.folder / "spidev0.0"
        self.refusals = {}  # an errno, by the request's name
        compatible, self._interface, self._lines, self._pin_32 = COMPUTERS[computer]
        (self.folder / "compatible").write_text(compatible)
        for name in ("spidev0.0", "gpiochip0", "gpiochip1"):
            (self.folder / name).touch()
        self._clock_hz, self._reset_fd = 0, None

    def install(self, monkeypatch=None):
        patch = monkeypatch.setattr if monkeypatch else setattr
        for module in (periphery.spi, gpio_cdev1, gpio_cdev2):
            patch(module, "fcntl", self)
        patch(periphery.gpio, "CdevGPIO", {1: gpio_cdev1.Cdev1GPIO, 2: gpio_cdev2.Cdev2GPIO}[self._interface])
        patch(spi_bus, "DEV", self.folder)
        patch(spi_bus, "COMPATIBLE", self.folder / "compatible")
        return self

    def ioctl(self, fd, request, argument, _mutate=True):
        name, data = REQUESTS[request], memoryview(argument).cast("B")
        assert len(data) == request >> 16 & 0x3FFF, "the kernel copies as many bytes as the request says"
        if name in self.refusals:
            raise _error(self.refusals[name])
        if request == TRANSFER:
            self._transfer(data)
        elif name == "SPI_IOC_WR_MAX_SPEED_HZ":
            (self._clock_hz,) = struct.unpack("I", data)
        elif name.startswith("SPI"):
            assert data[0] == {"SPI_IOC_WR_MODE": 0, "SPI_IOC_WR_BITS_PER_WORD": 8}[name]
        else:
            assert self._interface == 2 or "V2" not in name
            self._gpio(fd, name, data)

    def _transfer(self, data):
        (length,) = struct.unpack_from("I", data, LENGTH)
        assert not any(data[LENGTH + 4 :]), "only the device's own settings are modelled"
        if length > BUFSIZ:
            raise _error(errno.EMSGSIZE)
        sent = ctypes.string_at(*struct.unpack_from("Q", data, TX), length)
        ctypes.memmove(*struct.unpack_from("Q", data, RX), self.chip.transfer(sent, self._clock_hz), length)

    def _gpio(self, fd, name, data):
        is_v2 = "V2" in name

        def at(v1, v2=None):
            return LAYOUT[f"offsetof(struct {v2 if is_v2 else v1})"]

        def number(*fields):
            return struct.unpack_from("I", data, at(*fields))[0]

        if "SET" in name:
            if fd == self._reset_fd:
                self.chip.set_reset_line(data[at("gpiohandle_data, values", "gpio_v2_line_values, bits")])
            return
        chip = int(os.readlink(f"/proc/self/fd/{fd}")[-1])
        if "CHIPINFO" in name:
            struct.pack_into("I", data, at("gpiochip_info, lines"), self._lines[chip])
        elif "LINEINFO" in name:
            line = number("gpioline_info, line_offset", "gpio_v2_line_info, offset")
            found = self._pin_32[2] if (chip, line) == self._pin_32[:2] else ""
            struct.pack_into(
                "32s", data, at("gpioline_info, name", "gpio_v2_line_info, name"), found.encode()
            )
        else:
            line = number("gpiohandle_request, lineoffsets", "gpio_v2_line_request, offsets")
            if line >= self._lines[chip]:
                raise _error(errno.EINVAL)
            flags = number("gpiohandle_request, flags", "gpio_v2_line_request, config.flags")
            assert flags == LAYOUT["GPIO_V2_LINE_FLAG_OUTPUT" if is_v2 else "GPIOHANDLE_REQUEST_OUTPUT"]
            line_fd = os.dup(fd)
            struct.pack_into("i", data, at("gpiohandle_request, fd", "gpio_v2_line_request, fd"), line_fd)
            self._reset_fd = line_fd if (chip, line) == self._pin_32[:2] else None
            if self._reset_fd:
                level = (
                    "gpiohandle_request, default_values",
                    "gpio_v2_line_request, config.attrs[0].attr.values",
                )
                self.chip.set_reset_line(data[at(*level)])


def _error(number):
    return OSError(number, os.strerror(number))


def fit_chip(folder, film_path, period_s, stalls_s=None):
    """For `prepare_children`. With `stalls_s`, by the seconds from now, time is the model's."""
    clock = time
    if stalls_s is not None:
        clock = ModelClock()
        clock.stalls = {clock.now_s + at_s: pause_s for at_s, pause_s in stalls_s.items()}
    FakeHeader(folder, ChipModel(Film(film_path, period_s), clock)).install()
    return {"clock": clock}


def film_the_demo(path, until_s=math.inf):
    """Gives the period of its frames, and the scene."""
    from radard.sim.source import SimulatedSource, demo_scene  # too heavy for a reader's process

    scene = demo_scene()
    frames = itertools.takewhile(lambda frame: frame.t_s < until_s, iter(SimulatedSource(scene).read, None))
    path.write_bytes(b"".join(packed(frame.counts) for frame in frames))
    return scene.site.profile.frame_period_s, scene
