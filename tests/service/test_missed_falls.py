"""A carer's report of a missed fall, and the clip that is cut from the last day's frames."""

import json
import time
from contextlib import closing
from functools import partial
from itertools import takewhile

import pytest
from click.testing import CliRunner

from radard.cli import evaluate
from radard.config import Config
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.messages import State, parse_command
from radard.mqtt.topics import rfc3339
from radard.pipeline import Pipeline
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from radard.service.clips import last_day, missed_falls
from radard.service.clips.clip import read_clip
from radard.service.clips.keeper import ClipKeeper
from radard.service.clips.lead_in import Stretch
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import wait_until
from tests.support.daemon import PROFILE, LiveSensor, noise_counts

ELSEWHERE = {"x_m": [-0.3, 0.3], "y_m": [0, 0.5]}  # walls within which nobody is ever found


class Room:
    """A pipeline and its clips, joined as in the daemon."""

    def __init__(self, folder, **sections):
        config, self.now_s, self.zero_unix_s = Config(state_dir=folder, **sections), 0.0, time.time() - 600
        self.pipeline = Pipeline(
            config, PROFILE, Classifier(load_bundle()), unix_time=lambda now_s: self.zero_unix_s + now_s
        )
        self._clips, self.alarms = ClipKeeper(config, self.pipeline, LiveSensor()), []

    def sees(self, frames):
        for frame in frames:
            self.now_s, messages = frame.t_s, self.pipeline.on_frame(frame, frame.t_s)
            self.alarms += [payload for topic, payload in messages if topic == "alarm"]
            self._clips.on_turn(frame, messages, frame.t_s)

    def hears(self, **fields):
        command = parse_command(json.dumps(fields).encode())
        messages = self.pipeline.on_command(command, self.now_s, self._clips.on_command(command, self.now_s))
        self._clips.on_turn(None, messages, self.now_s)
        return dict(messages)

    def is_told_of_a_fall(self, at_s=0.0, **fields):
        return self.hears(**{"command": "missed_fall", "at": rfc3339(self.zero_unix_s + at_s), **fields})

    def problems(self):
        return [detail for _, detail in self._clips.problems()]

    def close(self):
        self._clips.close()


@pytest.fixture(autouse=True)
def patient_writer(monkeypatch):
    monkeypatch.setattr("radard.service.clips.writer.FINISH_ON_STOP_S", 120)


@pytest.fixture
def room(tmp_path):
    with closing(Room(tmp_path)) as opened:
        yield opened


def empty_room(duration_s):
    count = round(duration_s / PROFILE.frame_period_s)
    return (Frame(index * PROFILE.frame_period_s, noise_counts(index)) for index in range(count))


def pieces(clips_folder):
    return sorted((clips_folder / last_day.FOLDER).glob("*"))


def test_a_fall_that_presence_never_saw_becomes_a_clip_that_evaluate_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(last_day, "PIECE_S", 15)
    frames = takewhile(lambda frame: frame.t_s < 37, iter(SimulatedSource(demo_scene()).read, None))
    with closing(Room(tmp_path, room=ELSEWHERE, clips={"keep_last_day": True})) as room:
        room.sees(frames)
        assert not room.alarms and not room.pipeline.present
        room.is_told_of_a_fall(20, note="By the basin")
    (folder,) = (tmp_path / "clips").glob("2*")
    clip, recording = read_clip(folder), open_recording(folder)
    assert (clip.type, clip.outcome, clip.note) == ("MISSED_FALL", "fall", "By the basin")
    assert clip.alarm_s == pytest.approx(20, abs=0.2) and len(pieces(folder.parent)) > 1
    assert recording.duration_s > 30 and not recording.lost_before.any()
    (tmp_path / "try.yaml").write_text("room: {x_m: [-3, 3], y_m: [0, 5]}")
    for options, verdict in [
        ([], "1 still MISSED"),
        (["--config", f"{tmp_path}/try.yaml"], "1 newly caught"),
    ]:
        printed = CliRunner().invoke(evaluate.command, [str(folder.parent), *options]).stdout
        assert f"Real falls: 0 still raised, 0 gone, {verdict}" in printed
    with closing(Room(tmp_path)) as forgetful:
        forgetful.hears(command="resolve", incident=clip.incident, outcome="no_fall")
    printed = CliRunner().invoke(evaluate.command, [str(folder.parent)]).stdout
    assert "taken back" in printed and "False alarms" not in printed


