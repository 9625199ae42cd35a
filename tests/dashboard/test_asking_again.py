"""An open high alarm asks again every five minutes until it is over, whichever machine is still running."""

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.clock import Now
from tests.support.dashboard import Bench

LOSSES = ["cut_room_off", "kill_room", "cut_ward_off"]


@pytest.mark.parametrize("loss", LOSSES)
def test_a_pause_ends_without_its_room_and_the_fall_sounds(home, loss):
    home.pauses(10)
    home.falls_down()
    getattr(home, loss)()
    home.passes(595)
    assert (home.sounds(), home.view()["maintenance"]) == ([], True)
    home.passes(5)
    assert (home.sounds(), home.view()["maintenance"]) == (["LYD"], False)
    home.restart_ward()  # and the broker's retained state says "staged" once more
    assert home.sounds() == ["LYD"]
    home.passes(5)
    assert home.incident in home.told


@pytest.mark.parametrize("loss", [*LOSSES, "swap_card", "wait_a_second"])
@pytest.mark.parametrize("event, kind", [("falls_down", "LYD"), ("stays_still", "NO_MOVEMENT")])
def test_an_acknowledged_alarm_asks_again_and_again(home, loss, event, kind):
    getattr(home, event)()
    home.presses("acknowledge")
    getattr(home, loss)()
    for _ in range(3):
        home.passes(290)
        assert home.sounds() == []
        home.passes(10)
        assert home.sounds() == [kind]
        home.presses("acknowledge")
    assert home.said() == [("acknowledge", "Ann", None, None)] * 4


def test_an_old_acknowledgement_quietens_nothing_after_a_restart_or_a_return(home):
    home.falls_down()
    home.presses("acknowledge")
    home.cut_room_off()
    home.passes(300)
    home.presses("acknowledge")
    home.passes(300)
    home.restart_ward()
    assert home.sounds() == ["LYD"]
    home.connect_room()
    home.passes(20)
    assert home.sounds() == ["LYD"]


def test_a_fall_that_ended_while_the_dashboard_was_down_does_not_ask_first(home):
    home.falls_down()
    home.presses("acknowledge")
    home.now = Now(home.now.unix_s + 900, home.now.monotonic_s + 900)
    home.restart()
    home.wait(1)
    assert home.sounds() == []


def test_a_date_that_goes_back_does_not_lengthen_the_quiet(home):
    home.falls_down()
    home.presses("acknowledge")
    home.kill_room()
    home.now = Now(home.now.unix_s - 86_400, home.now.monotonic_s)
    home.passes(300)
    assert home.sounds() == ["LYD"]


def test_a_room_that_never_repeats_no_movement_is_asked_for_and_a_falls_pace_is_its_own(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    entries = [room.entry(kind, kind, acknowledged=True) for kind in ("NO_MOVEMENT", "LYD", "LONG_STAY")]
    room.state(*entries)
    bench.wait(320, room)
    room.state(*entries)
    assert [each.type for each in bench.unanswered()] == ["NO_MOVEMENT"]
    bench.press("acknowledge", "NO_MOVEMENT")
    bench.wait(30, room)
    assert bench.unanswered() == [] and [each["request"] for each in bench.view()["incidents"]] == [None] * 3


def test_a_pause_that_the_room_does_not_confirm_says_so_and_is_not_sent_again(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    bench.ward.pause("flat-1", 20, "Ann")
    assert bench.view()["maintenance_request"] == {"minutes": 20, "stage": "sent"}
    bench.wait(30, room)
    assert (bench.view()["maintenance_request"]["stage"], len(bench.sent)) == ("unconfirmed", 1)


def test_the_end_of_a_pause_is_sent_until_the_room_confirms(home):
    home.pauses(20)
    assert home.view()["maintenance_request"] is None
    home.ward.pause("flat-1", 0, "Ann")
    home.sent.clear()
    home.wait(8)
    assert home.view()["maintenance_request"] == {"minutes": 0, "stage": "unconfirmed"}
    home.passes(5)
    assert (home.view()["maintenance"], home.view()["maintenance_request"]) == (False, None)
