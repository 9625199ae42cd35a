"""Frames of an empty room, broken ones, and a daemon inside the test's own process."""

import itertools
import threading
import time
from contextlib import contextmanager

import numpy as np

from radard.config import Config
from radard.model.classifier import Classifier
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sensor.source import Frame, SourceUnavailable
from radard.service.daemon import Daemon
from radard.sim.scenes.scene import make_scene
from radard.sim.source import demo_scene

PROFILE = DEFAULT_PROFILE
_RNG = np.random.default_rng(0)
_WALL = 30 * np.sin(0.9 * np.arange(PROFILE.samples_per_chirp))
_NOISE = _RNG.normal(2048 + _WALL, 4, (40, *PROFILE.frame_shape)).astype(np.uint16)


def noise_counts(index):
    return _NOISE[index % len(_NOISE)]


def garbage_counts(_index=0):
    return _RNG.integers(0, 4096, PROFILE.frame_shape, dtype=np.uint16)


_HISS = _RNG.standard_normal((41, *PROFILE.frame_shape), np.float32)
_hiss = itertools.cycle(_HISS).__next__
_RX2 = np.reshape([False, True, False], (3, 1, 1))


def _counts(values):
    return values.clip(0, 4095).astype(np.uint16)


# Ways in which frames stay plausible and go blind.
SPOILT = {
    "noisy": lambda counts: _counts(counts + 63 * _hiss()),
    "noisy antenna": lambda counts: _counts(counts + 63 * _RX2 * _hiss()),
    "deaf antenna": lambda counts: _counts(np.where(_RX2, 2048 + 2 * _hiss(), counts)),
    "pure noise": lambda _: _counts(2048 + 2 * _hiss()),
    "dropouts": lambda counts: counts * (_hiss() < 3.09),  # one in a thousand
}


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
def running(config, bundle, source=None, classifier=None, config_path=None):
    """Yields a list that gets the result of `Daemon.run`, or what it raised."""
    daemon = Daemon(config, source or LiveSensor(), classifier or Classifier(bundle), config_path)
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
