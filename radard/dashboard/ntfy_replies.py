"""ntfy's Acknowledge button. It posts a token to a topic on the same server, which the dashboard hears."""

from __future__ import annotations

import json
import logging
import threading
import time
from typing import Any, NamedTuple

import requests

from radard.dashboard.answers import Answers
from radard.dashboard.backoff import LAST_THROTTLED_S, wait_after

log = logging.getLogger(__name__)

TIMEOUTS_S = (10, 120)  # to connect, and between lines: ntfy sends an empty one every 45 s
CATCH_UP = "5m"  # an older press would have bought no quiet by now
STEADY_AFTER_S = 60
REFUSALS = (401, 403, 404)


class NtfyServer(NamedTuple):
    address: str
    login: tuple[str, str] | None
    access_token: str | None
    verify: bool

    @classmethod
    def of(cls, service: Any) -> NtfyServer:
        """`service` is Apprise's."""
        port = f":{service.port}" if service.port else ""
        own_address = f"{'https' if service.secure else 'http'}://{service.host}{port}"
        address = service.cloud_notify_url if service.mode == "cloud" else own_address
        if service.auth == "token":
            return cls(address, None, service.token, service.verify_certificate)
        return cls(address, service.request_auth, None, service.verify_certificate)


class NtfyReplies(threading.Thread):
    def __init__(self, server: NtfyServer, answers: Answers) -> None:
        super().__init__(name="ntfy-replies", daemon=True)
        self.failing = False
        self._is_refused = False
        self._server = server
        self._answers = answers
        self._topic_url = f"{server.address}/{answers.reply_topic}"
        self._stopping = threading.Event()

    def button(self, token: str) -> str | None:
        """As ntfy's `actions`. None where a press would look like an answer, and never be heard."""
        action = {"action": "http", "label": "Acknowledge", "url": self._topic_url, "body": token}
        return None if self._is_refused else json.dumps([{**action, "clear": True}])

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        failures, wait_s = 0, 0.0
        while not self._stopping.wait(wait_s):
            started_s = time.monotonic()
            refusals = self._listen()
            failures = 1 if time.monotonic() - started_s > STEADY_AFTER_S else failures + 1
            self.failing = failures > 1 or self._is_refused
            wait_s = max(wait_after(failures, refusals).seconds, LAST_THROTTLED_S * self._is_refused)

    def _listen(self) -> list[requests.Response]:
        server = self._server
        try:
            with requests.get(
                f"{self._topic_url}/raw",
                params={"since": CATCH_UP},
                auth=server.login,
                headers={"Authorization": f"Bearer {server.access_token}"} if server.access_token else {},
                verify=server.verify,
                timeout=TIMEOUTS_S,
                stream=True,
            ) as response:
                self._is_refused = response.status_code in REFUSALS
                if not response.ok:
                    log.warning("ntfy does not let the dashboard hear answers (%d)", response.status_code)
                    return [response]
                self.failing = False
                for line in response.iter_lines(chunk_size=1):  # a larger one would wait until it is full
                    if self._stopping.is_set():
                        break
                    self._answers.hear(line.decode("ascii", "replace"))
        except requests.RequestException as error:  # its message would quote the topic
            log.warning("answers from ntfy cannot be heard (%s)", type(error).__name__)
        return []
