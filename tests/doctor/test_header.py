"""Each board's silent faults, from the files and registers in which they would show."""

import os
import struct
from functools import partial

import pytest
from periphery import MMIO

from radard.config import Config
from radard.doctor import header, sensor
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sensor.source import SourceUnavailable
from radard.sensor.spi import SpiReader
from tests.support.chip_model import ChipModel
from tests.support.fake_header import FakeHeader

RESET_PAD = header.ORIN_PADS[header.ORIN_RESET_LINE]


@pytest.fixture
def on(tmp_path, monkeypatch):
    """Gives a function that fits the board to a computer, and returns the config."""

    def fit(computer, files=(), **settings):
        for name, content in dict(files).items():
            (tmp_path / name).write_bytes(content)
            monkeypatch.setattr(header, name, tmp_path / name)
        device = FakeHeader(tmp_path, ChipModel(None), computer).install(monkeypatch).device
        return Config(source={"type": "spi", "device": device}, state_dir=tmp_path, **settings)

    return fit


@pytest.mark.parametrize(
    "boot_entry, inputs, remedy",
    [
        (
            b"  FDT /boot/custom.dtb\n",
            [216, 16, 17, 18, 19, 20, 5],
            "custom.dtb /gpio@6000d000/default gpio-input 216 5 ",
        ),
        (b"  # FDT /boot/custom.dtb\n", [216, 16, 17, 18, 19, 20, 5], "spi1 in Jetson-IO"),
        (b"  FDT /boot/custom.dtb\n", [216, 5], "pin 19 to 21"),
    ],
)
def test_a_nano_whose_spi_pins_are_claimed_is_not_sent_back_to_jetson_io(
    on, monkeypatch, boot_entry, inputs, remedy
):
    files = {"BOOT_ENTRIES": boot_entry, "NANO_GPIO_INPUTS": struct.pack(f">{len(inputs)}I", *inputs)}
    monkeypatch.setattr(ChipModel, "transfer", lambda _self, sent, _hz: bytes(len(sent)))
    config = on("nano", files)
    board = next(sensor.check_sensor(config, None))
    assert board.status == "fail" and remedy in board.remedy
    with pytest.raises(SourceUnavailable) as error:
        SpiReader(DEFAULT_PROFILE, config.source.to_wiring()).read()
    fault = {"kind": "sensor", "detail": str(error.value)}
    beside_the_service = next(sensor.check_sensor(config, {"problems": [fault]}))
    assert remedy in beside_the_service.detail + beside_the_service.remedy


def test_a_nanos_call_line_needs_a_buffer(on):
    assert list(header.check_header(on("nano"))) == []
    (finding,) = header.check_header(on("nano", outputs={"gpio": {"line": 149}}))
    assert finding.status == "warn" and "buffer" in finding.remedy


@pytest.mark.parametrize(
    "release, pad, statuses, remedy",
    [
        (b"# R35 (release)", 0x458, [], ""),
        (b"# R36 (release)", 0x048, ["ok", "warn", "fail"], "devmem 0x2430068 w 0x40 "),
        (b"# R36 (release)", 0x458, ["fail", "warn", "fail"], "devmem 0x2434080 w 0x48 "),
    ],
)
def test_an_orins_pads_must_be_switched_from_jetpack_6(
    on, tmp_path, monkeypatch, release, pad, statuses, remedy
):
    with open(tmp_path / "mem", "wb") as memory:
        memory.truncate(2 * RESET_PAD)
        os.pwrite(memory.fileno(), struct.pack("I", pad), RESET_PAD)
    monkeypatch.setattr(header, "MMIO", partial(MMIO, path=str(tmp_path / "mem")))
    config = on("orin", {"TEGRA_RELEASE": release}, outputs={"gpio": {"line": 112}}, pull_cord={"line": 105})
    findings = list(header.check_header(config))
    assert [finding.status for finding in findings] == statuses
    assert remedy in " ".join(finding.remedy or "" for finding in findings)


@pytest.mark.parametrize(
    "answer, status", [("core_freq_min=200", "fail"), ("core_freq_min=500", "ok"), ("VCHI failed", "warn")]
)
def test_a_pi_4s_core_must_not_slow_the_spi_clock(on, tmp_path, monkeypatch, answer, status):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho {answer}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    (finding,) = header.check_header(on("pi"))
    assert finding.status == status and (status == "ok" or "core_freq_min=500" in finding.remedy)
