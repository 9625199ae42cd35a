"""The service, the clock and the state folder."""

from __future__ import annotations

import os
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

from radard.common.errors import InputError
from radard.config import Config
from radard.decisions.calibration import OUT_OF_DATE
from radard.doctor.finding import Finding
from radard.mqtt.topics import rfc3339
from radard.recordings.recording_writer import RESERVE_BYTES, free_bytes
from radard.service.health import clock_is_synchronised
from radard.setup.store import fitting_calibration

_REMEDY_FOR = {
    "mounting": "check that the sensor is neither turned nor covered, then run radard calibrate",
    "calibration": "run radard calibrate",
    "model": "install it again, or run radard model rollback",
    "storage": "free some space in the state folder, and check that the service's user owns it",
    "duplicate_site": "give each device its own site",
    "broker": "see the broker checks below",
}


def check_service(health: dict[str, Any] | None, is_installed: bool) -> Iterator[Finding]:
    if health is None:
        if is_installed:
            remedy = "sudo systemctl start radard; if it stops again, see journalctl -u radard"
            yield Finding("service", "fail", "it is not running, so nobody watches the room", remedy)
        else:
            yield Finding("service", "skip", "no daemon runs with this config")
        return
    problems = [problem for problem in health.get("problems", ()) if problem["kind"] != "sensor"]
    for problem in problems:
        remedy = _REMEDY_FOR.get(problem["kind"], "see journalctl -u radard")
        # A failure would stop a fleet's upgrade at its first calibrated room.
        is_minor = problem["detail"].startswith(OUT_OF_DATE)
        yield Finding("service", "warn" if is_minor else "fail", problem["detail"], remedy)
    if not problems:
        yield Finding("service", "ok", "running, and it holds the sensor")


def check_calibration(config: Config) -> Finding:
    """Whether it is this board's is for the service to say."""
    try:
        calibration = fitting_calibration(config, None, any_board=True)
    except (InputError, OSError) as error:
        return Finding("calibration", "fail", str(error), "run radard calibrate, with sudo if need be")
    if calibration is None:
        return Finding("calibration", "warn", "there is none, so no fall is proven", "run radard calibrate")
    if failed := [check.name for check in calibration.checks if not check.passed]:
        remedy = "aim the sensor better, and run radard calibrate again"
        return Finding(
            "calibration", "warn", f"that of {calibration.date} failed {', '.join(failed)}", remedy
        )
    return Finding("calibration", "ok", f"that of {calibration.date} passed in every place")


def check_clock() -> Finding:
    now, synchronised = rfc3339(time.time()), clock_is_synchronised()
    if synchronised:
        return Finding("clock", "ok", f"{now}, synchronised")
    doubt = "the system does not say whether it is" if synchronised is None else "it is not"
    remedy = "sudo timedatectl set-ntp true, and let the device reach a time server; alarms work meanwhile"
    return Finding("clock", "warn", f"it says {now}, but {doubt} synchronised", remedy)


def check_state_folder(folder: Path) -> Finding:
    """Changes nothing: a folder that is missing is judged by the one that it would be made in."""
    try:
        existing = next(filter(Path.exists, (folder, *folder.absolute().parents)))
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"radard")
            os.fsync(probe.fileno())
    except OSError as error:
        remedy = "run this with sudo if it is the service's; else set state_dir to a folder that you own"
        return Finding("state folder", "fail", f"{folder} can't be written ({error.strerror})", remedy)
    free = free_bytes(folder)
    if free < RESERVE_BYTES:
        return Finding("state folder", "fail", f"{folder} has {free / 1e6:.0f} MB free", "free some space")
    if existing == folder and folder.stat().st_mode & 0o007:
        return Finding("state folder", "warn", f"{folder} is open to every user", f"chmod o= {folder}")
    return Finding("state folder", "ok", f"{folder}, with {free / 1e6:.0f} MB free")
