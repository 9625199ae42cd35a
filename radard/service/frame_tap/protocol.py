"""What passes over the frame tap, the socket on which the daemon shares its frames.

The client sends a Request, then one byte for each thing that it wants. Each byte is answered with a Reply,
followed by the frame's counts if it holds a frame. Requests and replies are lines of JSON.
"""

from __future__ import annotations

import os
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

from pydantic import BaseModel

from radard.sensor.profile import RadarProfile

SOCKET_NAME = "sensor.sock"
VERSION = 2
ASK_FRAME, ASK_HEALTH = b"f", b"h"
# Each is answered with the room's status: as it is, after rereading the config's plan, or after a TEST alarm.
ERRANDS = ASK_STATUS, ASK_PLAN, ASK_TEST = b"s", b"p", b"t"
MAX_LINE_BYTES = 512 * 1024
MAX_CONNECTED_S = 3600.0
_MAX_ADDRESS_BYTES = 100


class Request(BaseModel):
    version: int = VERSION
    staging: bool = False  # falls will be staged, and must page nobody


class FrameHeader(BaseModel):
    t_s: float
    after_gap: bool
    settings: Dict[str, Any]  # a RadarProfile, whose annotations pydantic can't read on Python 3.8
    board_id: Optional[str] = None

    @property
    def profile(self) -> RadarProfile:
        settings: dict[str, Any] = {**self.settings, "rx_antennas": tuple(self.settings["rx_antennas"])}
        return RadarProfile(**settings)


class OpenIncident(BaseModel):
    id: str
    type: str
    active: bool
    staged: bool


class RoomStatus(BaseModel):
    plan: Dict[str, Any]
    watch: Dict[str, Any]  # a SavedWatch
    is_staged: bool
    is_in_shadow: bool
    incidents: List[OpenIncident]  # the oldest first
    answered_tests: Dict[str, Optional[str]]  # by whom, for each incident


class Reply(BaseModel):
    frame: Optional[FrameHeader] = None
    health: Optional[Dict[str, Any]] = None
    status: Optional[RoomStatus] = None
    refusal: Optional[str] = None  # why the connection ends here


def as_line(message: BaseModel) -> bytes:
    return message.model_dump_json().encode() + b"\n"


@contextmanager
def socket_address(state_dir: Path) -> Iterator[str]:
    """A socket's address is far shorter than a path may be, so a deep folder goes by its descriptor."""
    path = state_dir / SOCKET_NAME
    if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES:
        yield str(path)
        return
    descriptor = os.open(state_dir, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET_NAME}"
    finally:
        os.close(descriptor)