def test_nothing_is_kept_of_an_empty_room_or_of_a_pause(tmp_path, monkeypatch):
    for is_paused in (False, True):
        with closing(Room(tmp_path, clips={"keep_last_day": True})) as room:
            room.hears(command="maintenance", minutes=int(is_paused))
            monkeypatch.setattr(missed_falls, "HOLD_S", 60 if is_paused else 1)
            room.sees(empty_room(7))
            assert "holds no frames" in room.is_told_of_a_fall()["reply"]["detail"]
        assert list(tmp_path.iterdir()) == []


def test_without_consent_the_report_stands_and_the_last_day_is_deleted(tmp_path):
    with closing(Room(tmp_path, clips={"keep_last_day": True})) as room:
        room.sees(empty_room(7))  # the first minute is always kept
    assert pieces(tmp_path / "clips")
    with closing(Room(tmp_path)) as room:
        room.sees(empty_room(7))
        told = room.is_told_of_a_fall(by="Ann")
    assert told["reply"]["accepted"] and "keep_last_day is off" in told["reply"]["detail"]
    (closure,) = State.model_validate(told["state"]).closures
    assert (closure.type, closure.outcome, closure.by) == ("MISSED_FALL", "fall", "Ann")
    assert "alarm" not in told and not told["state"]["incidents"]
    assert [path.name for path in (tmp_path / "clips").rglob("*")] == [last_day.FOLDER]


def test_frames_that_cannot_be_deleted_show_in_health_until_they_are_gone(tmp_path, monkeypatch):
    monkeypatch.setattr("radard.service.clips.writer.PRUNE_EVERY_S", 0.05)
    stuck = tmp_path / "clips" / last_day.FOLDER / "1"
    stuck.parent.mkdir(parents=True)
    stuck.write_text("No folder, so not even root can delete it as one.")
    with closing(Room(tmp_path)) as room:
        wait_until(room.problems)
        (problem,) = room.problems()
        assert problem.startswith("frames that are due to be deleted remain in")
        stuck.unlink()
        wait_until(lambda: not room.problems())


def test_a_report_counts_once_and_by_the_senders_clock(room):
    sent = {"incident": "mine", "at": "2031-01-01T10:00:00Z", "ts": "2031-01-01T10:30:00Z"}
    assert [room.is_told_of_a_fall(**sent)["reply"]["accepted"] for _ in range(2)] == [True, True]
    (closure,) = room.pipeline.alerts.closures
    assert closure.since_unix_s == pytest.approx(room.zero_unix_s - 1800)


def test_an_impossible_report_and_a_flood_are_refused(room):
    alarm = room.hears(command="test")["alarm"]
    for wrong in ({"at_s": 3600}, {"at_s": -91 * 86_400}, {"incident": alarm["incident"]}):
        assert room.is_told_of_a_fall(**wrong)["reply"]["refusal"] == "malformed"
    assert [room.is_told_of_a_fall()["reply"]["refusal"] for _ in range(21)] == [None] * 20 + ["too_many"]


def test_the_last_day_keeps_to_its_size_and_its_day_and_follows_the_clock(tmp_path, monkeypatch):
    monkeypatch.setattr(last_day, "PIECE_BYTES", 100_000)
    day, now_s = last_day.LastDay(tmp_path, max_mb=0.3), time.time()
    stretch = Stretch(0, "{}", list(empty_room(0.5)))  # about 90 kB
    ages_h = (25, 4, 3, 2, 1)
    for age_h in ages_h:
        day.add(stretch, now_s - 3600 * age_h, False, partial(RecordingWriter, profile=PROFILE))
        assert age_h == 25 or not day.holds(now_s - 3600 * 25)
    assert [age_h for age_h in ages_h if day.holds(now_s - 3600 * age_h)] == [3, 2, 1]
    day.on_clock_step(1800)
    assert day.holds(now_s - 1800) and not day.holds(now_s - 3600) and len(pieces(tmp_path)) == 3
