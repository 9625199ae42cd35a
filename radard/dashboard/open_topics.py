"""Finds the topics that strangers could guess on ntfy's public server, where a name is the only password."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from radard.dashboard.ntfy_replies import NtfyServer
from radard.dashboard.recipient import Recipient

PUBLIC_HOST = "ntfy.sh"
FEWEST_CHARACTERS, FEWEST_PIECES = 16, 6
_PIECE = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|[0-9]{1,6}")  # each may be a mere word or date


def is_open_to_strangers(recipient: Recipient) -> bool:
    if recipient.kind != "Ntfy":
        return False
    host = urlsplit(NtfyServer.of(recipient.service).address).hostname or ""
    return host.rstrip(".") == PUBLIC_HOST and any(map(_is_guessable, recipient.service.topics))


def _is_guessable(topic: str) -> bool:
    return len(topic) < FEWEST_CHARACTERS or len(set(_PIECE.findall(topic))) < FEWEST_PIECES
