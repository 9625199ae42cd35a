"""Takes a config's secrets, and carers' words, out of whatever is sent away."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from pydantic import SecretStr
from pydantic_core import to_jsonable_python

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.config import Config
from radard.mqtt.client import MAX_PASSWORD_BYTES

REMOVED = "(removed)"
SHORTEST_TOKEN_CHARS = 8  # a shorter part of a URL or a command is more likely a plain word
_PATTERNS = (
    re.compile(r"(?<=://)\S+"),
    re.compile(r"(?<=input_value=).*"),  # pydantic quotes what it refuses
    re.compile(r"""(?:(?<=note["']:)|(?<=note=)).*"""),
)


class Redaction:
    def __init__(self, config: Config | None) -> None:
        self._secrets: set[str] = set()
        self.config = config and self._without_secrets(config)

    def of(self, content: Any) -> Any:
        """Takes text, or what JSON can hold."""
        if isinstance(content, dict):
            return {key: self.of(value) for key, value in content.items()}
        if isinstance(content, list):
            return [self.of(each) for each in content]
        if isinstance(content, str):
            for secret in sorted(self._secrets, key=len, reverse=True):
                content = content.replace(secret, REMOVED)
            for pattern in _PATTERNS:
                content = pattern.sub(REMOVED, content)
        return content

    def _without_secrets(self, config: Config) -> dict[str, Any]:
        """From the parsed config, since the file's comments may hold anything."""
        if config.mqtt.password_file:
            with suppress(InputError, OSError):  # doctor says so
                password = read_small_file(config.mqtt.password_file, MAX_PASSWORD_BYTES)
                self._remove(password.decode("utf-8-sig", errors="replace").strip())
        keys = config.model_dump()
        program, arguments = config.outputs.command[:1], config.outputs.command[1:]
        keys["outputs"]["command"] = [*program, *(self._remove_tokens(each) for each in arguments)]
        dashboard = keys["dashboard"]
        dashboard["names"] = dict.fromkeys(dashboard["names"], REMOVED)  # they are often residents'
        for entry in dashboard["notify"]:
            entry["name"] = entry["name"] and self._remove(entry["name"])
        return to_jsonable_python(self._masked(keys))

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._masked(each) for key, each in value.items()}
        if isinstance(value, (list, tuple)):
            return [self._masked(each) for each in value]
        return self._remove_tokens(value.get_secret_value()) if isinstance(value, SecretStr) else value

    def _remove_tokens(self, text: str) -> str:
        parts = re.split(r"[\s/:@?&=]+", text)
        self._secrets.update(
            form for part in parts for form in (part, unquote(part)) if len(form) >= SHORTEST_TOKEN_CHARS
        )
        return REMOVED

    def _remove(self, secret: str) -> str:
        if secret:
            self._secrets.add(secret)
        return REMOVED
