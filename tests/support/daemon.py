"""Frames of an empty room, broken ones, and a daemon inside the test's own process."""

import threading
import time
from contextlib import contextmanager

import numpy as np

from radard.config import Config
from radard.model.classifier import Classifier
from radard.radar.profile import PROFILES
from radard.radar.source import Frame, SourceUnavailable
from radard.service.daemon import Daemon
from radard.sim.scenes import make_scene
from radard.sim.source import demo_scene

PROFILE = PROFILES["room"]
_RNG = np.random.default_rng(0)
_NOISE = _RNG.normal(2048, 4, (40, *PROFILE.frame_shape)).astype(np.uint16)


def noise_counts(index):
    return _NOISE[index % len(_NOISE)]


def garbage_counts(_index=0):
    return _RNG.integers(0, 4096, PROFILE.frame_shape, dtype=np.uint16)


class LiveSensor:
    """An empty room in real time. Set `unplugged`, or clear `answers` to hang the next read."""

    profile, board_id = PROFILE, None

    def __init__(self, unplugged=False):
        self.unplugged = unplugged
        self.answers = threading.Event()
        self.answers.set()
        self._frames = 0

    def read(self):
        self.answers.wait()
        if self.unplugged:
            raise SourceUnavailable("no board: check the USB cable")
        time.sleep(PROFILE.frame_period_s)
        self._frames += 1
        return Frame(self._frames * PROFILE.frame_period_s, noise_counts(self._frames))

    def close(self):
        pass


def site_config(folder, mqtt, **sections):
    return Config(**{"site": "flat-12", "mqtt": mqtt, "state_dir": folder / "state", **sections})


@contextmanager
def running(config, bundle, source=None, classifier=None):
    """Yields a list that gets the result of `Daemon.run`, or what it raised."""
    daemon = Daemon(config, source or LiveSensor(), classifier or Classifier(bundle))
    outcome = []

    def run():
        try:
            outcome.append(daemon.run())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield outcome
    finally:
        daemon.stop()
        thread.join(30)
        assert outcome, "the daemon did not stop"


def has_problem(kind, words=""):
    return lambda health: any(p["kind"] == kind and words in p["detail"] for p in health["problems"])


def long_lie_scene():
    """The demo's visit, with more than a minute on the floor."""
    return make_scene("demo", 0, person=0, site=demo_scene().site, duration_s=100)
