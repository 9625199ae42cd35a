"""A clip is kept, labelled, replayed and reviewed."""

import json
import shutil
import time
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from radard.cli import evaluate, replay
from radard.config import Config
from radard.library import open_pipeline
from radard.mqtt.messages import parse_command
from radard.recordings.recording import RecordingSource, open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from radard.service.clips import keeper, lead_in
from radard.service.clips.clip import Clip, read_clip, read_start, write_clip
from radard.service.clips.folder import ClipFolder
from radard.service.state_migration import from_version_2
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.daemon import PROFILE, noise_counts

RELEASED_CLIPS = Path(__file__).parents[1] / "released/0.2.0/clips"


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """The clip begins after the person came in, so only the saved state knows of them."""
    config = Config(state_dir=tmp_path_factory.mktemp("state"), clips={"keep": True, "packed": True})
    source = SimulatedSource(demo_scene())
    pipeline, alarms = open_pipeline(source.profile, config), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lead_in, "BEFORE_S", 8)
        patch.setattr(keeper, "AFTER_S", 8)
        patch.setattr("radard.service.clips.writer.FINISH_ON_STOP_S", 60)
        with closing(keeper.ClipKeeper(config, pipeline, source)) as clips:
            for frame in iter(source.read, None):
                messages = pipeline.on_frame(frame, frame.t_s)
                alarms += [payload for topic, payload in messages if topic == "alarm"]
                clips.on_turn(frame, messages, frame.t_s)
                if alarms and frame.t_s > alarms[0]["t"] + 9:
                    break
            answer = {
                "command": "resolve",
                "incident": alarms[0]["incident"],
                "outcome": "fall",
                "note": "Wet",
            }
            clips.on_turn(
                None, pipeline.on_command(parse_command(json.dumps(answer).encode()), frame.t_s), frame.t_s
            )
    (folder,) = (config.state_dir / "clips").iterdir()
    return folder, alarms[0]


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_clip_is_a_recording_that_gives_its_alarm_again(kept):
    folder, alarm = kept
    clip = read_clip(folder)
    assert (clip.outcome, clip.note) == ("fall", "Wet")
    assert 8 <= clip.alarm_s < alarm["t"] - 4
    assert open_recording(folder).duration_s == pytest.approx(clip.alarm_s + 8, abs=0.2)
    lines = [
        json.loads(line) for line in run(replay.command, folder, "--json").splitlines() if line[0] == "{"
    ]
    (again,) = [each["payload"] for each in lines if each["topic"].endswith("/alarm")]
    assert (again["type"], again["t"]) == ("LYD", pytest.approx(clip.alarm_s, abs=1))
    assert len(alarm["evidence"]["trace"]) >= 20


@pytest.mark.parametrize(
    ("setting", "verdict"),
    [
        ("alerts: {confirm_s: 0}", "1 still raised, 0 gone"),
        ("alerts: {confirm_s: 60}", "0 still raised, 1 LOST"),
        ("room: {x_m: [-3, 3], y_m: [0, 5]}", "1 still raised, 0 gone"),
        ("room: {x_m: [-0.3, 0.3], y_m: [0, 0.5]}", "0 still raised, 1 LOST"),
    ],
)
def test_evaluate_says_what_a_setting_would_have_done(kept, tmp_path, setting, verdict):
    (tmp_path / "try.yaml").write_text(setting)
    assert f"Real falls: {verdict}" in run(
        evaluate.command, kept[0].parent, "--config", tmp_path / "try.yaml"
    )


