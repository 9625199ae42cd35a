import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from radard.cli import record
from radard.common.errors import InputError
from radard.recordings import recording_writer
from radard.recordings.labels import LABELS, Segment
from radard.recordings.recording import open_recording
from radard.sensor.source import Frame
from radard.setup.recording_routine import recording_steps, segments_of
from radard.setup.routine import Step, follow_routine
from tests.support.broker import wait_until
from tests.support.frame_tap import tapping
from tests.support.recordings import infineon_recording, noise


@pytest.fixture
def arguments(tmp_path):
    """For a rehearsal on 40 s of noise."""
    infineon_recording(tmp_path / "source", noise(800))
    config = tmp_path / "config.yaml"
    config.write_text(
        "state_dir: state\nsource: {type: replay, path: source, speed: 1e6}\nmounting: {height_m: 2}"
    )
    return [str(tmp_path / "take"), "--person", "p01", "--config", str(config)]


def run(arguments):
    return CliRunner().invoke(record.command, arguments, catch_exceptions=False)


def test_the_routine_covers_every_label_without_overlap():
    segments = segments_of(recording_steps(LABELS, takes=2))
    assert {segment.label for segment in segments} == set(LABELS)
    assert all(earlier.end_s <= later.start_s for earlier, later in zip(segments, segments[1:]))


def test_a_routine_follows_the_frames_time_through_a_gap():
    steps = [Step("a", 1), Step("b", 1), Step("c", 1)]
    moments = follow_routine(steps, (Frame(t_s, noise(1)[0]) for t_s in (0, 0.5, 2.25, 3, 4)))
    assert [(moment.step.prompt, moment.left_s) for moment in moments] == [("a", 1), ("a", 0.5), ("c", 0.75)]


def test_it_prompts_records_and_labels(arguments):
    result = run([*arguments, "--only", "face", "--json"])
    assert result.exit_code == 0
    assert "2 MB of the" in result.output
    assert "[2/2] Wash your face (20 s)" in result.output
    assert json.loads(result.stdout.splitlines()[-1])["complete"]
    recording = open_recording(arguments[0])
    assert (recording.person, recording.placement.height_m) == ("p01", 2)
    assert recording.segments == (Segment(8.5, 28, "FACE"),)
    assert np.array_equal(recording.counts, noise(560))


def test_labels_end_where_the_source_does(arguments):
    assert "The source ended before the routine did" in run(arguments).output
    assert open_recording(arguments[0]).segments[-1] == Segment(38.5, 40, "WALK")


def test_it_stops_before_the_disk_is_full(arguments, monkeypatch):
    free = iter([10**9] * 4)
    monkeypatch.setattr(recording_writer, "free_bytes", lambda _: next(free, 1000))
    with pytest.raises(InputError, match=r"the disk is nearly full.*holds 3 s"):
        run(arguments)
    assert len(open_recording(arguments[0])) == 60


@pytest.mark.parametrize("wrong", [["--only", "DANCE"], ["--takes", "20"], ["--person", " "]])
def test_a_bad_option_records_nothing(arguments, wrong, tmp_path):
    assert run([*arguments, *wrong]).exit_code == 2
    assert not (tmp_path / "take").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_however_it_ends_the_room_is_watched_and_the_recording_readable(arguments, tmp_path, ending):
    frames = tmp_path / "take/RadarIfxAvian_00/radar.npy"
    with tapping(tmp_path / "state", period_s=0.02) as tap:
        with subprocess.Popen([sys.executable, "-m", "radard", "record", *arguments]) as process:
            try:
                wait_until(lambda: frames.exists() and frames.stat().st_size > 20_000, timeout_s=60)
                assert tap.staging
                process.send_signal(ending)
                assert process.wait(30) == (-ending if ending == signal.SIGKILL else 130)
            finally:
                process.kill()
        wait_until(lambda: not tap.staging)
    recording = open_recording(tmp_path / "take")
    assert len(recording) >= 5
    assert (recording.board_id, recording.finished) == ("board-1", ending != signal.SIGKILL)
