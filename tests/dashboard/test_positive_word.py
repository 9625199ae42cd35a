"""An incident leaves a screen only on word that it was answered, and a room looks calm only on proof."""

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.ward import Refused
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import NOON_S, Bench

NEW, OLD = {"epoch": "a", "seq": 2}, {}  # what a room adds to its messages, and what 0.1.0 does


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def room(bench):
    return bench.room().start()


def fall(room, order=NEW):
    room.alarm(**order)
    room.state(room.entry(), **order)


def closure(**fields):
    times = {"since": rfc3339(NOON_S), "closed": rfc3339(NOON_S + 1)}
    return {"incident": "fall", "type": "LYD", "by": "Bo", "resolved": True, **times, **fields}


@pytest.mark.parametrize("before", [NEW, OLD])
@pytest.mark.parametrize("after", [{"epoch": "b", "seq": 1}, OLD])
def test_a_room_that_forgets_a_fall_leaves_it_sounding_until_a_carer_closes_it(bench, room, before, after):
    fall(room, before)
    bench.wait(5)
    room.state(**after)
    bench.restart()
    (incident,) = bench.unanswered()
    assert incident.is_emergency and incident.lost
    bench.press("resolve", outcome="fall")
    assert bench.view()["incidents"] == []
    assert bench.page()["incidents"][0]["resolved_by"] == "Ann"


def test_a_closure_closes_it_with_the_carers_words(bench, room):
    fall(room)
    room.state(closures=[closure(outcome="no_fall", note="An earring")], epoch="a", seq=3)
    report = bench.ward.report("flat-1", "fall")
    assert (report["closed"], report["attended_by"], report["note"]) == (True, "Bo", "An earring")


@pytest.mark.parametrize("restarts", [False, True])
def test_an_older_retained_state_changes_nothing(bench, room, restarts):
    fall(room)
    if restarts:
        bench.restart()
    room.state(retained=True, epoch="a", seq=1)
    assert not bench.unanswered()[0].lost
    room.state(closures=[closure()], epoch="a", seq=3)
    room.state(room.entry(), retained=True, **NEW)
    assert bench.view()["incidents"] == []


def test_a_twin_does_not_answer_the_others_fall(bench, room):
    fall(room)
    for seq in (7, 8):
        room.state(epoch="twin", seq=seq)
        assert bench.unanswered()[0].is_emergency


@pytest.mark.parametrize("obeys", [True, False])
def test_a_resolved_fall_that_a_room_restores_is_resolved_again_or_else_shown(bench, room, obeys):
    fall(room)
    room.state(closures=[closure()], epoch="a", seq=3)
    room.state(room.entry(), epoch="b", seq=1)
    bench.wait(1, room)
    assert (bench.view()["incidents"], bench.sent) == (
        [],
        [{"command": "resolve", "incident": "fall", "by": "Bo"}],
    )
    if obeys:
        room.state(closures=[closure()], epoch="b", seq=2)
    bench.wait(20, room)
    assert len(bench.unanswered()) == (not obeys)


def test_a_press_for_an_offline_room_holds_at_once_and_is_sent_when_it_returns(bench, room):
    fall(room)
    room.raw("availability", b"offline")
    bench.press("acknowledge")
    bench.restart()
    assert [each.type for each in bench.unanswered()] == ["OFFLINE"] and not bench.sent
    room.raw("availability", b"online")
    room.state(room.entry(), epoch="b", seq=1)
    bench.wait(1, room)
    assert bench.unanswered() == [] and bench.sent[0]["command"] == "acknowledge"
    room.state(room.entry(acknowledged=True), epoch="b", seq=2)
    bench.wait(30, room)
    assert len(bench.sent) == 1


@pytest.mark.parametrize("order, keys", [(NEW, {"outcome", "note"}), (OLD, set())])
def test_an_outcome_goes_only_to_a_room_that_can_take_it(bench, room, order, keys):
    fall(room, order)
    bench.press("resolve", outcome="test", note="Drill")
    assert bench.sent[0].keys() == {"command", "incident", "by", *keys}


def test_a_refusal_is_shown_and_a_pause_is_never_kept_for_later(bench, room):
    fall(room)
    bench.press("acknowledge")
    room.say("reply", accepted=False, incident="fall", refusal="malformed", detail="it is malformed")
    assert bench.view()["incidents"][0]["refusal"] == "The room refused: it is malformed."
    room.raw("availability", b"offline")
    with pytest.raises(Refused):
        bench.ward.pause("flat-1", 20, "Ann")


@pytest.mark.parametrize("state_comes_first", [False, True])
def test_after_a_backlog_nothing_that_ended_stays_active(bench, room, state_comes_first):
    entries = [room.entry(str(number), "LONG_STAY", active=False) for number in range(130)]
    if state_comes_first:
        room.state(*entries[30:], epoch="a", seq=300)
    for number in range(130):
        room.alarm("LONG_STAY", str(number), epoch="a", seq=2 * number + 2)
    room.state(*entries[30:], epoch="a", seq=300)
    assert [each.active for each in bench.unanswered()] == [False] * 130


def test_retained_messages_never_make_a_room_look_calm(bench):
    room = bench.room()
    room.raw("availability", b"online", retained=True)
    room.say("presence", retained=True, present=False)
    room.say("health", retained=True, frame_rate_hz=20)
    assert (bench.view()["status"], bench.view()["present"]) == ("unknown", None)
    room.say("health", frame_rate_hz=0)
    assert (bench.view()["status"], bench.view()["present"]) == ("starting", None)
    room.say("activity", label="EMPTY")
    assert bench.view()["present"] is False


@pytest.mark.parametrize("kind", ["sensor", "mounting"])
def test_a_blind_room_stays_blind_when_its_alarm_is_resolved(bench, room, kind):
    room.say("health", problems=[{"kind": kind, "detail": "covered"}])
    room.say("activity", label="EMPTY")
    assert (bench.view()["status"], bench.view()["status_detail"]) == ("blind", "covered")