def test_by_default_no_frame_is_kept(tmp_path):
    config = Config(state_dir=tmp_path)
    source = SimulatedSource(demo_scene())
    pipeline = open_pipeline(source.profile, config)
    with closing(keeper.ClipKeeper(config, pipeline, source)) as clips:
        for index in range(5):
            clips.on_turn(Frame(index, noise_counts(index)), [], index)
        clips.on_turn(None, pipeline.on_command(parse_command(b'{"command": "test"}'), 5), 5)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It holds three of the clips that `add` makes."""
    monkeypatch.setattr("radard.service.clips.folder.SPARE_BYTES", 0)
    return ClipFolder(tmp_path, max_mb=1, max_days=10)


def add(folder, name, kind, age_days, **fields):
    ts = datetime.now(timezone.utc) - timedelta(age_days)
    clip = Clip(site="a", incident=name, type=kind, ts=ts, alarm_s=0, end_s=0, model="m", **fields)
    if path := folder.make_room(clip, 300_000, {}):
        path.mkdir()
        write_clip(path, clip)
        (path / "frames").write_bytes(bytes(300_000))


def left(folder):
    return {path.name.rpartition("-")[2] for path in folder.path.iterdir()}


def test_the_limits_take_the_old_and_the_lesser_first_and_nothing_else(folder):
    (folder.path / "mine").mkdir()
    for each in [("old", "LYD", 11), ("test", "TEST", 1), ("first", "LYD", 2), ("second", "LYD", 0)]:
        add(folder, *each)
    assert left(folder) == {"mine", "old", "first", "second"}
    add(folder, "late", "TEST", 0)
    folder.prune(())
    assert left(folder) == {"mine", "first", "second"}


def test_false_alarms_never_evict_a_fall(folder):
    add(folder, "fall", "LYD", 5, outcome="fall")
    for number in range(16):
        add(folder, f"false{number}", "LYD", 1 - number / 100)
        folder.label({f"false{number}": {"outcome": "no_fall"}})
    folder.prune(())
    assert left(folder) == {"fall", "false14", "false15"}


def test_a_clip_that_a_wrong_clock_dated_ages_from_when_the_clock_is_right(folder, monkeypatch):
    monkeypatch.setattr("radard.service.clips.folder.clock_is_synchronised", lambda: True)
    (released,) = RELEASED_CLIPS.iterdir()  # dated 1970
    copy = shutil.copytree(released, folder.path / released.name)
    add(folder, "stale", "LYD", 40, clock_synchronised=False)
    for _ in range(2):
        folder.prune(())
    assert len(left(folder)) == 2 and read_clip(copy).evidence == read_clip(released).evidence
    later_s = time.time() + 11 * 86_400
    monkeypatch.setattr("radard.service.clips.folder.time", SimpleNamespace(time=lambda: later_s))
    folder.prune(())
    assert left(folder) == set()


def test_a_clip_of_a_simulated_replay_says_so_and_is_by_default_in_infineons_format(tmp_path, monkeypatch):
    monkeypatch.setattr("radard.service.clips.writer.FINISH_ON_STOP_S", 60)
    with RecordingWriter(tmp_path / "take", PROFILE, simulated=True) as take:
        take.write(Frame(0, noise_counts(0)))
    config = Config(state_dir=tmp_path, source={"type": "replay", "path": take.folder}, clips={"keep": True})
    pipeline, source = open_pipeline(PROFILE, config), RecordingSource(open_recording(take.folder))
    with closing(keeper.ClipKeeper(config, pipeline, source)) as clips:
        for index in range(2):
            clips.on_turn(Frame(index, noise_counts(index)), [], index)
        clips.on_turn(None, pipeline.on_command(parse_command(b'{"command": "test"}'), 2), 2)
    (clip,) = (tmp_path / "clips").iterdir()
    assert open_recording(clip).simulated
    assert np.array_equal(np.load(clip / "RadarIfxAvian_00/radar.npy"), [noise_counts(1)])


def test_a_clip_of_0_2_0_replays_with_its_person_still_down():
    (folder,) = RELEASED_CLIPS.iterdir()
    lines = [
        json.loads(line) for line in run(replay.command, folder, "--json").splitlines() if line[0] == "{"
    ]
    last = {each["topic"].rpartition("/")[2]: each["payload"] for each in lines}
    assert last["presence"]["present"] and read_clip(folder).type == "TEST"
    assert [(each["type"], each["active"]) for each in last["state"]["incidents"]] == [("LYD", True)]
    pipeline = open_pipeline(open_recording(folder))
    pipeline.restore(from_version_2(read_start(folder).state), 0.0)
    assert pipeline.watch.falls.bodies == [pipeline.alerts.incidents[0].body]


def test_a_reminder_keeps_no_clip_and_a_note_that_is_taken_back_leaves_the_clip(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "AFTER_S", 1)
    monkeypatch.setattr("radard.service.clips.writer.FINISH_ON_STOP_S", 60)
    config, source = Config(state_dir=tmp_path, clips={"keep": True}), SimulatedSource(demo_scene())
    pipeline = open_pipeline(source.profile, config)
    with closing(keeper.ClipKeeper(config, pipeline, source)) as clips:
        for now_s in (-1, 0):
            clips.on_turn(Frame(now_s, noise_counts(0)), [], now_s)
        pipeline.alerts.on_room(True, False, 600, {}, 0.0)
        for now_s in (1, 3, 302, 304):
            alarms = [each for each in pipeline.on_tick(now_s) if "SENSOR_FAULT" not in each.payload.values()]
            clips.on_turn(Frame(now_s, noise_counts(now_s)), alarms, now_s)
        incident = pipeline.alerts.incidents[0].id
        for words in ({"command": "resolve", "outcome": "no_fall", "note": "Asleep"}, {"command": "amend"}):
            command = parse_command(json.dumps({"incident": incident, **words}).encode())
            clips.on_turn(None, pipeline.on_command(command, 305), 305)
    (folder,) = (tmp_path / "clips").iterdir()
    assert (read_clip(folder).type, read_clip(folder).outcome, read_clip(folder).note) == (
        "NO_MOVEMENT",
        None,
        None,
    )
