"""A pull of the cord, from the contact to a carer."""

from contextlib import closing

import pytest
from periphery import GPIOError
from pydantic import ValidationError

from radard.config import Config
from radard.config.outputs import GpioConfig
from radard.config.pull_cord import PullCordConfig
from radard.model.bundle import load_bundle
from radard.service import pull_cord
from radard.service.outputs import line
from radard.service.pull_cord import PullCord, Switch
from tests.support.alerts import Room
from tests.support.broker import Subscriber, wait_until
from tests.support.daemon import LiveSensor, running, site_config


class Wire(list):
    """Reads as `is_high`, and keeps what is written."""

    is_high, write = True, list.append

    def read(self):
        return self.is_high

    def close(self):
        pass


@pytest.fixture
def wire(monkeypatch):
    wire = Wire()
    monkeypatch.setattr(pull_cord, "GPIO", lambda *_, **__: wire)
    return wire


def pull(room, is_new=True):
    room.engine.on_cord(is_new, room.now_s)
    return room.wait()


@pytest.mark.parametrize(
    ("reads", "pulls"), [("..#..###.#..", 0), (".#.#####.#.####.#....", 1), ("####....####", 2)]
)
def test_a_bounce_is_no_pull(reads, pulls):
    switch = Switch()
    for read in reads:
        switch.on_read(read == "#")
    assert switch.pulls == pulls


def test_only_resolve_ends_a_call_and_no_pause_stages_it():
    room = Room()
    room.engine.start_maintenance(3600, None, room.now_s)
    assert pull(room) == ["CALL"] and pull(room) == []
    room.restart()
    assert room.wait(301, present=True, moving=True) + room.wait(5) == ["CALL"]
    (incident,) = room.engine.incidents
    room.engine.acknowledge(incident.id, "Ann", room.now_s)
    assert pull(room, is_new=False) == [] and room.listed() == [("CALL", True, True)]
    assert pull(room) == ["CALL"] and room.listed() == [("CALL", True, False)]
    room.engine.resolve(incident.id, "Ann", room.now_s)
    assert room.wait(600) == room.listed() == []
    assert {(alarm.incident, alarm.staged) for _, alarm in room.alarms} == {(incident.id, False)}


@pytest.mark.parametrize(("is_new", "wait_s"), [(True, 0), (False, 60)])
def test_after_resolve_a_new_pull_calls_at_once_and_a_latched_cord_after_a_minute(is_new, wait_s):
    room = Room()
    pull(room)
    room.engine.resolve(room.engine.incidents[0].id, "Ann", room.now_s)
    assert pull(room, is_new=False) == []
    room.wait(wait_s)
    assert pull(room, is_new) == ["CALL"]


def test_a_pull_reaches_the_broker_and_the_relay_with_no_sensor(tmp_path, broker, wire, monkeypatch):
    relay = Wire()
    monkeypatch.setattr(line, "GPIO", lambda *_, **__: relay)
    config = site_config(tmp_path, broker.config, pull_cord={"line": 7}, outputs={"gpio": {"line": 8}})
    with Subscriber(broker.config) as carer, running(config, load_bundle(), LiveSensor(unplugged=True)):
        wait_until(lambda: relay == [False] * len(relay) != [])
        wire.is_high = False
        alarm = carer.wait_for("alarm", lambda alarm: alarm["type"] == "CALL")
        wait_until(lambda: relay[-1])
    assert (alarm["priority"], alarm["staged"]) == ("high", False)


def test_the_cut_wire_of_a_closed_switch_calls(wire):
    with closing(PullCord(PullCordConfig(line=7, switch="normally_closed"))) as cord:
        assert wait_until(cord.take_pull) and cord.is_held and not cord.take_pull()


def test_a_kernel_with_no_pull_up_is_a_problem_with_its_remedy(monkeypatch):
    def refuse(*_, **__):
        raise GPIOError(None, "Line bias configuration not supported by kernel version 4.9.")

    monkeypatch.setattr(pull_cord, "GPIO", refuse)
    with closing(PullCord(PullCordConfig(line=7))) as cord:
        ((kind, detail),) = wait_until(cord.problems)
    assert kind == "pull_cord" and "pull_cord.pull_up: external" in detail


def test_no_setting_keeps_the_cord_from_the_relay_or_gives_both_one_line():
    assert "CALL" in GpioConfig(line=1, calls_for=["LYD"]).incident_types
    with pytest.raises(ValidationError, match="same line"):
        Config(pull_cord={"line": 7}, outputs={"gpio": {"line": 7}})
