"""An MQTT broker inside this process, on loopback."""

from __future__ import annotations

import logging
import socket
from contextlib import contextmanager
from typing import Iterator

from amqtt.broker import Broker
from anyio.from_thread import start_blocking_portal

from radard.config.mqtt import MqttConfig

HOST = "127.0.0.1"


@contextmanager
def embedded_broker() -> Iterator[MqttConfig]:
    # It reports each client that tries MQTT 5 first, as the daemon does, as an error.
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with start_blocking_portal() as portal:
        broker = portal.call(_start, port)
        try:
            yield MqttConfig.model_validate({"host": HOST, "port": port})
        finally:
            portal.call(broker.shutdown)


async def _start(port: int) -> Broker:
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    )
    await broker.start()
    return broker
