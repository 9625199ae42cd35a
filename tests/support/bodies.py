"""Scripted bodies as the tracker would hear them, with speckle, through the watch and the alert engine."""

import itertools
import json
from dataclasses import dataclass, field, replace

import numpy as np

from radard.alerts.engine import AlertEngine
from radard.config import Config
from radard.decisions.site_plan import places_of, tracking_parameters
from radard.dsp import grid
from radard.recordings.labels import Prediction
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE
from radard.setup.movers import MOVING, STILL, Profiles
from radard.decisions.watch import RoomWatch, SavedWatch

HUNG = Placement(1.5, 15)
DOOR, MIDDLE = (0.9, 2.8), (-0.2, 1.7)
UPRIGHT_M, SEATED_M, FLAT_M = 1.12, 0.8, 0.18


@dataclass
class Body:
    """`level_db` is against an adult. Each step is a place, or None while it is away."""

    level_db: float = 0.0
    breaths_hz: float = 0.25  # or 0, for what stirs roughly
    steps: list = field(default_factory=list)

    def away(self, seconds):
        self.steps += [None] * round(seconds / grid.STEP_S)
        return self

    def at(self, x_m, y_m, height_m):
        self.steps.append(np.array([x_m, y_m, height_m]))
        return self

    def stay(self, seconds):
        self.steps += [self.steps[-1]] * round(seconds / grid.STEP_S)
        return self

    def move(self, seconds, place=None, height_m=None):
        start = self.steps[-1]
        end = np.array([*(place or start[:2]), start[2] if height_m is None else height_m])
        self.steps += list(np.linspace(start, end, round(seconds / grid.STEP_S) + 1)[1:])
        return self

    def walk(self, place, speed_m_s=0.6):
        return self.move(max(np.hypot(*(self.steps[-1][:2] - place)) / speed_m_s, 0.4), place)

    def enter(self, place=MIDDLE, height_m=UPRIGHT_M, after_s=10):
        return self.away(after_s).at(*DOOR, height_m).walk(place).stay(3)

    def fall(self, height_m=FLAT_M, seconds=1.0):
        x_m, y_m, _ = self.steps[-1]
        return self.move(seconds, (x_m + 0.2, y_m + 0.4), height_m)

    def rise(self):
        return self.move(4, height_m=UPRIGHT_M)

    def leave(self):
        return self.walk(DOOR).away(0.2)

    @property
    def now_s(self):
        return len(self.steps) * grid.STEP_S


def profiles_of(bodies, step, rng, placement=HUNG):
    power, cross = np.zeros((2, grid.RANGE_BINS), np.float32), np.zeros((2, 2, grid.RANGE_BINS), np.complex64)
    speed2_power, lagged = np.zeros(grid.RANGE_BINS, np.float32), np.zeros(grid.RANGE_BINS, np.complex64)
    for body in bodies:
        before, at_m = (body.steps[at] if 0 <= at < len(body.steps) else None for at in (step - 1, step))
        if at_m is None:
            continue
        speed_m_s = 0.0 if before is None else np.linalg.norm(at_m - before) / grid.STEP_S
        kind, level_db = (MOVING, 0) if speed_m_s > 0.1 else (STILL, -7)
        # The trunk, and under a walker's trunk the legs.
        for drop_m, later_m, part_db in [(0, 0, 0), (0.4, 0.3, -9)][: 1 + (kind == MOVING and at_m[2] > 0.7)]:
            offset_m = at_m - (0, 0, placement.height_m + drop_m) + rng.normal(0, 0.06, 3)
            range_m = np.linalg.norm(offset_m)
            sines = (offset_m / range_m @ placement.room_from_board())[::2]
            off_db = 30 * np.arcsin(sines) ** 2 @ (1, 0.33) + 30 * np.log10(range_m)
            strength = 10 ** ((52 - off_db + level_db + part_db + body.level_db + rng.normal(0, 2)) / 10)
            row = round((range_m + later_m) / grid.RANGE_STEP_M) - 1
            offsets_rad = placement.right_phase_rad, placement.up_phase_rad
            power[kind, row] += strength
            cross[kind, :, row] += strength * np.exp(1j * (np.pi * sines + offsets_rad))
            if kind == MOVING:
                speed2_power[row] += strength * max(speed_m_s, 0.3) ** 2
            elif body.breaths_hz:
                lagged[row] += strength * np.exp(
                    0.25j * np.sin(2 * np.pi * body.breaths_hz * step * grid.STEP_S)
                )
            else:
                lagged[row] += 0.5 * strength * np.exp(1j * rng.normal(0, 0.7))
    return Profiles(power, cross, speed2_power, power[STILL] + 1, lagged)


class Watched:
    """`alarms` and `presence` collect what happened, and when, across restarts."""

    def __init__(self, *bodies, seed=0, truly=HUNG, typed=HUNG, calibration=None, has_angles=True, **config):
        self.bodies, self.alarms, self.presence, self.now_s = bodies, [], [(0.0, False)], 0.0
        self._truly, self._typed, self._calibration, self._has_angles = truly, typed, calibration, has_angles
        self._config, self._rng, self._ids = (
            Config(**config),
            np.random.default_rng(seed),
            map(str, itertools.count()),
        )
        self._start()

    def _start(self):
        self.watch = RoomWatch(self._typed, DEFAULT_PROFILE, tracking_parameters(self._config))
        self.watch.use_site(self._calibration, places_of(self._config, self._calibration))
        self.engine = AlertEngine(
            self._config.alerts, self._ids.__next__, float, self.watch.people.falls.release
        )

    def restart(self):
        watch, engine = self.watch.snapshot().model_dump_json(), json.dumps(self.engine.snapshot(self.now_s))
        self._start()
        self.watch.restore(SavedWatch.model_validate_json(watch))
        self.engine.restore(json.loads(engine), self.now_s)
        return self

    def until(self, end_s=None, frames=True, label=None):
        """By default, the end of the longest script. `label` is what the classifier says meanwhile."""
        people, end_s = self.watch.people, end_s or max(body.now_s for body in self.bodies)
        for step in range(round(self.now_s / grid.STEP_S), round(end_s / grid.STEP_S)):
            self.now_s = now_s = (step + 1) * grid.STEP_S
            changes = self.watch.on_tick(grid.STEP_S, now_s)
            if frames:
                if label:
                    people.falls.classifier.add(Prediction(now_s, {label: 1.0}), now_s)
                changes += self.watch.on_map(
                    profiles_of(self.bodies, step, self._rng, self._truly), now_s, self._has_angles
                )
                self.engine.on_room(
                    people.present, people.moving, grid.STEP_S * (not people.is_in_bed), {}, now_s
                )
            for change in changes:
                self.engine.on_change(change, now_s)
            self.engine.on_tick(now_s)
            self.alarms += [(now_s, each) for each in self.engine.take_alarms() if each.type != "LONG_LIE"]
            if people.present != self.presence[-1][1]:
                self.presence.append((now_s, people.present))
        return self

    def resolve(self):
        for incident in list(self.engine.incidents):
            self.engine.resolve(incident.id, "Ann", self.now_s)
        return self

    @property
    def types(self):
        return [alarm.type for _, alarm in self.alarms]

    def first(self, kind):
        """Its time, and its evidence."""
        return next((at_s, alarm.evidence) for at_s, alarm in self.alarms if alarm.type == kind)


def hung(**changes):
    return replace(HUNG, **changes)
