"""The record says who said what and when, and erasing leaves only who erased."""

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.ward import NotFound, Outdated
from tests.support.dashboard import Bench


def gets_up_after_an_acknowledgement(home):
    home.falls_down()
    home.presses("acknowledge")
    home.passes(40)
    home.get_up()


@pytest.mark.parametrize("gets_up", [True, False])
def test_whoever_writes_a_fall_up_did_not_come(home, gets_up):
    home.falls_down()
    home.presses("acknowledge")
    if gets_up:
        home.get_up()
    home.passes(60)
    home.presses("resolve", "Manager", outcome="fall")
    home.restart_ward()
    assert home.written()["attended_by"] == home.csv("incidents")[0]["who_came"] == "Ann"
    assert home.said()[1:] == [("amend" if gets_up else "resolve", "Manager", "fall", None)]


def test_the_second_of_two_carers_is_warned_and_both_are_on_record(home):
    home.falls_down()
    home.presses("resolve", outcome="fall", note="=Bruised", findings=0)
    with pytest.raises(Outdated) as refusal:
        home.presses("resolve", "Bo", outcome="no_fall", findings=0)
    assert (refusal.value.details["latest"]["by"], home.written()["outcome"]) == ("Ann", "fall")
    home.presses("resolve", "Bo", outcome="no_fall", findings=1)
    home.passes(10)
    rows = [(row["by"], row["outcome"], row["note"]) for row in home.csv("actions")]
    assert rows == [("Ann", "A real fall", "'=Bruised"), ("Bo", "No fall", "")]


def test_the_echo_of_one_carer_does_not_undo_the_next(home):
    home.falls_down()
    home.press("resolve", home.incident, outcome="fall", note="One")
    home.presses("resolve", "Bo", outcome="no_fall", note="Two")
    assert home.said() == [("resolve", "Ann", "fall", "One"), ("resolve", "Bo", "no_fall", "Two")]


@pytest.mark.parametrize("left", [{"outcome": "fall"}, {"note": "Wet floor"}, {}])
@pytest.mark.parametrize("is_offline", [False, True])
def test_an_outcome_or_a_note_can_be_cleared_here_and_in_the_room(home, left, is_offline):
    home.falls_down()
    home.presses("resolve", outcome="fall", note="Wet floor")
    if is_offline:
        home.cut_room_off()
    home.presses("resolve", findings=1, **left)
    home.restart_ward()
    home.connect_room()
    home.passes(20)
    for holder in (home.written(), *home.retained_closures()):
        assert {key: holder[key] for key in ("outcome", "note") if holder[key]} == left
    assert len(home.said()) == 2


def test_a_program_that_leaves_a_field_out_clears_nothing(home):
    home.falls_down()
    home.presses("resolve", outcome="fall", note="Wet floor")
    home.presses("resolve", outcome="test")
    assert home.said()[-1] == ("amend", "Ann", "test", "Wet floor")


def test_a_room_that_forgets_an_outcome_clears_nothing(home):
    gets_up_after_an_acknowledgement(home)
    home.fill_or_free_card()
    home.presses("resolve", outcome="fall", note="Wet floor")
    home.restart_room()
    assert home.said()[1:] == [("amend", "Ann", "fall", "Wet floor")]


def test_a_fall_that_ends_by_itself_asks_for_its_outcome_until_somebody_answers(home):
    gets_up_after_an_acknowledgement(home)
    home.restart_ward()
    assert [each["incident"] for each in home.view()["lacking_outcome"]] == [home.incident]
    assert home.sounds() == []
    home.presses("resolve", findings=0)
    assert home.view()["lacking_outcome"] == []


def test_answers_over_mqtt_are_on_record_once(home):
    home.falls_down()
    home.sends("acknowledge", "Cy")
    home.passes(20)
    home.sends("resolve", "Di", outcome="fall")
    home.sends("resolve", "Ed", note="Wet floor")
    home.sends("amend", "Flo", note="Wet floor")
    home.sends("maintenance", "Cy", minutes=1)
    home.passes(70)
    home.restart_room()
    home.restart_ward()
    assert home.said() == [
        ("acknowledge", "Cy", None, None),
        ("resolve", "Di", "fall", None),
        ("amend", "Ed", "fall", "Wet floor"),
        ("amend", "Flo", None, "Wet floor"),
    ]
    assert [(row["action"], row["via"]) for row in home.csv("actions")][3:] == [
        ("amend", "mqtt"),
        ("pause", "mqtt"),
    ]


