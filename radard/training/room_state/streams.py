"""Endless streams of pooled days, each told another mounting, with gaps, restarts and changes on the way."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from radard.dsp import profiles
from radard.model import room_state as layout
from radard.sensor.placement import Placement
from radard.training.room_state import targets
from radard.training.room_state.pool import PooledDay, Reader

RUNS, RUN_MAPS = 48, 80
# The chance of each, before a run of maps.
GAP_CHANCE, RETOLD_CHANCE = 0.015, 0.03
FOUND_DOWN_CHANCE, FOUND_ANYHOW_CHANCE = 0.035, 0.03
# After a day, the state may go on into the same room, or into another, as when a board is hung elsewhere.
SAME_ROOM_SHARE, CARRIED_SHARE = 0.25, 0.15
USUAL_SHARE = 0.75  # of the mountings that are told, those within a few degrees
# For the mounting's network.
WRONG_SHARE, FEWEST_MAPS = 0.25, 30
LEARNING_SHARE, LEARNT_GAIN, LEARNT_EVERY_MAPS = 0.7, 0.25, 10
MOUNTING_COLUMNS = [targets.TURN, targets.TILT_ERROR, targets.HEIGHT_ERROR]
BLIND_SHARE = 0.15  # without angles
# A real receiver may be far deafer or keener than a simulated one, so a level alone must settle nothing.
GAIN_DB, ODD_GAIN_DB, ODD_GAIN_SHARE = (-3.0, 3.0), (-11.0, 7.0), 0.3


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray  # (rows, steps, runs, ranges) int8
    setting: np.ndarray  # (steps, runs, SETTING_SIZE)
    targets: np.ndarray  # (steps, runs, columns)
    is_blank: np.ndarray  # (runs,) the state is wiped first
    gains: np.ndarray  # (runs,) to be added to the levels that stand over the noise


class _Stream:
    def __init__(self, days: Sequence[Reader], rng: np.random.Generator) -> None:
        self._days, self._rng = days, rng
        self._open_a_day()
        self._at = int(rng.integers(len(self._targets)))

    def fill(self, batch: Batch, run: int) -> None:
        rng, after_gap = self._rng, False
        if rng.random() < GAP_CHANCE:
            self._at, after_gap = self._at + int(5 * 200 ** rng.random()), True
        if rng.random() < FOUND_DOWN_CHANCE and len(downs := np.flatnonzero(self._day.truth.is_down[:, 0])):
            self._at = int(downs[int(len(downs) * rng.random() ** 2)])
            after_gap = batch.is_blank[run] = True
        elif rng.random() < FOUND_ANYHOW_CHANCE:  # as after a restart, or a carer's word
            after_gap = batch.is_blank[run] = True
        if self._at + RUN_MAPS > len(self._targets):
            chance, after_gap = rng.random(), True
            if chance > SAME_ROOM_SHARE:
                self._open_a_day()
            self._at, batch.is_blank[run] = int(rng.integers(3)), chance > SAME_ROOM_SHARE + CARRIED_SHARE
        if rng.random() < RETOLD_CHANCE:
            self._tell_a_mounting()
        maps, day, true, told = slice(self._at, self._at + RUN_MAPS), self._day, self._day.true, self._told
        self._at += RUN_MAPS
        batch.rows[:, :, run], batch.gains[run] = day.profiles[maps].swapaxes(0, 1), self._gain
        batch.setting[:, run] = layout.setting_of(told, day.reach_m, self._has_angles)
        batch.setting[0, run, layout.AFTER_GAP] = after_gap

        wanted = batch.targets[:, run]
        wanted[:] = self._targets[maps]
        turns = (true.quarter_turns - told.quarter_turns) % 4
        if self._has_angles:
            # Seen from the other side, a quarter turn runs the other way.
            mounting = -turns % 4 if self._is_mirrored else turns, *_errors_of(told, true)
            wanted[:, MOUNTING_COLUMNS] = np.where(wanted[:, :1] > 0, mounting, np.nan)
        if self._is_mirrored:
            batch.setting[:, run, :3] *= -1
            wanted[:, targets.PLACE.start] *= -1
        if not self._has_angles:
            targets.without_angles(wanted)

    def _open_a_day(self) -> None:
        rng = self._rng
        while len((day := _any_of(self._days, rng)).profiles) < 2 * RUN_MAPS:
            pass
        self._day, self._targets = day, targets.targets_of(day.truth)
        self._has_angles = day.has_angles and rng.random() > BLIND_SHARE
        self._is_mirrored = rng.random() < 0.5
        self._gain = _draw_gain(rng)
        self._tell_a_mounting()

    def _tell_a_mounting(self) -> None:
        self._told = told_mounting(self._day.declared, self._day.true, self._rng)


def told_mounting(
    declared: Placement, true: Placement, rng: np.random.Generator, least: float = 0.0
) -> Placement:
    """As it was typed, as it may have been learnt, after a knock or a move, or with the wrong way up."""
    chance = rng.uniform(least, 1)
    if chance < 0.43:
        return replace(
            true, height_m=true.height_m + rng.normal(0, 0.07), tilt_deg=true.tilt_deg + rng.normal(0, 3.5)
        )
    if chance < USUAL_SHARE:
        return replace(
            declared,
            height_m=declared.height_m + rng.normal(0, 0.03),
            tilt_deg=declared.tilt_deg + rng.normal(0, 2),
        )
    if chance < 0.82:
        return replace(declared, tilt_deg=declared.tilt_deg + rng.choice([-1, 1]) * rng.uniform(10, 35))
    if chance < 0.86:
        height_m = max(true.height_m + rng.uniform(-1, 1), 0.4)
        return replace(
            declared,
            height_m=height_m,
            tilt_deg=true.tilt_deg + rng.uniform(10, 40) * (height_m - true.height_m),
        )
    if chance < 0.88:
        return Placement(quarter_turns=declared.quarter_turns)  # nothing was typed
    return replace(declared, quarter_turns=(declared.quarter_turns + int(rng.integers(1, 4))) % 4)


class _MountingStream:
    """Only of people who move. The turn is always told rightly, since that network is blind to it."""

    def __init__(self, days: Sequence[Reader], rng: np.random.Generator) -> None:
        self._days, self._rng = days, rng
        self._maps = np.empty(0, int)

    def fill(self, batch: Batch, run: int) -> None:
        rng, batch.is_blank[run] = self._rng, len(self._maps) < FEWEST_MAPS
        while len(self._maps) < FEWEST_MAPS:
            self._open_a_day()
        if batch.is_blank[run] or rng.random() < RETOLD_CHANCE:
            told = told_mounting(
                self._day.declared, self._day.true, rng, USUAL_SHARE * (rng.random() < WRONG_SHARE)
            )
            self._told = replace(told, quarter_turns=self._day.true.quarter_turns)
        day, told, (maps, self._maps) = self._day, self._told, np.split(self._maps, [RUN_MAPS])
        batch.rows[:, :, run] = day.profiles[np.resize(maps, RUN_MAPS)].swapaxes(0, 1)
        batch.gains[run] = self._gain
        batch.rows[profiles.UP if told.quarter_turns % 2 else profiles.RIGHT, :, run] *= self._side
        batch.targets[:, run] = np.nan
        # The daemon tells it what it has learnt so far. Unless it is used to that, the two overshoot.
        gain = rng.uniform(0, LEARNT_GAIN) * (rng.random() < LEARNING_SHARE)
        tilt_deg, height_m = day.true.tilt_deg + rng.normal(0, 8), day.true.height_m + rng.normal(0, 0.1)
        for start in range(0, RUN_MAPS, LEARNT_EVERY_MAPS):
            batch.setting[start:, run] = layout.setting_of(told, day.reach_m, True)
            batch.targets[start : len(maps), run, MOUNTING_COLUMNS] = 0, *_errors_of(told, day.true)
            if not gain:
                break
            self._told = told = replace(
                told,
                tilt_deg=told.tilt_deg + gain * (tilt_deg - told.tilt_deg),
                height_m=told.height_m + gain * (height_m - told.height_m),
            )

    def _open_a_day(self) -> None:
        rng = self._rng
        self._day = day = _any_of(self._days, rng)
        moves = (day.truth.speed_m_s.max(axis=1) > targets.MOVING_M_S) & ~day.truth.is_down.max(axis=1)
        maps = np.flatnonzero(moves & day.has_angles)
        self._maps = np.roll(maps, rng.integers(len(maps) + 1))[: RUN_MAPS * rng.integers(1, 9)]
        self._gain, self._side = _draw_gain(rng), int(rng.choice([-1, 1]))


def _any_of(days: Sequence[Reader], rng: np.random.Generator) -> PooledDay:
    return days[int(rng.integers(len(days)))]()


def _errors_of(told: Placement, true: Placement) -> tuple[float, float]:
    return (true.tilt_deg - told.tilt_deg) / layout.TILT_UNIT_DEG, true.height_m - told.height_m


def _draw_gain(rng: np.random.Generator) -> float:
    return rng.uniform(*(ODD_GAIN_DB if rng.random() < ODD_GAIN_SHARE else GAIN_DB)) / profiles.FULL_SCALE_DB


class Streams:
    def __init__(
        self,
        days: Sequence[Reader],
        rng: np.random.Generator,
        of_mountings: bool = False,
    ) -> None:
        kind = _MountingStream if of_mountings else _Stream
        self._streams = [kind(days, rng) for _ in range(RUNS)]

    def batch(self) -> Batch:
        rows, ranges = profiles.SHAPE
        batch = Batch(
            np.empty((rows, RUN_MAPS, RUNS, ranges), np.int8),
            np.empty((RUN_MAPS, RUNS, layout.SETTING_SIZE), np.float32),
            np.empty((RUN_MAPS, RUNS, targets.HEIGHT_ERROR + 1), np.float32),
            np.zeros(RUNS, bool),
            np.empty(RUNS, np.float32),
        )
        for run, stream in enumerate(self._streams):
            stream.fill(batch, run)
        return batch
