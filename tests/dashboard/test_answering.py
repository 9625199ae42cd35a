"""Answering from the page itself. The ward is on the test's clock, and the services are on loopback."""

import json
import time
from contextlib import contextmanager
from datetime import timezone

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.answers import Answers, stored_key
from radard.dashboard.escalation import Escalation
from tests.support.broker import wait_until
from tests.support.dashboard import Bench
from tests.support.phones import Ntfy, pushover


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("radard.dashboard.pushover_receipts.EVERY_S", 0.02)
    monkeypatch.setattr("apprise.NotifyBase.request_rate_per_sec", 0)


def bench_for(folder, url, **entry):
    bench = Bench(folder, notify=[{"name": "Ben", "url": url, **entry}], names={"flat-1": "Mum’s, <b>"})
    bench.now = bench.now._replace(unix_s=time.time())
    return bench


@contextmanager
def paging(bench):
    """Gives a function that keeps the ladder turning until a condition holds."""
    escalation = Escalation(bench.config, timezone.utc, bench.ward, stored_key(bench.database.folder))
    escalation.start(lambda: True)

    def until(condition):
        return wait_until(lambda: escalation.review(bench.now, is_attended=False) or condition())

    until.status = escalation.status
    try:
        yield until
    finally:
        escalation.stop()


def acknowledgement(incident):
    return {"command": "acknowledge", "incident": incident, "by": "Ben"}


def test_ntfys_button_acknowledges_its_own_incident_even_across_a_restart(tmp_path):
    with Ntfy(tmp_path) as ntfy:
        bench = bench_for(tmp_path, f"ntfy://{ntfy.host}/family")
        bench.room().start().fall()
        bench.room("flat-2").start().fall(incident="other")
        with paging(bench) as until:
            until(lambda: len(ntfy.messages("family")) == 2)
        page, _ = sorted(ntfy.messages("family"), key=lambda each: each["title"])
        ntfy.press(page)
        bench.restart()
        with paging(bench) as until:
            until(lambda: bench.sent)
            assert not until.status()["deaf"]
        replies = ntfy.messages(page["actions"][0]["url"].rpartition("/")[2])
    assert (page["title"], page["priority"]) == ("Mum’s, <b>: Person on the floor", 5)
    assert bench.sent == [acknowledgement("fall")]
    assert [word for word in ("flat", "Mum", "Ben", "fall", "family") if word in json.dumps(replies)] == []


def test_a_private_ntfy_gets_a_button_with_no_credential_once_its_answers_can_be_heard(tmp_path):
    with Ntfy(
        tmp_path, **{"auth-file": str(tmp_path / "auth.db"), "auth-default-access": "deny-all"}
    ) as ntfy:
        ntfy.administer("user", "add", "radard", password="hunter2")
        ntfy.administer("access", "radard", "family", "write-only")
        ntfy.administer("access", "everyone", "family", "read-only")
        bench = bench_for(tmp_path, f"ntfy://radard:hunter2@{ntfy.host}/family")
        room = bench.room().start()
        with paging(bench) as until:
            until(lambda: until.status()["deaf"])
            room.fall(incident="first")
            assert "actions" not in until(lambda: ntfy.messages("family"))[0]
        ntfy.administer("access", "radard", "radard-reply-*", "read-only")
        ntfy.administer("access", "everyone", "radard-reply-*", "write-only")
        with paging(bench) as until:
            room.fall(incident="second")
            page = until(lambda: [each for each in ntfy.messages("family") if "actions" in each])[0]
            ntfy.press(page)
            until(lambda: bench.sent)
    assert "hunter2" not in json.dumps(page) and "headers" not in page["actions"][0]
    assert [command["by"] for command in bench.sent] == ["Ben"]


def test_a_token_counts_once_and_not_for_a_later_ask_or_from_another_dashboard(tmp_path):
    bench, answers = Bench(tmp_path), Answers(b"key")
    room = bench.room().start()
    room.fall()

    def answered_by(token):
        answers.hear(token)
        return [name for _, name in answers.take(bench.ward.to_page(), ["Ann", "Ben"])]

    first, second = (answers.token("Ben", "flat-1", "fall", ask) for ask in (1, 2))
    foreign = Answers(b"another key").token("Ben", "flat-1", "fall", 1)
    assert [answered_by(token) for token in ("", foreign, second, first, first)] == [[], [], [], ["Ben"], []]
    room.state(room.entry(acknowledged=True))
    room.state(room.entry())
    assert [answered_by(token) for token in (first, second)] == [[], ["Ben"]]


@pytest.mark.parametrize("type_, is_active", [("LYD", True), ("TEST", False)])
def test_pushovers_acknowledgement_counts(tmp_path, type_, is_active):
    with pushover() as service:
        bench = bench_for(tmp_path, service.url)
        room = bench.room().start()
        room.state(room.entry("it", type_, active=is_active))
        with paging(bench) as until:
            service.acknowledged.add(until(lambda: service.messages)[0]["receipt"])
            until(lambda: bench.sent)
    assert bench.sent == [acknowledgement("it")]


@pytest.mark.parametrize("change", [{"active": False}, {"acknowledged": True}])
def test_an_all_clear_or_anothers_answer_stops_pushovers_repeats_even_across_a_restart(tmp_path, change):
    with pushover() as service:
        bench = bench_for(tmp_path, service.url)
        room = bench.room().start()
        room.fall()
        with paging(bench) as until:
            until(lambda: bench.report()["pages"])
        assert service.cancelled == []
        bench.restart()
        bench.wait(30, room)
        room.state(room.entry(**change))
        with paging(bench) as until:
            until(lambda: service.cancelled)
    assert service.cancelled == [service.messages[0]["receipt"]]
    all_clears = [(each["title"], each["priority"]) for each in service.messages[1:]]
    assert all_clears == [("All clear. Mum’s, <b>: Was on the floor", "0")] * ("active" in change)


def test_a_crowd_of_faults_shares_one_message_and_a_fall_among_them_keeps_its_own(tmp_path):
    with pushover() as service:
        bench = bench_for(tmp_path, service.url, after_s=0)
        for number in range(2, 9):
            bench.room(f"flat-{number}").raw("availability", b"offline")
        bench.room().start().fall()
        with paging(bench) as until:
            until(lambda: len(service.messages) == 2)
    titles = [each["title"] for each in service.messages]
    assert titles == ["Mum’s, <b>: Person on the floor", "flat-2: Offline, and 6 more"]


def test_a_misspelt_room_is_on_show_until_it_is_put_right(tmp_path):
    for spelling, problems, unknown in [("Flat-1", ["NOT_PAGED"], ["Flat-1"]), ("flat-1", [], [])]:
        with pushover() as service:
            bench = bench_for(tmp_path, service.url, rooms=[spelling])
            bench.room().start()
            with paging(bench) as until:
                until(lambda: True)
                assert (bench.problems(), until.status()["unknown_rooms"]) == (problems, unknown)
        bench.ward.close()
