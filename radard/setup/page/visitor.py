"""The one browser that the link lets in, and when it last showed signs of life."""

from __future__ import annotations

import secrets
import time


class Visitor:
    def __init__(self) -> None:
        self.link_token = secrets.token_urlsafe(16)
        self.address: str | None = None
        self._key: str | None = None
        self._seen_s = self._touched_s = time.monotonic()

    @property
    def away_s(self) -> float:
        """Since the page last asked for anything."""
        return time.monotonic() - self._seen_s

    @property
    def idle_s(self) -> float:
        """Since somebody last did anything, which a page that is merely open does not."""
        return time.monotonic() - self._touched_s

    def enter(self, link_token: str, address: str) -> str | None:
        """The key for all later requests, to the first who brings the link."""
        if self._key or not _is_same(link_token, self.link_token):
            return None
        self._key, self.address = secrets.token_urlsafe(32), address
        self.touch()
        return self._key

    def admits(self, key: str) -> bool:
        if not (self._key and _is_same(key, self._key)):
            return False
        self._seen_s = time.monotonic()
        return True

    def touch(self) -> None:
        self._touched_s = time.monotonic()


def _is_same(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)
