"""Starts each part of the demo, and stops them in the opposite order."""

from __future__ import annotations

import tempfile
import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Iterator

from rich.console import Console

from radard.config import Config
from radard.config.mqtt import MqttConfig
from radard.dashboard.clock import home_zone
from radard.dashboard.database import Database
from radard.dashboard.journal import Journal
from radard.dashboard.server import serving
from radard.demo.broker import embedded_broker
from radard.demo.past import invent_past
from radard.demo.rooms import EndlessVisits, running_daemon
from radard.demo.view import View
from radard.mqtt.client import build_client
from radard.mqtt.topics import DELIVERY, site_topic
from radard.service.open_source import open_source

INVENTED_DAYS = 45
SUBSCRIBE_WAIT_S = 30


def show(room_count: int | None, speed: float, port: int) -> bool:
    """One visit, or with `room_count` that many rooms until interrupted. False if a daemon failed."""
    console = Console(highlight=False)
    sites = [f"flat-{number + 1}" for number in range(room_count)] if room_count else ["bathroom"]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="radard-")))
        mqtt = stack.enter_context(embedded_broker())
        address = stack.enter_context(_dashboard(mqtt, folder, sites, port))
        _introduce(console, mqtt, address, room_count)
        view = View(console)
        if console.is_terminal:
            stack.enter_context(view.live)
        stack.enter_context(_subscribed(mqtt, view))
        runs: list[Future[bool]] = []
        for number, site in enumerate(sites):
            settings = {"source": {"type": "simulated", "speed": speed}, "model": {"backend": "cpu"}}
            config = Config.model_validate(
                {"site": site, "mqtt": mqtt, "state_dir": folder / site, **settings}
            )
            source = EndlessVisits(number) if room_count else open_source(config)
            runs.append(stack.enter_context(running_daemon(config, source)))
        ended, _ = wait(runs, return_when=FIRST_COMPLETED)
    console.print("\nThe visit is over. `radard demo --rooms 6` keeps a ward running.", soft_wrap=True)
    return all(run.result() for run in ended)


def _introduce(console: Console, mqtt: MqttConfig, address: str, room_count: int | None) -> None:
    story = (
        "Simulated bathrooms, until you press Ctrl-C. Somebody falls in flat-1 about every five minutes."
        if room_count
        else "A simulated visit of about 50 s: somebody washes, slips, lies on the floor and gets up."
    )
    console.print(
        f"{story}\nThe daemon, the model and MQTT are real. The dashboard's earlier days are invented.\n\n"
        f"[bold]Dashboard:[/] {address}\n[bold]Broker:[/]    {mqtt.host}:{mqtt.port}\n\n"
        "What a subscriber to radard/# receives:",
        soft_wrap=True,
    )


@contextmanager
def _dashboard(mqtt: MqttConfig, folder: Path, sites: list[str], port: int) -> Iterator[str]:
    with closing(Journal(Database(folder))) as journal:
        for site in sites:
            invent_past(journal, site, INVENTED_DAYS, home_zone(None))
    config = Config.model_validate({"mqtt": mqtt, "state_dir": folder, "dashboard": {"port": port}})
    with serving(config) as address:
        yield address


@contextmanager
def _subscribed(mqtt: MqttConfig, view: View) -> Iterator[None]:
    topics = [(site_topic("+", topic), 1) for topic in DELIVERY if topic != "command"]
    ready = threading.Event()
    client = build_client(mqtt)
    client.on_subscribe = lambda *_: ready.set()
    client.on_message = lambda _client, _data, message: view.on_message(message.topic, bytes(message.payload))
    client.connect(mqtt.host, mqtt.port)
    client.subscribe(topics)
    client.loop_start()
    try:
        ready.wait(SUBSCRIBE_WAIT_S)
        yield
    finally:
        client.disconnect()
        client.loop_stop()
