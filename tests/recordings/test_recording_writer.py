import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.placement import Placement
from radard.sensor.source import Frame
from tests.support.recordings import SMALL, noise

WRITE_UNTIL_STOPPED = """
import os, resource, sys
from pathlib import Path
from radard.recordings.labels import Segment
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from tests.support.recordings import SMALL, noise

with RecordingWriter(Path(sys.argv[1]), SMALL) as writer:
    writer.add_labels([Segment(0, 60, "WALK")])
    for index, counts in enumerate(noise(40)):
        if index == 10:
            exec(sys.argv[2])
        writer.write(Frame(0.05 * index, counts))
"""


def test_what_is_written_is_read_back(tmp_path):
    slots = [200, 201, 202, 210, 211, 212, 213, 215]
    placement = Placement(2.0, 20.0, quarter_turns=1)
    with RecordingWriter(
        tmp_path / "a/b", SMALL, person="007", simulated=True, placement=placement, board_id="12"
    ) as writer:
        writer.add_labels([Segment(0, 0.5, "WALK"), Segment(0.5, 9, "LYD"), Segment(9, 12, "FLOOR")])
        for slot, counts in zip(slots, noise(8)):
            writer.write(Frame(0.05 * slot, counts))
    recording = open_recording(tmp_path / "a/b")
    assert (recording.profile, recording.placement) == (SMALL, placement)
    assert (recording.person, recording.simulated, recording.board_id) == ("007", True, "12")
    assert recording.times_s == pytest.approx(0.05 * (np.array(slots) - 200))
    assert recording.segments == (Segment(0, 0.5, "WALK"), Segment(0.5, 0.8, "LYD"))
    assert np.array_equal(np.load(recording.sensor_folder / "radar.npy"), noise(8))


def test_it_is_private_whatever_the_umask(tmp_path):
    umask = os.umask(0)
    try:
        with RecordingWriter(tmp_path / "take", SMALL) as writer:
            writer.add_labels([])
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o600, 0o700}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_under_sudo_it_belongs_to_whoever_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("SUDO_UID", "1234")
    RecordingWriter(tmp_path / "takes/first", SMALL).close()
    assert {path.stat().st_uid for path in tmp_path.rglob("*")} == {1234}


def test_it_never_overwrites(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        RecordingWriter(tmp_path, SMALL)
    assert os.listdir(tmp_path) == ["notes.txt"]


@pytest.mark.parametrize(
    ("mishap", "exit_code"),
    [
        ("os.kill(os.getpid(), 9)", -signal.SIGKILL),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (32_000, 32_000))", 1),  # full within frame 10
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))", 1),  # no room to finish either
    ],
)
def test_it_is_readable_after_a_mishap(tmp_path, mishap, exit_code):
    command = [sys.executable, "-c", WRITE_UNTIL_STOPPED, str(tmp_path), mishap]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode == exit_code
    recording = open_recording(tmp_path)
    assert np.array_equal(np.load(recording.sensor_folder / "radar.npy"), noise(10))
    assert (len(recording), recording.segments) == (10, (Segment(0, 0.5, "WALK"),))


def test_a_power_cut_loses_only_what_had_not_reached_the_disk(tmp_path):
    with RecordingWriter(tmp_path, SMALL) as writer:
        for index, counts in enumerate(noise(10)):
            writer.write(Frame(0.05 * index, counts))
        os.truncate(tmp_path / "RadarIfxAvian_00/radar.npy", 20_000)
        os.truncate(tmp_path / "RadarIfxAvian_00/radar_timestamp.csv", 58)  # within the fourth line
        assert np.array_equal(open_recording(tmp_path).counts, noise(6))
