"""The dashboard's side of the broker: persistent sessions, and PUBACK only for what has been stored."""

from __future__ import annotations

import json
import logging
import math
import sys
import threading
import time
from typing import Any, Callable

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from radard.config.mqtt import MqttConfig
from radard.dashboard.contract import MAX_PAYLOAD_BYTES
from radard.dashboard.ward import Ward
from radard.mqtt.client import build_client, explain_connect_error
from radard.mqtt.topics import ROUND_TRIP_TOPIC, site_topic

log = logging.getLogger(__name__)
paho_log = log.getChild("paho")
paho_log.addFilter(lambda record: "exception" in str(record.msg))  # the rest repeats at every retry

# A broker queues only so much for an absent client (Mosquitto: 1000), then drops. So alarms have a
# session to themselves, and what is worthless when late is taken at QoS 0, which is not queued.
ALARM_TOPICS = {"alarm": 1, "state": 1}
ROUTINE_TOPICS = {"presence": 1, "episode": 1, "availability": 0, "health": 0, "activity": 0, "reply": 0}
# A broker stops sending when too many PUBACKs are owed (Mosquitto: 20). A full disk must not stop alarms.
MAX_OWED_ACKS = 8
# A broker grants a subscription that its ACL will then never serve. Only a message proves it.
PROBE_AFTER_S, PROOF_LASTS_S = 10.0, 30.0
DEAF = "nothing comes from the broker: its ACL must let this login read radard/# and write radard/+/command"
MAX_TOPIC_BYTES = 65_540  # with its length, and the packet's id


class Session:
    def __init__(
        self,
        config: MqttConfig,
        client_id: str,
        topics: dict[str, int],
        ward: Ward,
        on_change: Callable[[], None],
    ) -> None:
        self.subscribed = False
        self.client = build_client(config, client_id, clean_session=False, manual_ack=True)
        self.heard_s: float | None = None
        self.complaint = ""
        self.client.most_packet_bytes = MAX_PAYLOAD_BYTES + MAX_TOPIC_BYTES
        self.client.on_connect = self._on_connect
        self.client.on_connect_fail = self._on_connect_fail
        self.client.on_subscribe = self._on_subscribe
        self.client.on_disconnect = self._on_disconnect
        self.client.on_message = self._on_message
        self.client.enable_logger(paho_log)
        self.client.suppress_exceptions = True  # logged; one would otherwise end the network thread
        self._config = config
        self._topics = topics
        self._ward = ward
        self._on_change = on_change
        self._owed_acks: list[int] = []

    def start(self) -> None:
        self.client.connect_async(self._config.host, self._config.port, self._config.keepalive_s)
        self.client.loop_start()

    def revive(self) -> None:
        """paho lets out whatever a packet that it can't parse leads to, which ends its thread."""
        if not self.client.has_thread:
            log.error("the connection to the broker failed, and is begun again")
            self._on_disconnect()
            self.start()

    def stop(self) -> None:
        self.client.on_disconnect = None
        self.client.disconnect()
        self.client.loop_stop()

    def _on_connect(self, client: Client, _userdata: Any, _flags: Any, reason: ReasonCode, _: Any) -> None:
        if reason.is_failure:
            self._complain(f"the broker refused the connection ({reason}): check mqtt.username")
        else:
            topics = [(site_topic("+", topic), qos) for topic, qos in self._topics.items()]
            client.subscribe([*topics, (ROUND_TRIP_TOPIC, 0)])

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exc_info()[1]  # paho calls this while it handles the error, but does not pass it
        if isinstance(error, OSError):
            self._complain(explain_connect_error(self._config, error))

    def _on_subscribe(
        self, _client: Client, _userdata: Any, _mid: int, grants: list[ReasonCode], _: Any
    ) -> None:
        self.subscribed = not any(grant.is_failure for grant in grants)
        self._complain("" if self.subscribed else "the broker refused a subscription: check its ACL")
        self._on_change()

    def _on_disconnect(self, *_: Any) -> None:
        self.subscribed, self.heard_s = False, None
        self._owed_acks.clear()  # the broker will send those again
        self._on_change()

    def _on_message(self, client: Client, _userdata: Any, message: MQTTMessage) -> None:
        is_first, self.heard_s = self.heard_s is None, time.monotonic()
        if is_first:
            self._on_change()
        try:
            _root, site, topic = message.topic.split("/")
            done = topic == "command" or self._ward.receive(
                site, topic, bytes(message.payload), message.retain
            )
        except Exception:
            log.exception("a message was dropped")
            done = True  # sending it again would not help, and it would hold up every other room
        if message.qos:
            self._owed_acks.append(message.mid)
            if done or len(self._owed_acks) > MAX_OWED_ACKS:
                while self._owed_acks:
                    client.ack(self._owed_acks.pop(0), qos=1)

    def _complain(self, complaint: str) -> None:
        if complaint and complaint != self.complaint:
            log.warning(complaint)
        self.complaint = complaint


class Subscriber:
    def __init__(self, config: MqttConfig, client_id: str, ward: Ward) -> None:
        self._ward = ward
        self.is_connected = False
        self._lock = threading.Lock()
        self._probed_s = -PROBE_AFTER_S
        self._alarms = Session(config, f"{client_id}-a", ALARM_TOPICS, ward, self._report)
        self._routine = Session(config, f"{client_id}-r", ROUTINE_TOPICS, ward, self._report)

    def start(self) -> None:
        self._alarms.start()
        self._routine.start()

    def stop(self) -> None:
        self._alarms.stop()
        self._routine.stop()

    def send_command(self, site: str, command: dict[str, Any]) -> bool:
        if not self._alarms.subscribed:
            return False
        sent = self._alarms.client.publish(site_topic(site, "command"), json.dumps(command), qos=1)
        return sent.rc == MQTTErrorCode.MQTT_ERR_SUCCESS

    def supervise(self) -> None:
        self._alarms.revive()
        self._routine.revive()
        now_s = time.monotonic()
        wait_s = PROBE_AFTER_S if self.is_connected else 1.0
        if self._alarms.subscribed and min(self._quiet_s(), now_s - self._probed_s) >= wait_s:
            self._probed_s = now_s
            self._alarms.client.publish(ROUND_TRIP_TOPIC, '{"command": "round_trip"}')
        self._report()

    def _quiet_s(self) -> float:
        heard_s = [session.heard_s for session in (self._alarms, self._routine)]
        return time.monotonic() - max((each for each in heard_s if each is not None), default=-math.inf)

    def _report(self) -> None:
        with self._lock:
            is_subscribed = self._alarms.subscribed and self._routine.subscribed
            self.is_connected = is_subscribed and self._quiet_s() < PROOF_LASTS_S
            complaint = DEAF if is_subscribed else self._alarms.complaint or self._routine.complaint
            self._ward.set_connected(self.is_connected, complaint)
