import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.database import Database
from radard.dashboard.monitor import Monitor
from radard.dashboard.subscriber import DEAF
from radard.mqtt.client import GuardedClient
from tests.support.broker import Broker, needs_mosquitto, wait_until
from tests.support.dashboard import dashboard, dashboard_config, dashboard_process, room_on, wait_for_room


@needs_mosquitto
def test_nothing_is_lost_to_a_kill_before_storing_nor_while_the_dashboard_is_down(
    broker, subscriber, tmp_path
):
    room = room_on(subscriber).start()
    with dashboard_process(broker, tmp_path) as (process, client):
        wait_for_room(client, lambda _view: True)
        room.alarm(incident="stored")
        wait_for_room(client, lambda view: view["incidents"])
        with closing(sqlite3.connect(Database(tmp_path).path, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            room.alarm(incident="shown-only")
            wait_for_room(client, lambda view: len(view["incidents"]) == 2)
            process.kill()
            process.wait()
    for _ in range(1100):  # more than the broker queues for a client
        subscriber.client.publish("radard/flat-2/episode", b"{}", qos=1)
    room.alarm(incident="while-down")

    with dashboard_process(broker, tmp_path) as (process, client):
        view = wait_for_room(client, lambda view: len(view["incidents"]) == 3)
        assert {each["incident"] for each in view["incidents"]} == {"stored", "shown-only", "while-down"}
        process.terminate()
        assert process.wait(30) == 0


def test_a_stuck_disk_does_not_hold_alarms_back(broker, subscriber, tmp_path):
    room = room_on(subscriber).start()
    with dashboard(broker.config, tmp_path) as client, closing(Database(tmp_path).connect(30)) as other:
        wait_until(lambda: room.alarm(incident="0") or client.get("/api/rooms").json())
        wait_for_room(client, lambda view: view["incidents"])
        other.execute("BEGIN IMMEDIATE")
        for number in range(1, 50):
            room.alarm(incident=str(number))
        assert wait_for_room(client, lambda view: len(view["incidents"]) == 50)


def test_it_comes_through_a_broker_restart_and_keeps_a_press_until_then(broker, subscriber, tmp_path):
    room = room_on(subscriber).start()
    room.fall()
    with dashboard(broker.config, tmp_path) as client:
        wait_for_room(client, lambda view: room.say("health") or (view["incidents"] and view["watched"]))
        broker.kill()
        wait_for_room(client, lambda view: not view["watched"])
        command = {"site": "flat-1", "incident": "fall", "command": "resolve"}
        assert client.post("/api/command", json=command).status_code == 202
        broker.start()
        wait_until(subscriber.client.is_connected)
        room.state(room.entry(), room.entry("second"))
        assert wait_for_room(
            client, lambda view: [each["incident"] for each in view["incidents"]] == ["second"]
        )
        assert (
            wait_until(lambda: room.say("health") or subscriber.payloads("command"))[0]["incident"] == "fall"
        )


def test_a_huge_message_is_never_held_whole_and_the_next_alarm_comes(broker, subscriber, tmp_path):
    room = room_on(subscriber).start()
    with dashboard_process(broker, tmp_path) as (process, client):
        wait_for_room(client, lambda _view: True)
        room.raw("alarm", bytes(200_000_000))
        room.alarm()
        view = wait_for_room(client, lambda view: view["incidents"])
        peak_kb = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    assert [problem["type"] for problem in view["problems"]] == ["UNREADABLE"]
    assert int(peak_kb) < 190_000


def test_a_dead_mqtt_thread_is_started_again(broker, subscriber, tmp_path, monkeypatch):
    handle, failures = GuardedClient._handle_publish, []

    def fail_once(client):
        if not failures and client.most_packet_bytes and b"/alarm" in client._in_packet["packet"]:
            failures.append(MemoryError())
            raise failures[0]
        return handle(client)

    monkeypatch.setattr(GuardedClient, "_handle_publish", fail_once)
    monkeypatch.setattr(threading, "excepthook", lambda _failure: None)
    with dashboard(broker.config, tmp_path) as client:
        room = room_on(subscriber).start()
        wait_for_room(client, lambda _view: True)
        room.alarm()
        assert wait_for_room(client, lambda view: view["incidents"]) and failures


@needs_mosquitto
@pytest.mark.parametrize("may, is_connected", [("write", False), ("readwrite", True)])
def test_only_a_message_proves_the_subscription(tmp_path, may, is_connected):
    (tmp_path / "acl").write_text(f"topic {may} radard/#\n")
    broker = Broker(tmp_path, f"allow_anonymous true\nacl_file {tmp_path}/acl")
    with broker, Monitor(dashboard_config(broker.config, tmp_path), Database(tmp_path)) as monitor:
        expected = [] if is_connected else [DEAF]
        wait_until(lambda: monitor.subscriber.is_connected == is_connected)
        wait_until(lambda: [each["detail"] for each in monitor.ward.changes(0)["problems"]] == expected)
