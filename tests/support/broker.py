"""A broker on a free loopback port (Mosquitto where it is on PATH, otherwise amqtt), and a subscriber."""

import importlib.util
import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from typing import Any, NamedTuple

import pytest

from radard.config.mqtt import MqttConfig
from radard.mqtt.client import build_client
from radard.mqtt.topics import ROUND_TRIP_TOPIC

MOSQUITTO = shutil.which("mosquitto")
needs_mosquitto = pytest.mark.skipif(MOSQUITTO is None, reason="mosquitto is not on PATH")

_AMQTT = """
import asyncio, sys
from amqtt.broker import Broker

async def serve():
    await Broker({
        "listeners": {"default": {"type": "tcp", "bind": sys.argv[1]}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }).start()
    await asyncio.Event().wait()

asyncio.run(serve())
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_s=30.0):
    """Returns the first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"still false after {timeout_s} s"
        time.sleep(0.02)
    return value


class Broker:
    """`with Broker(tmp_path) as broker:`. `settings` are lines of mosquitto.conf."""

    def __init__(self, folder, settings="allow_anonymous true", embedded=MOSQUITTO is None):
        self.port = free_port()
        self.config = MqttConfig(host="127.0.0.1", port=self.port)
        self.process = None
        if embedded:
            if importlib.util.find_spec("amqtt") is None:
                pytest.skip("amqtt is not installed")
            self._command = [sys.executable, "-c", _AMQTT, f"127.0.0.1:{self.port}"]
        else:
            path = folder / f"mosquitto-{self.port}.conf"
            # Started by root, it would otherwise become a user who can't read the test's files.
            path.write_text(f"user root\nlistener {self.port} 127.0.0.1\n{settings}\n")
            self._command = [MOSQUITTO, "-c", str(path)]

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(self._is_listening)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _is_listening(self):
        assert self.process.poll() is None, "the broker ended at once"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class Received(NamedTuple):
    topic: str
    payload: Any  # parsed where it is a JSON object, otherwise text
    qos: int
    retained: bool


class Subscriber:
    """`with Subscriber(broker.config) as subscriber:` collects messages. An id makes it persistent."""

    def __init__(self, config, topic="#", client_id=""):
        self.received = []
        self._subscribed = threading.Event()
        self.client = build_client(config, client_id, clean_session=not client_id)
        self.client.on_connect = lambda client, *_: client.subscribe(topic, qos=1)
        self.client.on_subscribe = lambda *_: self._subscribed.set()
        self.client.on_message = self._collect
        self.client.connect_async(config.host, config.port)

    def _collect(self, _client, _userdata, message):
        if message.topic == ROUND_TRIP_TOPIC:
            return
        text = message.payload.decode(errors="replace")
        try:
            payload = json.loads(text) if text.startswith("{") else text
        except ValueError:
            payload = text
        self.received.append(Received(message.topic, payload, message.qos, bool(message.retain)))

    def payloads(self, last_level):
        return [each.payload for each in list(self.received) if each.topic.endswith(f"/{last_level}")]

    def wait_for(self, last_level, matches=lambda payload: True, timeout_s=30.0):
        """The first payload on a topic such as "alarm" that matches, whenever it came."""
        return wait_until(lambda: next(filter(matches, self.payloads(last_level)), None), timeout_s)

    def publish(self, topic, payload, retain=False):
        body = json.dumps(payload) if isinstance(payload, dict) else payload
        self.client.publish(topic, body, qos=1, retain=retain).wait_for_publish(30)

    def __enter__(self):
        self.client.loop_start()
        assert self._subscribed.wait(30), "the broker did not take the subscription"
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()
