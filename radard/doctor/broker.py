"""The broker: a login, a round trip, and a TEST alarm that a carer acknowledges."""

from __future__ import annotations

import json
import secrets
import time
from collections import deque
from contextlib import closing, suppress
from typing import Callable, Iterator, TypeVar

from paho.mqtt.client import MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode
from pydantic import ValidationError

from radard.common.errors import InputError
from radard.config.mqtt import MqttConfig
from radard.doctor.finding import Finding
from radard.mqtt.client import build_client, explain_connect_error
from radard.mqtt.messages import Alarm, State
from radard.mqtt.topics import site_topic

ANSWER_S = 10.0
_REMEMBERED_MESSAGES = 1000
Found = TypeVar("Found")


class _Session:
    """A connection without a will or a thread, under an id that can't push the daemon off the broker."""

    def __init__(self, config: MqttConfig) -> None:
        self.messages: deque[MQTTMessage] = deque(maxlen=_REMEMBERED_MESSAGES)
        self._config = config
        self._answers: list[ReasonCode] = []
        self.client = build_client(config, f"doctor-{secrets.token_hex(6)}")
        self.client.on_connect = lambda _client, _data, _flags, reason, _more: self._answers.append(reason)
        self.client.on_message = lambda _client, _data, message: self.messages.append(message)

    def log_in(self) -> None:
        broker = f"{self._config.host}:{self._config.port}"
        try:
            self.client.connect(self._config.host, self._config.port)
        except OSError as error:
            raise InputError(explain_connect_error(self._config, error)) from None
        if not self.wait_for(lambda: self._answers, ANSWER_S):
            raise InputError(f"{broker} does not answer as an MQTT broker, or wants TLS")
        if self._answers[0].is_failure:
            raise InputError(f"{broker} refuses the login ({self._answers[0]})")

    def wait_for(self, find: Callable[[], Found], timeout_s: float) -> Found:
        gives_up_s = time.monotonic() + timeout_s
        while not find() and time.monotonic() < gives_up_s and self.client.loop(0.1) == 0:
            pass
        return find()

    def payloads(self, topic: str) -> list[bytes]:
        return [bytes(message.payload) for message in self.messages if message.topic == topic]

    def close(self) -> None:
        self.client.disconnect()


def check_broker(config: MqttConfig, site: str) -> Iterator[Finding]:
    try:
        with closing(_Session(config)) as session:
            session.log_in()
            who = f"as {config.username}" if config.username else "without a login"
            yield Finding(
                "broker login",
                "ok",
                f"{config.host}:{config.port} {who}, {'with' if config.tls else 'no'} TLS",
            )
            yield _round_trip(session, site_topic(site, "doctor"))
    except InputError as error:
        remedy = (
            "check that the broker runs, and the config's mqtt host, port, tls, username and password_file"
        )
        yield Finding("broker login", "fail", str(error), remedy)
        yield Finding("round trip", "skip", "needs the login")


def _round_trip(session: _Session, topic: str) -> Finding:
    nonce, started_s = secrets.token_hex(8).encode(), time.monotonic()
    session.client.subscribe(topic, qos=1)
    # Some brokers take a subscription up after a message that followed it.
    while time.monotonic() - started_s < ANSWER_S and session.client.is_connected():
        sent_s = time.monotonic()
        session.client.publish(topic, nonce, qos=1)
        if session.wait_for(lambda: nonce in session.payloads(topic), ANSWER_S / 5):
            return Finding("round trip", "ok", f"{1000 * (time.monotonic() - sent_s):.0f} ms on {topic}")
    remedy = (
        "the broker's ACL must let this login read and write it; with deploy/mosquitto.acl, username = site"
    )
    return Finding("round trip", "fail", f"a message to {topic} did not come back", remedy)


def check_test_alarm(config: MqttConfig, site: str, wait_s: float) -> Iterator[Finding]:
    """`config` holds a carer's login: a room's may neither send commands nor read alarms."""
    try:
        with closing(_Session(config)) as session:
            session.log_in()
            yield from _test_alarm(session, site, wait_s)
    except InputError as error:
        yield Finding("test alarm", "fail", str(error), "check --username and --password-file")


def _test_alarm(session: _Session, site: str, wait_s: float) -> Iterator[Finding]:
    by = f"doctor-{secrets.token_hex(3)}"
    alarms, states = site_topic(site, "alarm"), site_topic(site, "state")
    session.client.subscribe([(alarms, 1), (states, 1)])
    session.wait_for(lambda: session.payloads(states), ANSWER_S / 5)  # retained, so the subscription stands
    session.client.publish(site_topic(site, "command"), json.dumps({"command": "test", "by": by}), qos=1)
    alarm = session.wait_for(lambda: _alarm_asked_for(by, session.payloads(alarms)), ANSWER_S)
    if alarm is None:
        remedy = "start the service; if the broker has an ACL, give a carer's --username and --password-file"
        yield Finding("test alarm", "fail", "no TEST alarm came back", remedy)
        return
    if alarm.staged:
        remedy = "wait for maintenance, record or calibrate to end"
        yield Finding("test alarm", "fail", "the TEST was staged, so it paged nobody", remedy)
        return
    yield Finding("test alarm", "ok", f"raised; waiting up to {wait_s:g} s for a carer to acknowledge it")
    raised_s = time.monotonic()
    if session.wait_for(lambda: _is_acknowledged(alarm.incident, session.payloads(states)), wait_s):
        yield Finding("carer", "ok", f"acknowledged after {time.monotonic() - raised_s:.0f} s")
    else:
        cause = "nobody acknowledged the TEST" if session.client.is_connected() else "the broker hung up"
        yield Finding("carer", "fail", cause, "check that the dashboard or pager is on, and shows this room")


def _alarm_asked_for(by: str, payloads: list[bytes]) -> Alarm | None:
    for payload in payloads:
        with suppress(ValidationError):
            alarm = Alarm.model_validate_json(payload)
            if alarm.type == "TEST" and alarm.evidence.by == by:
                return alarm
    return None


def _is_acknowledged(incident: str, payloads: list[bytes]) -> bool:
    """A TEST is over at once, so acknowledging takes it off the list."""
    was_listed = False
    for payload in payloads:
        with suppress(ValidationError):
            listed = [
                each for each in State.model_validate_json(payload).incidents if each.incident == incident
            ]
            if listed[0].acknowledged if listed else was_listed:
                return True
            was_listed = bool(listed)
    return False
