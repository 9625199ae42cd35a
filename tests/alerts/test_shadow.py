"""What shadow mode silences, and what it leaves."""

import pytest

from tests.support.alerts import Room


@pytest.fixture
def room():
    room = Room()
    room.engine.on_shadow(2e9, room.now_s)
    return room


def told(room):
    room.wait()
    return [(alarm.type, alarm.staged, alarm.shadow) for _, alarm in room.alarms]


def test_the_radars_alarms_are_silent_and_never_repeat(room):
    room.fall()
    room.engine.on_fault("MOUNTING", "moved", room.now_s)
    room.wait(3000, present=True, step_s=10)
    assert told(room) == [(kind, True, True) for kind in ("LYD", "MOUNTING", "NO_MOVEMENT", "LONG_STAY")]


def test_the_cord_a_sensor_fault_and_a_test_stay_live(room):
    room.engine.on_cord(True, room.now_s)
    room.engine.on_fault("SENSOR_FAULT", "unplugged", room.now_s)
    room.engine.test(None, room.now_s)
    assert told(room) == [(kind, False, False) for kind in ("CALL", "SENSOR_FAULT", "TEST")]


def test_one_that_is_over_waits_for_nobody_and_still_takes_an_outcome(room):
    incident = room.fall()
    room.get_up()
    assert told(room) == [("LYD", True, True), ("GTU", True, True)] and room.listed() == []
    room.engine.resolve(incident, "Ann", room.now_s, "fall")
    assert [(each.shadow, each.outcome) for each in room.engine.closures] == [(True, "fall")]


@pytest.mark.parametrize("pause_s", [0, 600])
def test_whoever_is_still_down_at_its_end_is_raised_for_real(room, pause_s):
    room.engine.acknowledge(room.fall(), "Ann", room.now_s)
    room.engine.start_maintenance(pause_s, None, room.now_s)
    room.engine.on_shadow(None, room.now_s)
    room.wait(61)
    assert told(room)[1:] == [("LYD", False, False), ("LONG_LIE", False, False)]
    assert room.listed() == [("LYD", True, False)]


def test_a_restart_without_it_raises_them_too(room):
    room.fall()
    room.restart()
    assert told(room) == [("LYD", True, True), ("LYD", False, False)]


def test_a_pauses_alarm_is_no_shadow_alarm_until_the_pause_ends(room):
    room.engine.start_maintenance(30, None, room.now_s)
    room.fall()
    room.wait(120)
    assert told(room) == [("LYD", True, False), ("LYD", True, True)]


def test_an_alarm_from_before_it_stays_real():
    room = Room()
    room.fall()
    room.engine.on_shadow(2e9, room.now_s)
    room.wait(61)
    assert told(room) == [("LYD", False, False), ("LONG_LIE", False, False)]
