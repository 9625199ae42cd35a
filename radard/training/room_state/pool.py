"""A rolling pool of simulated days, as compact inputs with their truth. A day's number is its seed."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Callable, Container, Iterator

import numpy as np

from radard.common.atomic import written_whole
from radard.dsp import grid, profiles
from radard.dsp.echoes import EchoFinder
from radard.dsp.pooling import Pooler
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES, RadarProfile
from radard.sim.echoes.fixtures import MOVING_FIXTURES
from radard.sim.echoes.render import render
from radard.sim.echoes.site import Site
from radard.sim.motion.capture import MotionLibrary
from radard.sim.motion.curves import between
from radard.sim.scenes.background import with_open_door, with_spell
from radard.sim.scenes.day import Day, Plan, act_day
from radard.sim.scenes.household import any_day, draw_household
from radard.sim.scenes.truth import MapTruth, map_truth
from radard.training.cache import load_arrays, save_arrays

FORMAT_VERSION = 1
DAY_S = 420.0
SHORT_EVERY, SHORT_DAY_S = 2, 50.0  # a start is the hardest moment, and short days have many
RESTLESS_EVERY, RESTLESS_DAY_S = 10, 100.0
STEPS = 127  # of a byte, from 0 to 1
MOST_BYTES = 30e9  # about 800 hours
TRUTHS_KEPT = 4000  # in memory, at about 0.1 MB each
LONG_ROOM_SHARE, OPEN_DOOR_SHARE = 0.1, 0.15
MORE_DOGS_SHARE, MORE_CEILINGS_SHARE = 0.17, 0.1  # most errors come with these
UNDER_WAY, UNDER_WAY_SHARE = (*["shower"] * 4, "tap", "flush", "dog", "dog", "neighbour"), 0.7  # at a start
WALKS = ("daily", "daily", "ordinary", "brief")
# Low boards are the hardest: a turn leaves a walker at a likely height.
WALK_MOUNTINGS = ("study", "study", "any_wall", "any_wall", "any_wall", "advised", "advised", "anyhow")
KNOCKED_EVERY, KNOCK_DEG = 3, (12.0, 40.0)
LEVEL_SPREAD_DB = 2.5  # between bodies, besides what their size explains

_arrays_in = lru_cache(TRUTHS_KEPT)(load_arrays)


@dataclass(frozen=True)
class PooledDay:
    profiles: np.ndarray  # (maps, *profiles.SHAPE) int8, memory-mapped
    truth: MapTruth
    declared: Placement
    true: Placement  # with the tilt that gives the right heights under the declared phases
    reach_m: float
    has_angles: bool


Reader = Callable[[], PooledDay]


class Pool:
    def __init__(self, cache: Path, of_walks: bool = False) -> None:
        self.folder = cache / f"{'walks' if of_walks else 'days'}-{FORMAT_VERSION}"
        self._draw = training_walk if of_walks else training_day
        self.folder.mkdir(parents=True, exist_ok=True)

    def numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("*.npz"))

    def add(self, number: int, library: MotionLibrary | None) -> None:
        """The lowest numbers give way once the pool is full."""
        if self._path(number, "npz").exists():
            return
        day = self._draw(number, library)
        times_s, rows = profiles_of(day)
        with written_whole(self._path(number, "npy")) as file:
            np.save(file, compact(rows))
        site, truth = day.site, map_truth(day.visit, day.site, times_s - grid.STEP_S / 2)
        hung = [
            (each.height_m, each.tilt_deg, each.quarter_turns) for each in (site.declared, as_it_reads(site))
        ]
        sensor = np.array([site.profile.reach_m, len(site.profile.rx_antennas)])
        save_arrays(self._path(number, "npz"), {**vars(truth), "hung": np.array(hung), "sensor": sensor})
        self._trim()

    def read(self, number: int) -> PooledDay:
        arrays = dict(_arrays_in(self._path(number, "npz")))
        declared, true = (
            Placement(height_m, tilt_deg, int(turns)) for height_m, tilt_deg, turns in arrays.pop("hung")
        )
        reach_m, antennas = arrays.pop("sensor")
        rows = np.load(self._path(number, "npy"), mmap_mode="r")
        return PooledDay(rows, MapTruth(**arrays), declared, true, reach_m, antennas == 3)

    def readers(self, wanted: Container[int]) -> list[Reader]:
        return [partial(self.read, number) for number in self.numbers() if number in wanted]

    def _path(self, number: int, suffix: str) -> Path:
        return self.folder / f"{number}.{suffix}"

    def _trim(self) -> None:
        numbers, total = self.numbers(), 0
        for number in reversed(numbers):
            total += self._path(number, "npy").stat().st_size
            if total > MOST_BYTES:
                self._path(number, "npz").unlink()
                self._path(number, "npy").unlink()


def compact(rows: np.ndarray) -> np.ndarray:
    return np.rint(rows * STEPS).astype(np.int8)


def training_day(number: int, library: MotionLibrary | None) -> Day:
    rng = np.random.default_rng([zlib.crc32(b"training"), number])
    if number % RESTLESS_EVERY == 0:
        return _restless_day(rng, library)
    depth_m = rng.uniform(4, 6) if rng.random() < LONG_ROOM_SHARE else None
    is_short = number % SHORT_EVERY == 0
    mounting = "ceiling" if not depth_m and rng.random() < MORE_CEILINGS_SHARE else None
    household = draw_household(rng, "wide_home", _draw_profile(rng, is_short), mounting, depth_m)
    if rng.random() < MORE_DOGS_SHARE:
        household = replace(household, pets=tuple(sorted({*household.pets, "dog"})))
    if is_short and rng.random() < 0.55:  # nobody comes, and much stirs
        stirring = {*household.site.fixtures, *map(str, rng.choice(list(MOVING_FIXTURES), 3))}
        site = replace(household.site, fixtures=tuple(sorted(stirring)))
        day = act_day(site, [], SHORT_DAY_S, rng, library, pets=household.pets)
    else:
        day = any_day(household, 0 if is_short else DAY_S, rng, library)
    if is_short and rng.random() < (UNDER_WAY_SHARE if not day.stays else UNDER_WAY_SHARE / 4):
        name, span_s = str(rng.choice(UNDER_WAY)), (-between(rng, 1, 60), rng.uniform(35, 90))
        day = replace(day, visit=with_spell(day.visit, name, *span_s, day.site, rng, library))
    if rng.random() < OPEN_DOOR_SHARE:
        day = replace(day, visit=with_open_door(day.visit, day.site, rng))
    actors = (
        replace(each, level_db=each.level_db + rng.normal(0, LEVEL_SPREAD_DB)) for each in day.visit.actors
    )
    return replace(day, visit=replace(day.visit, actors=tuple(actors)))


def _restless_day(rng: np.random.Generator, library: MotionLibrary | None) -> Day:
    """Much stirs, under any radar settings, and mostly nobody comes."""
    household = draw_household(rng, "wide_home", _odd_profile(rng, 0.35) if rng.random() < 0.75 else None)
    stirring = {name for name in ("rattle", "draught", "plants", "towel") if rng.random() < 0.7}
    site = replace(household.site, fixtures=tuple(sorted({*household.site.fixtures, *stirring})))
    plans = [Plan("brief", household.resident, rng.uniform(3, 60))] * (rng.random() < 0.25)
    return act_day(site, plans, RESTLESS_DAY_S / (1 + 2 * len(plans)), rng, library)


def training_walk(number: int, library: MotionLibrary | None) -> Day:
    """One short visit. The mounting's network needs many rooms far more than it needs hours."""
    rng = np.random.default_rng([zlib.crc32(b"walk"), number])
    profile = replace(_draw_profile(rng, False), rx_antennas=DEFAULT_PROFILE.rx_antennas)
    household = draw_household(rng, "wide_home", profile, str(rng.choice(WALK_MOUNTINGS)))
    site, hung = household.site, household.site.placement
    if number % KNOCKED_EVERY == 0:  # or a steep board would always be a high one
        tilt_deg = hung.tilt_deg + rng.choice([-1, 1, 1]) * rng.uniform(*KNOCK_DEG)
        site = replace(site, placement=replace(hung, tilt_deg=float(np.clip(tilt_deg, -30, 90))))
    plan = Plan(str(rng.choice(WALKS)), household.resident, 1, rng.uniform(15, 30))
    return act_day(site, [plan], 0.2, rng, library, pets=household.pets if rng.random() < 0.5 else None)


