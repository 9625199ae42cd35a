"""One connection to the broker. Each has a new paho client, so only the outbox ever resends."""

from __future__ import annotations

import json
import logging
import math
import random
import select
import socket
import ssl
import time
from contextlib import suppress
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
from radard.mqtt.fitting import fitted_json
from radard.mqtt.messages import State
from radard.mqtt.outbox import KEPT_TOPICS, Outbox
from radard.mqtt.topics import DELIVERY, OFFLINE, ONLINE, Message, site_topic

log = logging.getLogger(__name__)

# Each kind has its own share of the 20 that brokers allow, so that nothing ever holds up an alarm.
MAX_IN_FLIGHT = {"alarm": 8, "episode": 4, None: 8}
MAX_INCOMING_BYTES = 256 * 1024  # above the largest `state`
PUBLISH_OVERHEAD_BYTES = 10  # beside the topic and the payload
NO_SUBSCRIBER, TAKEN_OVER, TOO_LARGE = 0x10, 0x8E, 0x95
RETRY_S = 5.0
DISCOVERY_SPREAD_S = 2.0
_TOO_LARGE_WORDS = "too large: raise its limit on a message's size"


class _InFlight(NamedTuple):
    topic: str
    kept_in: str | None  # the outbox's queue
    id: str | None
    size_bytes: int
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
        self.goodbye: str | None = None  # why the connection ended, where that is known
        self.was_taken_over = False
        self.found_state: State | None = None  # what the broker had retained before this connection
        self.has_left_state = False
        self._receive_maximum = sum(MAX_IN_FLIGHT.values())
        self._max_packet_bytes = self._max_payload_bytes = math.inf
        self._next_retry_s = time.monotonic() + RETRY_S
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
        self._client.on_disconnect = self._on_disconnect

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
        if (decrypted or connection in readable) and not self._read():
            self.closed_by_broker = True
            return False
        return not ((writable and client.loop_write()) or client.loop_misc() or self._has_gone_silent())

    def say_offline(self) -> None:
        if len(self._in_flight) < self._receive_maximum:  # or else the will says it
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
        self._client.on_publish = self._client.on_message = self._client.on_disconnect = None

    def _read(self) -> bool:
        try:
            return not self._client.loop_read() and self._client.socket() is not None
        except Exception as error:  # paho lets out whatever a packet that it can't parse leads to
            log.debug("a packet from the broker could not be read", exc_info=True)
            self.goodbye = f"a packet from it could not be read: {type(error).__name__}"
            return False

    def _has_gone_silent(self) -> bool:
        oldest = next(iter(self._in_flight.values()), None)
        return oldest is not None and time.monotonic() - oldest.sent_s > self._config.mqtt.keepalive_s

    def _send_due(self, now_s: float) -> None:
        if now_s >= self._next_retry_s:
            self._next_retry_s = now_s + RETRY_S
            self._outbox.retry(_last_level(topic) for topic in self.denied)
        for topic in KEPT_TOPICS:
            if now_s >= self._retry_s[topic]:
                sent = {each.id or "" for each in self._in_flight.values()}
                for message in self._outbox.oldest(topic, self._room_for(topic), but_not=sent):
                    self._send(message)
        while self._room_for(None) and not self._client.want_write():
            passing = self._outbox.next_passing()
            if passing is None:
                break
            self._send(passing)
        if now_s >= self._discovery_s and self._room_for(None):
            self._discovery_s = math.inf
            payload = json.dumps(home_assistant.discovery(self._config.site))
            topic = home_assistant.discovery_topic(self._config)
            if len(payload) <= self._most_bytes(topic):
                self._publish(topic, payload, retain=True)
            else:
                self.denied[topic] = _TOO_LARGE_WORDS

    def _room_for(self, kept_in: str | None) -> int:
        """A broker that takes fewer still keeps a place for an alarm, if it has two."""
        share = MAX_IN_FLIGHT[kept_in] - sum(each.kept_in == kept_in for each in self._in_flight.values())
        places = self._receive_maximum - (kept_in != "alarm" and self._receive_maximum > 1)
        return max(min(share, places - len(self._in_flight)), 0)

    def _most_bytes(self, topic: str) -> float:
        return min(self._max_payload_bytes, self._max_packet_bytes - len(topic) - PUBLISH_OVERHEAD_BYTES)

    def _send(self, message: Message) -> None:
        qos, retain = DELIVERY[message.topic]
        topic, kept = self._topic(message.topic), message if message.topic in KEPT_TOPICS else None
        payload = fitted_json(message, self._most_bytes(topic))
        if payload is None:
            self.denied[topic] = _TOO_LARGE_WORDS
            if kept:
                self._outbox.put_off(kept.topic, kept.payload["id"])
        elif qos == 0:
            self._client.publish(topic, payload)
        else:
            self._publish(topic, payload, retain, kept)

    def _publish(self, topic: str, payload: str, retain: bool, kept: Message | None = None) -> None:
        mid = self._client.publish(topic, payload, qos=1, retain=retain).mid
        kept_in, message_id = (kept.topic, kept.payload["id"]) if kept else (None, None)
        self._in_flight[mid] = _InFlight(topic, kept_in, message_id, len(payload), time.monotonic())

    def _subscribe(self, topic: str, **v5_options: bool) -> None:
        """At QoS 0: Mosquitto 2.0 never frees the place of a QoS 1 message that was too large to send us."""
        options = SubscribeOptions(qos=0, **v5_options) if self.is_v5 else None
        self._subscribing[self._client.subscribe(topic, options=options)[1]] = topic

    def _on_connect(self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, limits: Any) -> None:
        if reason.is_failure:
            self.refusal = reason
            return
        self.accepted_s = time.monotonic()
        self._receive_maximum = min(getattr(limits, "ReceiveMaximum", 65535), self._receive_maximum)
        self._max_packet_bytes = getattr(limits, "MaximumPacketSize", math.inf)
        self._subscribe(self._topic("command"), retainAsPublished=True)  # or the broker clears the flag
        self._subscribe(self._topic("state"), noLocal=True)
        if self._config.home_assistant.enabled:
            self._subscribe(home_assistant.status_topic(self._config))
            self._discovery_s = self.accepted_s
        self._publish(self._topic("availability"), ONLINE, retain=True)
        self._outbox.set_connected(True)

    def _on_subscribe(self, _client: Client, _data: Any, mid: int, reasons: list, _more: Any) -> None:
        topic = self._subscribing.pop(mid)
        if reasons[0].is_failure and topic != self._topic("state"):  # reading that is only a help
            self.denied[topic] = f"{reasons[0]}: check its ACL"

    def _on_publish(self, _client: Client, _data: Any, mid: int, reason: ReasonCode, _more: Any) -> None:
        sent = self._in_flight.pop(mid, None)
        if sent is None:
            return
        if self._client.last_reason == TOO_LARGE:  # it goes again at once, shorter
            self._max_payload_bytes = min(self._max_payload_bytes, sent.size_bytes - 1)
            self.denied[sent.topic] = _TOO_LARGE_WORDS
            self._outbox.retry([_last_level(sent.topic)])
        elif reason.is_failure:
            self.denied[sent.topic] = f"{reason}, 0x{self._client.last_reason:02X}: check its ACL and its log"
            if sent.kept_in:
                self._retry_s[sent.kept_in] = time.monotonic() + RETRY_S
        else:
            self.denied.pop(sent.topic, None)
            self.has_left_state |= sent.topic == self._topic("state")
            if sent.kept_in == "alarm" and sent.id and reason.value == NO_SUBSCRIBER:
                self._outbox.put_off(sent.kept_in, sent.id, is_unheard=True)
            elif sent.kept_in and sent.id:
                self._outbox.delivered(sent.kept_in, sent.id)

    def _on_disconnect(self, _client: Client, _data: Any, flags: Any, _reason: Any, _more: Any) -> None:
        if flags.is_disconnect_packet_from_server:
            self.was_taken_over = self._client.last_reason == TAKEN_OVER
            self.goodbye = str(ReasonCode(PacketTypes.DISCONNECT, identifier=self._client.last_reason))

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        now_s = time.monotonic()
        if message.topic == self._topic("command"):
            self._commands.receive(bytes(message.payload), message.retain, now_s)
        elif message.topic == self._topic("state"):
            if message.retain:
                with suppress(ValueError):
                    self.found_state = State.model_validate_json(message.payload)
        elif message.payload == ONLINE.encode() and self._config.home_assistant.enabled:
            self._discovery_s = min(self._discovery_s, now_s + random.uniform(0, DISCOVERY_SPREAD_S))

    def _topic(self, last_level: str) -> str:
        return site_topic(self._config.site, last_level)


def _last_level(topic: str) -> str:
    return topic.rpartition("/")[2]
