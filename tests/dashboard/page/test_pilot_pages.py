"""What a pilot adds to the pages, in headless Chromium."""

import pytest

pytest.importorskip("starlette")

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
