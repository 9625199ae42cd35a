import json
import threading
from contextlib import contextmanager
from datetime import timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("starlette")

from radard.config.dashboard import DashboardConfig
from radard.dashboard.escalation import Escalation, Overdue
from radard.errors import InputError
from radard.mqtt.topics import rfc3339
from tests.support.broker import wait_until
from tests.support.dashboard import NOON_S, Bench, dashboard, room_on, wait_for_room


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def pages_after(bench):
    """Lets time pass, and gives the lines that have newly fallen due."""
    overdue, seen = Overdue(60, timezone.utc), set()

    def wait(seconds, *reporting):
        overdue.review(bench.ward.unanswered(), bench.now)
        bench.wait(seconds, *reporting)
        pages = overdue.review(bench.ward.unanswered(), bench.now)
        lines = [line for page, line in pages.items() if page not in seen]
        seen.update(pages)
        return lines

    return wait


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


def test_a_bad_url_is_refused_without_being_shown():
    with pytest.raises(InputError, match="entry 1") as refusal:
        Escalation(DashboardConfig(notify=["nonsense://hunter2"]), timezone.utc)
    assert "hunter2" not in str(refusal.value)


@contextmanager
def webhook(failures):
    """Gives its Apprise URL, and the list of what it has accepted."""
    statuses, accepted = [500] * failures, []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = statuses.pop() if statuses else 200
            accepted.extend([body["message"]] if status == 200 else [])
            self.send_response(status)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"json://127.0.0.1:{server.server_port}/", accepted
        finally:
            server.shutdown()


def test_a_failing_webhook_is_retried_and_a_working_one_told_once(broker, subscriber, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with webhook(failures=2) as (flaky_url, flaky), webhook(failures=0) as (good_url, good):
        settings = {"notify": [flaky_url, good_url], "notify_after_s": 0}
        with dashboard(broker.config, tmp_path, **settings) as client:
            room = room_on(subscriber).start()
            wait_for_room(client)
            room.fall()
            wait_until(lambda: any("flat-1: Person on the floor" in message for message in flaky))
    assert sum("flat-1" in message for message in good) == 1
