"""What the tests of the page in headless Chromium share."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

PHONE = {"width": 360, "height": 640}


def tile_of(page, site):
    return page.locator(f"[data-site={site}]:visible")


def expect_sound(page, sounding):
    expect(page.locator("html")).to_have_attribute("data-tunes", str(int(sounding)))


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("Tab never reached it")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
