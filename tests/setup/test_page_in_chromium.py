"""One set-up from the link to the end, as a person does it. Starting afresh for each step costs too much."""

import re
from datetime import datetime, timedelta, timezone

import pytest

from radard.config import load_config
from radard.setup import rehearsal
from radard.setup.store import load_calibration
from tests.support.broker import wait_until
from tests.support.page import PHONE, expect
from tests.support.setup_page import set_up, watched_room

PATIENCE_MS = 180_000
HEAR = """
window.heard = { words: [], beeps: 0 };
speechSynthesis.speak = ({ text }) => heard.words.push(text);
OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => (heard.beeps += 1);
"""


@pytest.fixture
def page():
    from tests.support.dashboard import chromium  # which needs the dashboard's extra

    errors = []
    with chromium() as browser:
        opened = browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True, ignore_https_errors=True)
        opened.add_init_script(HEAR)
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert errors == []


def press(page, name):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_role("button", name=name, exact=True).tap()


def drag(page, handle, right_px, down_px):
    """With a finger, which unlike a mouse could scroll the page instead."""
    page.evaluate("scrollTo(0, 0)")
    x, y = wait_until(lambda: page.evaluate(_MIDDLE, handle))
    screen = page.context.new_cdp_session(page)
    for kind, share in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        point = {"x": x + share * right_px, "y": y + share * down_px}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    page.wait_for_timeout(150)  # a finger that lifts in motion flings, and the next tap only stops that
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


# In one go, since the picture is drawn anew five times a second.
_MIDDLE = """(selector) => {
  const box = document.querySelector(`#room-plan ${selector}`)?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""


def aim(page, room):
    page.get_by_label("Height, m").fill("1.3")
    press(page, "Save height and tilt")
    expect(page.locator("#toast")).to_have_text("Saved, and in use.")
    assert room.status().watch["mounting"]["given"]["height_m"] == 1.3
    press(page, "Practise falls, and page nobody")
    expect(page.locator("#notices")).to_contain_text("Falls page nobody now, for 10 min")
    room.source.speed = 8
    for words in (
        r"Lying flat, trunk 0\.[0-4] m high.*\d+ dB.*raised",
        r"Upright, trunk (0\.[89]|1\.\d) m high",
    ):
        page.wait_for_function(
            "(words) => RegExp(words, 's').test(document.querySelector('.readings').innerText)",
            arg=words,
            polling=100,
            timeout=PATIENCE_MS,
        )
    for drawn in ("#aim-plan .body", "#side .body", "#aim-plan .walked rect"):
        expect(page.locator(drawn).first).to_be_attached(timeout=PATIENCE_MS)
    room.source.speed = 1


def calibrate(page, room, monkeypatch):
    lie = rehearsal._Installer._lie

    def stand_in_the_middle(installer, place, end_s):
        if place == "middle":
            installer._stand(installer._ahead, end_s + 9)
        else:
            lie(installer, place, end_s)

    press(page, "2 Calibrate")
    with monkeypatch.context() as lazy:
        lazy.setattr(rehearsal._Installer, "_lie", stand_in_the_middle)
        press(page, "Start the calibration")
        expect(page.locator("#routine")).to_be_visible()
        assert page.locator("#prompt").evaluate("each => parseFloat(getComputedStyle(each).fontSize)") > 32
        expect(page.locator("#routine")).to_be_hidden(timeout=PATIENCE_MS)
    heard = page.evaluate("heard")
    assert heard["beeps"] and heard["words"][-1].startswith("finished")
    expect(page.locator("#coverage-plan .seen").first).to_be_attached()
    place = page.locator("[data-check='lying: middle']")
    expect(place).to_contain_text("Failed")
    first = load_calibration(room.config.state_dir)

    place.get_by_role("button", name="Try this place again").tap()
    expect(place).to_contain_text("Passed", timeout=PATIENCE_MS)
    expect(page.locator("#routine")).to_be_hidden()
    mended = load_calibration(room.config.state_dir)
    assert [check.name for check in mended.checks] == [check.name for check in first.checks]
    assert mended.noise_counts == first.noise_counts and mended.scenery == first.scenery
    wait_until(lambda: room.status().watch["mounting"]["given"]["tilt_deg"] == mended.placement.tilt_deg)


def draw_the_room(page, room):
    found = load_calibration(room.config.state_dir).room
    press(page, "3 Room")
    expect(page.locator("#room-plan")).to_be_visible()
    for edge, at_m in zip(("Left", "Right", "Near", "Far"), (*found.x_m, *found.y_m)):
        expect(page.get_by_label(f"{edge}, m")).to_have_value(f"{at_m + 0:g}")  # + 0 drops the sign of -0
    drag(page, "[data-edge='x_m 1']", -30, 0)
    press(page, "+ Bath")
    # A tap becomes a click a moment later, so a scroll before then would move the button from under it.
    expect(page.locator("#room-plan [data-zone=bath]")).to_be_attached()
    near_m = float(page.get_by_label("Near, m").input_value())
    drag(page, "[data-zone=bath]", 0, 30)
    press(page, "Save walls and zones")
    expect(page.locator("#toast")).to_have_text("Saved, and in use.")
    saved = load_config(room.path)
    assert (saved.room.x_m[0], saved.room.y_m) == (found.x_m[0], found.y_m)
    assert 0.2 < found.x_m[1] - saved.room.x_m[1] < 0.6
    assert 0.2 < near_m - saved.zones[0].y_m[0] < 0.6
    assert room.status().plan["zones"] == [saved.zones[0].model_dump(mode="json")]
    assert re.search(r"# Mum's bathroom\n.*height_m: 1\.3  # taped\n", room.path.read_text(), re.DOTALL)


def prove_the_alarm(page, room):
    press(page, "4 Test")
    wait_until(lambda: not room.status().is_staged)
    press(page, "Send a test alarm")
    expect(page.locator("#test-state")).to_contain_text("Waiting for an answer")
    expect(page.locator("#finish")).to_be_disabled()
    room.answer_test("<b>Ann</b>")
    expect(page.locator("#test-state")).to_have_text("Answered by <b>Ann</b>")
    press(page, "Finish")
    expect(page.locator("#ended")).to_contain_text("Set-up is finished")


def test_a_room_is_set_up_on_a_phone(page, tmp_path, monkeypatch):
    with watched_room(tmp_path) as room, set_up(room) as served:
        page.goto(served.link)
        aim(page, room)
        calibrate(page, room, monkeypatch)
        draw_the_room(page, room)
        prove_the_alarm(page, room)
        wait_until(lambda: not served.goes_on())


def test_the_page_tells_of_shadow_mode_a_lost_device_and_a_spent_link(page, tmp_path):
    until = datetime.now(timezone.utc) + timedelta(days=2)
    with watched_room(tmp_path, f"alerts: {{shadow_until: {until:%Y-%m-%dT%H:%M:%SZ}}}\n") as room:
        with set_up(room) as served:
            page.goto(served.link)
            expect(page.locator("#notices")).to_contain_text("Shadow mode is on")
            page.evaluate("localStorage.clear()")  # now it is another phone
            expect(page.locator("#ended")).to_contain_text("This link has been used")
        with set_up(room) as served:
            page.goto(served.link)
            expect(page.locator("#site")).to_have_text("Set up flat-12")
            page.reload()
            expect(page.locator("#person")).not_to_have_text(re.compile("^(Nothing to show)?$"))
        expect(page.locator("#notices")).to_contain_text("The device does not answer")
        expect(page.locator("#person")).to_have_text("Nothing to show")
