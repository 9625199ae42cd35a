"""What a pilot adds to the pages, in headless Chromium."""

import csv
import io
import time

import pytest

pytest.importorskip("tzlocal")

from radard.mqtt.topics import rfc3339
from tests.support.dashboard import room_on, wait_for_room
from tests.support.page import expect, expect_sound, tile_of


@pytest.fixture
def room(subscriber, client, page):
    room = room_on(subscriber).start()
    wait_for_room(client)
    page.goto(str(client.base_url))
    page.keyboard.press("Shift+a")  # lets it sound
    return room


def test_a_pulled_cord_and_a_broken_one_both_sound(room, page):
    room.say("health", problems=[{"kind": "pull_cord", "detail": "can't be read"}])
    expect(tile_of(page, "flat-1")).to_contain_text("Pull cord not working")
    expect_sound(page, True)
    room.say("health")
    expect_sound(page, False)
    room.fall(type_="CALL")
    expect(page.locator(".tile.high.unanswered")).to_contain_text("Calling for help")
    expect_sound(page, True)


def test_shadow_mode_is_plain_to_see_and_its_alarms_take_outcomes_afterwards(room, page):
    shadow, silent = {"until": rfc3339(time.time() + 3600)}, {"staged": True, "shadow": True}
    room.state(room.entry(**silent), shadow=shadow)
    expect(page.locator("#unprotected")).to_contain_text("1 room is in shadow mode, and not protected")
    expect(tile_of(page, "flat-1")).to_contain_text("Shadow mode: nobody is called")
    expect_sound(page, False)
    closures = [{"incident": name, "type": "LYD", "resolved": False, **silent} for name in ("fall", "later")]
    room.state(closures=closures, shadow=shadow)
    expect(tile_of(page, "flat-1")).to_contain_text("and 1 more")
    expect(tile_of(page, "flat-1")).to_contain_text("Not protected")
    tile_of(page, "flat-1").get_by_role("link").click()
    unasked = page.locator("#incidents").get_by_role("button", name="What happened?")
    expect(unasked).to_have_count(2)
    unasked.last.click()
    page.get_by_label("No fall").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#incidents tr", has_text="No fall")).to_contain_text("Fall (shadow)")
    expect(unasked).to_have_count(1)
    page.get_by_role("button", name="Report a missed fall").click()
    expect(page.get_by_text("This room’s alarms are silent")).to_be_visible()


def test_a_carer_reports_a_missed_fall_and_is_told_of_its_clip(room, page, subscriber):
    room.state(epoch="a", seq=1)
    tile_of(page, "flat-1").get_by_role("link").click()
    page.get_by_role("button", name="Report a missed fall").click()
    when, confirm = (
        page.get_by_label("When did they fall"),
        page.get_by_role("button", name="Report the fall"),
    )
    now = when.input_value()
    page.get_by_label("What you found").fill("<b>By the basin</b>")
    when.fill("2099-01-01T10:00")
    confirm.click()
    expect(page.locator("#missed-dialog .error")).to_contain_text("within the last 90 days")
    when.fill(now)
    confirm.click()
    expect(page.locator("#report h1")).to_have_text("Incident report: Missed fall")
    expect(page.locator("#report .facts")).to_contain_text("<b>By the basin</b>")
    command = subscriber.wait_for("command")
    assert command["command"] == "missed_fall" and command["at"].startswith(now)
    room.say("reply", command="missed_fall", incident=command["incident"], accepted=True, detail="it is kept")
    expect(page.locator("#report .facts")).to_contain_text("It is kept")
    page.locator("#report .back").click()
    expect(page.locator("#incidents tr", has_text="Missed fall")).to_contain_text("Nobody was called")
    expect_sound(page, False)


def test_the_pilots_report_is_shown_printed_and_exported(room, page, client):
    origin = {"version": "=1+1", "model": "<i>m</i>", "settings": {}}
    for incident, outcome in [("a", "fall"), ("b", "no_fall"), ("c", None)]:
        room.alarm(
            incident=incident, raised_by={**origin, "settings": {"alerts.confirm_s": int(not outcome)}}
        )
        wait_for_room(client, lambda view: view["incidents"])
        answer = {"site": "flat-1", "incident": incident, "command": "resolve", "outcome": outcome}
        client.post("/api/command", json=answer).raise_for_status()
    missed = {"site": "flat-1", "command": "missed_fall", "at": rfc3339(time.time() - 7200)}
    assert client.post("/api/command", json={**missed, "at": "yesterday"}).status_code == 400
    client.post("/api/command", json=missed).raise_for_status()
    page.get_by_role("link", name="Devices and records").click()
    page.get_by_role("link", name="Pilot report").click()
    report = page.locator("#pilot-body")
    for words in ("1 of 2", "1.3% to 98.7%", "No outcome is recorded for 1 alarm", "<i>m</i>", "0 → 1"):
        expect(report).to_contain_text(words)
    exported = client.get(page.locator("#pilot-csv").get_attribute("href")).content.decode("utf-8-sig")
    names = "room", "falls_missed", "sensitivity_high", "false_alarms", "no_outcome", "changes", "versions"
    assert [tuple(map(row.get, names)) for row in csv.DictReader(io.StringIO(exported))] == [
        (name, "1", "0.9874", "1", "1", "1", "'=1+1") for name in ("flat-1", "All rooms")
    ]
    page.emulate_media(media="print")
    expect(page.locator("#print-pilot")).to_be_hidden()
    expect(page.get_by_text("How it is counted")).to_be_visible()
    page.emulate_media(media="screen")
    page.locator("[name=last_day]").fill("2020-01-01")
    expect(report).to_contain_text("No falls")
    page.locator("[name=first_day]").fill("2021-01-01")
    expect(page.locator("#pilot > .error")).to_have_text("The first day lies after the last.")
