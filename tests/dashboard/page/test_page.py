"""The whole page in headless Chromium: from a room and back, its own problems, and logging in."""

import re

import pytest

pytest.importorskip("tzlocal")

from radard.config import Config
from radard.dashboard.database import Database
from radard.dashboard.logins import Logins
from radard.demo.rooms import running_daemon
from radard.sim.scenes.scene import make_scene
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import needs_mosquitto, wait_until
from tests.support.dashboard import dashboard, room_on, wait_for_room
from tests.support.page import expect, expect_sound, tab_to
from tests.support.webhook import webhook

MARKUP = "<img src=x onerror=alert(1)>"
HIDE_THE_TAB = """
Object.defineProperty(document, "hidden", { value: true });
document.dispatchEvent(new Event("visibilitychange"));
"""


@needs_mosquitto
def test_a_simulated_fall_goes_from_the_daemon_to_the_page_and_back(
    broker, subscriber, client, page, tmp_path
):
    source = {"type": "simulated", "speed": 4}
    config = Config.model_validate(
        {
            "site": "flat-1",
            "source": source,
            "model": {"backend": "cpu"},
            "mqtt": broker.config,
            "state_dir": tmp_path,
        }
    )
    page.goto(str(client.base_url))
    stays_down = make_scene("demo", 0, 0, site=demo_scene().site, duration_s=240)
    with running_daemon(config, SimulatedSource(stays_down)):
        tile = page.locator("[data-site=flat-1]")
        expect(tile).to_contain_text("Person on the floor", timeout=60_000)
        expect_sound(page, True)
        tile.get_by_role("button", name="Acknowledge").click()
        state = subscriber.wait_for("state", lambda state: any(e["acknowledged"] for e in state["incidents"]))
        (incident,) = state["incidents"]
        assert incident["incident"] == subscriber.wait_for("alarm")["incident"]
        assert (incident["type"], incident["active"], incident["acknowledged_by"]) == (
            "LYD",
            True,
            "dashboard",
        )
        expect(tile).to_contain_text("Acknowledged by dashboard")
        expect_sound(page, False)

        tile.get_by_role("link", name="flat-1").click()
        expect(page.locator("#provenance")).to_contain_text(
            "Labels come from a model trained only on simulation"
        )
        page.get_by_role("button", name="Resolve").press("Enter")
        page.get_by_label("A test").check()
        page.keyboard.press("Enter")
        expect(page.locator("#incidents")).to_contain_text("A test")
        subscriber.wait_for("state", lambda later: later["t"] > state["t"] and not later["incidents"])


