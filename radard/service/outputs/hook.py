"""Runs the owner's program for each alarm, with the alarm's JSON on its standard input and nowhere else."""

from __future__ import annotations

import os
import queue
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from typing import Sequence

from radard.mqtt.topics import Message

MAX_RUNNING = 4  # for high alarms, and as many for the rest, so that those hold up no fall
MAX_WAITING = 100
FINISH_ON_STOP_S = 2.0
_SYSTEMDS_OWN = ("NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC")


class CommandHook:
    """A failure stays the `problem` until the program next succeeds."""

    def __init__(self, command: Sequence[str], timeout_s: float) -> None:
        self.problem: str | None = None
        self._command, self._timeout_s = list(command), timeout_s
        self._environment = {name: value for name, value in os.environ.items() if name not in _SYSTEMDS_OWN}
        self._urgent: queue.Queue[Message | None] = queue.Queue()
        self._other: queue.Queue[Message | None] = queue.Queue()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._threads = [
            threading.Thread(target=self._serve, args=(waiting,), name="hook", daemon=True)
            for waiting in (self._urgent, self._other) * MAX_RUNNING
        ]
        for thread in self._threads:
            thread.start()
        if shutil.which(command[0]) is None:
            self._fail("is missing, or is not executable")

    def on_messages(self, messages: Sequence[Message]) -> None:
        for message in messages:
            if message.topic == "alarm" and not message.payload["staged"]:
                waiting = self._urgent if message.payload["priority"] == "high" else self._other
                if waiting.qsize() < MAX_WAITING:
                    waiting.put(message)
                else:
                    self._fail(f"is {MAX_WAITING} alarms behind, and missed one")

    def close(self) -> None:
        for waiting in (self._urgent, self._other) * MAX_RUNNING:
            waiting.put(None)
        deadline_s = time.monotonic() + FINISH_ON_STOP_S
        for thread in self._threads:
            thread.join(max(deadline_s - time.monotonic(), 0))
        for waiting in (self._urgent, self._other):
            waiting.queue.clear()
        for process in self._running.copy():
            _kill(process)

    def _serve(self, waiting: queue.Queue[Message | None]) -> None:
        for alarm in iter(waiting.get, None):
            try:
                status = self._run(alarm)
            except OSError as error:
                self._fail(f"could not be started ({error.strerror})")
            except subprocess.TimeoutExpired:
                self._fail(f"took more than {self._timeout_s:g} s, and was killed")
            else:
                if status:
                    self._fail(f"ended with status {status}")
                else:
                    self.problem = None

    def _run(self, alarm: Message) -> int:
        with subprocess.Popen(
            self._command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
        ) as process:
            self._running.add(process)
            try:
                process.communicate(f"{alarm.to_json()}\n".encode(), self._timeout_s)
            except subprocess.TimeoutExpired:
                _kill(process)
                raise
            finally:
                self._running.discard(process)
        return process.returncode

    def _fail(self, how: str) -> None:
        """Without the arguments, which may hold a token."""
        self.problem = f"the command {self._command[0]} {how}"


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
