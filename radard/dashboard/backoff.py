"""How long to leave a web service alone after a failure. ntfy bans an address that keeps on regardless."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple, Sequence

from requests import Response
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

FIRST_RETRY_S, LAST_RETRY_S = 1.0, 60.0
FIRST_THROTTLED_S, LAST_THROTTLED_S = 10.0, 300.0  # after a 429 that names no time, as ntfy's
LONGEST_ASKED_S = 3600.0


class Wait(NamedTuple):
    seconds: float
    is_demanded: bool  # by the service, so that not even a new page cuts it short


def wait_after(failures: int, responses: Sequence[Response]) -> Wait:
    """`failures` in a row, of which the last got these `responses`."""
    doubling = 2 ** min(failures - 1, 10)
    usual_s = min(FIRST_RETRY_S * doubling, LAST_RETRY_S)
    for response in responses:
        if not response.ok and "Retry-After" in response.headers:
            with suppress(InvalidHeader, ValueError, OverflowError):
                asked_s = Retry().parse_retry_after(response.headers["Retry-After"])
                return Wait(min(max(asked_s, usual_s), LONGEST_ASKED_S), True)
        if response.status_code == 429:
            return Wait(min(FIRST_THROTTLED_S * doubling, LAST_THROTTLED_S), True)
    return Wait(usual_s, False)
