import pytest

from tests.support.watched import MIDDLE, Watched


@pytest.mark.parametrize(("posture", "wait_s"), [("flat", 3), ("propped", 14), ("low", 25)])
def test_the_wait_goes_by_the_posture_and_only_a_seen_rise_ends_the_fall(posture, wait_s):
    room = Watched().walks().falls(40, posture)
    assert room.delay_s() == pytest.approx(wait_s, abs=0.5)
    assert room.sees(20, "low", "down", "moving").types == ["LYD"]
    assert room.rises().types == ["LYD", "GTU"]


def test_doubt_costs_time_and_raises_no_false_alarm():
    assert Watched().walks().falls(40, down=2.0).delay_s() == pytest.approx(9, abs=0.5)
    assert Watched().walks().falls(100, down=0.5).types == []


def test_the_evidence_has_the_place_and_the_way_down():
    _, evidence = Watched().walks(30).falls(10).first("LYD")
    assert [evidence[key] for key in ("x_m", "y_m", "height_m")] == [*MIDDLE, 0.15]
    assert [evidence[key] for key in ("witness", "confirmed", "descent_seen", "degraded")] == [
        "network",
        True,
        True,
        False,
    ]
    times_s, heights_m = zip(*evidence["trace"])
    assert 20 <= len(times_s) <= 50 and times_s[-1] == 0 and list(times_s) == sorted(times_s)
    assert heights_m[0] > 0.9 > 0.3 > heights_m[-1]


def test_somebody_who_is_found_down_alarms_within_a_minute():
    at_s, evidence = Watched().sees(60, "flat", "down").first("LYD")
    assert 20 < at_s < 40 and not evidence["descent_seen"]


def test_somebody_low_who_did_not_fall_gets_two_minutes_and_is_up_once_on_their_feet():
    room = Watched().walks().sees(120, "low")
    assert room.types == [] and room.sees(60, "low").types == ["LYD"]
    assert room.walks().types == ["LYD", "GTU"]
    assert Watched().walks().sees(500, "seated", "moving").types == []


@pytest.mark.parametrize("confirm_s", [20, 120])
def test_confirm_s_is_the_least_time_down(confirm_s):
    assert Watched(alerts={"confirm_s": confirm_s}).walks().falls(130).delay_s() == pytest.approx(
        confirm_s, abs=1
    )


@pytest.mark.parametrize("floor_s", [20, 43.5])
def test_confirm_s_raises_nothing_of_somebody_who_is_up_again_by_then(floor_s):
    assert Watched(alerts={"confirm_s": 45}).walks().falls(floor_s).rises().leaves(90).types == []


def test_a_descent_and_then_no_frames_is_an_unconfirmed_alarm_that_never_ends():
    room = Watched().walks().falls(1).sees(200, has_frames=False)
    assert room.types == ["LYD"] and room.delay_s() < 15 and not room.first("LYD")[1]["confirmed"]
    assert room.watch.present


@pytest.mark.parametrize("seen", [(), ("upright", "moving"), ("seated",)])
def test_a_fallen_body_that_goes_silent_stays_down_whatever_else_is_seen(seen):
    room = Watched().walks().falls(10).sees(100, *seen).sees(100)
    assert room.types == ["LYD"] and room.watch.present and room.engine.incidents[0].active
    assert room.sees(10, "flat", "down").rises().types == ["LYD", "GTU"]


def test_a_new_fall_after_an_unseen_rescue_is_its_own_incident_and_leaves_the_old_one_open():
    room = Watched().walks().falls(10)
    room.engine.acknowledge("1", None, room.now_s)
    room.restart(off_s=100).sees(1).walks(4).falls(10).rises()
    assert [(alarm.type, alarm.incident) for _, alarm in room.alarms] == [
        ("LYD", "1"),
        ("LYD", "2"),
        ("GTU", "2"),
    ]
    assert [each.active for each in room.engine.incidents] == [True, False]


def test_a_slump_straight_after_getting_up_is_a_second_fall():
    assert Watched().walks().falls(10).rises().falls(20, "propped").types == ["LYD", "GTU", "LYD"]


def test_a_helper_who_falls_too_has_an_alarm_of_their_own():
    room = Watched().walks().falls(10).sees(30, "flat", "down", "company", "both_down")
    assert room.types == ["LYD", "LYD"] and room.rises().types == ["LYD", "LYD", "GTU", "GTU"]


@pytest.mark.parametrize("into_s", [1, 6, 12, 20])
def test_a_restart_at_any_moment_loses_neither_the_alarm_nor_its_time(into_s):
    room = Watched().walks().falls(into_s, "propped").restart(off_s=0).sees(20, "propped", "down")
    assert room.delay_s() == pytest.approx(14, abs=0.5) and room.rises().types == ["LYD", "GTU"]


def test_somebody_who_still_lies_there_alarms_again_a_minute_after_resolve():
    room = (
        Watched()
        .walks()
        .falls(10)
        .resolve()
        .sees(20, "flat", "down")
        .restart(off_s=0)
        .sees(50, "flat", "down")
    )
    assert room.types == ["LYD", "LYD"] and room.alarms[1][0] - room.floor_s == pytest.approx(70, abs=1)


def test_a_new_descent_after_resolve_does_not_wait():
    room = Watched().walks().falls(10).resolve().rises().falls(5)
    assert room.types == ["LYD", "LYD"]


def test_after_resolve_the_network_starts_afresh_and_may_find_the_room_empty():
    room = Watched(alerts={"no_movement_s": 60}).walks().falls(50)
    room.network.state[:] = 1
    assert not room.resolve().network.state.any()
    assert not room.sees(100).watch.present and room.types == ["LYD"]


def test_a_resolve_leaves_a_network_that_sees_only_a_pet_its_memory():
    room = Watched().walks().falls(10).sees(5, None, "pet")
    room.network.state[:] = 1
    assert room.resolve().network.state.all()


def test_a_network_that_fails_says_so_until_it_works_again():
    room = Watched().walks()
    room.network.says = ArithmeticError()
    assert "ArithmeticError" in room.sees(5).watch.network_flaw and room.watch.present
    room.network.says = None
    assert room.falls(5).types == ["LYD"] and room.watch.network_flaw is None


def test_a_room_where_the_network_is_often_unsure_says_so():
    room = Watched().walks(600)
    assert not room.watch.is_often_unsure
    assert room.walks(600, down=0.0).restart().watch.is_often_unsure
