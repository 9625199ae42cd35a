"""A board that is turned, knocked or covered, on simulated frames through the pipeline."""

import json
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest

from radard.config import Config
from radard.decisions.view import COVERED, KNOCKED
from radard.evaluation.alarm_scores import Heard
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.recordings.recording import open_recording
from radard.sensor.placement import Placement
from radard.sensor.source import Frame
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import make_scene
from tests.support.bundles import make_bundle
from tests.support.sites import LIGHT_PROFILE, calibration_with, plain_site

UPRIGHT = Placement()


@lru_cache(maxsize=None)
def frames_of(script, placement=UPRIGHT, duration_s=None, person=3, **overrides):
    site = plain_site(placement, **overrides)
    return list(render(make_scene(script, 0, person, site=site, duration_s=duration_s).visit, site))


def empty_room(placement=UPRIGHT, **overrides):
    return frames_of("empty", placement, 14, **overrides)


def under_a_cover(frames):
    """The room's echo is gone, and the cover's is near."""
    rng = np.random.default_rng(0)
    near = 1900 + 300 * np.cos(2 * np.pi * 2 * np.arange(128) / 128)
    return [Frame(f.t_s, (near + rng.normal(0, 2, f.counts.shape)).astype(np.uint16)) for f in frames]


class Running:
    def __init__(self, placement=UPRIGHT, bundle=None, **config):
        self.pipeline = Pipeline(
            Config(**config), LIGHT_PROFILE, Classifier(bundle or load_bundle()), placement
        )
        self.watch, self.heard, self._now_s = self.pipeline.watch, Heard(), 0.0

    def faults_during(self, *parts):
        """Each change of fault, in order."""
        faults, self.heard = [self.watch.view.fault], Heard()
        for frame in (frame for part in parts for frame in part):
            self._now_s += LIGHT_PROFILE.frame_period_s
            self.heard.add(self._now_s, self.pipeline.on_frame(replace(frame, t_s=self._now_s), self._now_s))
            faults += [self.watch.view.fault] * (self.watch.view.fault != faults[-1])
        return faults[1:]

    def restarted(self, **config):
        after = Running(**config)
        after.pipeline.restore(json.loads(json.dumps(self.pipeline.snapshot(self._now_s))), 0.0)
        return after


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_board_is_put_right_by_two_visits_and_then_sees_a_fall_after_a_restart(turns):
    turned, first = Placement(quarter_turns=turns), Running()
    assert first.faults_during(*(frames_of("daily", turned, 40, person) for person in (3, 4))) == []
    second = first.restarted()
    second.faults_during(frames_of("demo", turned))
    assert second.watch.view.placement.quarter_turns == turns
    assert [kind for _, kind in second.heard.alarms if kind != "SENSOR_FAULT"] == ["LYD", "GTU"]


@pytest.mark.parametrize("map_period_s", [0.05, 0.8])
def test_the_network_keeps_its_pace_whatever_the_models_maps(map_period_s, tmp_path):
    running = Running(bundle=make_bundle(tmp_path, always="OTHER", map_period_s=map_period_s, window_maps=4))
    running.faults_during(frames_of("demo"))
    assert [kind for _, kind in running.heard.alarms if kind != "SENSOR_FAULT"] == ["LYD", "GTU"]


def test_a_knock_is_announced_in_an_empty_room_until_walkers_have_shown_the_new_tilt():
    knocked, running = Placement(tilt_deg=28), Running()
    assert running.faults_during(empty_room(), empty_room(knocked)) == [KNOCKED]
    assert running.faults_during(*(frames_of("daily", knocked, 40, person) for person in (3, 4, 5))) == [None]
    assert running.watch.view.placement.tilt_deg == pytest.approx(28, abs=8)


def test_a_knock_while_the_daemon_was_stopped_is_announced():
    before = Running()
    before.faults_during(empty_room())
    assert before.restarted().faults_during(empty_room(Placement(tilt_deg=28))) == [KNOCKED]


def test_new_furniture_is_no_knock_but_ends_a_calibrations_places():
    running = Running()
    running.faults_during(empty_room(seed=0))
    running.pipeline.use_calibration(calibration_with(scenery=running.watch.snapshot().scenery))
    assert running.faults_during(empty_room(seed=0)) == running.pipeline.site_problems() == []
    assert running.faults_during(*(empty_room(seed=seed) for seed in (1, 2, 3))) == []
    assert "zones are off" in running.pipeline.site_problems()[0]


def a_bath(right_m=0.5):
    return {"zones": [{"name": "bath", "x_m": (-1, right_m), "y_m": (1, 2)}]}


