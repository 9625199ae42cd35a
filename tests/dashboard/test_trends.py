from datetime import date, datetime, timedelta

import pytest

pytest.importorskip("starlette")

from radard.dashboard import trends
from radard.dashboard.clock import home_zone, local_hour_s
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import NOON_S, Bench

LONDON = home_zone("Europe/London")
JUNE_15 = date(2026, 6, 15)
ALWAYS = [(0.0, 4e9)]


def at(text):
    return datetime.fromisoformat(text).timestamp()


def summarise(day=JUNE_15, watched=ALWAYS, visits=(), episodes=()):
    return trends.summarise_day(day, trends.Records(watched, visits, episodes), LONDON, now_s=4e9)


def test_a_days_figures():
    lengths_s = [("REST", 90), ("STAND", 2), ("REST", 60), ("STAND", 9), ("STAND", 3), ("FACE", 30)]
    episodes = [(NOON_S + 100 * n, NOON_S + 100 * n + s, label) for n, (label, s) in enumerate(lengths_s)]
    day = summarise(visits=[(NOON_S, NOON_S + 600)], episodes=episodes)
    assert {key: figure.value for key, figure in day.figures.items()} == {
        "visits": 1, "night_visits": 0, "seated_min": 2.5, "stand_up_s": 3,
        "washing_min": 0.5, "teeth_min": 0, "hair_min": 0, "dressing_min": 0,
    }  # fmt: skip


def test_days_and_nights_follow_the_homes_clocks():
    starts = ["14T21:59", "14T22:00", "15T00:30", "15T05:59", "15T06:00", "15T23:59", "16T00:00"]
    figures = summarise(visits=[(at(f"2026-06-{start}+01:00"), None) for start in starts]).figures
    assert (figures["visits"].value, figures["night_visits"].value) == (4, 3)


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_a_day_on_which_the_clocks_change_is_wholly_watched(day, hours):
    assert (summarise(day).watched_s, summarise(day).unwatched_s) == (hours * 3600, 0)


def test_unwatched_is_not_zero():
    afternoon = [(NOON_S, NOON_S + 3600)]
    assert set(summarise(watched=[]).figures.values()) == {(None, False)}
    figures = summarise(watched=afternoon, visits=afternoon).figures
    assert (figures["visits"], figures["teeth_min"]) == ((1, False), (None, False))


def days_with_visits(counts):
    """Ends with a today that has had one visit. None is a day with one visit in its only watched hour."""
    days = []
    for offset, count in enumerate([*counts, 1]):
        day = JUNE_15 + timedelta(days=offset)
        noon_s = local_hour_s(day, 12, LONDON)
        watched = [(noon_s, noon_s + 3600)] if count is None else ALWAYS
        days.append(summarise(day, watched, [(noon_s + n, None) for n in range(count or 1)]))
    return days


@pytest.mark.parametrize(
    ("last_week", "verdict"),
    [
        ([6] * 7, "usual"),
        ([3] * 7, "below"),
        ([9] * 7, "above"),
        ([None] * 4 + [6] * 3, "usual"),
        ([None] * 7, None),
        ([6] * 4 + [9] * 3, "above"),
        ([6] * 4 + [3] * 3, "below"),
        ([6] * 4 + [9, 3, 9], "usual"),
        ([6] * 3 + [9, 9, None, 9], "above"),
    ],
)
def test_last_week_is_set_against_the_residents_own_range(last_week, verdict):
    result = trends.compare(trends.METRICS[0], days_with_visits([5, 6, 7, 6] * 7 + last_week))
    assert (result["usual"], result["verdict"]) == ((5, 7), verdict)


def night_verdict(counts, hour_now=8, lost_each_night_s=0):
    """`counts` end with last night, and follow five usual weeks."""
    dates = [JUNE_15 + timedelta(days=offset) for offset in range(35 + len(counts))]
    ones_s = [local_hour_s(day, 1, LONDON) for day in dates]
    visits = [(one_s + n, None) for one_s, count in zip(ones_s, [1] * 35 + counts) for n in range(count)]
    now_s = local_hour_s(dates[-1], hour_now, LONDON)
    watched = list(zip([0, *(one_s + lost_each_night_s for one_s in ones_s[35:])], [*ones_s[35:], now_s]))
    days = [trends.summarise_day(day, trends.Records(watched, visits, ()), LONDON, now_s) for day in dates]
    result = trends.compare(trends.METRICS[1], days)
    return result["verdict"], result["run"], result["unwatched_s"][-1]


def test_bad_nights_in_a_row_show_by_the_morning():
    assert night_verdict([5, 5, 5, 5]) == ("above", 4, 0)
    assert night_verdict([5, 5]) == ("usual", 0, 0)
    assert night_verdict([0, 0, 0]) == ("below", 3, 0)


def test_part_of_a_night_can_be_too_much_but_not_too_little():
    assert night_verdict([5, 5, 5], hour_now=4) == ("above", 3, 0)
    assert night_verdict([0, 0, 0], hour_now=4) == ("usual", 0, 0)
    assert night_verdict([5, 5, 5], lost_each_night_s=7200) == ("above", 3, 7200)
    assert night_verdict([0, 0, 0], lost_each_night_s=7200) == ("usual", 0, 7200)


@pytest.mark.parametrize(
    ("visit", "watched", "seen"),
    [
        ((100, None), [(0, 36_000)], [(100, None)]),
        ((100, None), [(0, 130)], [(100, 130)]),
        ((100, 30_005), [(0, 130), (30_000, 36_000)], [(100, 130)]),
        ((100, None), [(0, 130), (30_000, 36_000)], [(100, 130), (30_000, None)]),
        ((100, 900), [(0, 130), (400, 36_000)], [(100, 900)]),
        ((100, 30_000), [], [(100, 100)]),
    ],
)
def test_a_visit_lasts_only_while_the_room_could_see_it(visit, watched, seen):
    assert trends.seen_visits([visit], watched, now_s=36_000) == seen


def test_there_is_no_usual_range_before_two_weeks():
    assert trends.compare(trends.METRICS[0], days_with_visits([6] * 13))["usual"] is None
    assert trends.compare(trends.METRICS[0], days_with_visits([6] * 14))["usual"] == (6, 6)


def test_outages_sensor_faults_and_the_dashboards_own_absence_are_unwatched(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    bench.wait(100, room)
    room.state(room.entry(type_="SENSOR_FAULT"))
    bench.wait(40, room)
    room.state()
    bench.wait(110, room)
    bench.wait(300)
    bench.wait(110, room)
    bench.restart()
    bench.wait(40)
    bench.wait(110, room)
    with bench.history() as history:
        assert history.days(1)[0].watched_s == 400


def test_repeated_messages_count_once(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start(present=True)
    bench.wait(30)
    for _ in range(2):
        room.say("presence", present=True)
        room.episode("TEETH", 30, id="same")
        bench.wait(1)
    room.say("presence", present=False)
    today = bench.page()["today"]
    assert (today["visits"], len(today["episodes"])) == ([[rfc3339(NOON_S), rfc3339(NOON_S + 32)]], 1)


def test_a_visit_does_not_stretch_across_a_long_outage(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start(present=True)
    bench.wait(30, room)
    room.raw("availability", b"offline")
    bench.wait(7200)
    room.start(present=True)
    expected = [[rfc3339(NOON_S), rfc3339(NOON_S + 30)], [rfc3339(NOON_S + 7230), None]]
    assert bench.page()["today"]["visits"] == expected
