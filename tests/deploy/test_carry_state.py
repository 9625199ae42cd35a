"""The state after a rollback. The newer file is 0.2.0's, with what a later release might add."""

import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import radard
from radard.sensor.profile import DEFAULT_PROFILE
from radard.service.store import StateStore

ROOT = Path(__file__).parents[2]
carry = runpy.run_path(str(ROOT / "deploy/carry_state.py"))["carry"]


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(ROOT / "tests/released/0.2.0/state", tmp_path / "state"))


def make_newer(folder):
    with closing(StateStore(folder)) as store:
        saved = store.open()
        for each in saved.alerts["incidents"] + saved.alerts["closures"]:
            each["novelty"] = 1
        store.save({**saved.alerts, "watch": "of another kind"}, saved.messages)
    with closing(sqlite3.connect(folder / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")
    return saved.messages, (folder / "state.db").read_bytes()


def test_the_newer_file_is_kept_and_its_fall_and_alarms_go_on(folder):
    messages, newer = make_newer(folder)
    assert carry(folder).read_bytes() == newer
    pipeline = radard.open_pipeline(DEFAULT_PROFILE)
    with closing(StateStore(folder)) as store:
        saved = store.open()
        pipeline.restore(saved.alerts, 0.0)
        store.save(pipeline.snapshot(0.0), saved.messages)
        assert store.problems() == []
    assert saved.messages == messages != []
    assert [closure.note for closure in pipeline.alerts.closures] == ["Monthly drill"]
    assert "LONG_LIE" in [payload.get("type") for _, payload in pipeline.on_tick(300.0)]


def test_a_file_that_the_release_can_read_is_left_alone(folder):
    content = (folder / "state.db").read_bytes()
    assert carry(folder) is None
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"state.db": content}


def test_a_second_rollback_overwrites_no_kept_file(folder):
    kept = {}
    for _ in range(2):
        _, newer = make_newer(folder)
        kept[carry(folder)] = newer
    assert [path.read_bytes() == content for path, content in kept.items()] == [True, True]
