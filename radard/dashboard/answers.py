"""Answers from phones. Each is a token that stands for one entry's answer to one ask, and reveals nothing."""

from __future__ import annotations

import hmac
import json
import logging
import secrets
from collections import deque
from pathlib import Path
from typing import Iterator, Sequence

from radard.common.atomic import write_atomically
from radard.dashboard.incident import Incident

log = logging.getLogger(__name__)

KEY_BYTES = 32
TOKEN_CHARS = 32  # hexadecimal, so 128 bits
MAX_WAITING = 1000  # tokens between two ticks


def stored_key(folder: Path) -> bytes:
    """It outlives the process, so that a button still works after a restart."""
    path, key = folder / "paging.key", secrets.token_bytes(KEY_BYTES)
    try:
        if not path.exists() or path.stat().st_size != KEY_BYTES:
            write_atomically(path, key)
        return path.read_bytes()
    except OSError as error:
        log.warning("%s cannot be used, so pages' buttons work only until a restart: %s", path, error)
        return key


def awaits_answer(incident: Incident) -> bool:
    return incident.needs_answer and incident.closed_s is None


class Answers:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._heard: deque[str] = deque(maxlen=MAX_WAITING)
        self._taken: set[tuple[str, str, int]] = set()  # asks whose answer the room has yet to confirm
        self.reply_topic = f"radard-reply-{self._sign('reply topic')}"

    def token(self, name: str, site: str, incident_id: str, ask: int) -> str:
        return self._sign(name, site, incident_id, ask)

    def hear(self, token: str) -> None:
        if len(token) == TOKEN_CHARS:
            self._heard.append(token)

    def take(self, incidents: list[Incident], names: Sequence[str]) -> Iterator[tuple[Incident, str]]:
        """Each newly answered incident, and by whom. An ask takes one answer, and the next has new tokens."""
        heard = {self._heard.popleft() for _ in range(len(self._heard))}
        asks = {(each.site, each.id, each.asks): each for each in filter(awaits_answer, incidents)}
        self._taken &= asks.keys()
        for ask in asks.keys() - self._taken if heard else ():
            if name := next((name for name in names if self.token(name, *ask) in heard), None):
                self._taken.add(ask)
                yield asks[ask], name

    def _sign(self, *parts: object) -> str:
        return hmac.digest(self._key, json.dumps(parts).encode(), "sha256").hex()[:TOKEN_CHARS]
