"""Streams the raw 12-bit frames of a visit to a site."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from radard.sensor.profile import ADC_MAX_COUNTS
from radard.sensor.source import Frame
from radard.sim.echoes import fixtures
from radard.sim.echoes.noise import coloured_noise
from radard.sim.echoes.paths import Paths, Rays
from radard.sim.echoes.receiver import beat_signal
from radard.sim.echoes.site import Site
from radard.sim.echoes.surface import BodySurface
from radard.sim.motion.visit import Visit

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
            Paths(site)(fixtures.water(site, kind, WATER_SNAPSHOTS, site.rng_of(kind))), site.profile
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


def _movers(visit: Visit, site: Site, rng: np.random.Generator) -> list[fixtures.Mover]:
    running_s = {name: (on_s, off_s) for name, on_s, off_s in visit.running_s}
    movers = [
        fixtures.later(make(site, site.rng_of(name)), rng.uniform(0, 1000))
        for name, make in fixtures.MOVING_FIXTURES.items()
        if name in site.fixtures
    ]
    if "washer" in site.fixtures:
        movers.append(fixtures.washer(site, running_s.get("washer"), rng))
    if "flush" in running_s:
        movers.append(fixtures.flush(site, running_s["flush"], rng))
    movers += [BodySurface(actor, site.sensor_m, site.surface, rng) for actor in visit.actors]
    people = [actor for actor in visit.actors if actor.kind == "person"]
    movers += [fixtures.shadows(site, actor, site.rng_of("shadows")) for actor in people[:1]]
    movers += [fixtures.wheelchair(actor, rng) for actor in people if actor.wheeling is not None]
    return movers + [fixtures.dropped_towel(start_s, from_m, rng) for start_s, from_m in visit.towel_drops]


def render(visit: Visit, site: Site, water_s: tuple[float, float] = (-1.0, np.inf)) -> Iterator[Frame]:
    """`water_s` is when a shower or tap among the site's fixtures runs. A visit may turn on its own."""
    profile, paths, rng = site.profile, Paths(site), np.random.default_rng([site.seed, 3, visit.seed])
    static = _static_beat(site, paths, site.rng_of("static"))
    movers = _movers(visit, site, rng)
    running_s = [*visit.running_s, *((name, *water_s) for name in site.fixtures)]
    waters = [
        _Water(site, name, (on_s, off_s), rng) for name, on_s, off_s in running_s if name in fixtures.WATER
    ]
    samples = static[0].size
    noise = coloured_noise(site.noise_colour, profile, NOISE_POOL_FRAMES * samples, rng) * site.noise_counts
    noise += site.offset_counts + 0.5  # half a count more, since the cast to integers rounds down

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
        starts = rng.integers(noise.shape[1] - samples, size=len(times_s))
        for t_s, frame, jitter, start in zip(times_s.tolist(), beat, jitters.tolist(), starts):
            frame += static * jitter
            frame += noise[:, start : start + samples].reshape(static.shape)
            yield Frame(round(t_s, 6), frame.clip(0, ADC_MAX_COUNTS, out=frame).astype(np.uint16))
