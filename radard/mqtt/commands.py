"""Commands on their way from the broker to the pipeline. Whatever is not a fresh, valid one stops here."""

from __future__ import annotations

import logging
import math
from collections import deque
from typing import Iterator

from radard.mqtt.messages import Command, parse_command

log = logging.getLogger(__name__)

MAX_COMMANDS = 200
COMMAND_PERIOD_S = 10.0


class CommandInbox:
    def __init__(self, site: str) -> None:
        self._site = site
        self._waiting: deque[Command] = deque(maxlen=MAX_COMMANDS)
        self._accepted_s: deque[float] = deque([-math.inf] * MAX_COMMANDS, maxlen=MAX_COMMANDS)
        self._logged_s = -math.inf

    def receive(self, payload: bytes, retained: bool, now_s: float) -> None:
        try:
            self._waiting.append(self._checked(payload, retained, now_s))
            self._accepted_s.append(now_s)
        except ValueError as error:
            if now_s - self._logged_s >= COMMAND_PERIOD_S:
                self._logged_s = now_s
                log.warning("ignored a command: %s", error)

    def take(self) -> Iterator[Command]:
        while self._waiting:
            yield self._waiting.popleft()

    def _checked(self, payload: bytes, retained: bool, now_s: float) -> Command:
        if retained:
            raise ValueError("it is retained")
        if now_s - self._accepted_s[0] < COMMAND_PERIOD_S:
            raise ValueError(f"more than {MAX_COMMANDS} came in {COMMAND_PERIOD_S:g} s")
        command = parse_command(payload)
        if command.site not in (None, self._site):
            raise ValueError("it names another site")
        return command
