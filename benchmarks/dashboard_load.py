"""Loads the dashboard on loopback: alarm to page with many rooms, and a room's page with a long history.

Run it from the repository's root, as `python -m benchmarks.dashboard_load`. Needs mosquitto and chromium.
"""

import random
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import click
import numpy as np
import psutil

from benchmarks.figures import against, record
from radard.dashboard.clock import home_zone
from radard.dashboard.database import Database
from radard.dashboard.journal import Journal
from radard.demo.past import invent_past
from radard.mqtt.client import build_client
from radard.mqtt.topics import DELIVERY, site_topic
from radard.recordings.labels import LABELS
from tests.support.broker import Broker, wait_until
from tests.support.dashboard import Room, chromium, dashboard_process

TARGET_S = 1.0
ALARMS_PER_S = 7
ALARM_LASTS_S = 3
PROBABILITIES = dict.fromkeys(LABELS, 0.0769)
# Every room is busy all the time: seconds between messages, and the message.
ROUTINE = (
    (0.4, lambda room: room.say("activity", label="WALK", confidence=0.9, probabilities=PROBABILITIES)),
    (10, lambda room: room.say("health", frame_rate_hz=20, model={"trained_on": "simulated"})),
    (20, lambda room: room.episode("WALK", 20)),
    (120, lambda room: room.say("presence", present=True)),
)
# A timer set inside an animation frame runs once that frame has been drawn.
NOTE_WHEN_DRAWN = """
window.drawnAt = {};
new MutationObserver(() => {
  const shown = [...document.querySelectorAll("[data-incident], .trend")];
  const ids = shown.map((e) => e.dataset.incident ?? "trends");
  requestAnimationFrame(() => setTimeout(() => ids.forEach((id) => (drawnAt[id] ??= Date.now() / 1000))));
}).observe(document, { childList: true, subtree: true });
"""
WHEN_TRENDS_ARE_DRAWN = "new Promise((done) => setInterval(() => drawnAt.trends && done(drawnAt.trends), 50))"
WINDOW_OPENS_S = 2  # a new browser window keeps Chromium busy for a moment, whatever it shows


def connected_room(broker, site):
    """With a connection of its own, as in a real home."""
    client = build_client(broker.config)
    client.connect(broker.config.host, broker.port, keepalive=0)

    def send(site, topic, payload, _retained):
        client.loop_read()
        client.publish(site_topic(site, topic), payload, *DELIVERY[topic])

    return Room(site, send).start()


def publish(rooms, duration_s):
    """Gives when each alarm was sent, and the messages a second."""
    rng, sent_at = random.Random(0), {}
    events = [
        (at_s, partial(send, room))
        for room in rooms
        for period_s, send in ROUTINE
        for at_s in np.arange(rng.uniform(0, period_s), duration_s, period_s)
    ]

    def fall(room, incident):
        sent_at[incident] = time.time()
        room.fall(incident=incident)

    for number in range(int(duration_s * ALARMS_PER_S)):
        room, at_s = rooms[number % len(rooms)], rng.uniform(0, duration_s)
        events += [(at_s, partial(fall, room, f"fall-{number}")), (at_s + ALARM_LASTS_S, room.state)]
    start_s = time.time()
    for at_s, send in sorted(events, key=lambda event: event[0]):
        if (early_s := start_s + at_s - time.time()) > 0.005:
            time.sleep(early_s)
        send()
        if at_s < duration_s:
            took_s = time.time() - start_s
    return sent_at, sum(at_s < duration_s for at_s, _ in events) / took_s


def alarm_to_page(browser, folder, room_count, duration_s):
    with Broker(folder) as broker, dashboard_process(broker, folder) as (process, client):
        rooms = [connected_room(broker, f"flat-{number}") for number in range(room_count)]
        wait_until(lambda: sum(room["watched"] for room in client.get("/api/rooms").json()) == room_count)
        with browser.new_page(viewport={"width": 1920, "height": 1080}) as page:
            page.add_init_script(NOTE_WHEN_DRAWN)
            page.goto(str(client.base_url))
            page.locator(".tile").nth(room_count - 1).wait_for()
            time.sleep(WINDOW_OPENS_S)
            server = psutil.Process(process.pid)
            server.cpu_percent()
            sent_at, rate = publish(rooms, duration_s)
            cpu_percent, drawn_at = server.cpu_percent(), page.evaluate("drawnAt")
        delays_s = [drawn_at.get(incident, np.inf) - at_s for incident, at_s in sent_at.items()]
        p50_s, p99_s = np.percentile(delays_s, [50, 99], method="higher")
        return {
            "Load": f"{room_count} rooms, {rate:.0f} messages a second for {duration_s} s",
            "The dashboard": f"{cpu_percent:.0f}% of a core, {server.memory_info().rss / 1e6:.0f} MB",
            "Alarms drawn": f"{np.isfinite(delays_s).sum()} of {len(delays_s)}",
            "Alarm to page, p50 and p99": against(
                f"{p50_s:.2f} and {p99_s:.2f} s", f"{TARGET_S:g} s", p99_s < TARGET_S
            ),
        }


def room_page(browser, folder, room_count, days):
    sites, database = [f"flat-{number}" for number in range(room_count)], Database(folder)
    with closing(Journal(database)) as journal:
        for site in sites:
            invent_past(journal, site, days, home_zone(None))
    with database.transaction() as connection:
        (episodes,) = connection.execute("SELECT count(*) FROM episodes").fetchone()
    settings = f"{{history_days: {days}, silent_after_s: 3600}}"
    with Broker(folder) as broker, dashboard_process(broker, folder, settings) as (_, client):
        loads_s = np.array([load_room(browser, client.base_url, site, days) for site in sites[:10]])
        exports_s = [seconds_to_export(client, **query) for query in ({"site": sites[0]}, {})]
    megabytes, (first_s, year_s) = database.path.stat().st_size / 1e6, loads_s.max(axis=0)
    return {
        "History": f"{room_count} rooms, {days} days, {episodes:,} episodes, {megabytes:.0f} MB",
        "A room's page, and its year, at worst": against(
            f"{first_s:.2f} and {year_s:.2f} s", f"{TARGET_S:g} s", loads_s.max() < TARGET_S
        ),
        "Export of the episodes of one room, and of all": "{:.2f} and {:.1f} s".format(*exports_s),
    }


def seconds_to_export(client, **query):
    start_s = time.monotonic()
    client.get("/api/export", params={"table": "episodes", **query}, timeout=300).raise_for_status()
    return time.monotonic() - start_s


def load_room(browser, address, site, days):
    with browser.new_page() as page:
        page.add_init_script(NOTE_WHEN_DRAWN)
        time.sleep(WINDOW_OPENS_S)

        def seconds_to_draw(action):
            start_s = time.time()
            action()
            return page.evaluate(WHEN_TRENDS_ARE_DRAWN) - start_s

        first_s = seconds_to_draw(lambda: page.goto(f"{address}#room={site}"))
        page.evaluate("document.querySelector('#trends').replaceChildren(); drawnAt = {}")
        return first_s, seconds_to_draw(lambda: page.select_option("#period", str(days)))


@click.command()
@click.option("--rooms", default=500, show_default=True)
@click.option("--seconds", default=30, show_default=True)
def main(rooms, seconds):
    with tempfile.TemporaryDirectory() as live, tempfile.TemporaryDirectory() as past, chromium() as browser:
        live_figures = alarm_to_page(browser, Path(live), rooms, seconds)
        record("dashboard", {**live_figures, **room_page(browser, Path(past), 50, 365)})


if __name__ == "__main__":
    main()
