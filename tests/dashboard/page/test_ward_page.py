"""The ward view in headless Chromium: presses, sound, focus and a phone's screen."""

import pytest

pytest.importorskip("tzlocal")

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
    page.clock.fast_forward(17_000)
    while page.locator(".tile h3").first.inner_text() == "flat-1":
        page.clock.run_for(250)
    page.touchscreen.tap(*spot)
    expect(page.locator("#toast")).to_contain_text("had just moved")
    assert [body["site"] for body in posted] == ["flat-1"]
    page.clock.run_for(1100)
    with page.expect_request("**/api/command"):
        page.touchscreen.tap(*spot)
    assert [body["site"] for body in posted] == ["flat-1", "flat-2"]


def test_answering_one_alarm_moves_no_other_button(subscriber, client, page):
    page.set_viewport_size({**PHONE, "height": 1400})
    first, second = open_ward(page, client, subscriber, 2)
    down, over = first.entry(), first.entry("over", active=False)
    fault = first.entry("fault", "SENSOR_FAULT")
    first.state(down, over, fault)
    second.state(second.entry("stay", "LONG_STAY"))
    acknowledge = page.get_by_role("button", name="Acknowledge")
    expect(page.locator(".primary[aria-disabled=false]:visible")).to_have_count(4)
    stop_the_clock(page)
    spots, seen = (
        [middle(button) for button in acknowledge.all()],
        {"acknowledged": True, "acknowledged_by": "Margaret"},
    )
    answers = [[down | seen, over, fault], [down | seen, fault], [down | seen, fault | seen]]

    def heights():
        return [middle(button)[1] for button in acknowledge.all()]

    for done, (spot, entries) in enumerate(zip(spots, answers), start=1):
        page.touchscreen.tap(*spot)
        draw_until(page, page.get_by_text("Waiting for the room"))
        assert heights() == pytest.approx([y for _, y in spots[done - 1 :]], abs=1)
        first.state(*entries)
        draw_until(page, page.locator("main").filter(has_not_text="Waiting for the room"))
        page.clock.fast_forward(4000)
        page.clock.run_for(17)
        assert heights() == pytest.approx([y for _, y in spots[done:]], abs=1)
    page.touchscreen.tap(*spots[-1])
    subscriber.wait_for("command", lambda command: command.get("incident") == "stay")


def test_a_draft_outlasts_show_and_a_double_tap_stays_in_its_dialog(subscriber, client, page):
    page.set_viewport_size(PHONE)
    room, other = open_ward(page, client, subscriber, 2)
    room.fall()
    resolve, dialog = page.get_by_role("button", name="Resolve").first, page.get_by_role("dialog")
    resolve.press("Enter")
    dialog.get_by_label("No fall").check()
    dialog.get_by_label("Note").fill("Looking for")
    other.fall()
    dialog.get_by_role("button", name="Show").click()
    expect(page.get_by_role("button", name="Acknowledge").last).to_be_focused()
    resolve.press("Enter")
    expect(dialog.get_by_label("Note")).to_have_value("Looking for")
    expect(dialog.get_by_label("No fall")).to_be_checked()

    stop_the_clock(page)
    page.evaluate("document.addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1))")
    spot = middle(dialog.get_by_role("button", name="Cancel"))
    for _ in range(2):
        page.touchscreen.tap(*spot)
        expect(dialog).to_be_hidden()
    assert page.evaluate("clicks") == 1

    page.clock.resume()
    page.get_by_role("link", name="flat-2").press("Enter")
    expect(page.get_by_role("heading", name="flat-2", level=1)).to_be_focused()
    expect(page.locator("#out-of-sight")).to_contain_text("flat-1")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Show")).to_be_focused()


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


def test_a_pause_for_cleaning_shows_until_it_is_ended(subscriber, client, page, monkeypatch):
    monkeypatch.setattr("radard.dashboard.pause.RESEND_S", 0.1)
    _, room = open_ward(page, client, subscriber, 2)
    page.get_by_role("button", name="Pause a room").click()
    page.get_by_role("dialog").get_by_label("Room").select_option("flat-2")
    page.get_by_role("button", name="Pause alarms").press("Enter")
    assert subscriber.wait_for("command")["minutes"] == 20
    expect(tile_of(page, "flat-2")).to_contain_text("Not paused: the room has not confirmed")
    room.state(maintenance={"until": "2099-01-01T10:20:00Z", "by": "Ann"})
    expect(tile_of(page, "flat-2")).to_contain_text("Alarms paused until")
    page.get_by_role("button", name="End pause: flat-2").click()
    subscriber.wait_for("command", lambda command: command["minutes"] == 0)
    expect(tile_of(page, "flat-2")).to_contain_text("Still paused: the room has not confirmed")
    room.state()
    expect(tile_of(page, "flat-2")).not_to_contain_text("pause")
