import time
from datetime import timezone

import pytest

pytest.importorskip("tzlocal")

from radard.common.errors import InputError
from radard.config.dashboard import DashboardConfig
from radard.dashboard.escalation import Escalation
from radard.dashboard.incident import Paging
from radard.dashboard.rung import Rung
from radard.mqtt.topics import rfc3339
from tests.support.broker import wait_until
from tests.support.dashboard import NOON_S, Bench, dashboard, room_on, wait_for_room
from tests.support.webhook import webhook


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def pager_on(bench, is_attended=True, entry=None, **settings):
    """Gives a function that lets time pass, and returns the lines that have newly fallen due."""
    config = DashboardConfig(notify=[{"url": "json://unused", **(entry or {})}], **settings)
    rung, seen = Rung(1, config.notify[0], config, timezone.utc), set()

    def wait(seconds, *reporting):
        rung.review(bench.ward.to_page(), bench.now, is_attended)
        bench.wait(seconds, *reporting)
        pages = rung.review(bench.ward.to_page(), bench.now, is_attended)
        new = {page: words for page, words in pages.items() if page not in seen}
        for page in new:
            bench.ward.record_page(
                page.site, page.incident, Paging(bench.now.unix_s, rung.name, page.kind, True, page.ask)
            )
        seen.update(pages)
        return [words.line for words in new.values()]

    return wait


@pytest.fixture
def pages_after(bench):
    return pager_on(bench)


def test_an_unanswered_fall_goes_out_after_a_minute_and_every_five(bench, pages_after):
    room = bench.room().start()
    room.fall()
    line = ["flat-1: Person on the floor (Mon 12:00)"]
    assert [pages_after(seconds, room) for seconds in (59, 1, 299, 1)] == [[], line, [], line]


def test_acknowledged_and_staged_alarms_page_nobody(bench, pages_after):
    room = bench.room().start()
    room.state(room.entry("real"), room.entry("staged", staged=True))
    assert pages_after(50, room) == []
    room.state(room.entry("real", acknowledged=True), room.entry("staged", staged=True))
    assert pages_after(600, room) == []


def test_an_outage_goes_out_once(bench, pages_after):
    bench.room().raw("availability", b"offline")
    assert [pages_after(seconds) for seconds in (59, 1, 900)] == [[], ["flat-1: Offline (Mon 12:00)"], []]


def test_an_alarm_that_waited_for_the_dashboard_does_not_wait_another_minute(bench, pages_after):
    bench.room().start().alarm(ts=rfc3339(NOON_S - 600))
    assert pages_after(5) == ["flat-1: Person on the floor (Mon 11:50)"]


@pytest.mark.parametrize(
    "is_attended, entry, settings, wait_s",
    [
        (False, {}, {}, 0),
        (False, {}, {"notify_after_s": 60}, 60),
        (False, {"after_s": 180}, {}, 180),
        (True, {"after_s": 20}, {"notify_after_s": 90}, 20),
        (True, {"after_s": 0}, {}, 0),
    ],
)
def test_each_rung_has_its_own_wait(bench, is_attended, entry, settings, wait_s):
    pages_after, room = pager_on(bench, is_attended, entry, **settings), bench.room().start()
    room.fall()
    assert not wait_s or pages_after(wait_s - 1, room) == []
    assert len(pages_after(min(wait_s, 1), room)) == 1


def test_a_rung_hears_only_of_its_rooms_and_priorities_and_of_a_lost_broker(bench):
    pages_after = pager_on(
        bench, entry={"rooms": ["flat-1"], "priorities": ["high"]}, names={"flat-1": "Ito"}
    )
    mine, other = bench.room().start(), bench.room("flat-2").start()
    mine.state(mine.entry(), mine.entry("fault", "SENSOR_FAULT"))
    other.fall()
    assert pages_after(60, mine, other) == ["Ito: Person on the floor (Mon 12:00)"]
    bench.ward.set_connected(False)
    assert pages_after(60) == ["Dashboard: No connection to the rooms (Mon 12:01)"]


def test_whoever_was_paged_gets_one_all_clear_and_the_report_says_so(bench, pages_after):
    never_paged, room = pager_on(bench, entry={"name": "Manager", "after_s": 600}), bench.room().start()
    room.fall()
    assert len(pages_after(60, room)) == 1
    bench.restart()
    bench.press("resolve")
    room.state()
    assert pages_after(1) == ["flat-1: Was on the floor (Mon 12:00). Over now, answered by Ann."]
    assert pages_after(20, room) == never_paged(700, room) == []
    assert [page["kind"] for page in bench.ward.report("flat-1", "fall")["pages"]] == ["call", "all_clear"]


