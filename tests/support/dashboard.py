"""Rooms that send the least that the contract allows, a ward on a test's clock, and a live dashboard."""

import csv
import io
import itertools
import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import datetime, timezone

import httpx
import pytest

from radard.config import Config
from radard.config.dashboard import DashboardConfig
from radard.dashboard.clock import Now, home_zone
from radard.dashboard.database import Database
from radard.dashboard.export import to_csv
from radard.dashboard.history import RoomHistory
from radard.dashboard.incident import Request
from radard.dashboard.routine_watch import RoutineWatch
from radard.dashboard.server import serving
from radard.dashboard.ward import Ward
from radard.mqtt.topics import DELIVERY, rfc3339, site_topic
from tests.support.broker import wait_until

NOON_S = datetime(2026, 6, 15, 12, tzinfo=timezone.utc).timestamp()
_ids = itertools.count()


class Room:
    """Publishes through `send(site, topic, payload bytes, retained)`."""

    def __init__(self, site, send, unix_time=time.time):
        self.site, self._send, self._unix_time = site, send, unix_time

    def raw(self, topic, payload, retained=False):
        return self._send(self.site, topic, payload, retained)

    def say(self, topic, retained=False, **fields):
        payload = {"schema": 1, "site": self.site, "ts": rfc3339(self._unix_time()), "t": 0, **fields}
        return self.raw(topic, json.dumps(payload).encode(), retained)

    def start(self, present=False):
        self.raw("availability", b"online")
        self.state()
        self.say("presence", present=present)
        self.say("health")
        return self

    def alarm(self, type_="LYD", incident="fall", **fields):
        return self.say("alarm", **{"id": f"m{next(_ids)}", "incident": incident, "type": type_, **fields})

    def entry(self, incident="fall", type_="LYD", **fields):
        entry = {"incident": incident, "type": type_, "since": rfc3339(self._unix_time())}
        return {**entry, "active": True, "acknowledged": False, **fields}

    def state(self, *entries, **fields):
        return self.say("state", incidents=entries, **fields)

    def fall(self, **fields):
        self.alarm(**fields)
        self.state(self.entry(**fields))

    def episode(self, label, duration_s, **fields):
        end_s = self._unix_time()
        times = {"start": rfc3339(end_s - duration_s), "end": rfc3339(end_s)}
        self.say("episode", **{"id": f"e{next(_ids)}", "label": label, **times, **fields})


class Bench:
    """A ward with no broker, whose time passes only in `wait`."""

    def __init__(self, folder, **settings):
        self.now = Now(NOON_S, 0.0)
        self.config = DashboardConfig(**settings)
        self.database = Database(folder)
        self.sent = []
        self._start()

    def _start(self):
        self.ward = Ward(self.config, self.database, self._send, lambda: self.now)
        self.ward.set_connected(True)
        self.routines = RoutineWatch(
            self.config, self.database, self.ward, home_zone("UTC"), lambda: self.now
        )

    def _send(self, _site, command):
        self.sent.append(command)
        return True

    def unanswered(self):
        return [each for each in self.ward.to_page() if each.needs_answer and each.closed_s is None]

    def report(self, incident="fall", site="flat-1"):
        return self.ward.report(site, incident)

    def csv(self, table, site="flat-1"):
        with self.history(site) as history:
            text = b"".join(to_csv([(site, history)], table, 90)).decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def restart(self):
        self.ward.close()
        self._start()

    def room(self, site="flat-1", clock_error_s=0):
        return Room(
            site, lambda *message: self.ward.receive(*message), lambda: self.now.unix_s + clock_error_s
        )

    def wait(self, seconds, *reporting):
        """The rooms in `reporting` send their health every 10 s."""
        for step_s in [10] * int(seconds // 10) + [seconds % 10] if reporting else [seconds]:
            self.now = Now(self.now.unix_s + step_s, self.now.monotonic_s + step_s)
            for room in reporting:
                room.say("health")
            self.ward.tick()

    def view(self, site="flat-1"):
        return self.ward.close_up(site)

    def problems(self, site="flat-1"):
        return [problem["type"] for problem in self.view(site)["problems"]]

    def press(self, command, incident="fall", site="flat-1", carer="Ann", **found):
        self.ward.answer(site, incident, Request(command, carer), **found)

    @contextmanager
    def history(self, site="flat-1"):
        self.ward.bring_history_up_to_date(site)
        with self.database.transaction() as connection:
            yield RoomHistory(connection, site, home_zone("UTC"), self.now.unix_s, self.config.history_days)

    def page(self, site="flat-1"):
        with self.history(site) as history:
            return history.page(30, self.routines.learnt(site), self.ward.model_id(site))


def room_on(subscriber, site="flat-1"):
    def send(site, topic, payload, _retained):
        subscriber.publish(site_topic(site, topic), payload, retain=DELIVERY[topic].retained)

    return Room(site, send)


def dashboard_config(mqtt, folder, **settings):
    settings = {"port": 0, "timezone": "UTC", **settings}
    return Config.model_validate({"mqtt": mqtt, "state_dir": folder, "dashboard": settings})


@contextmanager
def dashboard(mqtt, folder, **settings):
    """Gives an HTTP client whose `base_url` is the dashboard's."""
    with serving(dashboard_config(mqtt, folder, **settings)) as address, http_client(address) as client:
        yield client


@contextmanager
def dashboard_process(broker, folder, settings="{}"):
    config = folder / "config.yaml"
    mqtt = f"{{host: 127.0.0.1, port: {broker.port}}}"
    config.write_text(f"mqtt: {mqtt}\nstate_dir: {folder}\ndashboard: {settings}\n")
    command = [sys.executable, "-m", "radard", "dashboard", "--config", str(config), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with http_client(process.stdout.readline().split()[-1]) as client:
                yield process, client
        finally:
            process.kill()


def http_client(address, verify=False):
    return httpx.Client(base_url=address, timeout=30, trust_env=False, verify=verify)


def wait_for_room(client, matches=lambda room: room["watched"], site="flat-1"):
    def find():
        rooms = client.get("/api/rooms").json()
        return next((room for room in rooms if room["site"] == site and matches(room)), None)

    return wait_until(find)


@contextmanager
def chromium(*flags):
    sync_api = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic", *flags]
        )
