"""Simulated visits to other rooms: those that a lesson rehearses, and those that judge it."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Callable, Iterable, Iterator

import numpy as np

from radard.common.progress import with_progress
from radard.model.room_state import RoomStateNetwork
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sim.scenes.day import Day, Plan, act_day
from radard.sim.scenes.household import FALLS, draw_household
from radard.sim.scenes.installations import installation
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays
from radard.training.teaching.traces import FLOOR_S, ORDINARY_S, Trace, trace_of

TRACES_VERSION, ORDINARY_EVERY = 1, 4


def rehearsed(count: int, network: RoomStateNetwork, cache: Path) -> list[Trace]:
    return _cached(_rehearsed_day, count, network, cache, "Simulating other rooms")


def benchmark_falls(installations: int, network: RoomStateNetwork, cache: Path) -> list[Trace]:
    return _cached(_benchmark_days, installations, network, cache, "Simulating the benchmark's falls")


def quiet_visits(count: int, network: RoomStateNetwork, cache: Path) -> list[Trace]:
    return _cached(_quiet_day, count, network, cache, "Simulating ordinary visits")


def _quiet_day(number: int) -> Iterator[Day]:
    rng = np.random.default_rng([zlib.crc32(b"quiet"), number])
    household = draw_household(rng, "home", DEFAULT_PROFILE)
    yield act_day(household.site, [household.ordinary_plan(3, rng)], ORDINARY_S, rng, pets=household.pets)


def _rehearsed_day(number: int) -> Iterator[Day]:
    rng = np.random.default_rng([zlib.crc32(b"rehearsed"), number])
    household = draw_household(rng, "wide_home", DEFAULT_PROFILE)
    plan = Plan(str(rng.choice(FALLS)), household.resident, rng.uniform(1, 8), floor_s=FLOOR_S)
    if number % ORDINARY_EVERY == 0:
        plan = household.ordinary_plan(plan.after_s, rng)
    yield act_day(household.site, [plan], ORDINARY_S, rng, pets=household.pets)


def _benchmark_days(number: int) -> Iterator[Day]:
    return installation("development", number).lone_falls()


def _cached(
    days_of: Callable[[int], Iterable[Day]], count: int, network: RoomStateNetwork, cache: Path, doing: str
) -> list[Trace]:
    folder = cache / f"traces-{digest(network.id, *map(digest_of_code, ('sim', 'dsp')), TRACES_VERSION)}"
    folder.mkdir(exist_ok=True)
    traces: list[Trace] = []
    for number in with_progress(range(count), doing):
        path = folder / f"{days_of.__name__.strip('_')}-{number}.npz"
        if not path.exists():
            parts = (part for day in days_of(number) for part in trace_of(day, network))
            save_arrays(path, {str(index): part for index, part in enumerate(parts)})
        arrays, fields = list(load_arrays(path).values()), len(Trace._fields)
        traces += (Trace(*arrays[at : at + fields]) for at in range(0, len(arrays), fields))
    return traces
