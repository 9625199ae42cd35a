import itertools
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("tzlocal")

from radard.dashboard.record import Entry
from radard.dashboard.ward import Refused
from radard.mqtt.messages import PAYLOADS, Incident
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import NOON_S, Bench

DAY_S = 86_400


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def room(bench):
    return bench.room().start()


def only(items):
    (item,) = items
    return item


def test_an_alarm_shows_before_any_state(bench, room):
    room.alarm(evidence={"confirmed": False}, novelty=[1])
    incident = only(bench.view()["incidents"])
    assert (incident["type"], incident["active"], incident["unconfirmed"]) == ("LYD", True, True)


def test_a_state_from_before_the_alarm_does_not_close_it(bench, room):
    room.alarm()
    room.state(ts=rfc3339(NOON_S - 1))
    assert len(bench.view()["incidents"]) == 1


@pytest.mark.parametrize("order", list(itertools.permutations(["LYD", "GTU", "state"])))
def test_a_fall_and_getting_up_end_the_same_in_any_order(bench, room, order):
    for step in order:
        room.state(room.entry(active=False)) if step == "state" else room.alarm(step)
    incident = only(bench.view()["incidents"])
    assert (incident["headline"], incident["acknowledged"]) == ("Was on the floor", False)


def test_acknowledging_waits_for_the_room_and_is_timed(bench, room):
    room.fall()
    bench.wait(12)
    bench.press("acknowledge")
    assert bench.sent == [{"command": "acknowledge", "incident": "fall", "by": "Ann"}]
    assert not only(bench.view()["incidents"])["acknowledged"]
    room.state(room.entry(acknowledged=True))
    assert only(bench.view()["incidents"])["acknowledged_by"] == "Ann"

    bench.wait(20)
    bench.press("resolve", carer="Bo")
    room.state()
    assert bench.view()["incidents"] == []
    past = only(bench.page()["incidents"])
    assert (past["acknowledged_after_s"], past["first_acknowledged_by"], past["resolved_by"]) == (
        12,
        "Ann",
        "Bo",
    )


def test_a_long_lie_asks_again(bench, room):
    room.fall()
    room.state(room.entry(acknowledged=True, acknowledged_by="Ann"))
    room.alarm("LONG_LIE")
    room.state(room.entry())
    assert only(bench.unanswered()).headline == "Still on the floor"
    room.state(room.entry(acknowledged=True, acknowledged_by="Bo"))
    assert only(bench.view()["incidents"])["acknowledged_by"] == "Bo"


def test_a_resent_alarm_is_dropped_by_id_even_after_a_restart(bench, room):
    room.fall(id="once")
    bench.press("resolve")
    room.state()
    bench.restart()
    bench.wait(5)
    room.alarm(id="once")
    assert bench.view()["incidents"] == []


def test_two_rooms_may_use_the_same_ids(bench, room):
    room.alarm(id="1")
    bench.room("flat-2").alarm(id="1")
    assert [len(view["incidents"]) for view in bench.ward.rooms()] == [1, 1]


def test_an_alarm_that_the_room_never_lists_can_still_be_resolved(bench, room):
    room.alarm()
    bench.press("resolve")
    assert bench.view()["incidents"] == []


def test_an_open_alarm_outlives_an_outage_and_a_restart(bench, room):
    room.fall()
    room.raw("availability", b"offline")
    bench.restart()
    assert only(bench.view()["incidents"])["active"]
    assert bench.problems() == ["OFFLINE"]


def test_staged_alarms_show_but_need_no_answer_until_they_turn_real(bench, room):
    room.alarm(staged=True)
    room.state(room.entry(staged=True), maintenance={"until": rfc3339(NOON_S + 60)})
    assert only(bench.view()["incidents"])["staged"] and bench.view()["maintenance"]
    assert bench.unanswered() == []
    room.alarm(staged=False)
    assert len(bench.unanswered()) == 1


def test_maintenance_does_not_quieten_an_earlier_alarm(bench, room):
    room.fall()
    room.state(room.entry(), maintenance={"until": rfc3339(NOON_S + 60)})
    assert len(bench.unanswered()) == 1


def test_an_unknown_type_of_alarm_is_urgent(bench, room):
    room.alarm("SMOKE")
    incident = only(bench.view()["incidents"])
    assert (incident["headline"], incident["priority"]) == ("SMOKE", "high")


