import pytest

from radard.alerts.incidents import MAX_ENDED_INCIDENTS
from tests.support.alerts import Room


@pytest.fixture
def room():
    return Room()


def test_a_fall_repeats_each_minute_until_the_body_is_up(room):
    incident = room.fall()
    room.wait(185, frames=False)
    room.get_up()
    assert room.wait(120) == ["GTU"]
    assert room.times_s("LONG_LIE") == [60.5, 120.5, 180.5]
    assert {alarm.incident for _, alarm in room.alarms} == {incident}
    assert room.listed() == [("LYD", False, False)]
    room.engine.acknowledge(incident, "Ana", room.now_s)
    assert room.listed() == []


def test_acknowledging_buys_five_minutes_and_ends_nothing(room):
    incident = room.fall()
    room.engine.acknowledge(incident, "Ana", room.now_s)
    assert room.wait(299) == []
    assert room.listed() == [("LYD", True, True)]
    assert room.wait(62) == ["LONG_LIE", "LONG_LIE"]
    assert room.listed() == [("LYD", True, False)]


def test_only_the_fallen_body_ends_its_incident(room):
    first, second = room.fall(body=1), room.fall(body=2)
    room.get_up(body=2)
    room.wait()
    assert [(each.id, each.active) for each in room.engine.incidents] == [(first, True), (second, False)]


def test_resolving_a_fall_releases_its_body_alone(room):
    first, _ = room.fall(body=4), room.fall(body=5)
    room.engine.resolve(first, "Ana", room.now_s)
    assert (room.released, room.listed()) == ([4], [("LYD", True, False)])


def test_a_restart_keeps_the_incident_its_date_and_its_timer(room):
    incident = room.fall()
    since_unix_s = room.engine.incidents[0].since_unix_s
    room.wait(40)
    room.restart(off_s=500)
    assert room.wait(25) == ["LONG_LIE"]
    assert room.times_s("LONG_LIE") == [60.5]
    assert [(each.id, each.since_unix_s) for each in room.engine.incidents] == [(incident, since_unix_s)]


def test_no_movement_repeats_every_five_minutes_and_only_movement_ends_it(room):
    assert room.wait(599, present=True) == []
    assert room.wait(2, present=True) == ["NO_MOVEMENT"]
    room.restart()
    assert room.wait(700, present=True) + room.wait(60, present=False) == ["NO_MOVEMENT"] * 2
    assert room.times_s("NO_MOVEMENT") == [600, 900, 1200]
    assert room.listed() == [("NO_MOVEMENT", True, False)]
    room.wait(present=True, moving=True)
    assert room.listed() == [("NO_MOVEMENT", False, False)]


@pytest.mark.parametrize("frames", [True, False])
def test_an_acknowledged_no_movement_asks_again(room, frames):
    room.wait(700, present=True)
    room.engine.acknowledge(room.engine.incidents[0].id, "Ana", room.now_s)
    room.restart()
    assert room.wait(299, present=True, frames=frames) == []
    assert room.wait(2, present=True, frames=frames) == ["NO_MOVEMENT"]
    assert room.listed() == [("NO_MOVEMENT", True, False)]


def test_amending_takes_a_carers_words_back_and_answers_nothing(room):
    closed, still_open = room.fall(body=1), room.fall(body=2)
    room.engine.resolve(closed, "Ana", room.now_s, "fall", "Wet floor")
    assert room.engine.amend(closed, "Bo", None, None) and not room.engine.amend(still_open, "Bo", None, None)
    room.restart()
    (closure,) = room.engine.closures
    assert (closure.by, closure.outcome, closure.note, closure.recorded_by) == ("Ana", None, "", "Bo")
    assert room.listed() == [("LYD", True, False)]


def test_long_stay_counts_across_a_restart_and_ends_on_leaving(room):
    room.wait(2000, present=True, moving=True)
    room.restart()
    assert room.wait(699, present=True, moving=True) == []
    assert room.wait(2, present=True, moving=True) == ["LONG_STAY"]
    room.restart()
    assert room.wait(100, present=True, moving=True) == []
    room.wait()
    assert room.listed() == [("LONG_STAY", False, False)]


