import hashlib
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from radard.cli import setup
from radard.common.errors import InputError
from radard.setup.page import server, session, visitor
from tests.support.broker import wait_until
from tests.support.setup_page import IDLE_LIMIT_S, Phone, set_up, watched_room

WALLS = {"x_m": [-1, 1], "y_m": [0, 2]}


@pytest.fixture(scope="module")
def shared_room(tmp_path_factory):
    with watched_room(tmp_path_factory.mktemp("room")) as running:
        yield running


@pytest.fixture
def room(shared_room):
    written = shared_room.path.read_text()
    wait_until(lambda: not shared_room.status().is_staged)
    yield shared_room
    shared_room.path.write_text(written)


@pytest.fixture
def clock(monkeypatch):
    """Of the page's limits. It moves only when `now_s` is set."""
    held = SimpleNamespace(now_s=0.0, sleep=time.sleep, monotonic=lambda: held.now_s)
    for module in (session, visitor):
        monkeypatch.setattr(module, "time", held)
    return held


@pytest.fixture
def page(room, clock):
    with set_up(room) as served:
        yield served


@pytest.fixture
def phone(page):
    return Phone(page.link).enter()


def test_the_link_lets_in_one_phone_once_under_the_printed_certificate(page, room):
    owner, other = Phone(page.link), Phone(page.link)
    certificate = ssl.get_server_certificate((owner.link.hostname, owner.link.port))
    assert bytes.fromhex(page.fingerprint) == hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest()
    assert other.ask("/")[0] == 200  # as a chat's preview does
    for mistyped in ("", "ü", owner.link.fragment[:-1]):
        assert other.ask("/api/enter", {"token": mistyped})[0] == 401
    assert owner.enter().view()["site"] == "flat-12"
    status, advice = other.ask("/api/enter", {"token": other.link.fragment})
    assert status == 401 and "has been used" in advice
    for key in ("", other.link.fragment):
        other.key = key
        assert other.ask("/api/view")[0] == other.ask("/api/practise", {"is_on": True})[0] == 401
    assert not room.status().is_staged


def test_bad_requests_get_a_reason_and_change_nothing(phone, room):
    written, plan = room.path.read_text(), phone.view()["plan"]
    for keys, reason in [
        ({"mounting": {"height_m": 40}}, "height_m"),
        ({"zones": [{"name": "all", "x_m": [-2, 2], "y_m": [0, 2]}]}, "at most 3 apart"),
        ({"site": "other"}, "site"),
    ]:
        assert reason in phone.refusal_of("save", plan={**plan, **keys}, based_on=plan)
    assert "has just failed" in phone.refusal_of("calibrate", place="lying: door")
    assert "must be answered first" in phone.refusal_of("finish")
    assert [phone.ask("/api/save", body)[0] for body in ("{", "[]", " " * 17_000)] == [400, 400, 413]
    assert phone.ask("/api/reboot", {})[0] == phone.ask("/config.yaml")[0] == 404
    assert room.path.read_text() == written


def test_an_edit_by_hand_is_shown_and_not_overwritten(phone, room):
    plan = phone.view()["plan"]
    room.path.write_text(room.path.read_text() + "zones: [{name: tub}]\n")
    assert "changed meanwhile" in phone.refusal_of("save", plan={**plan, "room": WALLS}, based_on=plan)
    view = phone.view()
    assert (view["plan"]["zones"][0]["name"], view["plan"]["room"]) == ("tub", None)
    wait_until(lambda: not phone.view()["is_plan_in_force"])  # once the service has been asked for its own


@pytest.mark.parametrize("ending", ["pressed", "page gone", "time up"])
def test_practice_ends_however_it_is_left(phone, room, clock, ending):
    phone.act("practise", is_on=True)
    wait_until(lambda: room.status().is_staged)
    if ending == "pressed":
        assert "would page nobody" in phone.refusal_of("test")
        phone.act("practise", is_on=False)
    elif ending == "page gone":
        clock.now_s += session.PAGE_GONE_S + 1
    else:
        while clock.now_s < session.LONGEST_PRACTICE_S:
            assert room.status().is_staged
            clock.now_s += session.PAGE_GONE_S
            phone.view()
    wait_until(lambda: not room.status().is_staged)


@pytest.mark.parametrize("ending, reason", [("pressed", "it was stopped"), ("page gone", "closed or asleep")])
def test_a_real_sensor_s_routine_stages_falls_until_it_is_left(room, clock, ending, reason):
    room.path.write_text(room.path.read_text().replace("simulated, repeat: true, speed: 1000", "spi"))
    with set_up(room) as page:
        phone = Phone(page.link).enter()
        plan = phone.act("calibrate")["plan"]
        wait_until(lambda: phone.view()["prompt"]["step"])
        wait_until(lambda: room.status().is_staged)
        assert "is running" in phone.refusal_of("save", plan=plan, based_on=plan)
        if ending == "pressed":
            phone.act("stop")
        else:
            clock.now_s += session.PAGE_GONE_S + 1
        wait_until(lambda: not room.status().is_staged)
        assert reason in wait_until(lambda: phone.view()["failure"])
    assert not (room.config.state_dir / "calibration.json").exists()


def test_a_touch_keeps_it_going_and_an_open_page_does_not(page, phone, clock):
    clock.now_s += IDLE_LIMIT_S - 10
    assert phone.view()["idle_left_s"] == 10
    assert phone.ask("/api/view?touched")[1]["idle_left_s"] == IDLE_LIMIT_S
    assert page.goes_on()
    clock.now_s += IDLE_LIMIT_S
    wait_until(lambda: not page.goes_on())


def run_setup(path, host="127.0.0.1"):
    arguments = ["--config", str(path), "--host", host]
    return CliRunner().invoke(setup.command, arguments, catch_exceptions=False)


@pytest.mark.parametrize("is_answered", [True, False])
def test_the_command_succeeds_only_once_its_test_alarm_is_answered(room, clock, monkeypatch, is_answered):
    links, serving = [], server.serving

    @contextmanager
    def telling_the_link(*arguments):
        with serving(*arguments) as served:
            links.append(served.link)
            yield served

    def use_the_page():
        try:
            phone = Phone(wait_until(lambda: links)[0]).enter()
            assert phone.act("test")["test"]["answer"] is None
            assert "once in 30 s" in phone.refusal_of("test")
            assert "must be answered first" in phone.refusal_of("finish")
            if is_answered:
                room.answer_test("Ann")
                assert wait_until(lambda: phone.view()["test"]["answer"]) == {"by": "Ann"}
                phone.act("finish")
        finally:
            clock.now_s += IDLE_LIMIT_S

    monkeypatch.setattr(server, "serving", telling_the_link)
    with ThreadPoolExecutor(1) as hand:
        used = hand.submit(use_the_page)
        result = run_setup(room.path)
        used.result()
    assert result.exit_code == (0 if is_answered else 1)
    assert links[0] in result.output and "█" in result.output
    with pytest.raises(ConnectionRefusedError):
        Phone(links[0]).ask("/")


@pytest.mark.parametrize("host", ["0.0.0.0", "bathroom.local"])
def test_it_serves_on_one_address_only(room, host):
    with pytest.raises(InputError, match="one IP address of this device"):
        run_setup(room.path, host)


def test_without_a_service_it_says_so_before_any_link(tmp_path):
    (tmp_path / "config.yaml").write_text("state_dir: state\n")
    with pytest.raises(InputError, match="systemctl start radard"):
        run_setup(tmp_path / "config.yaml")
