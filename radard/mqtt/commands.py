"""Commands on their way from the broker to the pipeline. Whatever is not a fresh, valid one stops here."""

from __future__ import annotations

import logging
import math
from collections import deque
from typing import Iterator, NamedTuple

from pydantic import TypeAdapter

from radard.mqtt.messages import MAX_COMMAND_BYTES, Command, Refusal, parse_command

log = logging.getLogger(__name__)

MAX_COMMANDS = 200
COMMAND_PERIOD_S = 10.0
_ANY_OBJECT = TypeAdapter(dict)


class Answer(NamedTuple):
    """What `reply` says of one command."""

    id: str | None
    command: str | None
    incident: str | None
    refusal: Refusal | None = None
    detail: str | None = None

    @classmethod
    def to(cls, command: Command, refusal: Refusal | None = None, detail: str | None = None) -> Answer:
        return cls(command.id, command.command, getattr(command, "incident", None), refusal, detail)


class _Allowance:
    def __init__(self) -> None:
        self._used_s: deque[float] = deque([-math.inf] * MAX_COMMANDS, maxlen=MAX_COMMANDS)

    def take(self, now_s: float) -> bool:
        if now_s - self._used_s[0] < COMMAND_PERIOD_S:
            return False
        self._used_s.append(now_s)
        return True


class CommandInbox:
    def __init__(self, site: str) -> None:
        self._site = site
        self._waiting: deque[Command] = deque(maxlen=MAX_COMMANDS)
        self._refused: deque[Answer] = deque(maxlen=MAX_COMMANDS)
        self._accepting, self._refusing = _Allowance(), _Allowance()
        self._logged_s = -math.inf

    def receive(self, payload: bytes, retained: bool, now_s: float) -> None:
        if len(payload) > MAX_COMMAND_BYTES:
            return self._refuse(b"", "too_long", f"it is longer than {MAX_COMMAND_BYTES} bytes", now_s)
        if retained:
            return self._refuse(payload, "retained", "it is retained", now_s)
        try:
            command = parse_command(payload)
        except ValueError as error:
            return self._refuse(payload, "malformed", str(error), now_s)
        if command.site not in (None, self._site):
            return self._refuse(payload, "other_site", "it names another site", now_s)
        if not self._accepting.take(now_s):
            detail = f"more than {MAX_COMMANDS} came in {COMMAND_PERIOD_S:g} s"
            return self._refuse(payload, "too_many", detail, now_s)
        self._waiting.append(command)

    def take(self) -> Iterator[Command]:
        while self._waiting:
            yield self._waiting.popleft()

    def take_refused(self) -> Iterator[Answer]:
        while self._refused:
            yield self._refused.popleft()

    def _refuse(self, payload: bytes, refusal: Refusal, detail: str, now_s: float) -> None:
        if self._refusing.take(now_s):
            named = _short_texts(payload)
            self._refused.append(
                Answer(named.get("id"), named.get("command"), named.get("incident"), refusal, detail)
            )
        if now_s - self._logged_s >= COMMAND_PERIOD_S:
            self._logged_s = now_s
            log.warning("ignored a command: %s", detail)


def _short_texts(payload: bytes) -> dict[str, str]:
    """What a sender can know its command by, however wrong the rest is."""
    try:
        fields = _ANY_OBJECT.validate_json(payload)
    except ValueError:
        return {}
    return {key: text for key, text in fields.items() if isinstance(text, str) and len(text) <= 100}
