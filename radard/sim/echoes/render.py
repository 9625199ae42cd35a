"""Streams the raw 12-bit frames of a visit to a site."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import numpy as np

from radard.sensor.profile import ADC_MAX_COUNTS
from radard.sensor.source import Frame
from radard.sim.echoes import escort, fixtures, machines
from radard.sim.echoes.noise import coloured_noise
from radard.sim.echoes.paths import Paths, Rays
from radard.sim.echoes.points import Mover, faded, later, resting, together
from radard.sim.echoes.polished import PolishedSurface
from radard.sim.echoes.receiver import beat_blocks, beat_signal
from radard.sim.echoes.site import Site
from radard.sim.echoes.surface import BodySurface
from radard.sim.motion.clip import JOINT
from radard.sim.motion.visit import Actor, Visit

BLOCK_FRAMES = 60
WATER_SNAPSHOTS = 96
NOISE_POOL_FRAMES = 8
STATIC_JITTER_DB = -65.0  # from frame to frame, as in real recordings
LEAKAGE_COUNTS = (60, 400)
HIDING_JOINTS = [JOINT[name] for name in ("pelvis", "chest", "head", "left_knee", "right_knee")]


class _Thing(NamedTuple):
    mover: Mover
    start_s: float = -np.inf
    end_s: float = np.inf
    actor: Actor | None = None


class _Water:
    """Drops are unrelated from frame to frame, so a frame is a random blend of a few stored ones."""

    def __init__(self, site: Site, kind: str, spans_s: machines.Spans, rng: np.random.Generator):
        self._spans_s, self._rng = spans_s, rng
        drops = fixtures.water(site, kind, WATER_SNAPSHOTS, site.rng_of(kind))
        self._snapshots = beat_signal(Paths(site)(drops, every=1), site.profile)
        self._surge = rng.uniform(0, 0.2), rng.uniform(0.3, 2)

    def blends(self, times_s: np.ndarray) -> list[list[tuple[np.ndarray, float]]]:
        """For each frame, snapshots and their weights."""
        flow = machines.running(times_s, self._spans_s, 0.5, 0.5)
        if not flow.any():
            return [[]] * len(times_s)
        flow *= 1 + self._surge[0] * np.sin(self._surge[1] * times_s)
        chosen = self._rng.integers(WATER_SNAPSHOTS, size=(len(times_s), 2))
        weights = self._rng.choice((-0.707, 0.707), chosen.shape) * flow[:, None]
        return [
            [(self._snapshots[index], weight) for index, weight in zip(*frame) if weight]
            for frame in zip(chosen.tolist(), weights.tolist())
        ]


def _static_chirp(site: Site, paths: Paths) -> np.ndarray:
    """(rx, samples)"""
    antennas, rng = len(site.profile.rx_antennas), site.rng_of("static")
    leak = rng.uniform(*LEAKAGE_COUNTS) * np.exp(2j * np.pi * rng.random((1, antennas, 2)))
    leakage = Rays(np.array([[0.04, 0.09]]), np.zeros((1, 2)), leak.astype(np.complex64))
    return beat_signal(Rays.joined([leakage, paths(fixtures.furniture(site, rng))]), site.profile)[0, :, 0]


def _spans_s(events: tuple[tuple[str, float, float], ...], name: str) -> list[tuple[float, float]]:
    return [(start_s, end_s) for each, start_s, end_s in events if each == name]


def _fixtures(visit: Visit, site: Site, rng: np.random.Generator) -> list[Mover]:
    """Those that are always there."""
    movers = [
        resting(
            later(make(site, site.rng_of(name)), rng.uniform(0, 1000)), _spans_s(visit.resting_s, name), 3
        )
        for name, make in fixtures.MOVING_FIXTURES.items()
        if name in site.fixtures
    ]
    if "washer" in site.fixtures:
        movers.append(machines.washer(site, _spans_s(visit.running_s, "washer"), rng))
    if "swinging_door" in site.fixtures:
        movers.append(machines.swinging_door(site, _spans_s(visit.running_s, "swinging_door")))
    if "clothes_rack" in site.fixtures:
        movers.append(machines.clothes_rack(site, _spans_s(visit.running_s, "clothes_rack")))
    return movers


def _things(visit: Visit, site: Site, rng: np.random.Generator) -> list[_Thing]:
    gain = 10 ** (site.fixtures_db / 20)
    things = [_Thing(faded(together(_fixtures(visit, site, rng)), lambda t_s: np.full(len(t_s), gain)))]
    for name, make in (("flush", fixtures.flush), ("vacuum", machines.vacuum)):
        things += [_Thing(make(site, span_s, rng), span_s[0]) for span_s in _spans_s(visit.running_s, name)]
    for start_s, from_m in visit.towel_drops:
        things.append(
            _Thing(fixtures.dropped_towel(start_s, from_m, rng), start_s, start_s + fixtures.TOWEL_LIES_S)
        )
    for actor in visit.actors:
        parts: list[Mover] = [
            PolishedSurface(actor, site.sensor_m, rng)
            if site.surface.is_polished
            else BodySurface(actor, site.sensor_m, site.surface, rng)
        ]
        parts += [escort.shadows(site, actor)] if actor.kind == "person" else []
        parts += [escort.aid(actor, rng)] if actor.aid else []
        things.append(_Thing(together(parts), actor.start_s, actor.end_s, actor))
    return things


def _rays(things: list[_Thing], paths: Paths, times_s: np.ndarray, burst_s: float) -> list[Rays]:
    near = (thing for thing in things if thing.start_s <= times_s[-1] and times_s[0] < thing.end_s)
    seen = [(points, thing.actor) for thing in near if (points := thing.mover(times_s, burst_s))]
    people = [actor for _, actor in seen if actor and actor.kind == "person"]
    bodies_m = [each.joints_m[each.samples_at(times_s)][:, HIDING_JOINTS].T for each in people]
    rays = []
    for points, actor in seen:
        others_m = [body_m for body_m, person in zip(bodies_m, people) if person is not actor]
        rays.append(paths(points, np.concatenate(others_m, axis=1) if others_m else None))
    return rays


def render(visit: Visit, site: Site, water_s: tuple[float, float] = (-1.0, np.inf)) -> Iterator[Frame]:
    """`water_s` is when a shower or tap among the site's fixtures runs. A visit may turn on its own."""
    profile, paths, rng = site.profile, Paths(site), np.random.default_rng([site.seed, 3, visit.seed])
    static, things = _static_chirp(site, paths), _things(visit, site, rng)
    running_s = (*visit.running_s, *((name, *water_s) for name in site.fixtures))
    waters = [
        _Water(site, kind, spans_s, rng) for kind in fixtures.WATER if (spans_s := _spans_s(running_s, kind))
    ]
    antennas, chirps, samples = profile.frame_shape
    noise = coloured_noise(site.noise_colour, profile, NOISE_POOL_FRAMES * chirps * samples, rng)
    noise = noise * site.noise_counts + (site.offset_counts + 0.5)  # the cast to integers rounds down

    frames = int(visit.duration_s / profile.frame_period_s + 1e-6)
    for first in range(0, frames, BLOCK_FRAMES):
        times_s = np.arange(first, min(first + BLOCK_FRAMES, frames)) * profile.frame_period_s
        rays = _rays(things, paths, times_s, chirps * profile.chirp_period_s)
        jitters = 1 + rng.normal(0, 10 ** (STATIC_JITTER_DB / 20), (len(times_s), 1, 1)).astype(np.float32)
        blocks = beat_blocks(
            Rays.joined([Rays.none(len(times_s), antennas), *rays]), static * jitters, profile
        )
        starts = rng.integers(noise.shape[1] - chirps * samples, size=len(times_s)).tolist()
        beats = (beat for block in blocks for beat in block)
        for t_s, beat, start, *blends in zip(
            times_s.tolist(), beats, starts, *(w.blends(times_s) for w in waters)
        ):
            for snapshot, weight in (each for blend in blends for each in blend):
                beat += snapshot * weight
            beat += noise[:, start : start + chirps * samples].reshape(beat.shape)
            yield Frame(round(t_s, 6), _digitised(beat))


def _digitised(beat: np.ndarray) -> np.ndarray:
    counts = beat.astype(np.int16).view(np.uint16)  # what is negative becomes too large
    return counts if counts.max() <= ADC_MAX_COUNTS else beat.clip(0, ADC_MAX_COUNTS).astype(np.uint16)
