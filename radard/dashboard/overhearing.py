"""Apprise says only whether a page went. A `Retry-After` or a receipt has to be read off its requests."""

from __future__ import annotations

from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Iterator

from requests import PreparedRequest, Response, Session

_heard: ContextVar[list[Response] | None] = ContextVar("heard", default=None)
_send = Session.send


@contextmanager
def overheard() -> Iterator[list[Response]]:
    """Gives a list that fills with the responses that this thread gets."""
    responses: list[Response] = []
    before = _heard.set(responses)
    try:
        yield responses
    finally:
        _heard.reset(before)


def _send_and_keep(self: Session, request: PreparedRequest, **options: Any) -> Response:
    response = _send(self, request, **options)
    if (responses := _heard.get()) is not None:
        responses.append(response)
    return response


Session.send = _send_and_keep  # type: ignore[method-assign]