def test_the_most_urgent_room_comes_first(bench):
    expected = ["down", "down-seen", "was-down", "offline", "fault-seen", "staged", "occupied", "empty"]
    rooms = {site: bench.room(site).start(present=site == "occupied") for site in sorted(expected)}
    entry = rooms["down"].entry
    rooms["down"].fall()
    rooms["down-seen"].state(entry(acknowledged=True))
    rooms["was-down"].state(entry(active=False))
    rooms["offline"].raw("availability", b"offline")
    rooms["fault-seen"].state(entry(type_="SENSOR_FAULT", acknowledged=True))
    rooms["staged"].fall(staged=True)
    assert [view["site"] for view in bench.ward.rooms()] == expected


def test_the_ward_never_says_what_somebody_is_doing(bench, room):
    room.say("activity", label="DRESS", confidence=0.9)
    assert "DRESS" not in str([bench.ward.rooms(), bench.ward.changes(-1)])
    assert bench.view()["activity"]["label"] == "DRESS"
    bench.wait(10)
    assert bench.view()["activity"] is None


def test_silence_is_a_problem_after_a_minute_and_retained_messages_do_not_end_it(bench, room):
    bench.wait(59)
    assert bench.problems() == []
    bench.wait(1)
    room.raw("availability", b"online", retained=True)
    room.say("health", retained=True)
    assert (bench.problems(), bench.view()["present"]) == (["SILENT"], None)
    room.say("health")
    assert (bench.problems(), bench.view()["present"]) == ([], False)


@pytest.mark.parametrize("is_routine, away_s, outages", [(False, 90, 1), (True, 90, 1), (True, 58, 0)])
def test_a_room_that_returns_has_time_to_start(bench, room, is_routine, away_s, outages):
    room.say("health", stopping=is_routine)
    room.raw("availability", b"offline")
    bench.wait(away_s)
    room.raw("availability", b"online")
    room.say("health", frame_rate_hz=0)
    bench.wait(5)
    room.say("health", frame_rate_hz=20)
    assert [row["type"] for row in bench.csv("incidents")] == ["OFFLINE"] * outages


def test_a_room_that_restarts_for_ever_and_never_has_a_frame_is_missed(bench, room):
    for _ in range(5):
        room.say("health", stopping=True, frame_rate_hz=0)
        room.raw("availability", b"offline")
        room.raw("availability", b"online")
        bench.wait(20)
    assert bench.problems() == ["SILENT"]


def test_a_backlog_does_not_bring_an_offline_room_back(bench, room):
    room.raw("availability", b"offline", retained=True)
    room.alarm()
    assert bench.problems() == ["OFFLINE"]
    room.raw("availability", b"online")
    assert bench.problems() == []


def test_an_acknowledged_outage_stays_on_show(bench, room):
    room.raw("availability", b"offline")
    outage = only(bench.view()["problems"])["incident"]
    bench.press("acknowledge", outage)
    assert (bench.problems(), bench.unanswered(), bench.sent) == (["OFFLINE"], [], [])
    with pytest.raises(Refused):
        bench.press("resolve", outage)


def test_a_listed_room_is_a_problem_until_it_is_heard(tmp_path):
    bench = Bench(tmp_path, rooms=["flat-1"])
    bench.wait(1)
    assert bench.problems() == ["NEVER_SEEN"]
    bench.room().start()
    assert bench.problems() == []


def test_a_room_from_an_earlier_run_is_missed(bench, room):
    bench.restart()
    assert not bench.view()["watched"]
    bench.wait(60)
    assert bench.problems() == ["SILENT"]


def test_a_lost_broker_is_one_problem_and_leaves_no_room_calm(bench, room):
    bench.ward.set_connected(False)
    bench.wait(600)
    assert only(bench.unanswered()).type == "NO_BROKER"
    assert not bench.view()["watched"]
    bench.ward.set_connected(True)
    bench.wait(59)
    assert bench.unanswered() == []


def test_a_room_past_the_limit_is_not_dropped_silently(bench, room, monkeypatch):
    monkeypatch.setattr("radard.dashboard.ward.MAX_ROOMS", 1)
    bench.room("flat-2").fall()
    assert only(bench.unanswered()).type == "TOO_MANY_ROOMS"


def test_two_devices_with_one_name_are_a_problem(bench, room):
    room.say("health", problems=[{"kind": "duplicate_site", "detail": "a twin"}])
    assert (bench.problems(), bench.view()["notices"]) == (["DUPLICATE"], ["a twin"])


