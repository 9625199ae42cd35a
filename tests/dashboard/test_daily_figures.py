from datetime import date, datetime

import pytest

pytest.importorskip("tzlocal")

from radard.dashboard.clock import home_zone
from radard.dashboard.daily import summarise_days
from radard.dashboard.visits import Records, seen_visits
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import NOON_S, Bench

LONDON = home_zone("Europe/London")
JUNE_15 = date(2026, 6, 15)
ALWAYS = [(0.0, 4e9)]


def at(text):
    return datetime.fromisoformat(text).timestamp()


def summarise(day=JUNE_15, watched=ALWAYS, visits=(), episodes=()):
    return summarise_days([day], Records(watched, visits, episodes), LONDON, now_s=4e9)[0]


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
    assert seen_visits([visit], watched, now_s=36_000) == seen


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
        assert history.routine.days(1)[0].watched_s == 400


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


def test_a_visit_stops_while_its_room_is_offline(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start(present=True)
    bench.wait(30, room)
    room.raw("availability", b"offline")
    bench.wait(10 * 3600)
    assert bench.page()["today"]["visits"] == [[rfc3339(NOON_S), rfc3339(NOON_S + 30)]]


@pytest.mark.parametrize("clock_error_s", [0, -86_400])
@pytest.mark.parametrize(("pause_at_s", "restarts"), [(-20, False), (40, False), (-20, True)])
def test_a_cleaners_visit_is_not_the_residents(tmp_path, pause_at_s, restarts, clock_error_s):
    """The pause is pressed before going in, or just after, and ended early."""
    bench = Bench(tmp_path)
    room = bench.room(clock_error_s=clock_error_s).start()

    def pause():
        room.state(maintenance={"until": rfc3339(bench.now.unix_s + clock_error_s + 1800)})

    def come_in():
        room.say("presence", present=True)

    def wash_and_leave():
        bench.wait(120, room)
        room.episode("FACE", 60)
        room.say("presence", present=False)

    first, second = (pause, come_in) if pause_at_s < 0 else (come_in, pause)
    first()
    bench.wait(abs(pause_at_s), room)
    second()
    wash_and_leave()
    if restarts:
        bench.restart()
        room.say("health")
    room.state()
    bench.wait(30, room)
    come_in()
    wash_and_leave()

    page = bench.page()
    today = {metric["key"]: metric["figures"][-1].value for metric in page["metrics"]}
    assert (today["visits"], today["washing_min"]) == (1, 1)
    assert [len(page["today"][name]) for name in ("visits", "staff_visits", "episodes")] == [1, 1, 1]
