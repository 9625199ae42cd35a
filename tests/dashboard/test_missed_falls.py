"""A missed fall, between the ward and its room."""

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.ward import Refused
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import Bench


def report(ward_of, ago_s=600, note="=By the basin"):
    return ward_of.ward.report_missed_fall("flat-1", ward_of.now.unix_s - ago_s, note, "Ann")


def test_it_is_on_record_at_once_calls_nobody_and_reaches_a_room_that_was_away(home):
    home.cut_room_off()
    home.incident, at = report(home), rfc3339(home.now.unix_s - 600)
    home.restart_ward()
    home.passes(20)
    home.connect_room()
    home.passes(30)
    (closure,) = home.retained_closures()
    assert (closure["type"], closure["since"], closure["note"]) == ("MISSED_FALL", at, "=By the basin")
    assert home.said() == [("amend", "Ann", "fall", "=By the basin")] and home.written()["request"] is None
    assert not home.sounds() and home.incident not in home.told and not home.view()["lacking_outcome"]
    (row,) = [row for row in home.csv("incidents") if row["type"] == "MISSED_FALL"]
    assert (row["note"], row["acknowledged_after_s"], row["duration_s"]) == ("'=By the basin", "", "0.0")


def test_one_made_in_error_is_taken_back_in_the_room_too(home):
    home.incident = report(home)
    home.passes(5)
    home.presses("resolve", outcome="no_fall")
    assert [each["outcome"] for each in home.retained_closures()] == ["no_fall"]


def test_one_that_went_straight_to_the_room_comes_on_record(home):
    home.incident, at = "from-a-phone", rfc3339(home.now.unix_s - 600)
    home.sends("missed_fall", "Bo", at=at, note="Wet floor")
    written = home.written()
    assert (written["title"], written["since"], written["outcome"]) == ("Missed fall", at, "fall")
    assert home.said() == [("resolve", "Bo", "fall", "Wet floor")] and not home.sounds()


def test_it_stands_where_the_room_is_too_old_to_take_it(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    room.state(epoch="a", seq=1)
    incident = report(bench)
    room.say("reply", command="missed_fall", incident=incident, accepted=False, refusal="malformed")
    bench.wait(60, room)
    assert len(bench.sent) == 1 and bench.report(incident)["outcome"] == "fall"
    assert "the room refused the report" in bench.report(incident)["detail"]


def test_an_impossible_time_and_a_flood_are_refused(home):
    for ago_s in (-3600, 91 * 86_400):
        with pytest.raises(Refused, match="within the last 90 days"):
            report(home, ago_s)
    for _ in range(20):
        report(home)
    with pytest.raises(Refused, match="20 reports"):
        report(home)