def test_by_keyboard_and_only_the_room_confirms(subscriber, client, page):
    room, other = (room_on(subscriber, site).start(present=True) for site in ("flat-2", "flat-1"))
    room.fall()
    page.goto(str(client.base_url))
    tile = page.locator("[data-site=flat-2]")
    acknowledge = tile.get_by_role("button", name="Acknowledge")
    tab_to(page, acknowledge)
    page.keyboard.press("Enter")
    assert subscriber.wait_for("command")["incident"] == "fall"
    expect(tile).to_contain_text("Waiting for the room to confirm")
    expect(tile).to_contain_text("Not acknowledged")
    expect(acknowledge).to_be_focused()

    other.fall()
    room.state(room.entry(acknowledged=True))
    expect(page.locator(".tile h3")).to_have_text(["flat-1", "flat-2"])
    expect(tile.get_by_role("link", name="flat-2")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="flat-2", level=1)).to_be_focused()
    expect(page.locator("#out-of-sight")).to_contain_text("flat-1: Person on the floor")

    room.say("presence", present=False)
    expect(tile).to_contain_text("Empty")
    expect(page.locator("#timeline")).to_contain_text("Visit")
    tab_to(page, page.get_by_role("link", name="Incidents (CSV)"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert '"Fall"' in download.value.path().read_text()
    tab_to(page, page.get_by_role("button", name="Erase history"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("button", name="Erase for good"))
    page.keyboard.press("Enter")
    expect(page.locator("#timeline")).not_to_contain_text("Visit")


def test_every_problem_shows_in_words_and_sounds(broker, subscriber, page, tmp_path):
    room = room_on(subscriber).start()
    with dashboard(broker.config, tmp_path, rooms=["flat-9"]) as client:
        page.goto(str(client.base_url))
        tile = page.locator("[data-site=flat-1]")
        expect(page.locator("#banners")).to_contain_text("No phone or webhook is set")
        expect(page.locator("[data-site=flat-9]")).to_contain_text("Never heard from")
        expect_sound(page, True)
        page.get_by_role("button", name="Acknowledge").press("Enter")
        expect_sound(page, False)

        room.fall(staged=True)
        expect(tile).to_contain_text("Staged for maintenance")
        expect_sound(page, False)

        room.state(room.entry("fault", "SENSOR_FAULT"))
        expect(tile).to_contain_text("Sensor fault")
        expect_sound(page, True)
        page.get_by_role("button", name="Mute").click()
        expect_sound(page, False)
        room.raw("availability", b"offline")
        expect(tile).to_contain_text("Offline")
        expect_sound(page, True)

        room.start()
        room.state(closures=[{"incident": "fault"}])
        expect(tile).to_contain_text("Empty")
        expect_sound(page, False)
    expect(page.locator("#banners")).to_contain_text("This screen has lost its connection")
    expect(tile).to_contain_text("Not known")
    expect_sound(page, True)

    with dashboard(broker.config, tmp_path, port=client.base_url.port) as client:
        wait_for_room(client, lambda view: room.say("health") or view["watched"])
        expect(tile).to_contain_text("Empty")
        expect_sound(page, False)
        broker.kill()
        expect(page.locator("#banners")).to_contain_text("No connection to the rooms")
        expect(tile).to_contain_text("Not known")
        expect_sound(page, True)


def test_a_connection_that_goes_quiet_counts_as_lost(client, page):
    page.route_web_socket("**/api/feed", lambda _socket: None)
    page.clock.install()
    page.goto(str(client.base_url))
    page.wait_for_load_state("networkidle")
    page.clock.run_for(7000)
    expect(page.locator("#banners")).to_contain_text("This screen has lost its connection")


def test_blocked_sound_is_announced_until_a_press(client, page):
    # Playwright's own look at a page counts as a press, so the page reports what it showed before.
    with page.expect_console_message(lambda message: "Sound is off" in message.text):
        page.add_init_script("setInterval(() => console.log(document.body.innerText), 100)")
        page.goto(str(client.base_url))
    page.keyboard.press("a")
    expect(page.locator("#banners")).not_to_contain_text("Sound is off")


def test_text_from_mqtt_stays_text_and_fits_a_phone(subscriber, client, page):
    room = room_on(subscriber, MARKUP).start(present=True)
    wait_for_room(client, site=MARKUP)
    room.state(room.entry(MARKUP, MARKUP, acknowledged=True, acknowledged_by="W" * 100))
    room.say("health", model={"trained_on": MARKUP}, problems=[{"kind": "x", "detail": MARKUP}])
    room.episode(MARKUP, 5)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(str(client.base_url))
    overflows = "document.documentElement.scrollWidth > innerWidth"
    expect(page.locator(".headline")).to_have_text(MARKUP)
    assert not page.evaluate(overflows)
    page.get_by_role("link", name=MARKUP).click()
    for part in ("h1", "#provenance", "#notices", "#timeline", "#incidents"):
        expect(page.locator(f"#room {part}")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert not page.evaluate(overflows)


def test_logging_in_and_out(broker, subscriber, page, tmp_path):
    Logins(Database(tmp_path)).set_password("Ann", "correct horse")
    room = room_on(subscriber).start()
    with dashboard(broker.config, tmp_path) as client:
        page.goto(str(client.base_url))
        page.get_by_label("Name", exact=True).fill("Ann")
        for password, shown in [("wrong", "Wrong name or password"), ("correct horse", "flat-1")]:
            page.get_by_label("Password").fill(password)
            page.keyboard.press("Enter")
            expect(page.get_by_text(shown)).to_be_visible()
        page.route("**/api/logout", lambda route: route.abort(), times=1)
        page.get_by_role("button", name="Log out Ann").click()
        expect(page.locator("#toast")).to_contain_text("You are still logged in")
        page.get_by_role("button", name="Log out Ann").click()
        expect(page.get_by_label("Password")).to_be_visible()
        expect(page.get_by_text("flat-1")).to_have_count(0)

        room.fall()
        page.get_by_label("Name", exact=True).fill("Ann")
        page.get_by_label("Password").fill("correct horse")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Details").click()
        page.get_by_role("button", name="Resolve").press("Enter")
        page.get_by_label("Note").fill("Bruised")
        Logins(Database(tmp_path)).remove("Ann")
        expect(page.locator("#banners")).to_contain_text("This screen is logged out")
        expect(page.locator("body")).not_to_contain_text(re.compile("flat-1|on the floor"))
        expect(page.get_by_label("Note")).to_have_value("")
        expect(page).not_to_have_url(re.compile("flat-1"))
        expect_sound(page, True)


def test_gaps_in_paging_are_on_show(broker, subscriber, page, tmp_path):
    room_on(subscriber).start()
    with webhook() as service:
        notify = [{"url": service.url("json"), "rooms": ["<b>Flat-1"]}]
        with dashboard(broker.config, tmp_path, notify=notify) as client:
            page.goto(str(client.base_url))
            expect(page.locator("[data-site=flat-1]")).to_contain_text("A fall here would page nobody")
            expect(page.locator("#banners")).to_contain_text("dashboard.notify names <b>Flat-1.")
            expect(page.locator("#banners")).to_contain_text("A power cut here would page nobody")


def test_a_topic_that_could_be_guessed_is_on_show_and_a_hidden_tab_holds_back_no_page(
    broker, subscriber, page, tmp_path, monkeypatch
):
    monkeypatch.setattr("radard.dashboard.open_topics.PUBLIC_HOST", "127.0.0.1")
    room = room_on(subscriber).start()
    with webhook() as ntfy:
        notify = [{"name": "Ben", "url": ntfy.url("ntfy") + "family"}]
        with dashboard(broker.config, tmp_path, notify=notify) as client, page.expect_websocket() as feed:
            page.goto(str(client.base_url))
            expect(page.locator("#banners")).to_contain_text(
                "Strangers could read the pages. Give Ben a long"
            )
            page.keyboard.press("a")
            expect(page.locator("#banners")).not_to_contain_text("Sound is off")
            with feed.value.expect_event("framesent", lambda frame: frame == '{"attended":false}'):
                page.evaluate(HIDE_THE_TAB)
            room.fall()
            (sent,) = wait_until(lambda: ntfy.accepted)
    assert sent["title"] == "flat-1: Person on the floor"
    assert "X-Actions" not in ntfy.headers[0]
