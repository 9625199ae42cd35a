import sqlite3
from contextlib import closing

import pytest

pytest.importorskip("starlette")

from radard.dashboard.database import Database
from tests.support.broker import needs_mosquitto, wait_until
from tests.support.dashboard import dashboard, dashboard_process, room_on, wait_for_room


@needs_mosquitto
def test_nothing_is_lost_to_a_kill_before_storing_nor_while_the_dashboard_is_down(
    broker, subscriber, tmp_path
):
    room = room_on(subscriber).start()
    with dashboard_process(broker, tmp_path) as (process, client):
        wait_for_room(client)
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


def test_it_comes_through_a_broker_restart_and_refuses_commands_meanwhile(broker, subscriber, tmp_path):
    room = room_on(subscriber).start()
    room.fall()
    with dashboard(broker.config, tmp_path) as client:
        wait_for_room(client, lambda view: view["incidents"] and view["watched"])
        broker.kill()
        wait_for_room(client, lambda view: not view["watched"])
        command = {"site": "flat-1", "incident": "fall", "command": "resolve"}
        wait_until(lambda: client.post("/api/command", json=command).status_code == 409)
        broker.start()
        wait_until(subscriber.client.is_connected)
        room.state(room.entry(), room.entry("second"))
        assert wait_for_room(client, lambda view: len(view["incidents"]) == 2)
