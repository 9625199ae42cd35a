"""The room view, the incident report and the devices in headless Chromium."""

import csv
import re
from contextlib import closing

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.clock import home_zone
from radard.dashboard.database import Database
from radard.dashboard.journal import Journal
from radard.demo.past import invent_past
from tests.support.dashboard import dashboard, room_on, wait_for_room
from tests.support.page import PHONE, expect, tile_of

OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


def test_charts_give_their_values_and_back_and_reload_keep_the_place(broker, subscriber, page, tmp_path):
    with closing(Journal(Database(tmp_path))) as journal:
        invent_past(journal, "flat-24", 20, home_zone("UTC"))
    for number in range(1, 25):
        room_on(subscriber, f"flat-{number}").start()
    page.set_viewport_size(PHONE)
    with dashboard(broker.config, tmp_path) as client:
        wait_for_room(client, lambda _room: True, site="flat-23")
        page.goto(str(client.base_url))
        page.keyboard.press("a")
        expect(page.locator(".tile")).to_have_count(24)
        link = tile_of(page, "flat-24").get_by_role("link")
        link.tap()

        visits = page.locator(".trend").first
        visits.locator(".chart span").nth(-17).tap()
        expect(visits.locator(".readout")).to_contain_text("unwatched")
        page.keyboard.press("End")
        page.keyboard.press("ArrowLeft")
        yesterday = client.get("/api/history?site=flat-24").json()["metrics"][0]["figures"][-2][0]
        expect(visits.locator(".readout")).to_contain_text(f": {yesterday}")

        page.select_option("#period", "90")
        expect(visits.locator(".chart span")).to_have_count(90)
        page.locator(".trend").nth(5).scroll_into_view_if_needed()
        page.reload()
        expect(visits.locator(".chart span")).to_have_count(90)
        expect(page.locator(".trend").nth(5)).to_be_in_viewport()
        page.go_back()
        expect(link).to_be_in_viewport()
        expect(link).to_be_focused()


def test_a_short_outage_is_marked_and_only_a_removable_room_offers_removal(
    broker, subscriber, page, tmp_path
):
    with dashboard(broker.config, tmp_path, rooms=["flat-1"], names={"flat-1": "Mrs Ito"}) as client:
        listed, stray = (room_on(subscriber, site).start() for site in ("flat-1", "flat-2"))
        wait_for_room(client, site="flat-2")
        page.goto(f"{client.base_url}#room=flat-1")
        expect(page.get_by_role("heading", name="Mrs Ito", level=1)).to_be_visible()
        listed.raw("availability", b"offline")
        wait_for_room(client, lambda room: not room["watched"])
        page.wait_for_timeout(2500)
        listed.start()
        expect(page.locator(".entries .gap").first).to_contain_text(re.compile(r"Unwatched for \d+ s"))

        for room, is_offered in ((listed, False), (stray, True)):
            room.raw("availability", b"offline")
            page.goto(f"{client.base_url}#room={room.site}")
            expect(tile_of(page, room.site)).to_contain_text("Offline")
            page.get_by_role("button", name="Erase history").press("Enter")
            expect(page.get_by_label("Also remove the room")).to_be_visible(visible=is_offered)
            page.keyboard.press("Escape")


def test_the_report_explains_a_fall_and_takes_its_outcome_afterwards(subscriber, client, page):
    room = room_on(subscriber).start()
    room.say("health", room={"x_m": [-1, 1.5], "y_m": [0, 3]})
    trace = [[-30, 1.1], [-20, None], [-10, 1.0], [-9, 0.25], [0, 0.2]]
    room.alarm(evidence={"x_m": -0.5, "y_m": 2.0, "trace": trace})
    room.state(room.entry())
    page.set_viewport_size(PHONE)
    page.goto(str(client.base_url))
    page.get_by_role("link", name="Details").click()
    report = page.locator("#report-body")
    expect(report).to_contain_text("2.0 m out from the sensor’s wall, 0.5 m to its left")
    expect(report).to_contain_text("The room is 2.5 by 3.0 m")
    report.get_by_role("slider").tap(position={"x": 1, "y": 50})
    expect(report).to_contain_text("30.0 s before: 1.10 m")
    page.keyboard.press("ArrowRight")
    expect(report).to_contain_text("20.0 s before: not measured")
    assert not page.evaluate(OVERFLOWS)

    room.alarm("GTU")
    room.state(room.entry(active=False))
    page.get_by_role("button", name="Acknowledge: Was on the floor").press("Enter")
    subscriber.wait_for("command")
    room.state()
    page.get_by_role("button", name="Record the outcome").click()
    page.get_by_label("A real fall").check()
    page.get_by_label("Note").fill("<b>Wet floor</b>")
    page.get_by_role("button", name="Save").press("Enter")
    expect(report.locator("dl")).to_contain_text("OutcomeA real fallNote<b>Wet floor</b>")
    page.emulate_media(media="print")
    expect(page.get_by_role("button")).to_have_count(0)
    expect(report.get_by_role("img", name="out from")).to_be_visible()


