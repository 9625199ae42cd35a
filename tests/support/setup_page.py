"""A daemon on the simulated source, its set-up page, and a phone that has no browser."""

import json
import ssl
import threading
import time
from contextlib import contextmanager
from http.client import HTTPSConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

from radard.config import load_config
from radard.model.bundle import load_bundle
from radard.service.frame_tap.client import reach_service
from radard.service.frame_tap.protocol import ASK_STATUS
from radard.service.open_source import open_source
from radard.setup.page.server import serving
from radard.setup.page.session import Session
from tests.support.broker import Broker, Subscriber, wait_until
from tests.support.daemon import running

IDLE_LIMIT_S = 900.0
CONFIG = """\
# Mum's bathroom
site: flat-12
state_dir: state
mqtt: {host: 127.0.0.1, port: %d}
source: {type: simulated, repeat: true, speed: 1000}  # a rehearsal need not wait
radar: {profile: room, chirps_per_frame: 32, frame_period_s: 0.1}
mounting:
  height_m: 1.27  # taped
"""


class _Throttled:
    """Set `speed` at any time. Unlike a paced source, it never hurries to catch up."""

    def __init__(self, source):
        self.profile, self.board_id, self.close = source.profile, source.board_id, source.close
        self.speed, self._source = 1.0, source

    def read(self):
        time.sleep(self.profile.frame_period_s / self.speed)
        return self._source.read()


@contextmanager
def watched_room(folder, lines=""):
    with Broker(folder) as broker, Subscriber(broker.config) as subscriber:
        path = folder / "config.yaml"
        path.write_text(CONFIG % broker.port + lines)
        config = load_config(path)
        source = _Throttled(open_source(config))

        def status():
            with reach_service(config) as service:
                return service.run_errand(ASK_STATUS)

        def answer_test(by):
            """The latest that is open."""
            test = wait_until(lambda: [each for each in status().incidents if each.type == "TEST"])[-1]
            subscriber.wait_for("alarm", lambda alarm: alarm["incident"] == test.id and not alarm["staged"])
            command = {"command": "acknowledge", "incident": test.id, "by": by}
            subscriber.publish("radard/flat-12/command", command)

        with running(config, load_bundle(), source, config_path=path):
            subscriber.wait_for("health")
            yield SimpleNamespace(
                path=path, config=config, source=source, status=status, answer_test=answer_test
            )


@contextmanager
def set_up(room):
    """As `radard setup` does it, which needs the main thread."""
    with Session(room.path, IDLE_LIMIT_S) as session, serving(session, "127.0.0.1", 0) as served:
        leaving = threading.Event()

        def attend():
            while not leaving.is_set() and session.goes_on():
                pass

        thread = threading.Thread(target=attend)
        thread.start()
        try:
            yield SimpleNamespace(**served._asdict(), goes_on=thread.is_alive)
        finally:
            leaving.set()
            thread.join()


class Phone:
    def __init__(self, link):
        self.link, self.key = urlsplit(link), ""

    def ask(self, path, body=None):
        """The status, and the JSON or else the text."""
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # as one who has pressed "go on"
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        connection = HTTPSConnection(self.link.netloc, timeout=60, context=trusting)
        try:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, content, {"X-Setup-Key": self.key})
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        return response.status, json.loads(text) if "json" in response.getheader("Content-Type") else text

    def enter(self):
        self.key = self.act("enter", token=self.link.fragment)["key"]
        return self

    def view(self):
        return self.ask("/api/view")[1]

    def act(self, action, **wish):
        status, answer = self.ask(f"/api/{action}", wish)
        assert status == 200, answer
        return answer

    def refusal_of(self, action, **wish):
        status, answer = self.ask(f"/api/{action}", wish)
        assert status == 409, answer
        return answer
