"""Finds the radar board's serial port, and keeps other radard processes off it."""

from __future__ import annotations

import fcntl
import os
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from radard.sensor.source import SourceUnavailable

USB_ID = "058b:0251"
SYSFS_TTY = Path("/sys/class/tty")
DEV = Path("/dev")


def find_port(configured: Path | None = None) -> Path:
    """By USB id, because the SDK's own search writes to every serial port and broadcasts on the network."""
    if configured is not None:
        if not configured.exists():
            raise SourceUnavailable(
                f"there is no {configured}: plug the radar board in, or correct source.port"
            )
        return configured.resolve()
    ports = [DEV / tty.name for tty in sorted(SYSFS_TTY.glob("ttyACM*")) if _usb_id(tty) == USB_ID]
    if not ports:
        raise SourceUnavailable(
            f"no radar board (USB {USB_ID}) is plugged in: connect it with a data cable, not a charging cable"
        )
    if len(ports) > 1:
        raise SourceUnavailable(
            f"{len(ports)} radar boards are plugged in: set source.port to this room's, "
            "from /dev/serial/by-path"
        )
    return ports[0]


def _usb_id(tty: Path) -> str | None:
    device = (tty / "device").resolve().parent  # the link leads to one interface of the USB device
    with suppress(OSError):
        return ":".join((device / name).read_text().strip() for name in ("idVendor", "idProduct"))
    return None


@contextmanager
def claim_port(port: Path, group: str = "dialout") -> Iterator[None]:
    """Neither the SDK nor spidev locks. This is on the device itself, so it binds all and dies with us."""
    try:
        descriptor = os.open(port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    except PermissionError:
        raise no_permission(port, group) from None
    except OSError as error:
        raise SourceUnavailable(f"{port} can't be opened ({error.strerror}): reconnect the board") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SourceUnavailable(
                f"another radard is using {port}: stop it, or if it is the service, "
                "name its config with --config"
            ) from None
        yield
    finally:
        os.close(descriptor)


def no_permission(device: Path, group: str) -> SourceUnavailable:
    return SourceUnavailable(
        f"no permission to open {device}: run sudo usermod -aG {group} $USER, then log in again"
    )
