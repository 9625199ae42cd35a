"""The way to the board, the board, and a few seconds of its frames."""

from __future__ import annotations

import time
from typing import Any, Iterator

from radard.common.errors import InputError
from radard.config import Config
from radard.doctor.finding import Finding, sensor_failure
from radard.doctor.header import dead_spi_remedy
from radard.inspection.quality import QualityMeter
from radard.sensor.chip import NO_ANSWER, Chip
from radard.sensor.port import claim_port, find_port
from radard.sensor.sdk import load_sdk
from radard.sensor.source import Frame, SourceUnavailable
from radard.sensor.spi import check_clock
from radard.sensor.spi_bus import open_bus
from radard.service.frame_tap.client import TappedSensor, tap_sensor

LISTEN_S = 3.0
LEAST_SHARE_OF_RATE = 0.8
TEST_PATTERN_FRAMES = 20
_SIGNAL_CHECKS = ("frame rate", "noise", "clipping")


def check_sensor(config: Config, health: dict[str, Any] | None) -> Iterator[Finding]:
    """`health` is the running service's, and None without one."""
    hardware = [_with_real_remedy(finding) for finding in _check_hardware(config, health)]
    yield from hardware
    if any(finding.status == "fail" for finding in hardware):
        yield from (Finding(check, "skip", "needs the board") for check in _SIGNAL_CHECKS)
        return
    try:
        with tap_sensor(config, staging=False) as sensor:
            frames, took_s = _listen(sensor)
    except InputError as error:
        yield sensor_failure("frame rate", error)
        yield from (Finding(check, "skip", "needs frames") for check in _SIGNAL_CHECKS[1:])
        return
    yield _check_rate(sensor, frames, took_s if config.source.is_live else frames[-1].t_s)
    yield from _check_signal(sensor, frames)


def _with_real_remedy(finding: Finding) -> Finding:
    remedy = dead_spi_remedy() if NO_ANSWER in finding.detail else None
    return Finding(finding.check, "fail", "the chip does not answer on SPI", remedy) if remedy else finding


def _check_hardware(config: Config, health: dict[str, Any] | None) -> Iterator[Finding]:
    if not config.source.is_live:
        yield Finding("sdk", "skip", f"a {config.source.type} source needs none")
        yield Finding(
            "board", "warn", f"the source is {config.source.type}", "to watch a room, use spi or infineon"
        )
    elif health is not None:
        if config.source.type == "infineon":
            yield Finding("sdk", "skip", "the service has its own")
        faults = [problem["detail"] for problem in health.get("problems", ()) if problem["kind"] == "sensor"]
        if faults:
            yield Finding("board", "fail", faults[0], "the service keeps trying: see journalctl -u radard")
        else:
            yield Finding(
                "board", "ok", "the service holds the sensor, and shares its frames with these checks"
            )
    elif config.source.type == "spi":
        yield from _check_chip(config)
    else:
        yield _check_sdk()
        yield _check_port(config)


def _check_chip(config: Config) -> Iterator[Finding]:
    wiring, check = config.source.to_wiring(), "board"
    try:
        with open_bus(wiring) as bus:
            chip = Chip(bus)
            chip.identify()
            yield Finding(check, "ok", f"a BGT60TR13C answers on {wiring.device}")
            check = "spi clock"
            check_clock(chip, config.radar.to_profile(), wiring.clock_hz, TEST_PATTERN_FRAMES)
            yield Finding(check, "ok", f"the test pattern arrives whole at {wiring.clock_hz / 1e6:g} MHz")
    except SourceUnavailable as error:
        yield sensor_failure(check, error)


def _check_sdk() -> Finding:
    try:
        return Finding("sdk", "ok", f"ifxradarsdk {load_sdk().get_version_full()}")
    except SourceUnavailable as error:
        return sensor_failure("sdk", error)


def _check_port(config: Config) -> Finding:
    try:
        port = find_port(config.source.port)
        with claim_port(port):
            return Finding("board", "ok", f"on {port}, which this user may open")
    except SourceUnavailable as error:
        return sensor_failure("board", error)


def _listen(sensor: TappedSensor) -> tuple[list[Frame], float]:
    """The frames, and the real time from the first to the last. Analysis waits, so as not to slow them."""
    frames: list[Frame] = []
    started_s = time.monotonic()
    for frame in sensor.frames():
        frames.append(frame)
        if frame.t_s >= LISTEN_S:
            break
    return frames, time.monotonic() - started_s


def _check_rate(sensor: TappedSensor, frames: list[Frame], took_s: float) -> Finding:
    wanted_hz = 1 / sensor.profile.frame_period_s
    rate_hz = (len(frames) - 1) / max(took_s, 1e-6)
    gaps = sum(frame.after_gap for frame in frames)
    detail = f"{rate_hz:.1f} Hz of {wanted_hz:.1f}, with {gaps} gaps in {took_s:.1f} s"
    if gaps or rate_hz < LEAST_SHARE_OF_RATE * wanted_hz:
        remedy = "use a short cable and no hub, and look for a program that hogs the CPU (top)"
        return Finding("frame rate", "fail", detail, remedy)
    return Finding("frame rate", "ok", detail)


def _check_signal(sensor: TappedSensor, frames: list[Frame]) -> Iterator[Finding]:
    meter = QualityMeter(sensor.profile)
    for frame in frames:
        meter.push(frame.counts)
    quality = meter.result()
    noise_problem, clipping_problem = quality.noise_problem(), quality.clipping_problem()
    if quality.unusable_frames and not (noise_problem or clipping_problem):
        noise_problem = "; ".join(quality.unusable_frames), "unplug the board and plug it in again"
    noises = ", ".join(f"{each.noise_counts:.1f}" for each in quality.antennas)
    clipped = max(each.clipped_share for each in quality.antennas)
    for check, problem, detail in (
        ("noise", noise_problem, f"{noises} counts, where {quality.usual_noise_counts:.1f} is usual"),
        ("clipping", clipping_problem, f"{clipped:.2%} of samples"),
    ):
        yield Finding(check, "fail", *problem) if problem else Finding(check, "ok", detail)
