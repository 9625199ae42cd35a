import csv
import random
import resource
import shutil
import signal
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

pytest.importorskip("tzlocal")

from radard.common.errors import InputError
from radard.dashboard.clock import Now
from radard.dashboard.database import Database
from radard.dashboard.export import to_csv
from radard.dashboard.logins import Logins
from radard.dashboard.pilot import pilot_report
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import NOON_S, Bench

RELEASED = Path(__file__).parents[1] / "released/0.1.0/history/history.sqlite"
DAY_S = 86_400


@pytest.fixture
def released(tmp_path):
    (tmp_path / "dashboard").mkdir()
    return Path(shutil.copy(RELEASED, tmp_path / "dashboard"))


@contextmanager
def full_disk():
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def open_types(bench):
    return sorted(each.type for each in bench.unanswered())


def test_the_history_of_0_1_0_opens_whole(released, tmp_path):
    bench = Bench(tmp_path)
    assert (bench.database.client_id, open_types(bench)) == ("dashboard-2415771db224", ["LYD", "OFFLINE"])
    assert Logins(bench.database).are_required()
    with bench.history() as history:
        (fall,) = history.incidents()
        assert (fall.type, fall.long_lie, fall.resolved_by) == ("LYD", True, "Bo")
        assert len(history.episodes()) == len(history.actions()) == 2


@pytest.mark.parametrize("is_salvaged", [False, True])
def test_the_history_of_0_2_0_opens_whole(released, tmp_path, is_salvaged):
    shutil.copy(RELEASED.parents[2] / "0.2.0/history/history.sqlite", released)
    with full_disk() if is_salvaged else nullcontext():
        bench = Bench(tmp_path)
    bench.wait(60)
    bench.restart()
    assert bench.database.client_id == "dashboard-20c1c8fbe78e" and not list(
        released.parent.glob("*damaged*")
    )
    assert Logins(bench.database).log_in("Ann", "correct horse", address="")
    columns = "incident", "acknowledged_after_s", "who_came", "outcome", "note", "end_seen"
    assert [tuple(map(row.get, columns)) for row in bench.csv("incidents") if row["type"] == "LYD"] == [
        ("got-up", "12.0", "Ann", "A real fall", "Wet floor", "True"),
        ("by-phone", "20.0", "Cy", "No fall", "A towel", "False"),
        ("open", "60.0", "Bo", "", "", ""),
    ]
    assert [f"{row['action']} {row['by']} {row['via']}" for row in bench.csv("actions")] == [
        *("acknowledge Ann dashboard", "amend Manager dashboard", "acknowledge Cy mqtt", "resolve Di mqtt"),
        *("pause Ann dashboard", "acknowledge Bo dashboard"),
    ]
    assert [page["to"] for page in bench.report("open")["pages"]] == ["entry 1"]
    owed = bench.report(site="flat-2")
    assert (owed["resolved_by"], owed["note"], owed["request"]["command"]) == ("Ann", "Helped up", "resolve")
    with bench.history() as history:
        figures = pilot_report([("", history)], (0, 2 * bench.now.unix_s))["all"]
    assert [figures[name] for name in ("falls_caught", "false_alarms", "no_outcome")] == [1, 1, 1]


def test_history_is_private_and_a_newer_one_is_left_alone(tmp_path):
    database = Database(tmp_path)
    assert database.path.stat().st_mode & 0o077 == database.folder.stat().st_mode & 0o077 == 0
    with database.transaction() as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer radard"):
        Database(tmp_path)


def test_no_changed_byte_stops_an_alarm_or_turns_the_login_off(tmp_path):
    whole, rng = RELEASED.read_bytes(), random.Random(0)
    in_use = [at for at, byte in enumerate(whole) if byte and not 60 <= at < 64]  # those give the version
    noticed = 0
    for at in rng.sample(in_use, 60):
        folder = tmp_path / str(at) / "dashboard"
        folder.mkdir(parents=True)
        damaged = whole[:at] + bytes([whole[at] ^ rng.randrange(1, 256)]) + whole[at + 1 :]
        (folder / "history.sqlite").write_bytes(damaged)
        bench = Bench(folder.parent)
        bench.room("flat-9").start().fall()
        bench.wait(1)
        assert bench.ward.rooms() and "flat-9" in [each.site for each in bench.unanswered()]
        assert Logins(bench.database).are_required()
        if "DAMAGED" in open_types(bench):
            noticed += 1
            assert len(list(folder.glob("history-damaged-*.sqlite"))) == 1
    assert noticed > 20


