"""What an alarm does in the room, with no broker."""

import json
import sys
from contextlib import closing

import pytest

from radard.config.mqtt import MqttConfig
from radard.config.outputs import GpioConfig
from radard.model.bundle import load_bundle
from radard.mqtt.topics import Message
from radard.service.outputs import line
from radard.service.outputs.call import Call
from radard.service.outputs.hook import CommandHook
from tests.support.alerts import ToldFalls
from tests.support.broker import free_port, wait_until
from tests.support.daemon import running, site_config


def alarm(kind="LYD", staged=False, **fields):
    return Message("alarm", {"type": kind, "staged": staged, "priority": "high", **fields})


def state(kind="LYD", **fields):
    incident = {"type": kind, "active": True, "acknowledged": False, "staged": False, **fields}
    return Message("state", {"incidents": [incident]})


def levels(mode, news_by_s, until_s, hangs_at_s=99):
    """A letter for each second."""
    call, seen = Call(GpioConfig(line=1, mode=mode)), ""
    for now_s in range(until_s):
        if now_s < hangs_at_s:
            call.on_messages(news_by_s.get(now_s, []), now_s)
        seen += "#" if call.next_level(now_s) else "."
    return seen


@pytest.mark.parametrize(
    ("news_by_s", "expected"),
    [
        ({1: [alarm(), state()], 8: [state(acknowledged=True)]}, ".#######.."),
        ({1: [alarm(), state()], 8: [state(active=False)]}, ".#######.."),
        ({1: [alarm("TEST"), state("TEST", active=False)]}, ".#####...."),
        ({1: [alarm(), state()], 7: [alarm("LONG_LIE"), state()]}, ".######.##"),
        ({0: [state()]}, "##########"),  # after a restart
        ({1: [alarm(staged=True), state(staged=True)]}, ".........."),
        ({1: [alarm("LONG_STAY"), state("LONG_STAY")]}, ".........."),
    ],
)
def test_the_line_calls_until_somebody_answers_or_it_is_over(news_by_s, expected):
    assert levels("normally_open", news_by_s, 10) == expected
    assert levels("normally_closed", news_by_s, 10) == expected.translate(str.maketrans("#.", ".#"))


def test_a_closed_line_also_opens_for_a_blind_or_hung_device():
    assert levels("normally_closed", {2: [state("SENSOR_FAULT")]}, 4) == "##.."
    assert levels("normally_closed", {}, 13, hangs_at_s=2) == "#" * 11 + ".."
    assert levels("heartbeat", {4: [state()]}, 8) == "#.#....."


@pytest.mark.parametrize("kind", ["SENSOR_FAULT", "MOUNTING"])
def test_a_closed_line_says_that_all_is_well_only_once_the_sensor_sees_again(kind):
    news_by_s = {1: [state(kind)], 3: [state(kind, acknowledged=True)], 6: [state(kind, active=False)]}
    assert levels("normally_closed", news_by_s, 8) == "#.....##"
    assert levels("heartbeat", news_by_s, 8) == "#.....#."
    assert levels("normally_open", news_by_s, 8) == "........"


def test_a_fall_gives_a_new_edge_on_a_line_that_a_fault_holds_open():
    assert levels("normally_closed", {0: [state("MOUNTING")], 2: [alarm()]}, 5) == "..#.."


class Line(list):
    write = list.append

    def close(self):
        pass


def test_a_fall_reaches_the_line_and_the_hook_with_no_broker(tmp_path, monkeypatch):
    written, falls, told = Line(), ToldFalls().install(monkeypatch), tmp_path / "told"
    monkeypatch.setattr(line, "GPIO", lambda *_, **__: written)
    outputs = {"gpio": {"line": 7, "mode": "normally_closed"}, "command": ["cp", "/dev/stdin", str(told)]}
    with running(site_config(tmp_path, MqttConfig(port=free_port()), outputs=outputs), load_bundle()):
        wait_until(lambda: written[-1:] == [True])
        falls.fall()
        wait_until(lambda: written[-1] is False and told.exists() and told.read_text())
    assert json.loads(told.read_text())["type"] == "LYD"


def test_a_line_that_cannot_be_opened_is_a_problem(tmp_path):
    with closing(line.CallLine(GpioConfig(line=7, chip=tmp_path / "absent"))) as call_line:
        assert "line 7" in wait_until(lambda: call_line.problem)


@pytest.mark.parametrize(
    ("code", "problem"), [("exit(3)", "status 3"), ("import time; time.sleep(99)", "was killed")]
)
def test_a_hook_that_fails_is_named_without_its_arguments(code, problem):
    with closing(CommandHook([sys.executable, "-c", code, "token"], 1 if "sleep" in code else 30)) as hook:
        hook.on_messages([alarm()])
        assert problem in wait_until(lambda: hook.problem) and "token" not in hook.problem


def test_a_carers_words_reach_the_hook_as_text(tmp_path):
    words = f"$(touch {tmp_path}/run) `x` ; '"
    with closing(CommandHook(["cp", "/dev/stdin", str(tmp_path / "told")], 30)) as hook:
        hook.on_messages([alarm(staged=True), alarm(by=words)])
        wait_until(lambda: (tmp_path / "told").exists())
    assert json.loads((tmp_path / "told").read_text())["by"] == words
    assert [path.name for path in tmp_path.iterdir()] == ["told"]
