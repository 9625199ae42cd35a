"""The far end of the chain: the dashboard's process, its pager, and somebody who looks at its page."""

import json
import resource
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import httpx

from tests.support.broker import free_port, wait_until
from tests.support.dashboard import http_client
from tests.support.webhook import webhook

LOOK_EVERY_S = 0.5


class Ward:
    def __init__(self, folder, broker, site):
        self.folder, self.site = folder, site
        self.looks = []  # when, and the room as the page showed it
        self.answered = set()
        self.errors = 0  # refused looks, and ends of its own
        self.pager_works = True
        self._broker, self._stack, self._closing = broker, ExitStack(), threading.Event()

    def __enter__(self):
        with self._stack:
            self._set_up()
            self._stack = self._stack.pop_all()
        return self

    def _set_up(self):
        self.folder.mkdir()
        enter, port = self._stack.enter_context, free_port()
        self._pager = enter(webhook(lambda _: 200 if self.pager_works else 503))
        settings = {"port": port, "rooms": [self.site], "notify": [self._pager.url("json")]}
        config = {"mqtt": {"host": "127.0.0.1", "port": self._broker.port}, "state_dir": "state"}
        (self.folder / "config.yaml").write_text(json.dumps({**config, "dashboard": settings}))
        self._log = enter((self.folder / "dashboard.log").open("w", buffering=1))
        self._page = enter(http_client(f"http://127.0.0.1:{port}"))
        self.start()
        self._stack.callback(self.kill)
        looker = threading.Thread(target=self._keep_looking)
        looker.start()
        self._stack.callback(looker.join)
        self._stack.callback(self._closing.set)
        wait_until(lambda: self.looks)

    def __exit__(self, *_):
        self._stack.close()

    def start(self):
        command = [sys.executable, "-m", "radard", "dashboard", "--config", self.folder / "config.yaml"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        # Through a pipe, because the full disk would stop its writes to a file.
        self._copier = threading.Thread(target=self._log.writelines, args=(self.process.stdout,))
        self._copier.start()

    def kill(self):
        self.errors += self.process.poll() is not None
        self.process.kill()
        self.process.wait()
        self._copier.join()
        self.process.stdout.close()

    def fill_disk(self, is_full):
        limits = (0 if is_full else resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        with suppress(ProcessLookupError):
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, limits)

    def press(self, command, incident):
        with suppress(httpx.TransportError):
            body = {"site": self.site, "command": command, "incident": incident}
            if self._page.post("/api/command", json=body).is_success:
                self.answered.add(incident)

    @property
    def paged(self):
        pages = (each for body in list(self._pager.accepted) for each in body["incidents"])
        return {each["incident"] for each in pages if each["event"] != "all_clear"}

    def _keep_looking(self):
        while not self._closing.wait(LOOK_EVERY_S):
            with suppress(httpx.TransportError):
                answer = self._page.get("/api/rooms")
                self.errors += answer.is_error
                rooms = answer.json() if answer.is_success else []
                self.looks += [(time.monotonic(), room) for room in rooms if room["site"] == self.site]