def test_a_file_of_rubbish_is_kept(released, tmp_path):
    released.write_bytes(b"not a database" * 100)
    assert open_types(Bench(tmp_path)) == ["DAMAGED"]
    assert next(released.parent.glob("*damaged*")).read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("has_history", [False, True])
def test_it_starts_on_a_full_disk_and_saves_everything_once_it_can(released, tmp_path, has_history):
    earlier = ["LYD", "OFFLINE"] * has_history
    if not has_history:
        released.unlink()
    with full_disk():
        bench = Bench(tmp_path)
        room = bench.room().start()
        assert room.alarm("NO_MOVEMENT", "new") is False
        bench.wait(1)
        shown = open_types(bench)
    assert shown == sorted([*earlier, "NO_MOVEMENT", "NOT_SAVING"])
    bench.wait(60, room)
    bench.ward.close()
    assert open_types(Bench(tmp_path)) == sorted([*earlier, "NO_MOVEMENT"])
    assert not list(released.parent.glob("*damaged*"))


def test_a_clock_that_leaps_ahead_erases_nothing(tmp_path):
    bench = Bench(tmp_path)
    bench.room().start().episode("TEETH", 60)
    bench.wait(3599)
    true_s = bench.now.unix_s
    bench.now = Now(true_s + 100 * DAY_S, bench.now.monotonic_s)
    for _ in range(8):
        bench.wait(0.5)
    bench.now = Now(true_s + 4, bench.now.monotonic_s)
    assert len(bench.page()["today"]["episodes"]) == 1


def test_queued_messages_bring_no_erased_history_back(tmp_path):
    bench = Bench(tmp_path)
    room, queued = bench.room().start(), bench.room(clock_error_s=-30)
    room.fall(id="once")
    bench.press("resolve")
    room.state()
    bench.wait(40, room)
    bench.ward.erase("flat-1", "Ann")
    bench.ward.erase("flat-1", "Bo")
    bench.restart()
    queued.episode("TEETH", 5)
    queued.say("presence", present=True)
    queued.say("presence", present=False)
    queued.alarm(id="once")
    queued.state(closures=[{"incident": "fall", "type": "LYD", "closed": rfc3339(NOON_S)}])
    page = bench.page()
    assert page["incidents"] == page["today"]["episodes"] == page["today"]["visits"] == []
    with bench.history() as history:
        assert [entry.by for _, entry in history.actions()] == ["Ann", "Bo"]


def test_removing_the_last_carer_leaves_the_login_on(tmp_path):
    logins = Logins(Database(tmp_path))
    logins.set_password("Ann", "a long password")
    logins.remove("Ann")
    assert Logins(Database(tmp_path)).are_required()


def test_a_fall_outlasts_dropouts_and_exports_in_words(tmp_path):
    bench = Bench(tmp_path)
    room = bench.room().start()
    room.fall()
    room.alarm("LONG_LIE")
    bench.wait(95, room)
    bench.press("resolve", outcome="fall", note="=1+1")
    room.state()
    for _ in range(210):
        bench.wait(400)
        room.raw("availability", b"offline")
        room.start()
    assert bench.page()["incidents"][-1]["type"] == "LYD"
    with bench.history() as history:
        row = next(
            csv.DictReader(
                b"".join(to_csv([("Ito", history)], "incidents", 90)).decode("utf-8-sig").splitlines()
            )
        )
    expected = {"room": "Ito", "what": "Fall", "raised": "2026-06-15 12:00:00", "duration_s": "95.0"}
    assert {**expected, "who_came": "Ann", "outcome": "A real fall", "note": "'=1+1"}.items() <= row.items()


def test_a_disk_that_fills_just_after_the_start_leaves_it_readable(tmp_path):
    database = Database(tmp_path)
    with full_disk():
        assert not Logins(database).are_required()
