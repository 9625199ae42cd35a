"""Simulated bathrooms, each watched by a real daemon."""

from __future__ import annotations

import itertools
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Iterator

from radard.config import Config
from radard.model.opening import open_classifier
from radard.sensor.source import Frame, Source
from radard.service.daemon import Daemon
from radard.sim.scenes.scene import Scene, make_scene
from radard.sim.source import SimulatedSource, demo_scene

# Scripts and their seconds, repeated for ever. Only the first room has falls.
DAY_WITH_A_FALL = (("demo", 50), ("empty", 60), ("daily", 120), ("empty", 60))
QUIET_DAY = (("daily", 120), ("empty", 90))


class EndlessVisits:
    """A source: one visit after another to the same room."""

    board_id = None

    def __init__(self, room_number: int) -> None:
        self._room_number = room_number
        self._site = demo_scene(room_number).site
        self.profile = self._site.profile
        self._frames = self._join_visits()

    def read(self) -> Frame | None:
        return next(self._frames)

    def close(self) -> None:
        """Nothing is held open."""

    def _scenes(self) -> Iterator[Scene]:
        scripts = itertools.cycle(QUIET_DAY if self._room_number else DAY_WITH_A_FALL)
        for seed, (script, duration_s) in enumerate(itertools.islice(scripts, self._room_number, None)):
            duration_s += 11 * self._room_number  # so that the rooms drift apart
            yield make_scene(script, seed, self._room_number, site=self._site, duration_s=duration_s)

    def _join_visits(self) -> Iterator[Frame]:
        frame_numbers = itertools.count()
        for scene in self._scenes():
            for frame in iter(SimulatedSource(scene).read, None):
                yield replace(frame, t_s=next(frame_numbers) * self.profile.frame_period_s)


@contextmanager
def running_daemon(config: Config, source: Source) -> Iterator[Future[bool]]:
    """Gives the future of `Daemon.run`."""
    with closing(open_classifier(config.model, config.state_dir)) as classifier, ThreadPoolExecutor() as pool:
        daemon = Daemon(config, source, classifier)
        try:
            yield pool.submit(daemon.run)
        finally:
            daemon.stop()
