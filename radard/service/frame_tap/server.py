"""The daemon's half of the frame tap, which serves `record`, `calibrate`, `setup` and `doctor`.

The daemon never lets go of the sensor, and staging is nothing but an open connection. However the
client ends, nothing needs undoing for the room to be watched again.
"""

from __future__ import annotations

import logging
import queue
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from radard.sensor.source import Frame, Source
from radard.service.frame_tap.errands import Errands
from radard.service.frame_tap.protocol import (
    ASK_HEALTH,
    ERRANDS,
    MAX_CONNECTED_S,
    MAX_LINE_BYTES,
    SOCKET_NAME,
    VERSION,
    FrameHeader,
    Reply,
    Request,
    as_line,
    socket_address,
)

log = logging.getLogger(__name__)

MAX_CLIENTS = 6
QUEUED_FRAMES = 100
SILENT_CLIENT_S = 10.0  # suspended, or stuck on a dead terminal
_FRAME_WAIT_S = 0.5


@dataclass(eq=False)
class _Client:
    connection: socket.socket
    frames: queue.Queue[Frame] = field(default_factory=lambda: queue.Queue(QUEUED_FRAMES))
    staging: bool = False
    lost_frames: bool = False


class FrameTap:
    def __init__(self, state_dir: Path, source: Source) -> None:
        self.health: dict[str, Any] | None = None  # the latest payload, for doctor
        self.errands = Errands()
        self._state_dir, self._source = state_dir, source
        self._listener: socket.socket | None = None
        self._clients: set[_Client] = set()

    @property
    def staging(self) -> bool:
        return any(client.staging for client in self._clients.copy())

    def start(self) -> None:
        """Watching the room matters more than the frame tap, so a failure is only logged."""
        path = self._state_dir / SOCKET_NAME
        listener = socket.socket(socket.AF_UNIX)
        try:
            path.unlink(missing_ok=True)
            with socket_address(self._state_dir) as address:
                listener.bind(address)
            path.chmod(0o600)  # before it listens, so nobody gets in first
            listener.listen()
        except OSError as error:
            listener.close()
            log.warning(
                "record, calibrate and doctor cannot get frames from the service: %s: %s", path, error
            )
            return
        self._listener = listener
        threading.Thread(target=self._accept, args=(listener,), name="tap", daemon=True).start()

    def offer(self, frame: Frame) -> None:
        """Never blocks: a client that falls behind loses frames, and is told."""
        for client in self._clients.copy():
            try:
                client.frames.put_nowait(
                    Frame(frame.t_s, frame.counts, frame.after_gap or client.lost_frames)
                )
                client.lost_frames = False
            except queue.Full:
                client.lost_frames = True

    def close(self) -> None:
        listener, self._listener = self._listener, None
        if listener is None:
            return
        for connection in (listener, *(client.connection for client in self._clients.copy())):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits on it
        listener.close()
        with suppress(OSError):
            (self._state_dir / SOCKET_NAME).unlink()

    def _accept(self, listener: socket.socket) -> None:
        while self._listener is listener:
            try:
                connection, _ = listener.accept()
            except OSError:
                time.sleep(_FRAME_WAIT_S)  # closed, or out of descriptors for now
                continue
            if len(self._clients) >= MAX_CLIENTS:
                connection.close()
                continue
            client = _Client(connection)
            self._clients.add(client)
            threading.Thread(target=self._serve, args=(client,), name="client", daemon=True).start()

    def _serve(self, client: _Client) -> None:
        with client.connection:
            try:
                client.connection.settimeout(SILENT_CLIENT_S)
                refusal = self._serve_client(client)
                if refusal:
                    client.connection.sendall(as_line(Reply(refusal=refusal)))
            except (OSError, ValidationError) as error:
                log.info("a client of the sensor is gone: %s", type(error).__name__)
            finally:
                self._clients.discard(client)

    def _serve_client(self, client: _Client) -> str | None:
        """Until the client leaves, or there is a reason to give for sending it away."""
        ends_s = time.monotonic() + MAX_CONNECTED_S
        with client.connection.makefile("rb") as asked:
            request = Request.model_validate_json(asked.readline(MAX_LINE_BYTES))
            client.staging = request.staging and request.version == VERSION
            if client.staging:
                log.info("sharing frames, and alarms are staged")
            while wish := asked.read(1):
                if request.version != VERSION:
                    return "the service runs another version of radard: restart it"
                if time.monotonic() >= ends_s:
                    return "the service shares its frames for an hour at most"
                client.connection.sendall(self._answer(wish, client))
        return None

    def _answer(self, wish: bytes, client: _Client) -> bytes:
        if wish in ERRANDS:
            return as_line(self.errands.ask(wish))
        return as_line(Reply(health=self.health)) if wish == ASK_HEALTH else self._next_frame(client)

    def _next_frame(self, client: _Client) -> bytes:
        try:
            frame = client.frames.get(timeout=_FRAME_WAIT_S)
        except queue.Empty:
            return as_line(Reply())
        header = FrameHeader(
            t_s=frame.t_s,
            after_gap=frame.after_gap,
            settings=vars(self._source.profile),
            board_id=self._source.board_id,
        )
        return as_line(Reply(frame=header)) + frame.counts.astype("<u2", copy=False).tobytes()