def test_typed_zones_are_off_while_the_sensor_is_swivelled_even_across_a_restart():
    running, swivelled = Running(**a_bath()), empty_room(yaw_deg=30.0)
    running.faults_during(empty_room())
    assert running.watch.view.places.zones and running.pipeline.site_problems() == []
    running = running.restarted(**a_bath())
    assert running.faults_during(swivelled) == []
    running = running.restarted(**a_bath())
    assert not running.watch.view.places.zones and "redraw them" in running.pipeline.site_problems()[0]
    running.faults_during(empty_room())
    assert running.watch.view.places.zones and running.pipeline.site_problems() == []


@pytest.mark.parametrize("is_swivelled_while_stopped", [False, True])
def test_typing_another_mounting_vouches_for_no_zone(is_swivelled_while_stopped):
    running, swivelled = Running(**a_bath()), empty_room(yaw_deg=30.0)
    running.faults_during(empty_room(), [] if is_swivelled_while_stopped else swivelled)
    running = running.restarted(placement=Placement(height_m=1.9), **a_bath())
    assert running.watch.view.has_moved != is_swivelled_while_stopped
    running.faults_during(swivelled)
    assert not running.watch.view.places.zones
    running.faults_during(empty_room())
    assert running.watch.view.places.zones


@pytest.mark.parametrize("is_calibrated", [False, True])
@pytest.mark.parametrize("yaw_deg", [0.0, 30.0])
def test_new_radar_settings_leave_zones_on_or_off_as_they_were(is_calibrated, yaw_deg):
    running, room = Running(**a_bath()), empty_room(yaw_deg=yaw_deg)
    running.faults_during(empty_room())
    if is_calibrated:
        running.pipeline.use_calibration(calibration_with(scenery=running.watch.snapshot().scenery))
    running.faults_during(room)
    running.watch.use_profile(replace(LIGHT_PROFILE, if_gain_db=LIGHT_PROFILE.if_gain_db + 5))
    running.faults_during(room)
    assert bool(running.watch.view.places.zones) == (yaw_deg == 0)


@pytest.mark.parametrize("is_redrawn_while_stopped", [False, True])
def test_zones_that_are_redrawn_hold_for_the_new_view(is_redrawn_while_stopped):
    running, swivelled = Running(**a_bath()), empty_room(yaw_deg=30.0)
    running.faults_during(empty_room())
    if is_redrawn_while_stopped:
        running = running.restarted(**a_bath(0.2))
    else:
        running.faults_during(swivelled)
        running.pipeline.use_plan(Config(**a_bath(0.2)), UPRIGHT)
    running.faults_during(swivelled)
    assert running.watch.view.places.zones and running.pipeline.site_problems() == []
    running.faults_during(empty_room())
    assert not running.watch.view.places.zones


def test_a_cover_is_announced_until_it_is_taken_off_and_a_passing_one_is_not():
    room, covered = empty_room(), under_a_cover(empty_room())
    assert Running().faults_during(room, covered, covered, room) == [COVERED, None]
    assert Running().faults_during(covered, covered) == [COVERED]
    assert Running().faults_during(room, covered, room) == []


@pytest.mark.skipif("RADARD_RECORDINGS" not in os.environ, reason="RADARD_RECORDINGS is not set")
@pytest.mark.parametrize(
    "name, present_by_s",
    [
        ("recording_2022_05_25_18_48_07", 5),
        ("walk-three-antennas", 5),
        ("still-and-walker", 12),  # the walker sets off at 7 s
        ("outdoors-walk", 14),  # the walker comes at 9 s
        ("outdoors-nobody", None),
        ("2_reflectors20251027-150925", None),
    ],
)
def test_real_recordings_show_who_is_there_and_raise_nothing_about_them(name, present_by_s):
    recording, heard = open_recording(Path(os.environ["RADARD_RECORDINGS"]) / name), Heard()
    pipeline, frames = (
        Pipeline(Config(), recording.profile, Classifier(load_bundle())),
        list(recording.frames()),
    )
    there_and_back = [] if present_by_s else frames[-2::-1] + frames[1:]
    for index, frame in enumerate(frames + there_and_back):
        t_s = index * recording.profile.frame_period_s
        heard.add(t_s, pipeline.on_frame(Frame(t_s, frame.counts), t_s))
    arrivals_s = [t_s for t_s, present in heard.presence if present]
    assert arrivals_s[0] <= present_by_s if present_by_s else not arrivals_s
    assert {kind for _, kind in heard.alarms} <= {"SENSOR_FAULT"}
