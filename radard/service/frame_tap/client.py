"""Gets frames for a command: from the running daemon if there is one, else from the source itself."""

from __future__ import annotations

import math
import socket
import time
from contextlib import closing, contextmanager
from typing import Any, Iterator

import numpy as np

from radard.common.errors import InputError
from radard.config import Config
from radard.sensor.paced import PacedSource
from radard.sensor.source import Frame, Source, SourceUnavailable
from radard.service.frame_tap.protocol import (
    ASK_FRAME,
    ASK_HEALTH,
    MAX_LINE_BYTES,
    Reply,
    Request,
    RoomStatus,
    as_line,
    socket_address,
)
from radard.service.open_source import open_source

SENSOR_PATIENCE_S = 10.0
SERVICE_PATIENCE_S = 10.0
_RETRY_S = 0.25


class TapSource:
    """The daemon's frames."""

    def __init__(self, connection: socket.socket, config: Config, staging: bool) -> None:
        self.profile = config.radar.to_profile()
        self.board_id: str | None = None
        self._connection, self._replies = connection, connection.makefile("rb")
        self._unsent = as_line(Request(staging=staging))
        self._consequence = "; falls page carers again, so stage no more" if staging else ""

    def read(self) -> Frame:
        header = self._ask(ASK_FRAME).frame
        if header is None:
            raise SourceUnavailable("the service gets no frames from its sensor: see journalctl -u radard")
        self.profile, self.board_id = header.profile, header.board_id
        with self._while_tapped():
            content = self._replies.read(2 * math.prod(self.profile.frame_shape))
            counts = np.frombuffer(content, "<u2").reshape(self.profile.frame_shape)
        return Frame(header.t_s, counts, header.after_gap)

    def health(self) -> dict[str, Any] | None:
        return self._ask(ASK_HEALTH).health

    def run_errand(self, wish: bytes) -> RoomStatus:
        status = self._ask(wish).status
        assert status is not None
        return status

    def _ask(self, wish: bytes) -> Reply:
        with self._while_tapped():
            self._connection.sendall(self._unsent + wish)
            self._unsent = b""
            reply = Reply.model_validate_json(self._replies.readline(MAX_LINE_BYTES))
        if reply.refusal:
            raise InputError(reply.refusal + self._consequence)
        return reply

    @contextmanager
    def _while_tapped(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError):  # a reply that is cut short does not parse
            raise InputError(f"the service stopped sharing its frames{self._consequence}") from None

    def close(self) -> None:
        self._replies.close()
        self._connection.close()


class TappedSensor:
    """Has delivered a frame already, so `profile` and `board_id` are the sensor's own."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.from_service = isinstance(source, TapSource)
        # A board of our own that is missing will stay missing; the service may be about to open its own.
        self._first = self._read(SENSOR_PATIENCE_S if self.from_service else 0)
        self.profile, self.board_id = source.profile, source.board_id

    def frames(self) -> Iterator[Frame]:
        """Timed from 0. Keep reading: a pause of 10 s ends the connection."""
        if self._first is None:
            return
        yield Frame(0.0, self._first.counts)
        while (frame := self._read(SENSOR_PATIENCE_S)) is not None:
            yield Frame(frame.t_s - self._first.t_s, frame.counts, frame.after_gap)

    def _read(self, patience_s: float) -> Frame | None:
        gives_up_s = time.monotonic() + patience_s
        while True:
            try:
                return self._source.read()
            except SourceUnavailable as error:
                if time.monotonic() >= gives_up_s:
                    raise InputError(str(error)) from None
                time.sleep(_RETRY_S)


@contextmanager
def tap_sensor(config: Config, *, staging: bool) -> Iterator[TappedSensor]:
    """With `staging`, a running daemon marks its alarms as staged until the block ends, however it ends."""
    connection = _connect_to_service(config)
    source: Source
    if connection is not None:
        source = TapSource(connection, config, staging)
    elif config.source.is_live:
        source = open_source(config)
    else:
        source = PacedSource(open_source(config), config.source.speed)
    with closing(source):
        yield TappedSensor(source)


@contextmanager
def reach_service(config: Config, *, staging: bool = False) -> Iterator[TapSource]:
    """Never opens the sensor itself, which would take it from a service that is restarting."""
    connection = _connect_to_service(config)
    if connection is None:
        raise InputError(f"no service runs on {config.state_dir}: start it with systemctl start radard")
    with closing(TapSource(connection, config, staging)) as service:
        yield service


def service_health(config: Config) -> dict[str, Any] | None:
    """The running daemon's latest health: empty before its first, and None when no daemon runs."""
    connection = _connect_to_service(config)
    if connection is None:
        return None
    with closing(TapSource(connection, config, staging=False)) as service:
        return service.health() or {}


def _connect_to_service(config: Config) -> socket.socket | None:
    """None when no daemon runs on this config's state folder."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(SERVICE_PATIENCE_S)
    try:
        with socket_address(config.state_dir) as address:
            connection.connect(address)
    except OSError as error:
        connection.close()
        if isinstance(error, (FileNotFoundError, NotADirectoryError, ConnectionRefusedError)):
            return None
        advice = "run this with sudo" if isinstance(error, PermissionError) else "restart it"
        raise InputError(
            f"cannot reach the service in {config.state_dir} ({error.strerror}): {advice}"
        ) from None
    return connection
