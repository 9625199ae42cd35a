"""The services that page phones: a real ntfy server, and a stand-in for Pushover. Both are on loopback."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from tests.support.broker import free_port, wait_until


class Ntfy:
    def __init__(self, folder, **settings):
        self._program = shutil.which("ntfy") or pytest.skip("ntfy is not on PATH")
        self.host = f"127.0.0.1:{free_port()}"
        self.phone = httpx.Client(base_url=f"http://{self.host}", trust_env=False)
        self._config = folder / "ntfy.yml"
        self._config.write_text(json.dumps({"listen-http": self.host, **settings}))

    def administer(self, command, *arguments, password=""):
        words = [self._program, command, "--config", str(self._config), *arguments]
        return subprocess.run(
            words, env={"NTFY_PASSWORD": password}, check=True, capture_output=True, text=True
        )

    def messages(self, topic, **options):
        lines = self.phone.get(f"/{topic}/json?poll=1", **options).raise_for_status().text.splitlines()
        return list(map(json.loads, lines))

    def press(self, message):
        (button,) = message["actions"]
        self.phone.post(button["url"], content=button["body"]).raise_for_status()

    def _is_up(self):
        try:
            return self.phone.get("/v1/health").is_success
        except httpx.ConnectError:
            return False

    def __enter__(self):
        command = [self._program, "serve", "--config", str(self._config)]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_until(self._is_up)
        return self

    def __exit__(self, *_):
        self.phone.close()
        self._process.kill()
        self._process.wait()


class _PushoverHandler(BaseHTTPRequestHandler):
    """As pushover.net/api and pushover.net/api/receipts describe it."""

    def do_POST(self):
        url, server = urlsplit(self.path), self.server
        form = dict(parse_qsl(url.query or self.rfile.read(int(self.headers["Content-Length"])).decode()))
        route, answer = (self.command, *url.path[: -len(".json")].split("/")[1:]), None
        if form.get("token") != "apptoken":
            pass
        elif route == ("POST", "1", "messages"):
            answer = {"receipt": f"R{len(server.messages):029}"} if form["priority"] == "2" else {}
            server.messages.append({**form, **answer})
        elif route[:3] == ("GET", "1", "receipts") and len(route) == 4:
            answer = {"acknowledged": int(route[3] in server.acknowledged), "expired": 0}
        elif route[:3] == ("POST", "1", "receipts") and route[4:] == ("cancel",):
            answer = {}
            server.cancelled.append(route[3])
        self.send_response(400 if answer is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"status": int(answer is not None), **(answer or {})}).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def pushover():
    """While it runs, Apprise sends `server.url` here."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _PushoverHandler) as server:
        server.messages, server.acknowledged, server.cancelled = [], set(), []
        server.url = "pover://userkey@apptoken"
        address = f"http://127.0.0.1:{server.server_port}/1/messages.json"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            with patch("apprise.plugins.pushover.NotifyPushover.notify_url", address):
                yield server
        finally:
            server.shutdown()
