"""Runs a reader in a child process: there it waits for no GIL, and may hang or crash without harm."""

from __future__ import annotations

import logging
import pickle
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Callable

from radard.sensor.reader_child import GOODBYE_S, READ_ON
from radard.sensor.source import Reader, Reading, SourceUnavailable

log = logging.getLogger(__name__)

START_S = 7.0  # for Python and the reader's imports, from a cold SD card
# The child finds its modules exactly where we do, and never in the working folder.
_CHILD = "import sys; sys.path[:] = sys.argv[1:]; from radard.sensor.reader_child import main; main()"


class ReaderProcess:
    """A Reader itself. `make_reader` is pickled. An urgent reader takes what priority it is allowed."""

    def __init__(self, make_reader: Callable[[], Reader], longest_read_s: float, is_urgent: bool = False):
        self._orders = pickle.dumps((make_reader, is_urgent))
        self._longest_read_s = longest_read_s
        self._child: _Child | None = None

    def read(self) -> Reading:
        try:
            if self._child is None:
                self._child = _Child(self._orders)
            reply = self._child.receive(self._longest_read_s)
        except socket.timeout:
            self._end_child(within_s=0)
            raise SourceUnavailable(
                "the radar's reader hung, and is started again: if this lasts, reconnect the board"
            ) from None
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = self._end_child(GOODBYE_S) or error
            raise SourceUnavailable(
                f"the radar's reader died ({cause}), and is started again: see journalctl -u radard"
            ) from None
        if isinstance(reply, SourceUnavailable):
            raise reply
        return reply

    def close(self) -> None:
        self._end_child(GOODBYE_S)

    def _end_child(self, within_s: float) -> str | None:
        child, self._child = self._child, None
        return child.end(within_s) if child else None


class _Child:
    """It streams until a read fails, and then waits to be asked again."""

    def __init__(self, orders: bytes) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In its own session, so that Ctrl-C reaches only us; the SDK's chatter goes to stderr.
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-B", "-c", _CHILD, *sys.path],
                stdin=theirs.fileno(),
                stdout=2,
                start_new_session=True,
            )
        self._replies = self._socket.makefile("rb")
        self._orders: bytes | None = orders
        self._is_streaming = False

    def receive(self, longest_read_s: float) -> Reading | SourceUnavailable:
        if self._orders:
            self._socket.settimeout(START_S)
            self._socket.sendall(self._orders)
            log.info("the radar's reader is process %d, %s", self._process.pid, pickle.load(self._replies))
            self._orders = None
        if not self._is_streaming:
            self._socket.settimeout(longest_read_s + 2)  # opening takes a moment more
            self._socket.sendall(READ_ON)
        reply = pickle.load(self._replies)
        if not self._is_streaming:
            self._socket.settimeout(longest_read_s)
        self._is_streaming = isinstance(reply, Reading)
        return reply

    def end(self, within_s: float) -> str:
        """Hanging up asks it to stop the sensor. Returns how it ended."""
        self._replies.close()
        self._socket.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(within_s)
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):  # a process that is stuck in a driver outlives SIGKILL
            self._process.wait(GOODBYE_S)
        status = self._process.returncode or 0
        return f"signal {-status}" if status < 0 else f"status {status}"
