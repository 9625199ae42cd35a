"""The GPIO line, driven by a thread of its own so that it can tell when processing hangs."""

from __future__ import annotations

import threading
import time
from contextlib import closing
from typing import Sequence

from periphery import GPIO

from radard.config.outputs import GpioConfig
from radard.mqtt.topics import Message
from radard.service.outputs.call import Call

STEP_S = 0.1  # so a heartbeat has 5 Hz
RETRY_S = 2.0


def open_switched_off(config: GpioConfig) -> GPIO:
    return GPIO(str(config.chip), config.line, "high" if config.active_low else "low", label="radard")


class CallLine:
    def __init__(self, config: GpioConfig) -> None:
        self.problem: str | None = None
        self._config = config
        self._call = Call(config)
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="gpio", daemon=True)
        self._thread.start()

    def on_messages(self, messages: Sequence[Message]) -> None:
        with self._lock:
            self._call.on_messages(messages, time.monotonic())

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1.0)

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                with closing(open_switched_off(self._config)) as line:
                    self._drive(line)
            except Exception as error:  # whatever it is, it must show in health
                reason = getattr(error, "strerror", None) or repr(error)
                self.problem = f"line {self._config.line} of {self._config.chip} can't be driven ({reason})"
                self._closing.wait(RETRY_S)

    def _drive(self, line: GPIO) -> None:
        try:
            while not self._closing.wait(STEP_S):
                with self._lock:
                    is_on = self._call.next_level(time.monotonic())
                line.write(is_on != self._config.active_low)
                self.problem = None
        finally:
            line.write(self._config.active_low)  # a line that is merely let go may keep its level
