import json
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest

from radard.config import Config
from radard.dsp.front_end import FrontEnd
from radard.dsp.placement import Placement
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.radar.recording import find_recordings, open_recording
from radard.radar.source import Frame
from radard.sim.render import render
from radard.sim.scenes import make_scene
from radard.site.self_check import COVERED, KNOCKED, TURNED, SelfCheck
from tests.support.bundles import make_bundle
from tests.support.sites import LIGHT_PROFILE, plain_site

UPRIGHT = Placement()


@lru_cache(maxsize=None)
def frames_of(script, placement=UPRIGHT, duration_s=None, antennas=(1, 2, 3), **overrides):
    site = plain_site(placement, profile=replace(LIGHT_PROFILE, rx_antennas=antennas), **overrides)
    scene = make_scene(script, 0, 3, site=site, duration_s=duration_s)
    return list(render(scene.visit, site))


def empty_room(placement=UPRIGHT, **overrides):
    return frames_of("empty", placement, 14, **overrides)


def one_after_another(*parts):
    counts = [frame.counts for part in parts for frame in part]
    return [Frame(index * LIGHT_PROFILE.frame_period_s, each) for index, each in enumerate(counts)]


def faults_during(frames, check, profile=LIGHT_PROFILE):
    """Each change of fault, in order."""
    front_end, faults = FrontEnd(profile), [None]
    for frame in frames:
        for observation in front_end.push(frame):
            check.on_map(observation.echoes, frame.counts, observation.t_s)
            if check.fault != faults[-1]:
                faults.append(check.fault)
    return faults[1:]


def under_a_cover(frames):
    """The room's echo is gone, and the cover's is near."""
    rng = np.random.default_rng(0)
    near = 1900 + 300 * np.cos(2 * np.pi * 2 * np.arange(128) / 128)
    return [Frame(f.t_s, (near + rng.normal(0, 2, f.counts.shape)).astype(np.uint16)) for f in frames]


@pytest.mark.parametrize(
    "script, fixtures, duration_s",
    [("demo", (), None), ("fall:shower", ("shower", "door"), None), ("dog_asleep", ("fan", "towel"), 30)],
)
def test_a_sensor_that_hangs_within_tolerance_is_left_alone(script, fixtures, duration_s):
    truth = UPRIGHT if script == "demo" else Placement(1.3, 5, right_phase_rad=0.15, up_phase_rad=-0.15)
    check = SelfCheck(UPRIGHT, LIGHT_PROFILE)
    assert faults_during(frames_of(script, truth, duration_s, fixtures=fixtures), check) == []
    assert check.placement == UPRIGHT


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_wrong_turn_is_announced_and_corrected_within_two_visits(turns, mirrored):
    """One short visit is not always enough for a sensor on its side."""
    check = SelfCheck(Placement(quarter_turns=turns, mirrored=mirrored), LIGHT_PROFILE)
    visits = frames_of("demo", UPRIGHT, None, fixtures=()), frames_of("daily", UPRIGHT, 60, fixtures=())
    assert faults_during(one_after_another(*visits), check) == [TURNED, None]
    assert check.placement == Placement(mirrored=mirrored)


def test_a_turned_sensor_announces_the_first_fall_and_catches_the_next_after_a_restart():
    def alarms(pipeline):
        frames = frames_of("demo", Placement(quarter_turns=2))
        messages = [message for frame in frames for message in pipeline.on_frame(frame, frame.t_s)]
        return [message.payload["type"] for message in messages if message.topic == "alarm"]

    first, second = (Pipeline(Config(), LIGHT_PROFILE, Classifier(load_bundle())) for _ in range(2))
    assert alarms(first)[0] == "MOUNTING"
    assert "quarter_turns is taken to be 2" in first.site.problems()[0]
    second.site.restore(json.loads(json.dumps(first.snapshot(60)))["site"])
    second.use_profile(LIGHT_PROFILE)
    assert alarms(second) == ["LYD", "GTU"]


