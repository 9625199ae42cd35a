"""The pull cord's line, read by a thread of its own so that a short pull is never missed."""

from __future__ import annotations

import threading
from collections import deque
from contextlib import closing

from periphery import GPIO

from radard.config.pull_cord import PullCordConfig

READ_EVERY_S = 0.02
STEADY_READS = 4  # in a row, or it is a bounce or interference
RETRY_S = 2.0


class Switch:
    """A bouncing contact's reads, as pulls. It has no thread or clock."""

    def __init__(self) -> None:
        self.is_pulled = False
        self.pulls = 0
        self._reads = deque([False] * STEADY_READS, maxlen=STEADY_READS)

    def on_read(self, is_pulled: bool) -> None:
        self._reads.append(is_pulled)
        if self.is_pulled not in self._reads:
            self.is_pulled = is_pulled
            self.pulls += is_pulled


class PullCord:
    """Without a config it is never pulled."""

    def __init__(self, config: PullCordConfig | None) -> None:
        self._problem: str | None = None
        self._switch = Switch()
        self._taken_pulls = 0
        self._closing = threading.Event()
        self._thread = config and threading.Thread(target=self._run, args=(config,), name="cord", daemon=True)
        if self._thread:
            self._thread.start()

    @property
    def is_held(self) -> bool:
        """Many cords latch until they are reset at the wall."""
        return self._switch.is_pulled and self._problem is None

    def take_pull(self) -> bool:
        """Whether it was pulled since the last call, however briefly."""
        earlier, self._taken_pulls = self._taken_pulls, self._switch.pulls
        return self._taken_pulls > earlier

    def problems(self) -> list[tuple[str, str]]:
        problem = self._problem
        return [("pull_cord", problem)] if problem else []

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join(1.0)

    def _run(self, config: PullCordConfig) -> None:
        bias = "pull_up" if config.pull_up == "internal" else "default"
        while not self._closing.is_set():
            try:
                with closing(
                    GPIO(str(config.chip), config.line, "in", bias=bias, label="radard cord")
                ) as line:
                    while not self._closing.wait(READ_EVERY_S):
                        self._switch.on_read(line.read() == (config.switch == "normally_closed"))
                        self._problem = None
            except Exception as error:  # whatever it is, it must show in health
                self._problem = _explain(config, getattr(error, "strerror", None) or repr(error))
                self._closing.wait(RETRY_S)


def _explain(config: PullCordConfig, reason: str) -> str:
    remedy = ": fit a 10 kΩ resistor to 3.3 V, and set pull_cord.pull_up: external" * ("bias" in reason)
    return f"the pull cord on line {config.line} of {config.chip} can't be read ({reason}){remedy}"
