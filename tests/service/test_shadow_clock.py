"""No clock makes shadow mode last longer than it was meant to."""

import os
import time
from datetime import datetime, timedelta

import pytest

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.model.bundle import load_bundle
from radard.service import shadow
from tests.support.alerts import Room, ToldFalls
from tests.support.broker import Subscriber
from tests.support.daemon import running, site_config

DAY_S = 86_400


class Board:
    """Stands in for the module `time`. Shadow mode is set for ten days."""

    def __init__(self, folder, monkeypatch):
        self.unix_s, self.uptime_s, self.is_synchronised = time.time(), 0.0, False
        self._config = Config(state_dir=folder, alerts={"shadow_until": datetime.now() + timedelta(10)})
        self._boot_id = folder / "boot_id"
        self._boot_id.write_text("first")
        monkeypatch.setattr(shadow, "time", self)
        monkeypatch.setattr(shadow, "BOOT_ID", self._boot_id)
        monkeypatch.setattr(shadow, "clock_is_synchronised", lambda: self.is_synchronised)
        self.restart()

    def time(self):
        return self.unix_s

    def monotonic(self):
        return self.uptime_s

    def restart(self):
        self.keeper = shadow.ShadowKeeper(self._config)

    def reboot(self):
        self.uptime_s = 0.0
        self._boot_id.write_text("second")
        self.restart()

    def is_silent_after(self, days, set_by_days=0):
        self.uptime_s += days * DAY_S
        self.unix_s += (days + set_by_days) * DAY_S
        engine = Room().engine
        self.keeper.refresh(engine, 0.0)
        return engine.shadow_until_unix_s is not None


@pytest.fixture
def board(tmp_path, monkeypatch):
    return Board(tmp_path, monkeypatch)


@pytest.mark.parametrize("set_by_days", [0, -5, -3000])
def test_it_ends_on_time_however_far_the_clock_is_set_back(board, set_by_days):
    assert board.is_silent_after(0) and board.is_silent_after(1, set_by_days)
    board.restart()
    assert board.is_silent_after(8.9) and not board.is_silent_after(0.2)


def test_a_clock_that_leaps_ahead_ends_it(board):
    assert board.is_silent_after(0) and not board.is_silent_after(1, +20)
    assert not board.is_silent_after(1, -20)


def test_it_does_not_begin_on_a_clock_that_is_years_behind(board):
    assert not board.is_silent_after(0, -3000) and board.keeper.problems()
    assert board.is_silent_after(0, +3000) and not board.keeper.problems()


@pytest.mark.parametrize("saved", [None, "{", '{"version": 2}'])
def test_after_a_power_cut_it_waits_for_the_true_date(board, tmp_path, saved):
    assert board.is_silent_after(0)
    if saved:
        (tmp_path / "shadow.json").write_text(saved)
    board.reboot()
    assert not board.is_silent_after(0) and "synchronised" in board.keeper.problems()[0][1]
    board.is_synchronised = True
    assert board.is_silent_after(0, +7) and not board.is_silent_after(3.1)
    assert ((tmp_path / "shadow.json").read_text() == saved) == (saved == '{"version": 2}')


@pytest.mark.parametrize(("until", "refusal"), [("2999-01-01", "at most 90 days"), ("20270301", "a date")])
def test_a_far_or_garbled_date_is_refused(tmp_path, until, refusal):
    (tmp_path / "config.yaml").write_text(f"alerts: {{shadow_until: {until}}}")
    with pytest.raises(InputError, match=rf"alerts\.shadow_until: must be {refusal}"):
        load_config(tmp_path / "config.yaml")


def test_a_board_whose_clock_is_behind_its_config_still_starts(tmp_path):
    written, path = datetime.now() + timedelta(3000), tmp_path / "config.yaml"
    path.write_text(f"alerts: {{shadow_until: {written + timedelta(30):%Y-%m-%d}}}")
    os.utime(path, (written.timestamp(),) * 2)
    assert load_config(path).alerts.shadow_until > written


def test_a_daemon_stays_silent_through_a_restart_and_says_what_raised_the_alarm(
    tmp_path, broker, monkeypatch
):
    falls, bundle = ToldFalls().install(monkeypatch), load_bundle()
    alerts = {"shadow_until": datetime.now() + timedelta(1), "confirm_s": 2}
    config = site_config(tmp_path, broker.config, alerts=alerts)
    with Subscriber(broker.config) as carer:
        falls.fall()
        with running(config, bundle):
            alarm = carer.wait_for("alarm")
        with running(config, bundle):
            state = carer.wait_for("state", lambda state: state["epoch"] != alarm["epoch"])
    assert alarm["staged"] and alarm["shadow"] and state["shadow"] and state["incidents"][0]["shadow"]
    assert (alarm["raised_by"]["model"], alarm["raised_by"]["settings"]["alerts.confirm_s"]) == (bundle.id, 2)
