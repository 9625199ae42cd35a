"""One connection to the broker. Each has a new paho client, so only the outbox ever resends."""

from __future__ import annotations

import json
import math
import random
import select
import socket
import ssl
import time
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from radard.config import Config
from radard.mqtt import home_assistant
from radard.mqtt.client import build_client
from radard.mqtt.commands import CommandInbox
from radard.mqtt.outbox import KEPT_TOPICS, Outbox
from radard.mqtt.topics import DELIVERY, OFFLINE, ONLINE, Message, site_topic

# Each kind has its own share of the 20 that brokers allow, so that nothing ever holds up an alarm.
MAX_IN_FLIGHT = {"alarm": 8, "episode": 4, None: 8}
MAX_INCOMING_BYTES = 16 * 1024
REFUSED_RETRY_S = 5.0
DISCOVERY_SPREAD_S = 2.0


class _InFlight(NamedTuple):
    topic: str
    kept_in: str | None  # the outbox's queue
    id: str | None
    sent_s: float


class Session:
    """Used by one thread. `refusal` is the broker's answer to a connection that it did not accept."""

    def __init__(
        self, config: Config, protocol: MQTTProtocolVersion, outbox: Outbox, commands: CommandInbox
    ) -> None:
        self.accepted_s: float | None = None
        self.refusal: ReasonCode | None = None
        self.closed_by_broker = False
        self.denied: dict[str, str] = {}  # the broker's reason, by topic
        self._config = config
        self.is_v5 = protocol == MQTTProtocolVersion.MQTTv5
        self._outbox = outbox
        self._commands = commands
        self._in_flight: dict[int, _InFlight] = {}
        self._subscribing: dict[int | None, str] = {}
        self._retry_s = dict.fromkeys(KEPT_TOPICS, -math.inf)
        self._discovery_s = math.inf
        self._leaving = False
        self._client = build_client(config.mqtt, f"radard-{config.site}", protocol=protocol)
        self._client.will_set(self._topic("availability"), OFFLINE, qos=1, retain=True)
        self._client.on_connect = self._on_connect
        self._client.on_subscribe = self._on_subscribe
        self._client.on_publish = self._on_publish
        self._client.on_message = self._on_message

    @property
    def is_settled(self) -> bool:
        return not (self._in_flight or self._outbox.passing or self._client.want_write())

    def connect(self) -> None:
        """Blocks for DNS, TCP and TLS, and raises OSError."""
        mqtt, properties = self._config.mqtt, None
        if self.is_v5:
            properties = Properties(PacketTypes.CONNECT)
            properties.MaximumPacketSize = MAX_INCOMING_BYTES
        self._client.connect(mqtt.host, mqtt.port, mqtt.keepalive_s, properties=properties)
        connection = self._client.socket()
        if isinstance(connection, socket.socket):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def pump(self, wake: socket.socket, timeout_s: float) -> bool:
        """Sends what is due, and waits for the broker or for `wake`. False once the connection is over."""
        if self.accepted_s is not None and not self._leaving:
            self._send_due(time.monotonic())
        client = self._client
        connection = client.socket()
        if connection is None:
            return False
        decrypted = isinstance(connection, ssl.SSLSocket) and connection.pending() > 0
        writers = [connection] if client.want_write() else []
        readable, writable, _ = select.select([connection, wake], writers, [], 0 if decrypted else timeout_s)
        if wake in readable:
            wake.recv(4096)
        if (decrypted or connection in readable) and (client.loop_read() or client.socket() is None):
            self.closed_by_broker = True
            return False
        return not ((writable and client.loop_write()) or client.loop_misc() or self._has_gone_silent())

    def say_offline(self) -> None:
        self._leaving = True
        self._outbox.set_connected(False)
        self._publish(self._topic("availability"), OFFLINE, retain=True)

    def close(self) -> None:
        """Unless the broker has taken `offline`, this just drops the line, so that the will goes out."""
        self._outbox.set_connected(False)
        if self._leaving and self.is_settled:
            self._client.disconnect()
        connection = self._client.socket()
        if connection is not None:
            connection.close()
        # The callbacks make a cycle, which would keep the client and its TLS context until a full collection.
        self._client.on_connect = self._client.on_subscribe = None
        self._client.on_publish = self._client.on_message = None

    def _has_gone_silent(self) -> bool:
        oldest = next(iter(self._in_flight.values()), None)
        return oldest is not None and time.monotonic() - oldest.sent_s > self._config.mqtt.keepalive_s

    def _send_due(self, now_s: float) -> None:
        for topic in KEPT_TOPICS:
            if self._outbox.depth and now_s >= self._retry_s[topic]:
                sent = {each.id or "" for each in self._in_flight.values()}
                for message in self._outbox.oldest(topic, self._room_for(topic), but_not=sent):
                    self._send(message)
        while self._room_for(None) and not self._client.want_write():
            passing = self._outbox.next_passing()
            if passing is None:
                break
            self._send(passing)
        if now_s >= self._discovery_s:
            self._discovery_s = math.inf
            payload = json.dumps(home_assistant.discovery(self._config.site))
            self._publish(home_assistant.discovery_topic(self._config), payload, retain=True)

    def _room_for(self, kept_in: str | None) -> int:
        return max(MAX_IN_FLIGHT[kept_in] - sum(e.kept_in == kept_in for e in self._in_flight.values()), 0)

    def _send(self, message: Message) -> None:
        qos, retain = DELIVERY[message.topic]
        topic = self._topic(message.topic)
        if qos == 0:
            self._client.publish(topic, message.to_json())
        else:
            self._publish(topic, message.to_json(), retain, message if message.topic in KEPT_TOPICS else None)

    def _publish(self, topic: str, payload: str, retain: bool, kept: Message | None = None) -> None:
        mid = self._client.publish(topic, payload, qos=1, retain=retain).mid
        kept_in, message_id = (kept.topic, kept.payload["id"]) if kept else (None, None)
        self._in_flight[mid] = _InFlight(topic, kept_in, message_id, time.monotonic())

    def _subscribe(self, topic: str) -> None:
        if self.is_v5:  # otherwise the broker clears the retain flag for those already subscribed
            _, mid = self._client.subscribe(topic, options=SubscribeOptions(qos=1, retainAsPublished=True))
        else:
            _, mid = self._client.subscribe(topic, qos=1)
        self._subscribing[mid] = topic

    def _on_connect(self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            self.refusal = reason
            return
        self.accepted_s = time.monotonic()
        self._subscribe(self._topic("command"))
        if self._config.home_assistant.enabled:
            self._subscribe(home_assistant.status_topic(self._config))
            self._discovery_s = self.accepted_s
        self._publish(self._topic("availability"), ONLINE, retain=True)
        self._outbox.set_connected(True)

    def _on_subscribe(self, _client: Client, _data: Any, mid: int, reasons: list, _more: Any) -> None:
        topic = self._subscribing.pop(mid)
        if reasons[0].is_failure:
            self.denied[topic] = str(reasons[0])

    def _on_publish(self, _client: Client, _data: Any, mid: int, reason: ReasonCode, _more: Any) -> None:
        sent = self._in_flight.pop(mid, None)
        if sent is None:
            return
        if reason.is_failure:
            self.denied[sent.topic] = str(reason)
            if sent.kept_in:
                self._retry_s[sent.kept_in] = time.monotonic() + REFUSED_RETRY_S
            return
        self.denied.pop(sent.topic, None)
        if sent.kept_in and sent.id:
            self._outbox.delivered(sent.kept_in, sent.id)

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        now_s = time.monotonic()
        if message.topic == self._topic("command"):
            self._commands.receive(bytes(message.payload), message.retain, now_s)
        elif message.payload == ONLINE.encode() and self._config.home_assistant.enabled:
            self._discovery_s = min(self._discovery_s, now_s + random.uniform(0, DISCOVERY_SPREAD_S))

    def _topic(self, last_level: str) -> str:
        return site_topic(self._config.site, last_level)
