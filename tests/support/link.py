"""The daemon's link to the broker, running alone."""

import threading
from contextlib import closing, contextmanager

from radard.config import Config
from radard.mqtt.link import BrokerLink
from radard.mqtt.topics import Message
from tests.support.broker import wait_until


@contextmanager
def linked(mqtt, site="flat-12", **sections):
    with closing(BrokerLink(Config(site=site, mqtt=mqtt, **sections))) as link:
        thread = threading.Thread(target=link.run, args=(lambda within_s=0: None,), daemon=True)
        thread.start()
        try:
            yield link
        finally:
            link.stop()
            thread.join(30)


def kept(topic, name):
    return Message(topic, {"id": name, "incident": name, "type": "LYD", "priority": "high"})


def state_of(*incidents, epoch="run", **fields):
    now = "2026-03-01T07:14:02.120Z"
    listed = [
        {"incident": name, "type": "LYD", "since": now, "active": True, "acknowledged": False}
        for name in incidents
    ]
    envelope = {"schema": 1, "site": "flat-12", "ts": now, "t": 0}
    return Message("state", {**envelope, "incidents": listed, "epoch": epoch, **fields})


def wait_for_problem(link, words):
    return wait_until(lambda: [(kind, detail) for kind, detail in link.problems() if words in detail])[0]