def profiles_of(day: Day) -> tuple[np.ndarray, np.ndarray]:
    """When each map ends, and its profiles."""
    times_s, rows = zip(*each_profile(day))
    return np.array(times_s), np.array(rows)


def each_profile(day: Day) -> Iterator[tuple[float, np.ndarray]]:
    profile, board = day.site.profile, Placement()
    pooler = Pooler(profile, grid.STEP_S)
    finder = EchoFinder(profile, pooler.range_doppler, grid.STEP_S)
    maps = (pooled for frame in render(day.visit, day.site) for pooled in pooler.push(frame))
    return ((each.ends_s[-1], profiles.range_profiles(finder(each.spectra), board)) for each in maps)


def as_it_reads(site: Site) -> Placement:
    """A phase offset across the upright pair of antennas acts as a tilt does."""
    hung = site.placement
    level = Placement(hung.height_m, 0.0, hung.quarter_turns)
    boresight = level.directions(np.exp(1j * np.array([[hung.right_phase_rad], [hung.up_phase_rad]])))
    return replace(level, tilt_deg=hung.tilt_deg + float(np.degrees(np.arcsin(boresight[2, 0]))))


def _draw_profile(rng: np.random.Generator, is_often_odd: bool) -> RadarProfile:
    """Mostly the default; else a named one, or any that a recording may have."""
    chance = rng.uniform(0.55 * is_often_odd, 1)
    if chance < 0.7:
        return DEFAULT_PROFILE
    if chance < 0.88:
        return list(PROFILES.values())[rng.integers(len(PROFILES))]
    return _odd_profile(rng, 0.07)


def _odd_profile(rng: np.random.Generator, wide_sweep_share: float) -> RadarProfile:
    antennas = ((1, 2, 3), (1, 2, 3), (1,), (3,), (1, 3), (2, 3))
    is_wide = rng.random() < wide_sweep_share
    return RadarProfile(
        start_frequency_hz=58e9,
        end_frequency_hz=58e9 + between(rng, *((2.5e9, 5.5e9) if is_wide else (0.45e9, 2.5e9))),
        samples_per_chirp=int(rng.choice([64, 128])),
        chirps_per_frame=int(rng.choice([16, 32, 64])),
        sample_rate_hz=rng.choice([1e6, 2e6]),
        chirp_period_s=rng.uniform(2.5e-4, 6e-4),
        frame_period_s=rng.choice([0.05, 0.077, 0.1]),
        rx_antennas=antennas[rng.integers(len(antennas))],
    )
