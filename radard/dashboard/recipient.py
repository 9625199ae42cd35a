"""Sends one message through Apprise, to one recipient of a URL."""

from __future__ import annotations

import logging
from typing import Any, NamedTuple, Sequence
from urllib.parse import quote

import apprise
from requests import Response

from radard.common.errors import InputError
from radard.dashboard.overhearing import overheard

MAX_LINES = 20
URGENT = ("max", "emergency", "urgent", "critical", "high")  # as Apprise's services name their top priority
# Those that name it otherwise.
TOP_PRIORITY = {
    "Bark": ("level", "critical"),
    "PushSafer": ("priority", "2"),
    "SimplePush": ("priority", "5"),
    "SMSEagle": ("priority", "1"),
}
IN_THIS_THREAD = apprise.AppriseAsset(async_mode=False)

# Apprise's own log lines can quote a URL, and with it a token.
logging.getLogger("apprise").setLevel(logging.CRITICAL)


class Words(NamedTuple):
    title: str
    line: str
    is_urgent: bool
    fields: dict[str, Any]


class Delivery(NamedTuple):
    succeeded: bool
    responses: list[Response]


def recipients_of(number: int, url: str) -> list[Recipient]:
    """Several, where the service lists them."""
    service = apprise.Apprise.instantiate(url)
    if service is None:
        raise InputError(
            f"dashboard.notify: entry {number} is not an Apprise URL, such as ntfys://HOST/TOPIC"
        )
    for name in ("topics", "targets"):
        listed = getattr(service, name, None)
        if isinstance(listed, list) and 1 < len(listed) == len(service):
            return [Recipient(url, {name: [each]}) for each in listed]
    return [Recipient(url, {})]


class Recipient:
    def __init__(self, url: str, only: dict[str, list[Any]]) -> None:
        self._only = only
        self.service = self._instantiate(url)
        self.kind = type(self.service).__name__.removeprefix("Notify")
        top = TOP_PRIORITY.get(self.kind) or _named_top_priority(self.service)
        self._urls = {False: url, True: _with_default(url, *top) if top else url}
        self._services = {False: self.service, True: self._instantiate(self._urls[True])}

    def send(self, due: Sequence[Words], is_clear: bool = False, ntfy_actions: str | None = None) -> Delivery:
        """The first of `due` gives the title."""
        lines = [words.line for words in due[:MAX_LINES]]
        lines += [f"and {len(due) - MAX_LINES} more"] * (len(due) > MAX_LINES)
        is_urgent = any(words.is_urgent for words in due)
        service = self._services[is_urgent]
        if ntfy_actions:
            service = self._instantiate(_with_default(self._urls[is_urgent], "actions", ntfy_actions))
        if service.url().startswith("json"):
            service.payload_extras["incidents"] = [words.fields for words in due]
        with overheard() as responses:
            result = apprise.Apprise(service).notify(
                title=due[0].title + f", and {len(due) - 1} more" * (len(due) > 1),
                body="\n".join(lines),
                notify_type=apprise.NotifyType.SUCCESS if is_clear else apprise.NotifyType.FAILURE,
                body_format=apprise.NotifyFormat.TEXT,
            )
        return Delivery(bool(result), responses)

    def _instantiate(self, url: str) -> Any:
        service = apprise.Apprise.instantiate(url, asset=IN_THIS_THREAD)
        for name, value in self._only.items():
            setattr(service, name, list(value))
        return service


def _named_top_priority(service: Any) -> tuple[str, str] | None:
    choices = service.template_args.get("priority", {}).get("values") or ()
    names = choices.values() if isinstance(choices, dict) else choices
    return next((("priority", name) for name in URGENT if name in names), None)


def _with_default(url: str, key: str, value: str) -> str:
    """What the URL gives stands."""
    if f"?{key}=" in url or f"&{key}=" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}{key}={quote(value, safe='')}"