@pytest.mark.parametrize("error_s", [-8 * 365 * DAY_S, -3600, 3600])
def test_a_room_with_a_wrong_clock_is_shown_in_true_time(bench, error_s):
    room = bench.room(clock_error_s=error_s).start()
    room.state(room.entry(since=rfc3339(NOON_S + error_s - 30)))
    assert only(bench.view()["incidents"])["since"] == rfc3339(NOON_S - 30)
    assert bench.view()["clock_wrong"]


@pytest.mark.parametrize("ts", ["yesterday", None, "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
def test_an_alarm_with_an_impossible_time_is_dated_on_arrival(bench, room, ts):
    room.alarm(ts=ts)
    assert only(bench.view()["incidents"])["since"] == rfc3339(NOON_S)


@pytest.mark.parametrize("payload", [b"\xff", b"[]", b"[" * 100_000, b'{"id": "\\ud800"}', b" " * 300_000])
def test_an_unreadable_alarm_is_a_problem_of_that_room_alone(bench, room, payload):
    bench.room("flat-2").start()
    assert room.raw("alarm", payload)
    assert (bench.problems(), bench.problems("flat-2")) == (["UNREADABLE"], [])
    bench.press("acknowledge", only(bench.view()["problems"])["incident"])
    assert bench.problems() == []


def test_no_message_harms_another_room(bench, room):
    room.fall()
    before, hostile = only(bench.ward.rooms()), bench.room("hostile")
    scalars = st.one_of(
        st.none(), st.booleans(), st.floats(), st.integers(), st.text(max_size=5),
        st.sampled_from(["fall", "flat-1", "LYD", "GTU"]),
        st.datetimes().map(lambda at: f"{at.isoformat()}Z"),
    )  # fmt: skip

    def objects(model, **special):
        return st.fixed_dictionaries({**dict.fromkeys([*model.model_fields, "site"], scalars), **special})

    entries = st.lists(objects(Incident, active=st.booleans(), acknowledged=st.booleans()))
    messages = [
        st.tuples(st.just(topic), objects(model, incidents=entries)) for topic, model in PAYLOADS.items()
    ]

    @settings(derandomize=True, max_examples=150, deadline=None, database=None)
    @given(st.one_of(messages))
    def send(message):
        assert hostile.say(message[0], **message[1])
        assert before in bench.ward.rooms()

    send()
    assert bench.page("hostile")["days"]


def test_alarms_show_while_the_disk_refuses_and_are_saved_later(bench, room):
    with closing(sqlite3.connect(bench.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert room.alarm() is False
        bench.wait(1)
        assert {found.type for found in bench.unanswered()} == {"LYD", "NOT_SAVING"}
    bench.wait(1)
    assert only(bench.unanswered()).type == "LYD"
    assert only(bench.page()["incidents"])["type"] == "LYD"


def test_old_history_goes_but_an_open_incident_stays(bench, room):
    room.episode("TEETH", 60)
    room.state(room.entry("closed"))
    bench.press("resolve", "closed")
    room.state(room.entry("open"))
    for days, episodes, incidents in [(89, 1, {"closed", "open"}), (2, 0, {"open"})]:
        bench.wait(days * DAY_S)
        bench.wait(1)
        with bench.history() as history:
            assert len(history.episodes()) == episodes
            assert {found.id for found in history.incidents() if not found.local} == incidents


def test_erasing_leaves_no_trace_in_the_files_and_spares_the_rest(bench, room):
    room.episode("SECRET_HABIT", 60)
    room.fall()
    bench.room("flat-2").start().episode("TEETH", 60)
    bench.ward.erase("flat-1", "Ann")
    assert not any(b"SECRET_HABIT" in path.read_bytes() for path in bench.database.folder.iterdir())
    assert len(bench.view()["incidents"]) == len(bench.page("flat-2")["today"]["episodes"]) == 1
    with bench.history() as history:
        assert history.actions() == [(None, Entry(NOON_S, "erase", "Ann"))]


def test_only_an_offline_room_can_be_removed_and_it_returns_when_it_speaks(bench, room):
    with pytest.raises(Refused):
        bench.ward.erase("flat-1", "Ann", remove_room=True)
    room.raw("availability", b"offline")
    bench.ward.erase("flat-1", "Ann", remove_room=True)
    bench.restart()
    room.raw("availability", b"offline", retained=True)
    assert bench.ward.rooms() == []
    room.alarm()
    assert len(bench.view()["incidents"]) == 1
