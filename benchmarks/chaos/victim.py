"""The real `radard run` on a fake board, with faults that the harness switches through control.json.

It prints a JSON line for each alarm that is committed, and for each state that is posted.
"""

import json
import resource
import sys
import threading
import time
from pathlib import Path

import numpy as np

from radard.cli.main import main
from radard.mqtt.link import BrokerLink
from radard.service.store import StateStore
from tests.support.daemon import PROFILE, garbage_counts
from tests.support.fake_sdk import FakeBoard

MAX_SLIP_FRAMES = 10


class Control:
    def __init__(self, path):
        self._path = path
        self._apply()
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        while True:
            time.sleep(0.1)
            self._apply()

    def _apply(self):
        self.values = json.loads(self._path.read_text())
        max_bytes = 0 if self.values["disk_full"] else resource.RLIM_INFINITY
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, resource.RLIM_INFINITY))


def frames(visit, control):
    """The visit goes on in the room, over and over, whether or not a daemon is watching."""
    index = 0
    while True:
        now = round((time.monotonic() - control.values["visit_start_s"]) / PROFILE.frame_period_s)
        index = index + 1 if abs(now - index) < MAX_SLIP_FRAMES else now
        broken = control.values["frames"]
        if broken == "garbage":
            yield garbage_counts()
        else:
            yield visit[0 if broken == "frozen" else index % len(visit)]


def report(event, payload):
    print(json.dumps({"event": event, "at_s": time.monotonic(), "payload": payload}), flush=True)


def report_commits_and_posts():
    save, post = StateStore.save, BrokerLink.post

    def save_and_report(store, alerts, messages):
        save(store, alerts, messages)
        if not store.is_failing:
            report("committed", [message.payload["id"] for message in messages if message.topic == "alarm"])

    def report_and_post(link, messages):
        for topic, payload in messages:
            if topic in ("alarm", "state"):
                report(topic, payload)
        post(link, messages)

    StateStore.save, BrokerLink.post = save_and_report, report_and_post


if __name__ == "__main__":
    folder, visit_path = map(Path, sys.argv[1:])
    control = Control(folder / "control.json")
    true_time = time.time
    time.time = lambda: true_time() + control.values["clock_offset_s"]
    FakeBoard.plug_in = lambda _: None  # the harness holds the plug
    FakeBoard(folder / "port", frames(np.load(visit_path, mmap_mode="r"), control), paced=True).install()
    report_commits_and_posts()
    sys.argv = ["radard", "run", "--config", str(folder / "config.yaml")]
    main()
