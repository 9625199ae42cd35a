"""The daemon's half of lending its sensor to `record`, `calibrate` and `doctor`.

The daemon never lets go of the sensor, and staging is nothing but an open connection. However the
borrower ends, nothing needs undoing for the room to be watched again.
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

from radard.radar.source import Frame, Source
from radard.service.loan_protocol import (
    ASK_HEALTH,
    MAX_LINE_BYTES,
    MAX_LOAN_S,
    SOCKET_NAME,
    VERSION,
    FrameHeader,
    Reply,
    Request,
    as_line,
    socket_address,
)

log = logging.getLogger(__name__)

MAX_BORROWERS = 4
QUEUED_FRAMES = 100
SILENT_BORROWER_S = 10.0  # suspended, or stuck on a dead terminal
_FRAME_WAIT_S = 0.5


@dataclass(eq=False)
class _Loan:
    connection: socket.socket
    frames: queue.Queue[Frame] = field(default_factory=lambda: queue.Queue(QUEUED_FRAMES))
    staging: bool = False
    lost_frames: bool = False


class Lender:
    def __init__(self, state_dir: Path, source: Source) -> None:
        self.health: dict[str, Any] | None = None  # the latest payload, for doctor
        self._state_dir, self._source = state_dir, source
        self._listener: socket.socket | None = None
        self._loans: set[_Loan] = set()

    @property
    def staging(self) -> bool:
        return any(loan.staging for loan in self._loans.copy())

    def start(self) -> None:
        """Watching the room matters more than lending, so a failure is only logged."""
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
            log.warning("record, calibrate and doctor cannot borrow the sensor: %s: %s", path, error)
            return
        self._listener = listener
        threading.Thread(target=self._accept, args=(listener,), name="lender", daemon=True).start()

    def offer(self, frame: Frame) -> None:
        """Never blocks: a borrower that falls behind loses frames, and is told."""
        for loan in self._loans.copy():
            try:
                loan.frames.put_nowait(Frame(frame.t_s, frame.counts, frame.after_gap or loan.lost_frames))
                loan.lost_frames = False
            except queue.Full:
                loan.lost_frames = True

    def close(self) -> None:
        listener, self._listener = self._listener, None
        if listener is None:
            return
        for connection in (listener, *(loan.connection for loan in self._loans.copy())):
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
            if len(self._loans) >= MAX_BORROWERS:
                connection.close()
                continue
            loan = _Loan(connection)
            self._loans.add(loan)
            threading.Thread(target=self._serve, args=(loan,), name="loan", daemon=True).start()

    def _serve(self, loan: _Loan) -> None:
        with loan.connection:
            try:
                loan.connection.settimeout(SILENT_BORROWER_S)
                refusal = self._lend(loan)
                if refusal:
                    loan.connection.sendall(as_line(Reply(refusal=refusal)))
            except (OSError, ValidationError) as error:
                log.info("a borrower of the sensor is gone: %s", type(error).__name__)
            finally:
                self._loans.discard(loan)

    def _lend(self, loan: _Loan) -> str | None:
        """Until the borrower leaves, or there is a reason to give for sending it away."""
        ends_s = time.monotonic() + MAX_LOAN_S
        with loan.connection.makefile("rb") as asked:
            request = Request.model_validate_json(asked.readline(MAX_LINE_BYTES))
            loan.staging = request.staging and request.version == VERSION
            log.info("lending the sensor%s", ", and alarms are staged" if loan.staging else "")
            while wish := asked.read(1):
                if request.version != VERSION:
                    return "the service runs another version of radard: restart it"
                if time.monotonic() >= ends_s:
                    return "the service lends its sensor for an hour at most"
                reply = as_line(Reply(health=self.health)) if wish == ASK_HEALTH else self._next_frame(loan)
                loan.connection.sendall(reply)
        return None

    def _next_frame(self, loan: _Loan) -> bytes:
        try:
            frame = loan.frames.get(timeout=_FRAME_WAIT_S)
        except queue.Empty:
            return as_line(Reply())
        header = FrameHeader(
            t_s=frame.t_s,
            after_gap=frame.after_gap,
            settings=vars(self._source.profile),
            board_id=self._source.board_id,
        )
        return as_line(Reply(frame=header)) + frame.counts.astype("<u2", copy=False).tobytes()
