"""Rooms of the strange set in which something keeps raising false alarms, and what happens in them."""

import itertools
import time
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.ndimage import zoom

from radard.config import Config
from radard.decisions.site_plan import open_watch
from radard.evaluation.alarm_outcomes import ABSENT_WITHIN_S
from radard.evaluation.alarm_scores import Heard
from radard.evaluation.alarm_suite import library_of
from radard.model.classifier import Classifier
from radard.mqtt.messages import COMMAND
from radard.pipeline import Pipeline
from radard.sensor.profile import DEFAULT_PROFILE
from radard.service.clips.keeper import ClipKeeper
from radard.sim.echoes.render import render
from radard.sim.motion.body import placed
from radard.sim.motion.clip import JOINT
from radard.sim.motion.room import Spot
from radard.sim.scenes.background import with_running, with_spell
from radard.sim.scenes.day import Day, Plan, act_day
from radard.sim.scenes.falls import IN_THE_OPEN, STRANGE_FALL
from radard.sim.scenes.household import FALLS, draw_household
from radard.sim.scenes.installations import FLOOR_S, SETS, STRANGE_FALL_SHARE
from radard.sim.scenes.scripts import make_visit
from radard.training.room_state.pool import each_profile

HABITS = ("stool", "dog", "bend", "chair")
RACK, RACK_DB = "clothes_rack", 8.0  # so loud, since few rooms would otherwise alarm five times
HABIT_S, DOG_S, EMPTY_S = (35.0, 50.0), (60.0, 80.0), 5.0
MARKED, TRIES_EACH = 5, 2
# How one time of a habit differs from the next, besides its speckle and noise.
SHIFT_M, TURN_DEG, PACE, LEVEL_DB = 0.08, 10.0, (0.85, 1.15), 1.5


@dataclass(frozen=True)
class TroubledRoom:
    set_name: str
    number: int
    motion: Path

    @property
    def habit_name(self):
        return HABITS[self.number % len(HABITS)]

    @cached_property
    def household(self):
        household = draw_household(self._rng(), "strange", DEFAULT_PROFILE, fixtures_db=RACK_DB)
        fixtures = tuple(sorted({*household.site.fixtures, RACK}))
        return replace(household, site=replace(household.site, fixtures=fixtures))

    @cached_property
    def habit(self):
        """The dog's nap, or one visit of the resident's, while the washing stirs on its rack."""
        rng = self._rng(1)
        if self.habit_name == "dog":
            day = act_day(self.household.site, [], rng.uniform(*DOG_S), rng, self._library, pets=None)
        else:
            day = self._day(self.habit_name, rng.uniform(*HABIT_S), rng)
        return self._with_the_trouble(day, rng)

    def first_day(self):
        """An ordinary visit, from which the daemon learns the mounting."""
        return self._day("ordinary", 30, self._rng(2))

    def empty_day(self, index):
        return act_day(self.household.site, [], ABSENT_WITHIN_S + EMPTY_S, self._rng(5, index), pets=None)

    def habit_day(self, index):
        rng, visit = self._rng(3, index), self.habit.visit
        pace = rng.uniform(*PACE)
        varied = replace(
            visit,
            duration_s=visit.duration_s / pace,
            actors=tuple(_varied(actor, pace, rng) for actor in visit.actors),
            seed=int(rng.integers(2**31)),
        )
        return replace(self.habit, visit=varied)

    def fall_day(self, index):
        """Every second fall is on the very place of the habit, and in half the rack stirs, with any dog."""
        rng, household = self._rng(4, index), self.household
        script, at_m = str(rng.choice(FALLS)), None
        if index % 2:
            pelvis_m = self.habit.visit.actors[0].joints_m[:, JOINT["pelvis"], :2]
            script, at_m = f"fall:{rng.choice(IN_THE_OPEN)}", tuple(np.median(pelvis_m, axis=0).tolist())
        if rng.random() < STRANGE_FALL_SHARE:
            script = f"fall:{STRANGE_FALL}"
        site, resident = household.site, household.resident
        day = Day(
            make_visit(script, site.room, resident, rng, self._library, None, at_m, FLOOR_S[0]), site, ()
        )
        return self._with_the_trouble(day, rng) if index // 2 % 2 else day

    def _day(self, script, duration_s, rng):
        plan = Plan(script, self.household.resident, EMPTY_S, duration_s)
        return act_day(self.household.site, [plan], EMPTY_S, rng, self._library, pets=None)

    def _with_the_trouble(self, day, rng):
        visit = with_running(day.visit, RACK, -EMPTY_S, np.inf)
        if self.habit_name == "dog":
            visit = with_spell(visit, "dog", 2, visit.duration_s - 2, day.site, rng, self._library)
        return replace(day, visit=visit)

    @property
    def _library(self):
        return library_of(self.motion, SETS[self.set_name].motion_split)

    def _rng(self, *parts):
        return np.random.default_rng([zlib.crc32(f"troubled {self.set_name}".encode()), self.number, *parts])


