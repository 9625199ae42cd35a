"""A flagged change, an unreliable chart and a missed visit, in headless Chromium."""

import itertools
import time
from contextlib import closing

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard import recalls
from radard.dashboard.clock import DAY_S, home_zone
from radard.dashboard.database import Database
from radard.dashboard.journal import Journal
from radard.demo.past import invent_past
from tests.support.broker import wait_until
from tests.support.dashboard import dashboard, room_on
from tests.support.page import PHONE, expect, tile_of


def test_a_carer_hears_of_no_visit_accepts_a_change_and_erases_what_was_learnt(broker, page, tmp_path):
    now_s = time.time()
    with closing(Journal(Database(tmp_path))) as journal:
        invent_past(journal, "flat-1", 50, home_zone("UTC"))
        journal.save_room("flat-2", None, None, None, removed=False)
        journal.save_watched("flat-2", now_s - 2 * DAY_S, now_s)
        journal.save_visit("flat-2", now_s - 42 * 3600, now_s - 42 * 3600 + 60)
    page.set_viewport_size(PHONE)
    with dashboard(broker.config, tmp_path) as client:
        page.goto(str(client.base_url))
        expect(tile_of(page, "flat-2")).to_contain_text("No visit for a long time")

        page.goto(f"{client.base_url}#room=flat-1")
        nights = page.locator(".trend", has_text="Night visits")
        expect(nights).to_contain_text("Above usualSince")
        nights.get_by_role("button", name="Accept as usual").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name="Accept as usual").press("Enter")
        expect(nights).to_contain_text("Still learning")
        assert "new usual: night_visits" in client.get("/api/export?site=flat-1&table=actions").text
        assert client.post("/api/usual", json={"site": "flat-1", "metric": "mood"}).status_code == 400
        assert client.post("/api/usual", json={"site": "flat-9", "metric": "visits"}).status_code == 404

        assert any((tmp_path / "dashboard/usual").iterdir())
        client.post("/api/erase", json={"site": "flat-1"})
        assert not any(metric["usual"] for metric in client.get("/api/history?site=flat-1").json()["metrics"])
        assert not any((tmp_path / "dashboard/usual").iterdir())


def test_a_chart_of_a_poorly_recognised_label_says_so_and_flags_nothing(
    broker, subscriber, page, tmp_path, monkeypatch
):
    monkeypatch.setattr(recalls, "ON_UNSEEN_SOURCES", {"HAIR": 0.699, "TEETH": 0.85})
    monkeypatch.setattr(recalls, "ON_TEST_PEOPLE", {})
    today_s = time.time() // DAY_S * DAY_S
    with closing(Journal(Database(tmp_path))) as journal:
        invent_past(journal, "flat-1", 50, home_zone("UTC"))
        for days_ago, label in itertools.product(range(1, 6), ("HAIR", "TEETH", "FACE")):
            at_s = today_s - days_ago * DAY_S + 8 * 3600
            journal.save_episode("flat-1", f"{label} {days_ago}", label, at_s, at_s + 600)
    room_on(subscriber).say("health", model={"id": recalls.supplied_model_id(), "trained_on": "simulated"})
    with dashboard(broker.config, tmp_path) as client:
        wait_until(lambda: client.get("/api/room?site=flat-1").json()["trained_on"])
        page.goto(f"{client.base_url}#room=flat-1")
        hair, teeth, washing, nights = (
            page.locator(".trend", has_text=title) for title in ("hair", "teeth", "Washing", "Night visits")
        )
        expect(teeth.locator(".verdict")).to_have_text("▲ Above usual")
        expect(teeth).to_contain_text("recognised this 85% of the time")
        expect(hair.locator(".verdict")).to_have_text("Unreliable")
        expect(hair).to_contain_text("recognised this only 69% of the time, so no change is flagged")
        expect(hair.locator(".figure")).to_contain_text("min")
        expect(hair.locator(".flagged, button")).to_have_count(0)
        expect(washing.locator(".verdict")).to_have_text("Not judged")
        expect(washing).to_contain_text("not yet been measured, so no change is flagged")
        expect(washing.locator(".flagged, button")).to_have_count(0)
        expect(nights.locator(".trust")).to_have_count(0)
        assert client.post("/api/usual", json={"site": "flat-1", "metric": "hair_min"}).status_code == 409
