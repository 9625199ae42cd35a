"""A room's watch and its alerts, behind a network that says what the test tells it to."""

import itertools
import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from radard.alerts.engine import AlertEngine
from radard.config import Config
from radard.decisions.evidence import Waits
from radard.decisions.site_plan import places_of
from radard.decisions.watch import RoomWatch, SavedWatch
from radard.dsp import grid, profiles
from radard.model.room_state import EVENT_S, FLAGS, RoomState
from radard.recordings.labels import POSTURES
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE

HUNG = Placement(2.0, 35)
MIDDLE = (0.0, 1.8)
HEIGHTS_M = dict(zip(POSTURES, (1.2, 0.8, 0.5, 0.4, 0.15)))
SURE = 6.0
SILENCE = np.zeros(profiles.SHAPE, np.float32)


def state_of(posture=None, *flags, at_m=MIDDLE, height_m=None, turn=0, **fields):
    """With no posture the room is empty."""
    logits = {name: SURE if name in flags or (name == "present" and posture) else -SURE for name in FLAGS}
    posture = posture or "upright"
    plain = {
        "posture": np.eye(len(POSTURES))[POSTURES.index(posture)],
        "turn": np.eye(4)[turn],
        "place_m": (*at_m, HEIGHTS_M[posture] if height_m is None else height_m),
        "tilt_error_deg": 0.0,
        "height_error_m": 0.0,
    }
    return RoomState(**{**logits, **plain, **fields})


class ToldNetwork:
    id = "told"

    def __init__(self):
        self.state, self.says = np.zeros(2, np.float32), state_of()

    def step(self, *_):
        if isinstance(self.says, Exception):
            raise self.says
        return self.says


class ToldLesson(ToldNetwork):
    taught_for = SimpleNamespace(network_id=ToldNetwork.id)


class Watched:
    """Each method lets time pass, and returns the room. `alarms` holds (when, alarm)."""

    def __init__(self, typed=HUNG, calibration=None, opinion=None, **config):
        self.lesson = None if opinion is None else ToldLesson()
        if self.lesson:
            self.lesson.says = opinion
        self._config, self._typed, self._calibration = Config(**config), typed, calibration
        self.now_s, self.alarms, self._ids = 0.0, [], map(str, itertools.count(1))
        self._start()

    def _start(self):
        alerts, self.network = self._config.alerts, ToldNetwork()
        waits = replace(Waits(), confirm_s=alerts.confirm_s, recheck_s=alerts.resolve_recheck_s)
        self.watch = RoomWatch(self.network, self._typed, DEFAULT_PROFILE, waits, self.lesson)
        self.watch.view.is_as_taught = self.lesson and True
        self.watch.view.use_site(self._calibration, places_of(self._config, self._calibration))
        self.engine = AlertEngine(alerts, self._ids.__next__, float, self.watch.release)

    def restart(self, off_s=2.0):
        watch, engine = self.watch.snapshot().model_dump_json(), json.dumps(self.engine.snapshot(self.now_s))
        self.now_s += off_s
        self._start()
        self.watch.restore(SavedWatch.model_validate_json(watch))
        self.engine.restore(json.loads(engine), self.now_s)
        return self

    def sees(self, duration_s, *state, rows=SILENCE, has_frames=True, **fields):
        if not isinstance(self.network.says, Exception):
            self.network.says = state_of(*state, **fields)
        watch, engine = self.watch, self.engine
        for _ in range(round(duration_s / grid.STEP_S)):
            self.now_s += grid.STEP_S
            changes = watch.on_tick(grid.STEP_S, self.now_s)
            if has_frames:
                changes += watch.on_map(rows, self.now_s)
                step_s = 0 if watch.is_in_bed else grid.STEP_S
                engine.on_room(watch.present, watch.moving, step_s, {}, self.now_s)
            for change in changes:
                engine.on_change(change, self.now_s)
            engine.on_tick(self.now_s)
            self.alarms += [(self.now_s, alarm) for alarm in engine.take_alarms()]
        return self

    def walks(self, duration_s=5, **fields):
        return self.sees(duration_s, "upright", "moving", **fields)

    def falls(self, duration_s, posture="flat", **fields):
        self.floor_s, first_s = self.now_s, min(duration_s, EVENT_S)
        self.sees(first_s, posture, "down", "went_down", **fields)
        return self.sees(duration_s - first_s, posture, "down", **fields)

    def rises(self):
        return self.sees(EVENT_S, "upright", "moving", "rose")

    def leaves(self, empty_s=30):
        return self.walks(3).sees(EVENT_S, None, "left").sees(empty_s - EVENT_S)

    def resolve(self):
        for incident in list(self.engine.incidents):
            self.engine.resolve(incident.id, None, self.now_s)
        return self

    @property
    def types(self):
        return [alarm.type for _, alarm in self.alarms if alarm.type != "LONG_LIE"]

    def first(self, kind):
        return next((at_s, alarm.evidence) for at_s, alarm in self.alarms if alarm.type == kind)

    def delay_s(self):
        return self.first("LYD")[0] - self.floor_s
