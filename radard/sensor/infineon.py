"""Reads Infineon's USB board through its SDK, which can hang or crash: see reader_process.py."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Callable

from radard.sensor import raw_clock
from radard.sensor.port import claim_port, find_port
from radard.sensor.profile import ADC_MAX_COUNTS, RadarProfile
from radard.sensor.sdk import configure, load_sdk
from radard.sensor.source import Reading, SourceUnavailable

# The SDK leaks a buffer with each failed read, so reads wait long, and ones that keep failing are spaced out.
READ_TIMEOUT_MS = 3000
MAX_HOLD_OFF_S = 10.0
LONGEST_READ_S = 8.0  # two timeouts, and a restart between them

_CURED_BY_RESTART = ("ErrorTimeout", "ErrorFrameAcquisitionFailed", "ErrorFifoOverflow")
_REPLUG = "unplug the board and plug it in again"
_RESEAT = f"check that the sensor sits firmly on its board, then {_REPLUG}"
_USB_TOO_SLOW = "USB is losing data: use a short cable without a hub, and check the CPU load"
_ADVICE = {
    "ErrorNoDevice": (
        "it does not answer: close any other program that uses it, check that its LED flashes green, "
        "and update its firmware"
    ),
    "ErrorDeviceNotSupported": "the SDK does not know its sensor: fit a BGT60TR13C",
    "ErrorEeprom": f"its sensor's memory can't be read: {_RESEAT}",
    "ErrorSequencerError": f"its sensor stopped chirping: {_REPLUG}",
    "ErrorTimeout": f"it sends no frames: {_RESEAT}",
    "ErrorFrameAcquisitionFailed": _USB_TOO_SLOW,
    "ErrorFifoOverflow": _USB_TOO_SLOW,
    "ErrorDeviceBusy": f"it is in an undefined state: {_REPLUG}",
    "ErrorFirmwareVersionNotSupported": "its firmware is too old: update it with Infineon's Radar Fusion GUI",
}


class InfineonReader:
    def __init__(
        self,
        profile: RadarProfile,
        port: Path | None = None,
        monotonic: Callable[[], float] = raw_clock.monotonic,
    ) -> None:
        self._achieved = self._wanted = profile
        self._board_id: str | None = None
        self._port, self._monotonic = port, monotonic
        self._sdk: Any = None
        self._device: Any = None
        self._held = ExitStack()
        self._loss: str | None = None
        self._failed_reads = 0
        self._hold_off_until_s, self._hold_off_cause = -float("inf"), ""

    def read(self) -> Reading:
        if self._monotonic() < self._hold_off_until_s:
            raise SourceUnavailable(self._hold_off_cause)
        self._sdk = self._sdk or load_sdk()
        try:
            if self._device is None:
                self._open()
            scaled = self._read_or_restart()
        except self._sdk.common.exceptions.GeneralError as error:
            self.close()
            raise self._unavailable(type(error).__name__) from None
        except SourceUnavailable:
            self.close()
            raise
        loss, self._loss, self._failed_reads = self._loss, None, 0
        counts = ((scaled + 1) * (ADC_MAX_COUNTS / 2)).round().astype("uint16")
        return Reading(self._achieved, self._board_id, self._monotonic(), counts.tobytes(), False, loss)

    def close(self) -> None:
        self._device = None
        if self._sdk is not None:
            with suppress(self._sdk.common.exceptions.GeneralError):  # the board may be gone
                self._held.close()

    def _open(self) -> None:
        port = find_port(self._port)
        self._held.enter_context(claim_port(port))
        # Never by uuid=, which crashes the process when the board is absent.
        device = self._held.enter_context(self._sdk.fmcw.DeviceFmcw(port=str(port)))
        if device.get_sensor_type() != self._sdk.common.common_types.RadarSensor.BGT60TR13C:
            found = device.get_sensor_information()["description"]
            raise SourceUnavailable(f"the board on {port} carries a {found}: fit a BGT60TR13C")
        self._achieved = configure(self._sdk, device, self._wanted)
        self._board_id = device.get_board_uuid()
        device.start_acquisition()
        self._device = device

    def _read_or_restart(self) -> Any:
        try:
            return self._read_once()
        except self._sdk.common.exceptions.GeneralError as error:
            if type(error).__name__ not in _CURED_BY_RESTART or self._failed_reads > 1:
                raise
            self._loss = f"the SDK reported {type(error).__name__}"
        # The SDK finds frames by counting bytes: reading on would silently shift chirps and antennas.
        self._device.stop_acquisition()
        self._device.start_acquisition()
        return self._read_once()

    def _read_once(self) -> Any:
        """(rx, chirps, samples) float32, from -1 to 1."""
        try:
            return self._device.get_next_frame(timeout_ms=READ_TIMEOUT_MS)[0]
        except self._sdk.common.exceptions.GeneralError:
            self._failed_reads += 1
            raise

    def _unavailable(self, error_name: str) -> SourceUnavailable:
        if error_name.endswith(("OutOfRange", "NotAllowed", "SizeNotSupported")):
            advice = "it rejects the settings: remove overrides from the config's radar section"
        else:
            advice = _ADVICE.get(error_name, "the connection broke: check the USB cable and the power supply")
        self._hold_off_cause = f"the radar board failed with {error_name}, because {advice}"
        self._hold_off_until_s = self._monotonic() + min(self._failed_reads - 2, MAX_HOLD_OFF_S)
        return SourceUnavailable(self._hold_off_cause)
