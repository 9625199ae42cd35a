"""A room's pipeline and outbox, and the ward with its ladder, around a model of a broker."""

import copy
import itertools
import json
from collections import deque
from contextlib import suppress
from datetime import timezone

from radard.config import Config
from radard.dashboard.rung import Rung
from radard.dashboard.ward import NotFound
from radard.decisions.falls import Change
from radard.mqtt.messages import State, parse_command
from radard.mqtt.outbox import Outbox
from radard.mqtt.topics import DELIVERY, Message
from radard.pipeline import Pipeline
from radard.sensor.profile import DEFAULT_PROFILE
from tests.support.dashboard import Bench

SITE = "flat-1"
_CONFIG = Config(site=SITE)


class ToldPipeline(Pipeline):
    """With no frames: the test says whether it is blind."""

    blindness = None

    def _sensor_fault(self, _now_s):
        return self.blindness


class Chain(Bench):
    """Every public method without arguments is something that may happen."""

    def __init__(self, folder, classifier):
        super().__init__(folder, notify=["json://pager"], rooms=[SITE])
        self.falls, self.told, self.unknowable = set(), set(), set()  # incidents' ids
        self.blind_since_s = None
        self.calm_while_blind_s = 0.0
        self._classifier, self._runs, self._bodies = classifier, itertools.count(), itertools.count(1)
        self._rung = Rung(1, self.config.notify[0], self.config, timezone.utc)
        self._retained, self._saved_retained, self._queue = {}, {}, deque()
        self._shown, self._card, self._is_card_full = set(), None, False
        self._is_room_online = self._is_sensor_broken = False
        self._is_ward_online, self._room = True, None
        self._clock_error_s = 0.0
        self.restart_room()

    # In the room.

    def fall(self):
        if self._room:
            self._room.alerts.on_change(Change(next(self._bodies), True, {}), self.now.monotonic_s)
            self._turn()

    def get_up(self):
        if self._room:
            for body in [each.body for each in self._room.alerts.incidents if each.active and each.body][:1]:
                self._room.alerts.on_change(Change(body, False, {}), self.now.monotonic_s)
            self._turn()

    def break_or_mend_sensor(self):
        self._is_sensor_broken = not self._is_sensor_broken
        self._turn()

    def fill_or_free_card(self):
        self._is_card_full = not self._is_card_full
        self._turn()

    def set_clock_wrong(self):
        self._clock_error_s = {0.0: -1e6, -1e6: 1e6, 1e6: 0.0}[self._clock_error_s]

    def kill_room(self):
        self.cut_room_off()
        self._room = None
        kept = {each["id"] for each in self._card[0]["incidents"]} if self._card else set()
        self.unknowable |= self.falls - self._shown - kept

    def swap_card(self):
        self._card = None
        self.restart_room()

    def restart_room(self):
        self.kill_room()
        self._outbox = Outbox()
        self._room = ToldPipeline(
            _CONFIG,
            DEFAULT_PROFILE,
            self._classifier,
            instance=f"run{next(self._runs)}",
            unix_time=lambda _: self.now.unix_s + self._clock_error_s,
        )
        if self._card:
            self._room.restore(copy.deepcopy(self._card[0]), self.now.monotonic_s)
            self._outbox.post(self._card[1])
        self._turn()
        self.connect_room()

    # On the way.

    def cut_room_off(self):
        if self._is_room_online:
            self._is_room_online = False
            self._outbox.set_connected(False)
            self._publish("availability", b"offline")

    def connect_room(self):
        if self._room and not self._is_room_online:
            self._is_room_online, earlier = True, self._retained.get("state")
            self._publish("availability", b"online")
            self._outbox.set_connected(True)
            state = earlier and State.model_validate_json(earlier)
            self._turn(self._room.on_earlier_state(state, self.now.monotonic_s) if state else [])

    def save_broker(self):
        self._saved_retained = dict(self._retained)

    def crash_broker(self):
        """It forgets its queue, goes back to older retained messages, and sends no will."""
        self.cut_ward_off()
        self._is_room_online, self._retained = False, dict(self._saved_retained)
        self._outbox.set_connected(False)
        self._queue.clear()

    def hear_a_twin(self):
        twin = ToldPipeline(_CONFIG, DEFAULT_PROFILE, self._classifier, instance=f"twin{next(self._runs)}")
        self.cut_room_off()
        for topic, payload in twin.on_tick(self.now.unix_s):
            self._publish(topic, json.dumps(payload).encode())

    def cut_ward_off(self):
        self._is_ward_online = False
        self.ward.set_connected(False)

    def connect_ward(self):
        if not self._is_ward_online:
            self._is_ward_online = True
            self.ward.set_connected(True)
            self._queue.extend((topic, payload, True) for topic, payload in self._retained.items())
            self._deliver()

    # On the ward.

    def restart_ward(self):
        self.restart()
        self._rung = Rung(1, self.config.notify[0], self.config, timezone.utc)
        self._is_ward_online = False
        self.connect_ward()

    def acknowledge(self):
        self._answer("acknowledge")

    def resolve(self):
        self._answer("resolve")

    def wait_a_second(self):
        self._pass(1)

    def wait_a_minute(self):
        for _ in range(7):
            self._pass(10)

    def _answer(self, command):
        for incident in self.view()["incidents"][:1]:
            with suppress(NotFound):
                self.press(command, incident["incident"])
                self.told.add(incident["incident"])
        self._obey()

    def _pass(self, step_s):
        is_blind = self._room is None or self._is_sensor_broken
        self.blind_since_s = (self.blind_since_s or self.now.monotonic_s + 1e-9) if is_blind else None
        self.wait(step_s)
        self._obey()
        if self._room:
            problems = [{"kind": "sensor", "detail": "blind"}] * self._is_sensor_broken
            self._turn([Message("health", {"schema": 1, "site": SITE, "problems": problems})])
        pages = self._rung.review(self.ward.to_page(), self.now, is_attended=False)
        self.told |= {page.incident for page in pages if page.kind != "all_clear"}
        if is_blind and self.view()["watched"]:
            self.calm_while_blind_s = max(self.calm_while_blind_s, self.now.monotonic_s - self.blind_since_s)

    def _send(self, site, command):
        return self._is_ward_online and super()._send(site, command)

    def _obey(self):
        commands, self.sent = self.sent, []
        for command in commands if self._is_room_online else ():
            self._turn(
                self._room.on_command(parse_command(json.dumps(command).encode()), self.now.monotonic_s)
            )

    def _turn(self, earlier=()):
        """As the daemon does: save, post, and send what the broker will take."""
        if self._room is None:
            return
        now_s = self.now.monotonic_s
        self._room.blindness = "blind" if self._is_sensor_broken else None
        self._room.alerts.on_fault("SENSOR_FAULT", self._room.blindness, now_s)
        messages = [*earlier, *self._room.on_tick(now_s)]
        self.falls |= {
            each["incident"] for topic, each in messages if topic == "alarm" and each["type"] == "LYD"
        }
        self._outbox.post(messages)
        if not self._is_card_full:
            self._card = self._room.snapshot(now_s), self._outbox.kept()
        if self._is_room_online:
            for topic, payload in self._outbox.kept():
                self._publish(topic, json.dumps(payload).encode())
                self._outbox.delivered(topic, payload["id"])
            for topic, payload in iter(self._outbox.next_passing, None):
                self._publish(topic, json.dumps(payload).encode())

    def _publish(self, topic, payload):
        if DELIVERY[topic].retained:
            self._retained[topic] = payload
        self._queue.append((topic, payload, False))
        self._deliver()

    def _deliver(self):
        while self._is_ward_online and self._queue:
            topic, payload, is_retained = self._queue.popleft()
            self.ward.receive(SITE, topic, payload, is_retained)
            self._shown |= {each for each in self.falls if f'"{each}"'.encode() in payload}
