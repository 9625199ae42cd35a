"""Threads that prove their progress, so that none can hang or die unnoticed."""

from __future__ import annotations

import math
import threading
import time
from typing import Callable

BEAT_WITHIN_S = 5.0
GIVE_UP_AFTER_S = 20.0  # past the time by which it was due


class Worker:
    """Runs `work(beat)`, which calls `beat()` on each turn, or `beat(within_s)` before a long wait."""

    def __init__(self, name: str, work: Callable[[Callable[..., None]], None], ended: threading.Event):
        self.name = name
        self.error: BaseException | None = None
        self._work = work
        self._ended = ended
        self._due_s = math.inf
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    @property
    def overdue_s(self) -> float:
        return max(time.monotonic() - self._due_s, 0.0)

    @property
    def has_failed(self) -> bool:
        return self.error is not None or self.overdue_s > GIVE_UP_AFTER_S

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._beat()
        self._thread.start()

    def join(self, timeout_s: float) -> None:
        if self.is_running and not self.overdue_s:
            self._thread.join(timeout_s)

    def _beat(self, within_s: float = BEAT_WITHIN_S) -> None:
        self._due_s = time.monotonic() + within_s

    def _run(self) -> None:
        try:
            self._work(self._beat)
        except BaseException as error:
            self.error = error
        finally:
            self._due_s = math.inf
            self._ended.set()
