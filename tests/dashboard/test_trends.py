"""What the charts say of a resident whose past is written straight into the history."""

from contextlib import closing
from datetime import date, timedelta

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard import recalls
from radard.dashboard.clock import DAY_S, home_zone, local_hour_s
from radard.dashboard.daily import METRICS
from radard.dashboard.journal import Journal
from radard.dashboard.ward import Refused
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import Bench

UTC, SITE, HOUR_S = home_zone("UTC"), "flat-1", 3600
STEADY = [1, 2] * 20


class Home:
    """Its clock stands at noon. Each day has its night visits, and teeth are brushed at seven."""

    def __init__(self, folder, **settings):
        self.bench = Bench(folder, **settings)
        self.room = self.bench.room().start()
        self.today = date(2026, 6, 15)

    def live(self, nights, unwatched_h=(7, 7), is_in=True):
        with closing(Journal(self.bench.database)) as journal:
            for count in nights:
                self.today += timedelta(days=1)
                midnight_s = local_hour_s(self.today, 0, UTC)
                lost_s, found_s = (midnight_s + hour * HOUR_S for hour in unwatched_h)
                journal.save_watched(SITE, midnight_s - 12 * HOUR_S + 1, lost_s)
                journal.save_watched(SITE, found_s, midnight_s + 12 * HOUR_S)
                for hour in [*(1 + n / 2 for n in range(count)), 7.2, 10, 11] if is_in else []:
                    at_s = midnight_s + hour * HOUR_S
                    if not lost_s <= at_s < found_s:
                        journal.save_visit(SITE, at_s, at_s + 300)
                        if hour == 7.2:
                            journal.save_episode(SITE, str(at_s), "TEETH", at_s, at_s + 120)
        self.wait(len(nights) * DAY_S)
        return self

    def wait(self, seconds):
        self.bench.wait(seconds)
        self.bench.routines.tick()

    def chart(self, key="night_visits"):
        return next(metric for metric in self.bench.page()["metrics"] if metric["key"] == key)

    def says(self, key="night_visits"):
        chart = self.chart(key)
        return chart["verdict"], chart["recent"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Its model is known to recognise the brushing of teeth."""
    monkeypatch.setattr(recalls, "ON_UNSEEN_SOURCES", {"TEETH": 0.9})
    home = Home(tmp_path)
    home.room.say("health", model={"id": recalls.supplied_model_id(), "trained_on": "simulated"})
    return home


@pytest.mark.parametrize(
    ("nights", "verdict", "run"),
    [
        (STEADY, "usual", 0),
        ([*STEADY, 9], "usual", 0),
        ([*STEADY, 9, 9], "above", 2),
        ([*STEADY, 3, 3, 3], "above", 3),
        ([*STEADY, 0, 0, 0, 0], "below", 4),
        ([*STEADY, *[5] * 12], "above", 12),
        ([*STEADY, *[5] * 4, *[1, 2] * 4], "usual", 0),
        ([*STEADY, *[5] * 4, *[1, 2] * 9, *[5] * 4], "above", 4),
        ([*[1, 2] * 3, *[5] * 4, *[1, 2] * 9, *[5] * 4], "above", 4),  # the first four were learnt from
        ([*[0] * 40, 1, 0, 1], "usual", 0),
        ([*[0] * 40, 2, 2, 2], "above", 3),
        ([*STEADY, *(1 + (n + 15 * (n % 2)) // 15 for n in range(45))], "above", None),  # it creeps up
    ],
)
def test_a_change_in_night_visits_shows_by_the_morning(home, nights, verdict, run):
    chart = home.live(nights).chart()
    assert chart["verdict"] == verdict
    assert run in (chart["run"], None)


def test_the_usual_takes_two_weeks_to_learn(home):
    chart = home.live([1] * 13).chart()
    assert (chart["usual"], chart["verdict"], chart["days_to_learn"]) == (None, None, 1)
    assert home.live([1]).chart()["usual"] == (1, 1)


def test_a_lasting_change_outlives_the_history_and_restarts_until_a_carer_accepts_it(tmp_path):
    home = Home(tmp_path, history_days=10)
    for nights in [[1, 2] * 2] * 5 + [[5] * 4] * 8:
        home.live(nights).bench.restart()
    chart = home.chart()
    assert (chart["verdict"], chart["recent"], chart["usual"], chart["run"]) == ("above", 5, (1, 2), 32)

    home.bench.routines.accept(SITE, METRICS[1], "Ann")
    assert (home.says(), home.chart()["usual"], home.says("visits")[0]) == (("usual", 5), (5, 5), "above")
    with pytest.raises(Refused, match="no longer flagged"):
        home.bench.routines.accept(SITE, METRICS[1], "Bob")
    assert home.live([10, 10]).says() == ("above", 10)


def test_forgotten_days_are_not_days_without_visits(tmp_path):
    home = Home(tmp_path, history_days=20)
    with closing(Journal(home.bench.database)) as journal:
        journal.save_watched(SITE, 0.0, home.bench.now.unix_s + 20 * DAY_S)
    chart = home.live([2] * 20).chart()
    assert (chart["verdict"], chart["usual"], chart["figures"][0]) == ("usual", (2, 2), (None, False))


def test_a_clock_that_leaps_or_an_unreadable_file_hides_no_change(home):
    now = home.live(STEADY).bench.now
    home.bench.now = now._replace(unix_s=now.unix_s + 900 * DAY_S)
    home.wait(60)
    home.bench.now = now._replace(monotonic_s=now.monotonic_s + 60)
    assert home.live([5] * 6).says() == ("above", 5)
    (file,) = (home.bench.database.folder / "usual").iterdir()
    for content, is_kept in (("{", False), ('{"version": 2}', True)):
        file.write_text(content)
        assert home.live([5]).says() == ("above", 5)
        assert (file.read_text() == content) == is_kept


def test_a_gap_over_the_morning_wash_is_not_a_missed_wash(home):
    home.live(STEADY).live([1, 2, 1], unwatched_h=(6, 8))
    assert home.chart("teeth_min")["figures"][-2] == (None, False)
    assert home.says("teeth_min")[0] is None
    assert home.says()[0] == "usual"


def test_a_gap_at_another_time_leaves_a_full_day(home):
    home.live(STEADY).live([1, 2, 1], unwatched_h=(4, 6))
    assert home.chart("teeth_min")["figures"][-2] == (2, True)
    assert home.live([0] * 4, is_in=False).says("teeth_min") == ("below", 0)


@pytest.mark.parametrize(("nights", "verdict"), [([5] * 3, "above"), ([0] * 5, None)])
def test_part_of_a_night_can_be_too_much_but_not_too_little(home, nights, verdict):
    chart = home.live(STEADY).live(nights, unwatched_h=(4, 6)).chart()
    assert (chart["verdict"], chart["unwatched_s"][-1]) == (verdict, 7200)


@pytest.mark.parametrize(("nights", "verdict"), [(STEADY, None), ([*STEADY, 5, 5, 5], "above")])
def test_an_unwatched_room_is_never_as_usual_and_keeps_its_flag(home, nights, verdict):
    home.live(nights).wait(3 * DAY_S)
    assert home.says()[0] == verdict
    assert "usual" not in [metric["verdict"] for metric in home.bench.page()["metrics"]]


def unvisited(home):
    return [each for each in home.bench.unanswered() if each.type == "NO_VISIT"]


def test_a_day_without_a_visit_tells_somebody_until_the_resident_comes(home):
    assert not unvisited(home.live([1]))
    (problem,) = unvisited(home.live([0], is_in=False))
    assert problem.evidence == {"reason": "The last visit was seen on Tue 16 Jun at 11:05."}
    home.bench.restart()
    home.room.start().state(maintenance={"until": rfc3339(home.bench.now.unix_s + 60)})
    for is_cleaner in (True, False):
        home.room.say("presence", present=True)
        home.bench.wait(50, home.room)
        home.room.say("presence", present=False)
        home.wait(60)
        assert [each.id for each in unvisited(home)] == [problem.id] * is_cleaner


def test_no_visit_outlasts_a_short_history_and_ends_when_that_is_erased(tmp_path):
    home = Home(tmp_path, history_days=1).live([1])
    with closing(Journal(home.bench.database)) as journal:
        journal.save_watched(SITE, home.bench.now.unix_s, home.bench.now.unix_s + 22 * HOUR_S)
    home.wait(22 * HOUR_S)
    (problem,) = unvisited(home)
    assert [each.id for each in unvisited(home.live([0] * 3, is_in=False))] == [problem.id]
    home.bench.routines.forget(SITE)
    assert not unvisited(home)


def test_a_room_in_which_nobody_was_ever_seen_tells_somebody_and_again_a_day_after_erasing(home):
    for _ in range(2):
        assert not unvisited(home.live([0], unwatched_h=(0, 11), is_in=False))
        (problem,) = unvisited(home.live([0], is_in=False))
        assert problem.evidence["reason"].startswith("No visit is on record.")
        home.bench.ward.erase(SITE, "Ann")
        home.bench.routines.forget(SITE)
        home.wait(60)
        assert not unvisited(home)


def test_unwatched_hours_and_a_limit_of_zero_tell_nobody(tmp_path):
    assert not unvisited(Home(tmp_path / "a").live([1]).live([0], unwatched_h=(0, 11), is_in=False))
    assert not unvisited(Home(tmp_path / "c", no_visit_after_h=0).live([1]).live([0] * 3, is_in=False))
