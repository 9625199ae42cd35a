"""Streams the raw 12-bit frames of a visit to a site."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from radard.radar.profile import ADC_MAX_COUNTS
from radard.radar.source import Frame
from radard.sim import fixtures
from radard.sim.paths import Paths, Rays
from radard.sim.receiver import beat_signal
from radard.sim.site import Site
from radard.sim.surface import BodySurface
from radard.sim.visit import Visit

BLOCK_FRAMES = 20
WATER_SNAPSHOTS = 96
NOISE_POOL_FRAMES = 24
STATIC_JITTER_DB = -65.0  # from frame to frame, as in real recordings
LEAKAGE_COUNTS = (60, 400)


class _Water:
    """Drops are unrelated from frame to frame, so a frame is a random blend of a few stored ones."""

    def __init__(self, site: Site, kind: str, running_s: tuple[float, float], rng: np.random.Generator):
        self._running_s, self._rng = running_s, rng
        self._snapshots = beat_signal(
            Paths(site)(fixtures.water(site, kind, WATER_SNAPSHOTS, rng)), site.profile
        )
        self._surge = rng.uniform(0, 0.2), rng.uniform(0.3, 2)

    def add_to(self, beat: np.ndarray, times_s: np.ndarray) -> None:
        on_s, off_s = self._running_s
        flow = np.minimum(times_s - on_s, off_s - times_s).clip(0, 0.5) * 2
        flow *= 1 + self._surge[0] * np.sin(self._surge[1] * times_s)
        for frame, strength in zip(beat, flow.tolist()):
            if strength > 0:
                for snapshot in self._rng.integers(WATER_SNAPSHOTS, size=3):
                    frame += self._snapshots[snapshot] * np.float32(
                        self._rng.choice((-0.577, 0.577)) * strength
                    )


def _static_beat(site: Site, paths: Paths, rng: np.random.Generator) -> np.ndarray:
    antennas = len(site.profile.rx_antennas)
    leak = rng.uniform(*LEAKAGE_COUNTS) * np.exp(2j * np.pi * rng.random((1, antennas, 2)))
    leakage = Rays(np.array([[0.04, 0.09]]), np.zeros((1, 2)), leak.astype(np.complex64))
    return beat_signal(Rays.joined([leakage, paths(fixtures.furniture(site, rng))]), site.profile)[0]


def render(visit: Visit, site: Site, water_s: tuple[float, float] = (-1.0, np.inf)) -> Iterator[Frame]:
    profile, paths = site.profile, Paths(site)
    # The room has random numbers of its own, so that it is the same whoever visits.
    room_rng, rng = (np.random.default_rng([site.seed, part]) for part in (2, 3))
    static = _static_beat(site, paths, room_rng)
    movers = [
        make(site, room_rng) for name, make in fixtures.MOVING_FIXTURES.items() if name in site.fixtures
    ]
    waters = [_Water(site, kind, water_s, room_rng) for kind in ("shower", "tap") if kind in site.fixtures]
    movers += [BodySurface(actor, site.sensor_m, site.surface, rng) for actor in visit.actors]
    movers += [fixtures.shadows(site, actor, rng) for actor in visit.actors[:1]]
    movers += [fixtures.dropped_towel(start_s, from_m, rng) for start_s, from_m in visit.towel_drops]
    # Half a count more, since the cast to integers rounds down.
    noise = rng.standard_normal(NOISE_POOL_FRAMES * static.size, np.float32) * site.noise_counts
    noise += site.offset_counts + 0.5

    burst_s = profile.chirps_per_frame * profile.chirp_period_s
    frames = int(visit.duration_s / profile.frame_period_s + 1e-6)
    for first in range(0, frames, BLOCK_FRAMES):
        times_s = np.arange(first, min(first + BLOCK_FRAMES, frames)) * profile.frame_period_s
        rays = [paths(points) for points in (mover(times_s, burst_s) for mover in movers) if points]
        shape = (len(times_s), *profile.frame_shape)
        beat = beat_signal(Rays.joined(rays), profile) if rays else np.zeros(shape, np.float32)
        for water in waters:
            water.add_to(beat, times_s)
        jitters = 1 + rng.normal(0, 10 ** (STATIC_JITTER_DB / 20), len(times_s))
        starts = rng.integers(len(noise) - static.size, size=len(times_s))
        for t_s, frame, jitter, start in zip(times_s.tolist(), beat, jitters.tolist(), starts):
            frame += static * jitter
            frame += noise[start : start + static.size].reshape(static.shape)
            yield Frame(round(t_s, 6), frame.clip(0, ADC_MAX_COUNTS, out=frame).astype(np.uint16))