@pytest.mark.parametrize("down_s", [60, 360])
def test_getting_up_and_a_restart_page_nobody_again(bench, pages_after, down_s):
    room = bench.room().start()
    room.fall()
    pages_after(60, room)
    pages_after(down_s - 60, room)
    bench.wait(1)
    room.alarm("GTU")
    room.state(room.entry(active=False))
    assert pages_after(1, room) == ["flat-1: Was on the floor (Mon 12:00). Over now."]
    bench.restart()
    assert pager_on(bench)(600, room) == []


def test_a_restart_keeps_the_pace_of_reminders_and_repeats_no_outage(bench, pages_after):
    room = bench.room().start()
    room.fall()
    room.raw("availability", b"offline")
    assert len(pages_after(60)) == 2
    bench.wait(100)
    bench.restart()
    pages_after = pager_on(bench)
    assert [len(pages_after(seconds)) for seconds in (199, 1)] == [0, 1]


def test_a_page_that_failed_is_tried_again_after_a_restart(bench):
    room = bench.room().start()
    room.state(room.entry(active=False))
    bench.ward.record_page("flat-1", "fall", Paging(NOON_S, "entry 1", "call", delivered=False))
    bench.restart()
    assert len(pager_on(bench)(60, room)) == 1


def test_a_daemon_that_keeps_crashing_is_one_problem_and_pages_once(bench, pages_after):
    room, lines = bench.room().start(), []
    for _ in range(100):
        room.raw("availability", b"offline")
        lines += pages_after(2)
        room.start()
        lines += pages_after(3)
    assert (lines, bench.problems()) == (["flat-1: Keeps dropping out (Mon 12:00)"], ["FLAPPING"])
    assert len(bench.page()["incidents"]) == 3
    bench.wait(300, room)
    assert bench.problems() == []


def test_routine_restarts_page_nobody_unless_the_room_stays_away(bench):
    pages_after, room = pager_on(bench, False, {"after_s": 0}), bench.room().start()
    for away_s, expected in [(20, [])] * 5 + [(60, ["flat-1: Offline (Mon 12:01)"])]:
        room.say("health", stopping=True)
        room.raw("availability", b"offline")
        assert bench.view()["status"] == "offline"
        assert pages_after(away_s) == expected
        room.start()


def test_a_restart_of_the_broker_pages_nobody(bench):
    pages_after = pager_on(bench, is_attended=False)
    bench.ward.set_connected(False)
    assert [len(pages_after(seconds)) for seconds in (29, 1)] == [0, 1]


def test_a_bad_url_is_refused_without_being_shown(bench):
    with pytest.raises(InputError, match="entry 1") as refusal:
        Escalation(DashboardConfig(notify=["nonsense://hunter2"]), timezone.utc, bench.ward, b"key")
    assert "hunter2" not in str(refusal.value)


def test_a_failing_webhook_is_retried_and_a_working_one_told_once(broker, subscriber, tmp_path):
    statuses = [500, 500]
    with webhook(lambda _body: statuses.pop() if statuses else 200) as flaky, webhook() as good:
        urls = [flaky.url("json"), good.url("json")]
        with dashboard(broker.config, tmp_path, notify=urls) as client:
            room = room_on(subscriber).start()
            wait_for_room(client, lambda _view: True)
            room.fall()
            wait_until(lambda: flaky.accepted)
    (body,) = good.accepted
    assert "flat-1: Person on the floor" in body["message"]
    assert {"event": "call", "site": "flat-1", "type": "LYD"}.items() <= body["incidents"][0].items()


def test_a_fall_is_urgent_and_one_dead_recipient_repeats_it_to_no_other(broker, subscriber, tmp_path):
    with webhook(lambda body: 500 if body["topic"] == "dead" else 200) as ntfy, dashboard(
        broker.config, tmp_path, notify=[{"url": f"{ntfy.url('ntfy')}dead/alive", "can_acknowledge": False}]
    ) as client:
        room = room_on(subscriber).start()
        wait_for_room(client, lambda _view: True)
        room.fall()
        wait_until(lambda: len(ntfy.refused) >= 3)
    assert [body["topic"] for body in ntfy.accepted] == ["alive"]
    assert {(headers["X-Priority"], headers["X-Actions"]) for headers in ntfy.headers} == {("max", None)}


def test_the_heartbeat_goes_out_only_while_alarms_would_get_through(broker, tmp_path, monkeypatch):
    monkeypatch.setattr("radard.dashboard.heartbeat.FIRST_S", 0.02)
    broker.kill()
    with webhook() as service, dashboard(broker.config, tmp_path, heartbeat_url=service.url("http")):
        time.sleep(0.5)
        assert not service.accepted
        broker.start()
        assert wait_until(lambda: service.accepted)
