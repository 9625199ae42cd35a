"""A stretch of maps with its truth, what the room-state network said of it, and whether that raises LYD."""

from __future__ import annotations

import itertools
from typing import Iterable, Iterator, NamedTuple

import numpy as np

from radard.decisions.evidence import Waits
from radard.decisions.falls import Falls
from radard.decisions.places import Places
from radard.decisions.presence import Presence
from radard.dsp.grid import STEP_S
from radard.evaluation.alarm_outcomes import IN_TIME_S
from radard.model.lesson import Opinion
from radard.model.room_state import FLAGS, RoomState, RoomStateNetwork, setting_of
from radard.sim.scenes.day import Day
from radard.training.room_state.pool import compact, each_profile

DOWN = FLAGS.index("down")
MOST_DELAY_S = 10.0  # that a lesson may add to a fall's alarm
FLOOR_S, ORDINARY_S = IN_TIME_S + 2, 50.0


class Trace(NamedTuple):
    profiles: np.ndarray  # (maps, *profiles.SHAPE) int8, as in the pool
    setting: np.ndarray
    is_down: np.ndarray  # (maps,) the truth: 1, 0, or NaN where it is not known
    outputs: np.ndarray  # (maps, OUTPUT_SIZE) of the room-state network


def trace_of(day: Day, network: RoomStateNetwork, least_floor_s: float = 0.0) -> Trace:
    """A fall's ends MOST_DELAY_S after its LYD, or when that would no longer be in time."""
    descents, site = day.visit.descents, day.site
    setting = setting_of(site.declared, site.profile.reach_m, len(site.profile.rx_antennas) == 3)
    floor_s = descents[0].floor_s if descents else 0.0
    maps = round((floor_s + IN_TIME_S if descents else ORDINARY_S) / STEP_S)

    def steps() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        network.state[:] = 0
        for index, (_, rows) in zip(range(maps), each_profile(day)):
            network.step(rows, setting, after_gap=index == 0)
            yield compact(rows), network.outputs

    judged, kept = itertools.tee(steps())
    if (raised := alarm_map(outputs for _, outputs in judged)) is not None:
        maps = round(max(raised * STEP_S + MOST_DELAY_S, floor_s + least_floor_s) / STEP_S)
    profiles, outputs = map(np.array, zip(*itertools.islice(kept, maps)))
    times_s, is_down = (np.arange(len(outputs)) + 1) * STEP_S, np.zeros(len(outputs), np.float32)
    for each in descents:
        is_down[(each.start_s <= times_s) & (times_s <= (each.standing_s or np.inf))] = np.nan
        is_down[(each.floor_s <= times_s) & (times_s <= (each.rising_s or np.inf))] = 1
    return Trace(profiles, setting, is_down, outputs)


def alarm_map(outputs: Iterable[np.ndarray], opinions: np.ndarray | None = None) -> int | None:
    """The map at which a daemon with default settings raises its first LYD. It reads no further."""
    presence, falls, places, waits = Presence(), Falls(), Places(), Waits()
    said = itertools.repeat(Opinion()) if opinions is None else map(Opinion._make, opinions.tolist())
    for index, (row, opinion) in enumerate(zip(outputs, said)):
        state = opinion.raising(RoomState.of(row))
        presence.step(state, places, waits)
        if falls.step(state, presence.is_present, places, waits, STEP_S, opinion.at_most):
            return index
    return None
