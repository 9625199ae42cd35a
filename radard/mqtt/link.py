"""Keeps a connection to the broker for as long as the daemon runs, and says what is wrong with it."""

from __future__ import annotations

import math
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Callable, Iterable

from paho.mqtt.enums import MQTTProtocolVersion

from radard.common.errors import InputError
from radard.config import Config
from radard.mqtt.client import build_client, explain_connect_error
from radard.mqtt.commands import CommandInbox
from radard.mqtt.messages import State
from radard.mqtt.outbox import Outbox
from radard.mqtt.session import Session
from radard.mqtt.topics import Message

RETRY_S = (0.5, 1.0, 1.0, 2.0, 3.0)
CONNECT_MAY_TAKE_S = 120.0  # the resolver alone may wait for a minute
V5_TRIAL_S = 2.0
IDLE_S = 1.0
FLUSH_S, GOODBYE_S = 1.5, 0.5
# A broker keeps one connection for each client id, so two devices with one site name throw each other off.
THROWN_OFF_WITHIN_S, THROWN_OFF_TIMES, THROWN_OFF_OVER_S = 10.0, 3, 60.0


class BrokerLink:
    """`run` is the link's thread. The rest is for other threads."""

    def __init__(self, config: Config) -> None:
        build_client(config.mqtt)  # a bad password file or certificate is refused at the start
        self.outbox = Outbox()
        self.commands = CommandInbox(config.site)
        self.has_tried = threading.Event()
        self._config = config
        self._stopping = threading.Event()
        self._wake_receiver, self._wake_sender = socket.socketpair()
        self._wake_sender.setblocking(False)
        self._session: Session | None = None
        self._failure: str | None = None
        self._has_v5 = False
        self._earlier_states: deque[State] = deque(maxlen=1)
        self._has_left_state = False
        self._thrown_off = self._twin_signs = 0
        self._thrown_off_problem, self._thrown_off_s = ("", ""), -math.inf

    @property
    def is_connected(self) -> bool:
        session = self._session
        return session is not None and session.accepted_s is not None

    def problems(self) -> list[tuple[str, str]]:
        session, failure = self._session, self._failure
        found = [("broker", failure)] if failure else []
        for topic, reason in list(session.denied.items()) if session else []:
            found.append(("broker", f"the broker refuses {topic} ({reason})"))
        if self.outbox.unheard:
            found.append(("no_subscriber", "nobody subscribes to this room's alarms: start the dashboard"))
        if time.monotonic() - self._thrown_off_s < THROWN_OFF_OVER_S:
            found.append(self._thrown_off_problem)
        return found

    def take_earlier_state(self) -> State | None:
        """One of another run that the broker had retained."""
        return self._earlier_states.pop() if self._earlier_states else None

    def post(self, messages: Iterable[Message]) -> None:
        self.outbox.post(messages)
        self._wake()

    def stop(self) -> None:
        self._stopping.set()
        self.has_tried.set()
        self._wake()

    def close(self) -> None:
        self._wake_receiver.close()
        self._wake_sender.close()

    def run(self, beat: Callable[..., None]) -> None:
        failures = 0
        while not self._stopping.is_set():
            session = self._serve(MQTTProtocolVersion.MQTTv5, beat)
            self._has_v5 |= session is not None and session.accepted_s is not None
            if session and self._may_lack_v5(session) and not self._stopping.is_set():
                session = self._serve(MQTTProtocolVersion.MQTTv311, beat)
            self.has_tried.set()
            self._count_takeover(session)
            failures = 1 if session and session.accepted_s is not None else failures + 1
            beat()
            self._stopping.wait(RETRY_S[min(failures, len(RETRY_S)) - 1])

    def _serve(self, protocol: MQTTProtocolVersion, beat: Callable[..., None]) -> Session | None:
        """Returns when the connection is over, or with None if there never was one."""
        beat(within_s=CONNECT_MAY_TAKE_S)
        try:
            session = Session(self._config, protocol, self.outbox, self.commands)
            session.connect()
        except OSError as error:
            self._failure = explain_connect_error(self._config.mqtt, error)
            return None
        except InputError as error:  # a certificate that is being renewed, say
            self._failure = str(error)
            return None
        self._session = session
        try:
            self._exchange(session, beat)
        finally:
            self._session = None
            session.close()
        return session

    def _exchange(self, session: Session, beat: Callable[..., None]) -> None:
        is_trial = session.is_v5 and not self._has_v5
        patience_s = V5_TRIAL_S if is_trial else self._config.mqtt.keepalive_s
        beat(within_s=patience_s + IDLE_S)
        self._pump_until(session, lambda: session.accepted_s is not None, patience_s)
        if session.accepted_s is None:
            if not (session.is_v5 and self._may_lack_v5(session)):
                self._failure = _explain_refusal(session)
            return
        self._failure = None
        self.has_tried.set()
        while not self._stopping.is_set():
            beat()
            is_open = session.pump(self._wake_receiver, IDLE_S)
            if session.found_state:
                self._on_found(session.found_state)
                session.found_state = None
            if not is_open:
                why = f" ({session.goodbye})" if session.goodbye else ""
                self._failure = f"the connection to the broker was lost{why}"
                return
        self._leave(session)

    def _may_lack_v5(self, session: Session) -> bool:
        """An older broker says so, hangs up, or says nothing."""
        if session.refusal is not None:
            return session.refusal == "Unsupported protocol version"
        return session.accepted_s is None and not self._has_v5

    def _leave(self, session: Session) -> None:
        if self._pump_until(session, lambda: session.is_settled and not self.outbox.depth, FLUSH_S):
            session.say_offline()
            self._pump_until(session, lambda: session.is_settled, GOODBYE_S)

    def _pump_until(self, session: Session, done: Callable[[], bool], timeout_s: float) -> bool:
        """False if the connection was lost."""
        deadline_s = time.monotonic() + timeout_s
        while not done() and time.monotonic() < deadline_s:
            if not session.pump(self._wake_receiver, 0.05):
                return False
        return True

    def _on_found(self, state: State) -> None:
        own = self.outbox.retained("state")
        if own is None or state.epoch != own.payload["epoch"]:
            self._earlier_states.append(state)
            self._twin_signs += self._has_left_state  # somebody else has written over ours

    def _count_takeover(self, session: Session | None) -> None:
        """Mosquitto 2.0 gives no reason for a takeover, so a twin is known by the `state` that it leaves."""
        now_s = time.monotonic()
        accepted_s = session.accepted_s if session and session.closed_by_broker else None
        self._has_left_state = session is not None and session.has_left_state
        if session is None or accepted_s is None or now_s - accepted_s >= THROWN_OFF_WITHIN_S:
            self._thrown_off = self._twin_signs = 0
            return
        self._thrown_off += 1
        self._twin_signs += session.was_taken_over
        if self._thrown_off < THROWN_OFF_TIMES:
            return
        self._thrown_off_s = now_s
        if self._twin_signs >= THROWN_OFF_TIMES - 1:
            detail = f"another device has the site name {self._config.site}: give each its own"
            self._thrown_off_problem = "duplicate_site", detail
        else:
            why = (
                session.goodbye
                or "it gives no reason: see its log, and whether another device has this site name"
            )
            self._thrown_off_problem = "broker", f"the broker keeps closing the connection ({why})"

    def _wake(self) -> None:
        with suppress(BlockingIOError):  # enough wake-ups are waiting already
            self._wake_sender.send(b"!")


def _explain_refusal(session: Session) -> str:
    if session.refusal is None:
        return "the broker gave no answer: check mqtt.port, mqtt.tls and the client certificate"
    return f"the broker refused the connection ({session.refusal}): check mqtt.username and the password"