@pytest.mark.parametrize("map_period_s", [0.05, 0.15, 0.3, 0.8])
@pytest.mark.parametrize("turns", [0, 2])
def test_a_turn_is_noticed_whatever_the_models_maps(turns, map_period_s, tmp_path):
    bundle = make_bundle(tmp_path, always="OTHER", map_period_s=map_period_s, window_maps=4)
    pipeline = Pipeline(Config(), LIGHT_PROFILE, Classifier(bundle))
    frames = frames_of("demo", Placement(quarter_turns=turns))
    messages = [message for frame in frames for message in pipeline.on_frame(frame, frame.t_s)]
    alarms = [message.payload["type"] for message in messages if message.topic == "alarm"]
    assert ("MOUNTING" in alarms) == bool(turns)


def test_what_was_learnt_is_dropped_when_the_config_is_corrected():
    check = SelfCheck(Placement(quarter_turns=2), LIGHT_PROFILE)
    faults_during(frames_of("demo", UPRIGHT, None, fixtures=()), check)
    retyped = SelfCheck(Placement(1.5), LIGHT_PROFILE)
    retyped.restore(check.snapshot())
    assert (retyped.placement, retyped.fault) == (Placement(1.5), None)


def test_a_knock_is_announced_in_an_empty_room_until_a_visit_shows_it_put_back():
    knocked = Placement(tilt_deg=28)
    check = SelfCheck(UPRIGHT, LIGHT_PROFILE)
    visit, later_visit = frames_of("demo", knocked), frames_of("demo", UPRIGHT, None, fixtures=())
    assert faults_during(one_after_another(empty_room(), empty_room(knocked), visit), check) == [KNOCKED]
    assert faults_during(one_after_another(empty_room(), later_visit), check) == [KNOCKED, None]
    assert (check.placement, check.has_moved) == (UPRIGHT, False)


def test_a_knock_while_the_daemon_was_stopped_is_announced():
    before, after = (SelfCheck(UPRIGHT, LIGHT_PROFILE) for _ in range(2))
    faults_during(empty_room(), before)
    after.restore(json.loads(json.dumps(before.snapshot())))
    assert faults_during(empty_room(Placement(tilt_deg=28)), after) == [KNOCKED]


def test_a_calibrated_sensor_that_is_then_turned_is_announced_and_corrected():
    calibrating = SelfCheck(UPRIGHT, LIGHT_PROFILE)
    faults_during(empty_room(), calibrating)
    check, turned = SelfCheck(UPRIGHT, LIGHT_PROFILE, calibrating.scenery.picture), Placement(quarter_turns=2)
    faults = faults_during(one_after_another(empty_room(turned), frames_of("demo", turned)), check)
    assert faults[0] is not None
    assert (check.fault, check.placement, check.has_moved) == (None, turned, True)


def test_new_furniture_is_no_knock():
    check = SelfCheck(UPRIGHT, LIGHT_PROFILE)
    assert faults_during(one_after_another(*(empty_room(seed=seed) for seed in range(4))), check) == []
    assert not check.has_moved


def test_a_cover_is_announced_until_it_is_taken_off():
    room = empty_room()
    frames = one_after_another(room, under_a_cover(room), under_a_cover(room), room)
    assert faults_during(frames, SelfCheck(UPRIGHT, LIGHT_PROFILE)) == [COVERED, None]


def test_a_cover_from_the_start_is_announced_and_a_passing_one_is_not():
    room = empty_room()
    covered = under_a_cover(room)
    assert faults_during(one_after_another(covered, covered), SelfCheck(UPRIGHT, LIGHT_PROFILE)) == [COVERED]
    assert faults_during(one_after_another(room, covered, room), SelfCheck(UPRIGHT, LIGHT_PROFILE)) == []


def test_one_antenna_has_no_heights_to_doubt():
    profile = replace(LIGHT_PROFILE, rx_antennas=(1,))
    frames = frames_of("demo", Placement(quarter_turns=2), antennas=(1,))
    assert faults_during(frames, SelfCheck(UPRIGHT, profile), profile) == []


@pytest.mark.skipif("RADARD_RECORDINGS" not in os.environ, reason="RADARD_RECORDINGS is not set")
def test_real_recordings_raise_nothing():
    for recording in map(open_recording, find_recordings(Path(os.environ["RADARD_RECORDINGS"]))):
        check = SelfCheck(UPRIGHT, recording.profile)
        assert faults_during(recording.frames(), check, recording.profile) == []
