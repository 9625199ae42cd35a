import resource
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from radard.common.errors import InputError
from radard.mqtt.topics import Message
from radard.service.store import StateStore

ALARMS = [Message("alarm", {"id": name, "type": "LYD", "priority": "high"}) for name in ("z", "a", "m")]


def reopened(folder):
    with closing(StateStore(folder)) as store:
        return store.open()


@pytest.fixture
def folder(tmp_path):
    with closing(StateStore(tmp_path / "state")) as store:
        store.open()
        store.save({"saved": 1}, ALARMS)
    return tmp_path / "state"


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_messages_keep_their_order_and_go_once_delivered(folder):
    assert reopened(folder).messages == ALARMS
    with closing(StateStore(folder)) as store:
        store.open()
        store.save({"saved": 2}, ALARMS[1:])
    saved = reopened(folder)
    assert (saved.alerts, saved.messages) == ({"saved": 2}, ALARMS[1:])


def test_the_folder_is_private(folder):
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_two_daemons_cannot_share_a_folder(folder):
    with closing(StateStore(folder)) as store:
        store.open()
        with pytest.raises(InputError, match="another radard"):
            reopened(folder)
    assert reopened(folder).messages


def test_a_full_disk_is_reported_loses_nothing_and_heals(folder):
    with closing(StateStore(folder)) as store:
        store.open()
        with full_disk():
            store.save({"saved": 2}, [])
        assert "can't be written" in store.problems()[0][1]
        assert reopened(shutil.copytree(folder, folder.with_name("copy"))).messages == ALARMS
        store.save({"saved": 3}, [])
        assert store.problems() == []
    assert reopened(folder).alerts == {"saved": 3}


DAMAGE = {
    "garbage": lambda content: b"not a database" * 100,
    "truncated": lambda content: content[:5000],
    "emptied": lambda content: b"",
    "one changed byte": lambda content: content.replace(b'"saved":1', b'"saved":7'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_kept_and_reported(folder, damage):
    damaged = DAMAGE[damage]((folder / "state.db").read_bytes())
    (folder / "state.db").write_bytes(damaged)
    (folder / "state.db.damaged-1").write_bytes(b"earlier")
    with closing(StateStore(folder)) as store:
        saved = store.open()
        assert saved.alerts is None
        assert saved.messages == (ALARMS if damage == "one changed byte" else [])
        store.save({"saved": 2}, [])
        assert "could not be read" in store.problems()[0][1]
    assert (folder / "state.db.damaged-2").read_bytes() == damaged
    assert reopened(folder).alerts == {"saved": 2}


@pytest.mark.parametrize("harm", [shutil.rmtree, lambda folder: (folder / "state.db").write_text("x" * 999)])
def test_harm_while_running_is_mended_by_the_next_save(folder, harm):
    with closing(StateStore(folder)) as store:
        store.open()
        harm(folder)
        store.save({"saved": 2}, ALARMS)
    assert reopened(folder).messages == ALARMS


def test_a_file_that_comes_into_sight_late_is_not_overwritten(folder):
    content, late = (folder / "state.db").read_bytes(), folder.with_name("late")
    late.touch()
    with closing(StateStore(late)) as store:
        store.open()
        late.unlink()
        folder.rename(late)
        store.save({"saved": 2}, [])
    assert (late / "state.db.damaged-1").read_bytes() == content


def test_a_newer_format_is_reported_and_left_alone(folder):
    with closing(sqlite3.connect(folder / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")
    content = (folder / "state.db").read_bytes()
    with closing(StateStore(folder)) as store:
        assert store.open().messages == []
        store.save({}, [])
        assert "format 99" in store.problems()[0][1]
    assert (folder / "state.db").read_bytes() == content


def test_a_first_save_that_fails_leaves_nothing_that_looks_damaged(tmp_path):
    with closing(StateStore(tmp_path)) as store, full_disk():
        store.open()
        store.save({"saved": 1}, ALARMS)
    with closing(StateStore(tmp_path)) as store:
        store.open()
        store.save({"saved": 2}, ALARMS)
        assert store.problems() == []
    assert reopened(tmp_path).messages == ALARMS


def test_a_note_that_is_dropped_leaves_no_trace_in_the_folder(folder):
    for note in ("Soiled nightdress " * 500, ""):
        with closing(StateStore(folder)) as store:
            store.open()
            store.save({"closures": [{"note": note}]}, ALARMS)
        assert any(b"nightdress" in path.read_bytes() for path in folder.iterdir()) == bool(note)
    assert reopened(folder).messages == ALARMS


def traces(folder, word):
    return [path.name for path in folder.iterdir() if word in path.read_bytes()]


def test_a_backlog_that_is_delivered_and_a_closure_that_expires_leave_no_trace(folder):
    episodes = [Message("episode", {"id": f"visit-{n}", "label": "DRESS" * (n % 90)}) for n in range(200)]
    alerts = {"closures": [{"id": "fall", "by": "Annabel"}], "padding": "x" * 9000}
    with closing(StateStore(folder)) as store:
        store.open()
        for delivered in (0, 70, 199, 200):
            store.save(alerts, episodes[delivered:])
        assert traces(folder, b"visit-") == traces(folder, b"DRESS") == []
        store.save({"closures": []}, [])
        assert traces(folder, b"Annabel") == []


def test_the_journal_is_wiped_after_a_start_and_not_by_the_routine_saves(folder):
    journal = folder / "state.db-journal"
    journal.write_bytes(journal.read_bytes() + bytes(50_000) + b"left by an earlier run")
    with closing(StateStore(folder)) as store:
        store.open()
        store.save({"still_s": 1}, ALARMS[:1])
        assert not any(journal.read_bytes())
        store.save({"still_s": 2}, ALARMS)
        assert any(journal.read_bytes())
