import threading
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

pytest.importorskip("tzlocal")

from click.testing import CliRunner
from requests import Response

from radard.cli.dashboard import command
from radard.dashboard.backoff import wait_after
from radard.dashboard.pager import Page, Pager
from radard.dashboard.recipient import Words, recipients_of
from tests.support.broker import wait_until
from tests.support.webhook import webhook

FALL = Words("title", "line", True, {})


def refusal(status, retry_after=None):
    response = Response()
    response.status_code = status
    response.headers.update({"Retry-After": retry_after} if retry_after else {})
    return [response]


@pytest.mark.parametrize(
    "failures, responses, wait",
    [
        (1, [], (1, False)),
        (99, refusal(500), (60, False)),
        (1, refusal(503, "120"), (120, True)),
        (1, refusal(429, "999999"), (3600, True)),
        (1, refusal(429, "0"), (1, True)),
        (1, refusal(429, "soon"), (10, True)),
        (99, refusal(429), (300, True)),
    ],
)
def test_a_service_is_left_alone_for_as_long_as_it_asks(failures, responses, wait):
    assert wait_after(failures, responses) == wait


def test_retry_after_may_be_a_date():
    date = format_datetime(datetime.now(timezone.utc) + timedelta(days=1), usegmt=True)
    assert wait_after(1, refusal(429, date)) == (3600, True)


def test_a_throttled_pager_waits_so_that_no_new_page_wakes_it():
    waits_s = []

    class Stopping(threading.Event):
        def wait(self, timeout=None):
            waits_s.append(timeout)
            self.set()

    with webhook(lambda _body: 429) as service:
        pager = Pager(1, recipients_of(1, service.url("json"))[0], lambda *_: None)
        pager._stopping = Stopping()
        pager.offer({Page("flat-1", "fall", "call", 0): FALL})
        pager.start()
        wait_until(lambda: not pager.is_alive())
    assert (len(service.refused), waits_s, pager.is_stuck) == (1, [10], True)


@pytest.mark.parametrize(
    "url, attribute, top",
    [
        ("bark://127.0.0.1/device", "level", "critical"),
        ("bark://127.0.0.1/device?level=passive", "level", "passive"),
        ("psafers://aaaaaaaaaaaaaaaaaaaa", "priority", 2),
        ("spush://aaaaaaaaaaaaaa", "priority", 5),
        ("smseagle://token@127.0.0.1/15555550100", "priority", 1),
    ],
)
def test_an_emergency_has_the_services_top_priority(monkeypatch, url, attribute, top):
    (recipient,), sent = recipients_of(1, url), []
    monkeypatch.setattr(
        type(recipient.service), "send", lambda self, *_, **__: not sent.append(getattr(self, attribute))
    )
    assert recipient.send([FALL]).succeeded and sent == [top]


def test_a_test_of_paging_tells_each_outcome_and_no_url(tmp_path):
    with webhook() as good, webhook(lambda _body: 403) as bad:
        config = tmp_path / "config.yaml"
        config.write_text(
            f"dashboard:\n  heartbeat_url: {bad.url('http')}\n"
            f"  notify: [{{name: Ben, url: '{good.url('json')}'}}, '{bad.url('json')}']"
        )
        result = CliRunner().invoke(command, ["--config", str(config), "--test-paging"])
    lines = ["Ben: delivered", "entry 2: refused with HTTP 403", "heartbeat_url: refused with HTTP 403"]
    assert (result.exit_code, result.output.splitlines()) == (1, lines)
    assert [body["title"] for body in good.accepted] == ["radard: test page"]