def _varied(actor, pace, rng):
    def paced(values):
        return zoom(values, (1 / pace, *[1] * (values.ndim - 1)), order=1)

    joints_m = paced(actor.joints_m)
    under_m = joints_m[:, [JOINT["pelvis"]]] * np.float32([1, 1, 0])
    spot = Spot(*rng.normal(0, SHIFT_M, 2), np.radians(rng.normal(0, TURN_DEG)))
    series = ("breath_m", "visibility", "aid_moves", "fade_db")
    return replace(
        actor,
        **{name: paced(getattr(actor, name)) for name in series if getattr(actor, name) is not None},
        joints_m=(under_m + placed(joints_m - under_m, spot)).astype(np.float32),
        level_db=actor.level_db + rng.normal(0, LEVEL_DB),
        start_s=actor.start_s / pace,
    )


class Device:
    """A daemon that sees one day after another with no break. A carer resolves all at each day's end."""

    def __init__(self, site, bundle, clips, keeps_clips=False, saved=None):
        keys = {"keep": keeps_clips, "folder": clips, "max_mb": 1e5}
        # Days follow so closely that the quiet after an answer would hide the next alarm, false or true.
        alerts = {"resolve_recheck_s": 1} if saved else {}
        config = Config.model_validate({"source": {"type": "simulated"}, "clips": keys, "alerts": alerts})
        started_unix_s, self._now_s = time.time(), 0.0
        self._pipeline = Pipeline(
            config,
            site.profile,
            Classifier(bundle),
            site.declared,
            unix_time=lambda t_s: started_unix_s + t_s,
        )
        if saved:
            self._pipeline.restore(saved, 0.0)
        self._keeper = ClipKeeper(config, self._pipeline, SimpleNamespace(board_id=None))

    def play(self, frames, outcome="no_fall"):
        heard, pipeline, from_s = Heard(), self._pipeline, self._now_s
        for frame in frames:
            self._now_s = now_s = from_s + frame.t_s
            moved = replace(frame, t_s=now_s)
            messages = pipeline.on_frame(moved, now_s)
            self._keeper.on_turn(moved, messages, now_s)
            heard.add(frame.t_s, messages)
        for incident in list(pipeline.alerts.incidents):
            answer = {"command": "resolve", "incident": incident.id, "outcome": outcome}
            self._keeper.on_turn(None, pipeline.on_command(COMMAND.validate_python(answer), now_s), now_s)
        self._now_s += pipeline.profile.frame_period_s
        return heard

    @property
    def sees_somebody(self):
        return self._pipeline.present

    def stop(self):
        """Gives what it saves."""
        self._keeper.close()
        return self._pipeline.snapshot(self._now_s)


def frames_of(day):
    return render(day.visit, day.site)


def alarms_at_all(room, bundle):
    """A quick look, which spares most rooms the whole pipeline."""
    site = room.household.site
    watch = open_watch(Config(), bundle, site.declared, site.profile)
    return any(watch.on_map(rows, t_s) for t_s, rows in each_profile(room.habit))


def mark_false_alarms(room, bundle, clips):
    """Gives the daemon's state after MARKED false alarms, or None if they are too rare."""
    device, marked = Device(room.household.site, bundle, clips, keeps_clips=True), 0
    device.play(frames_of(room.empty_day(0)))  # in which the daemon takes its picture of the view
    device.play(frames_of(room.first_day()))
    for index in itertools.count():
        marked += len(device.play(frames_of(room.habit_day(index))).times_s("LYD"))
        if marked >= MARKED or index + 1 >= TRIES_EACH * (marked + 1):
            saved = device.stop()
            return saved if marked >= MARKED else None