def test_time_unwatched_is_neither_stillness_nor_stay(room):
    room.wait(10, present=True)
    room.wait(3000, frames=False)
    assert room.wait(10, present=True) == []


def test_resolving_no_movement_starts_its_wait_again(room):
    room.wait(601, present=True)
    room.engine.resolve(room.engine.incidents[0].id, None, room.now_s)
    assert room.wait(599, present=True) == []
    assert room.wait(2, present=True) == ["NO_MOVEMENT"]


@pytest.mark.parametrize("kind", ["SENSOR_FAULT", "MOUNTING"])
def test_a_flapping_fault_is_one_incident_and_a_later_one_is_another(room, kind):
    for healthy_s in (20, 20, 400, 20):
        for _ in range(3):
            room.engine.on_fault(kind, "why", room.now_s)
            room.wait(5)
        room.engine.on_fault(kind, None, room.now_s)
        room.wait(healthy_s)
    first, second = (each.id for each in room.engine.incidents)
    assert [alarm.incident for _, alarm in room.alarms] == [first, first, first, second]
    assert room.listed() == [(kind, False, False)] * 2


def test_a_fault_outlasts_a_restart_and_returns_after_a_false_resolve(room):
    room.engine.on_fault("MOUNTING", "upside down", room.now_s)
    room.wait()
    room.restart()
    assert room.wait(30) == []
    room.engine.resolve(room.engine.incidents[0].id, None, room.now_s)
    assert room.wait(59) == []
    assert room.wait(2) == ["MOUNTING"]


def test_a_test_is_over_at_once_and_waits_to_be_acknowledged(room):
    room.engine.test("Ana", room.now_s)
    assert room.wait() == ["TEST"]
    assert room.listed() == [("TEST", False, False)]


def test_maintenance_stages_only_what_begins_in_it_and_lasts_an_hour_at_most(room):
    real = room.fall(body=1)
    room.engine.start_maintenance(86_400, "Ana", room.now_s)
    staged = room.fall(body=2)
    room.wait(3599, frames=False)
    assert {(alarm.incident, alarm.staged) for _, alarm in room.alarms} == {(real, False), (staged, True)}
    room.engine.acknowledge(staged, "Ana", room.now_s)
    room.wait(1)
    assert room.engine.maintenance is None
    assert ("LYD", staged, False) in [alarm[:3] for _, alarm in room.alarms[-2:]]
    assert room.listed() == [("LYD", True, False)] * 2


@pytest.mark.parametrize(("off_s", "goes_on"), [(5, True), (700, False), (-1e8, False)])
def test_maintenance_does_not_outlast_its_time_by_a_restart(room, off_s, goes_on):
    room.engine.start_maintenance(600, None, room.now_s)
    room.restart(off_s)
    assert (room.engine.maintenance is not None) == goes_on


@pytest.mark.parametrize("ending", ["disconnect", "restart"])
def test_somebody_left_on_the_floor_by_a_tap_client_alarms_for_real(room, ending):
    room.engine.on_staging(True, room.now_s)
    room.fall()
    if ending == "restart":
        room.restart()
    else:
        room.engine.on_staging(False, room.now_s)
    room.wait()
    assert [(alarm.type, alarm.staged) for _, alarm in room.alarms] == [("LYD", True), ("LYD", False)]


def test_a_tap_client_leaves_commanded_maintenance_alone(room):
    room.engine.start_maintenance(600, "Ana", room.now_s)
    room.engine.on_staging(True, room.now_s)
    room.engine.on_staging(False, room.now_s)
    assert room.engine.maintenance.by == "Ana"


def test_setting_the_clock_corrects_this_runs_dates_and_no_timer(room):
    room.fall(body=1)
    room.restart()
    room.fall(body=2)
    room.engine.on_clock_step(1e8)
    assert [each.since_unix_s - 1e9 for each in room.engine.incidents] == [0.5, 1e8 + 1]
    assert room.wait(30) == []


def test_a_flood_of_tests_pushes_no_fall_out_of_the_list(room):
    fall = room.fall()
    room.get_up()
    room.wait()
    for _ in range(3 * MAX_ENDED_INCIDENTS):
        room.engine.test(None, room.now_s)
    assert len(room.engine.incidents) == MAX_ENDED_INCIDENTS
    assert room.engine.incidents[0].id == fall
