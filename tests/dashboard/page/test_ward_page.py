"""The ward view in headless Chromium: presses, sound, focus and a phone's screen."""

import pytest

pytest.importorskip("starlette")

from tests.support.dashboard import room_on, wait_for_room
from tests.support.page import PHONE, expect, expect_sound, middle, tile_of


def open_ward(page, client, subscriber, count):
    rooms = [room_on(subscriber, f"flat-{number + 1}").start() for number in range(count)]
    wait_for_room(client, site=rooms[-1].site)
    page.clock.install()
    page.goto(str(client.base_url))
    page.keyboard.press("Shift+a")  # lets it sound
    expect(page.locator(".tile")).to_have_count(count)
    return rooms


def stop_the_clock(page):
    """So that a loaded machine makes no tap late. Only `draw` moves it on."""
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1.5)


def draw_until(page, locator):
    while not locator.count():
        page.wait_for_timeout(50)
        page.clock.run_for(17)


def test_a_tap_never_lands_on_a_room_that_slid_under_the_finger(subscriber, client, page):
    first, second = open_ward(page, client, subscriber, 2)
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.post_data_json))
    first.fall()
    second.fall()
    acknowledge = page.get_by_role("button", name="Acknowledge")
    expect(acknowledge).to_have_count(2)
    stop_the_clock(page)
    spot = middle(acknowledge.first)

    # The tile keeps its place after a press, so a second tap meets nothing.
    page.touchscreen.tap(*spot)
    first.state(first.entry(acknowledged=True))
    draw_until(page, page.get_by_text("✓ Acknowledged"))
    page.clock.run_for(1500)
    page.touchscreen.tap(*spot)
    expect(page.locator(".tile h3")).to_have_text(["flat-1", "flat-2"])

    # When it does give way, its successor takes no tap at first.
    while page.locator(".tile h3").first.inner_text() == "flat-1":
        page.clock.run_for(250)
    page.touchscreen.tap(*spot)
    expect(page.locator("#toast")).to_contain_text("had just moved")
    assert [body["site"] for body in posted] == ["flat-1"]
    page.clock.run_for(1100)
    with page.expect_request("**/api/command"):
        page.touchscreen.tap(*spot)
    assert [body["site"] for body in posted] == ["flat-1", "flat-2"]


def test_resolving_asks_what_was_found_and_keeps_the_note_through_a_failure(subscriber, client, page):
    room, other = open_ward(page, client, subscriber, 2)
    room.fall()
    page.get_by_role("button", name="Resolve").dblclick()
    dialog = page.get_by_role("dialog", name="flat-1: Fall")
    other.fall()
    expect(dialog.locator("#out-of-sight")).to_contain_text("flat-2: Person on the floor")
    assert subscriber.payloads("command") == []

    dialog.get_by_label("No fall").check()
    dialog.get_by_label("Note").fill("Looking for an earring")
    page.route("**/api/command", lambda route: route.abort(), times=1)
    dialog.get_by_role("button", name="Resolve").press("Enter")
    expect(dialog).to_contain_text("did not answer")
    dialog.get_by_role("button", name="Resolve").press("Enter")
    expect(dialog).to_be_hidden()
    assert subscriber.wait_for("command")["command"] == "resolve"
    room.state()
    wait_for_room(client, lambda view: not view["incidents"])
    report = client.get("/api/incident", params={"site": "flat-1", "incident": "fall"}).json()
    assert (report["outcome"], report["note"]) == ("no_fall", "Looking for an earring")


def test_a_carer_can_answer_for_a_room_that_cannot(subscriber, client, page):
    offline, wiped = open_ward(page, client, subscriber, 2)
    offline.fall()
    offline.raw("availability", b"offline")
    wiped.fall()
    wiped.state()
    expect(tile_of(page, "flat-1")).to_contain_text("Offline")
    expect(tile_of(page, "flat-2")).to_contain_text("lost track of this alarm")

    page.get_by_role("button", name="Acknowledge: Person on the floor, flat-1").press("Enter")
    expect(tile_of(page, "flat-1")).to_contain_text("It will be told when it returns")
    expect(tile_of(page, "flat-1")).to_contain_class("unanswered")  # being offline still sounds
    page.get_by_role("button", name="Acknowledge: Offline").press("Enter")
    expect(tile_of(page, "flat-1")).to_contain_class("answered")

    tile_of(page, "flat-2").get_by_role("button", name="Resolve").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("closed here, on your word")
    page.get_by_label("I can’t say").check()
    page.keyboard.press("Enter")
    expect(tile_of(page, "flat-2")).not_to_contain_text("floor")
    expect(tile_of(page, "flat-2").get_by_role("link")).to_be_focused()
    expect_sound(page, False)


def test_on_a_phone_what_sounds_is_always_on_the_screen(subscriber, client, page):
    page.set_viewport_size(PHONE)
    *fallen, last = open_ward(page, client, subscriber, 4)
    for room in fallen:
        room.state(room.entry(acknowledged=True))
    last.raw("availability", b"offline")
    pointer = page.locator("#out-of-sight")
    expect(page.get_by_text("✓ Acknowledged")).to_have_count(3)
    expect(pointer).to_contain_text("flat-4: Offline")
    expect(pointer).to_be_in_viewport(ratio=1)
    pointer.get_by_role("button").tap()
    expect(page.get_by_role("button", name="Acknowledge")).to_be_in_viewport(ratio=1)
    expect(pointer).to_be_hidden()


def test_mute_does_not_cover_a_fault_that_returns(subscriber, client, page):
    (room,) = open_ward(page, client, subscriber, 1)
    room.state(room.entry("fault", "SENSOR_FAULT"))
    page.get_by_role("button", name="Mute").click()
    room.state(room.entry("fault", "SENSOR_FAULT", active=False))
    expect(tile_of(page, "flat-1")).to_contain_text("Over now")
    expect_sound(page, False)
    room.state(room.entry("fault", "SENSOR_FAULT"))
    expect_sound(page, True)


def test_a_failed_press_is_said_and_then_goes(subscriber, client, page):
    (room,) = open_ward(page, client, subscriber, 1)
    room.fall()
    page.route("**/api/command", lambda route: route.abort())
    page.get_by_role("button", name="Acknowledge").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Not acknowledged: flat-1")
    expect(page.get_by_role("button", name="Acknowledge")).to_be_focused()
    page.clock.fast_forward(13_000)
    expect(page.locator("#toast")).to_be_hidden(timeout=1)


def test_a_pause_for_cleaning_shows_until_it_is_ended(subscriber, client, page):
    _, room = open_ward(page, client, subscriber, 2)
    page.get_by_role("button", name="Pause a room").click()
    page.get_by_role("dialog").get_by_label("Room").select_option("flat-2")
    page.get_by_role("button", name="Pause alarms").press("Enter")
    assert subscriber.wait_for("command")["minutes"] == 20
    room.state(maintenance={"until": "2099-01-01T10:20:00Z", "by": "Ann"})
    expect(tile_of(page, "flat-2")).to_contain_text("Alarms paused until")
    page.get_by_role("button", name="End pause: flat-2").click()
    subscriber.wait_for("command", lambda command: command["minutes"] == 0)