def test_time_down_is_known_only_from_a_seen_rise(home):
    home.falls_down()
    home.passes(20)
    home.cut_room_off()
    home.passes(20)
    home.get_up()
    home.wait(6 * 3600)
    home.presses("resolve", outcome="fall")
    assert (home.written()["end_seen"], home.csv("incidents")[0]["end_seen"]) == (False, "False")
    home.connect_room()
    assert (home.written()["end_seen"], home.written()["duration_s"]) == (True, 40)


def test_no_movement_keeps_its_first_reason(home):
    home.stays_still()
    home.passes(300)
    assert home.written()["evidence"] == {"duration_s": 600}


@pytest.mark.parametrize("health_comes_first", [True, False])
def test_a_report_keeps_the_walls_of_its_day(tmp_path, health_comes_first):
    bench, walls = Bench(tmp_path), {"x_m": (-1, 1), "y_m": (0, 3)}
    room = bench.room()
    steps = [lambda: room.alarm(evidence={"x_m": 0, "y_m": 2}), lambda: room.say("health", room=walls)]
    for step in reversed(steps) if health_comes_first else steps:
        step()
    room.say("health", room={"x_m": [-2, 2], "y_m": [0, 1]})
    assert bench.report()["outline"] == walls


@pytest.mark.parametrize("is_offline", [False, True])
def test_an_erased_note_leaves_the_broker_and_the_files(home, is_offline):
    home.falls_down()
    home.presses("resolve", outcome="fall", note="Soiled nightdress")
    if is_offline:
        home.cut_room_off()
    assert home.ward.erase("flat-1", "Bo") == is_offline
    home.restart_ward()
    assert home.view()["holds_erased_words"]
    home.connect_room()
    home.passes(10)
    assert [(each["outcome"], each["note"]) for each in home.retained_closures()] == [(None, "")]
    assert not any(
        word in path.read_bytes()
        for path in home.database.folder.iterdir()
        for word in (b"nightdress", b"Ann")
    )
    assert [(row["action"], row["by"]) for row in home.csv("actions")] == [("erase", "Bo")]
    assert not home.view()["holds_erased_words"]
    with pytest.raises(NotFound):
        home.written()


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_a_fall_that_was_resolved_offline_does_not_return_once_its_history_is_gone(home, how):
    home.falls_down()
    home.cut_room_off()
    home.passes(130)
    home.presses("resolve", outcome="fall", note="Helped up")
    if how == "erased":
        home.ward.erase("flat-1", "Bo")
    else:
        for seconds in (91 * 86_400, 1):
            home.wait(seconds)
    home.restart_ward()
    home.passes(20)
    assert home.view()["incidents"] == []
    home.connect_room()
    home.passes(20)
    assert home.view()["incidents"] == [] and "LYD" not in [row["type"] for row in home.csv("incidents")]
    assert [(each["resolved"], each["note"]) for each in home.retained_closures()] == [(True, None)]


def test_an_erased_fall_that_the_room_insists_on_shows_again(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    room.fall()
    room.raw("availability", b"offline")
    bench.press("resolve")
    bench.ward.erase("flat-1", "Bo")
    room.start().state(room.entry())
    bench.wait(30, room)
    assert [each.headline for each in bench.unanswered()] == ["Person on the floor"]


def test_a_removed_room_that_returns_with_its_fall_sounds(home):
    home.config = home.config.model_copy(update={"rooms": ()})
    home.restart_ward()
    home.falls_down()
    home.presses("acknowledge")
    home.cut_room_off()
    home.ward.erase("flat-1", "Bo", remove_room=True)
    home.connect_room()
    assert [each["active"] for each in home.view()["incidents"]] == [True]


def test_an_open_alarm_keeps_its_answers_through_an_erasure(home):
    home.falls_down()
    home.presses("acknowledge")
    home.ward.erase("flat-1", "Bo")
    home.restart_ward()
    assert home.written()["attended_by"] == "Ann"
