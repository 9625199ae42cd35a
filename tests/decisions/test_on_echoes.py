"""The shipped network and the backstop, on simulated echoes."""

import itertools
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pytest

from radard.config import Config
from radard.decisions.backstop import Backstop, leading_echoes
from radard.decisions.places import Places
from radard.decisions.site_plan import open_watch
from radard.dsp.front_end import FrontEnd
from radard.dsp.grid import STEP_S
from radard.dsp.profiles import range_profiles
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.model.lesson import Opinion
from radard.model.room_state import RoomStateNetwork
from radard.pipeline import Pipeline
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES
from radard.sim.echoes.render import render
from radard.sim.source import demo_scene
from tests.support.days import HUNG, plain_day
from tests.support.watched import Watched

WIDE_AND_NEAR = {"beam_deg": (75.0, 130.0), "depth_m": 2.4, "toilet_shadow_db": 0.0}


def profiles_of(day):
    front_end = FrontEnd(day.site.profile)
    return [
        range_profiles(each.echoes, HUNG)
        for frame in render(day.visit, day.site)
        for each in front_end.push(frame)
    ]


@lru_cache(maxsize=None)
def a_fall():
    """The profiles before the getting up, those of the last 40 s of them, and the rest."""
    day = plain_day("fall:faint", floor_s=70, empty_s=50, **WIDE_AND_NEAR)
    rows, rising = profiles_of(day), round(day.visit.descents[0].rising_s / STEP_S)
    return rows[:rising], rows[rising - 200 : rising], rows[rising:]


def again(rows, duration_s):
    return itertools.islice(itertools.cycle(rows), round(duration_s / STEP_S))


def with_a_network_that_sees_nobody(*parts):
    room = Watched()
    for rows in itertools.chain(*parts):
        room.sees(STEP_S, rows=rows)
    return room


def test_the_backstop_alarms_after_three_minutes_beside_a_network_that_sees_nobody():
    falling, lying, _ = a_fall()
    at_s, evidence = with_a_network_that_sees_nobody(falling, again(lying, 230)).first("LYD")
    assert 180 < at_s - (len(falling) * STEP_S - 70) < 300
    assert (evidence["witness"], evidence["descent_seen"]) == ("backstop", False) and evidence[
        "height_m"
    ] < 0.62


def test_a_network_that_is_sure_of_a_sitter_delays_the_backstop_and_never_stops_it():
    (falling, lying, _), room = a_fall(), Watched()
    for rows in itertools.chain(falling, again(lying, 1200)):
        room.sees(STEP_S, "seated", rows=rows)
    at_s, evidence = room.first("LYD")
    assert 900 < at_s - (len(falling) * STEP_S - 70) < 1200 and evidence["witness"] == "backstop"


def test_a_sitter_raises_no_alarm_under_a_tilt_that_puts_them_on_the_floor():
    rows = profiles_of(plain_day("still:toilet", duration_s=70, **WIDE_AND_NEAR))
    sitting, too_steep = [*rows[:350], *again(rows[150:350], 300)], replace(HUNG, tilt_deg=HUNG.tilt_deg + 15)
    alone, watch = Backstop(), open_watch(Config(), load_bundle(), too_steep, DEFAULT_PROFILE)
    assert any(alone.step(*leading_echoes(each), too_steep, Places()) for each in sitting)
    assert not any(watch.on_map(each, STEP_S * index) for index, each in enumerate(sitting))


def test_no_lesson_holds_the_backstop_back():
    (falling, lying, _), room = a_fall(), Watched(opinion=Opinion(at_most=-9))
    for rows in itertools.chain(falling, again(lying, 230)):
        room.sees(STEP_S, "flat", "down", rows=rows)
    assert room.first("LYD")[1]["witness"] == "backstop"


def test_the_backstop_excuses_the_same_echo_where_nobody_has_come_in():
    _, lying, leaving = a_fall()
    assert with_a_network_that_sees_nobody(again(leaving[-50:], 60), again(lying, 300)).types == []


@pytest.mark.parametrize("seed", range(3))
def test_the_backstop_leaves_a_sitter_alone(seed):
    rows = profiles_of(plain_day("still:toilet", seed, duration_s=70, **WIDE_AND_NEAR))
    assert with_a_network_that_sees_nobody(rows[:350], again(rows[150:350], 300)).types == []


def test_nothing_drifts_in_a_long_empty_spell_or_a_long_lie():
    (falling, lying, leaving), watch = a_fall(), open_watch(Config(), load_bundle(), HUNG, DEFAULT_PROFILE)
    clock_s = itertools.count(0, STEP_S)

    def changes(*parts):
        return [
            each.is_down for rows in itertools.chain(*parts) for each in watch.on_map(rows, next(clock_s))
        ]

    assert changes(again(falling[:10], 1200)) == [] and not watch.present
    assert changes(falling, again(lying, 1200)) == [True] and watch.falls.bodies
    assert changes(leaving) == [False] and not watch.present


def test_somebody_who_fell_while_the_daemon_was_off_is_found_although_the_room_was_empty_before():
    (falling, lying, _), watch = a_fall(), open_watch(Config(), load_bundle(), HUNG, DEFAULT_PROFILE)
    for rows, t_s in zip(again(falling[:10], 300), itertools.count(0, STEP_S)):
        watch.on_map(rows, t_s)
    later = zip(again(lying, 60), itertools.count(3600, STEP_S))
    (found,) = [change for rows, t_s in later for change in watch.on_map(rows, t_s)]
    assert found.is_down and not found.evidence["descent_seen"]


def alarms_of(profile, **scene_fields):
    scene = demo_scene(1, profile, HUNG)
    pipeline = Pipeline(Config(), profile, Classifier(load_bundle()), HUNG)
    frames = render(scene.visit, replace(scene.site, **scene_fields))
    return [
        payload
        for frame in frames
        for topic, payload in pipeline.on_frame(frame, frame.t_s)
        if topic == "alarm"
    ]


@pytest.mark.parametrize("profile", PROFILES)
def test_alarms_come_under_every_named_profile(profile):
    assert [each["type"] for each in alarms_of(PROFILES[profile])] == ["LYD", "GTU"]


def test_with_one_antenna_a_fall_alarms_as_degraded():
    (fall,) = [
        each for each in alarms_of(replace(DEFAULT_PROFILE, rx_antennas=(1,))) if each["type"] == "LYD"
    ]
    assert fall["evidence"]["degraded"] and fall["evidence"]["height_m"] is None


def test_a_network_that_gives_no_number_is_a_sensor_fault(monkeypatch):
    start = RoomStateNetwork.__init__

    def broken(network, *arguments):
        start(network, *arguments)
        network._run = lambda row: np.full((1, 10), np.nan)

    monkeypatch.setattr(RoomStateNetwork, "__init__", broken)
    (fault,) = alarms_of(DEFAULT_PROFILE)
    assert fault["type"] == "SENSOR_FAULT" and "network" in fault["evidence"]["reason"]