def test_two_carers_write_one_fall_up_and_an_erasure_reaches_the_other_screen(subscriber, client, page):
    room = room_on(subscriber).start()
    room.alarm("NO_MOVEMENT", evidence={"duration_s": 600})
    room.state(room.entry(type_="NO_MOVEMENT", acknowledged=True, acknowledged_by="Cy"))
    room.state(closures=[{"incident": "fall", "by": "Cy", "resolved": False}])
    page.goto(str(client.base_url))
    page.get_by_role("button", name="What happened?").click()
    dialog, report = page.get_by_role("dialog"), page.locator("#report-body")
    dialog.get_by_label("No fall").check()
    dialog.get_by_label("Note").fill("Asleep")
    other = {"site": "flat-1", "incident": "fall", "command": "resolve", "outcome": "fall", "note": "Dizzy"}
    client.post("/api/command", json=other).raise_for_status()
    dialog.get_by_role("button", name="Save").press("Enter")
    expect(dialog).to_contain_text("has just recorded: A real fall, “Dizzy”")
    dialog.get_by_role("button", name="Save").press("Enter")
    expect(dialog).to_be_hidden()
    expect(page.get_by_role("button", name="What happened?")).to_be_hidden()

    page.goto(f"{client.base_url}#room=flat-1&incident=fall")
    for words in ("Who cameCy", "no movement but breathing, for 10 min", "NoteDizzy Asleep", "Cy, over MQTT"):
        expect(report).to_contain_text(words)
    page.get_by_role("button", name="Change the outcome").click()
    dialog.get_by_label("I can’t say").check()
    dialog.get_by_label("Note").clear()
    dialog.get_by_role("button", name="Save").press("Enter")
    expect(report).to_contain_text(re.compile("OutcomeNot recorded.*NoteNone.*Dizzy"))

    client.post("/api/erase", json={"site": "flat-1"}).raise_for_status()
    expect(page.locator("#report")).to_contain_text("no such incident")
    expect(page.locator("body")).not_to_contain_text("Dizzy")


def test_the_devices_page_shows_up_an_uncalibrated_room_and_exports_all_rooms(subscriber, client, page):
    for site, source in (("flat-1", "calibrated"), ("flat-2", "typed")):
        room = room_on(subscriber, site).start()
        mounting = {"height_m": 1.4, "tilt_deg": 10, "turn_deg": 0, "offsets_deg": [], "source": source}
        room.say("health", version="0.2.0", frame_rate_hz=19.96, noise_counts=3.21, mounting=mounting)
        room.state(room.entry(acknowledged=True))
    wait_for_room(client, lambda view: view["incidents"], site="flat-2")
    page.set_viewport_size(PHONE)
    page.goto(str(client.base_url))
    page.get_by_role("link", name="Devices").click()
    expect(page.locator("#devices-summary")).to_have_text("2 devices · 1 to look at")
    for words in ("0.2.0", "20.0 Hz", "3.2 counts", "1.40 m high", "Not calibrated"):
        expect(page.locator("#device-table tbody tr").first).to_contain_text(words)
    assert not page.evaluate(OVERFLOWS)
    with page.expect_download() as download:
        page.get_by_role("link", name="Incidents (CSV)").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [(row["room"], row["end_seen"]) for row in rows] == [("flat-1", ""), ("flat-2", "")]

    restless, early = (room_on(subscriber, site).start() for site in ("flat-3", "flat-4"))
    for _ in range(3):
        restless.raw("availability", b"offline")
        restless.start()
    early.say("health", ts="2001-01-01T00:00:00Z")
    wait_for_room(client, lambda view: view["clock_wrong"], site="flat-4")
    page.reload()
    states = ["▲ Keeps dropping out", "▲ Its clock is wrong", "Watching", "Watching"]
    expect(page.locator("#device-table [data-title=State]")).to_have_text(states)
