"""The fake board in the reader's process, and the switches that the harness sets through control.json."""

import json
import threading
import time

import numpy as np

from tests.support.daemon import PROFILE, SPOILT, garbage_counts
from tests.support.fake_sdk import FakeBoard

MAX_SLIP_FRAMES = 10


class Control:
    def __init__(self, folder, on_values=lambda _values: None):
        self._path, self._on_values = folder / "control.json", on_values
        self._read()
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        while True:
            time.sleep(0.1)
            self._read()

    def _read(self):
        self.values = json.loads(self._path.read_text())
        self._on_values(self.values)


def frames(visit, control):
    """The visit goes on in the room, over and over, whether or not a daemon is watching."""
    index = 0
    while True:
        now = round((time.monotonic() - control.values["visit_start_s"]) / PROFILE.frame_period_s)
        index = index + 1 if abs(now - index) < MAX_SLIP_FRAMES else now
        counts, broken = visit[index % len(visit)], control.values["frames"]
        spoilers = {**SPOILT, "garbage": garbage_counts, "frozen": lambda _: visit[0]}
        yield spoilers[broken](counts) if broken else counts


def fit_board(folder, visit_path):
    FakeBoard.plug_in = lambda _: None  # the harness holds the plug
    FakeBoard(
        folder / "port", frames(np.load(visit_path, mmap_mode="r"), Control(folder)), paced=True
    ).install()
