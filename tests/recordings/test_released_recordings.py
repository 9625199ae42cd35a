"""Recordings of earlier releases, of a point that recedes 0.3 of its range to the right and 0.4 below."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from radard.cli import inspect
from radard.config import Config
from radard.dsp.spectra import RangeDoppler
from radard.recordings.labels import Segment
from radard.recordings.recording import open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.placement import Placement
from radard.sensor.source import Frame
from tests.support.recordings import SMALL, noise

RELEASED = Path(__file__).parents[1] / "released/0.1.0/recordings"
IDEAL = {"mirrored": False, "right_phase_rad": 0, "up_phase_rad": 0}


def direction_of_strongest_echo(recording, placement):
    cross = RangeDoppler(recording.profile)([frame.counts for frame in recording.frames()]).cross.reshape(
        2, -1
    )
    return placement.directions(cross)[:, abs(cross[0]).argmax()]


def with_sidecar(tmp_path, **keys):
    folder = shutil.copytree(RELEASED / "simulated", tmp_path / "take")
    (folder / "radard.json").write_text(json.dumps({"version": 1, **keys}))
    return folder


@pytest.mark.parametrize("mounting", [{}, {"height_m": 1.6}])
@pytest.mark.parametrize("name", ["simulated", "simulated-unmounted"])
def test_a_simulated_one_keeps_its_board_under_any_config(name, mounting):
    recording = open_recording(RELEASED / name)
    placement = Config(mounting=mounting).mounting.for_recording(recording.placement, recording.simulated)
    assert direction_of_strongest_echo(recording, placement)[::2] == pytest.approx([0.3, -0.4], abs=0.02)
    assert placement.height_m == (1.6 if mounting or name == "simulated" else 1.27)


def test_a_calibrated_one_opens_whole():
    recording = open_recording(RELEASED / "calibrated")
    assert (recording.person, recording.board_id, len(recording)) == ("p01", "board-1", 4)
    assert recording.segments == (Segment(0, 0.4, "WALK"),)
    assert recording.placement == Placement(1.6, 0, 0, True, 0.2, -0.9)
    direction = direction_of_strongest_echo(recording, recording.placement)
    assert direction[::2] == pytest.approx([0.3, -0.4], abs=0.02)


def test_one_of_0_2_0_opens_whole():
    recording = open_recording(RELEASED.parents[1] / "0.2.0/recordings/recorded")
    assert (recording.person, recording.board_id, len(recording)) == ("p01", "board-1", 4)
    assert recording.segments == (Segment(0, 0.2, "WALK"), Segment(0.2, 0.4, "SHOWER"))
    assert (recording.placement, recording.simulated) == (Placement(1.6), False)
    direction = direction_of_strongest_echo(recording, recording.placement)
    assert direction[::2] == pytest.approx([0.3, -0.4], abs=0.02)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"simulated": True}, Placement(**IDEAL)),
        ({"simulated": True, "mounting": {"height_m": 2}}, Placement(2, **IDEAL)),
        ({"simulated": True, "mounting": {"mirrored": True}}, Placement(**{**IDEAL, "mirrored": True})),
        ({"mounting": {"height_m": 2, **IDEAL}}, Placement(2, **IDEAL)),
        ({"mounting": {"height_m": 2}}, Placement(2)),
        ({"mounting": None}, Placement()),
    ],
)
def test_what_a_mounting_leaves_out_is_the_board_that_recorded(tmp_path, keys, expected):
    recording = open_recording(with_sidecar(tmp_path, **keys))
    assert Config().mounting.for_recording(recording.placement, recording.simulated) == expected


def test_a_config_s_mounting_replaces_all_of_a_real_recording_s():
    assert Config(mounting={"height_m": 2}).mounting.for_recording(Placement(**IDEAL), False) == Placement(2)


@pytest.mark.parametrize("simulated", [False, True])
def test_inspect_tells_of_a_real_recording_that_claims_the_ideal_board(tmp_path, simulated):
    folder = with_sidecar(tmp_path, simulated=simulated, mounting=IDEAL)
    result = CliRunner().invoke(inspect.command, [str(folder), "--no-png"], catch_exceptions=False)
    assert ("as no real board is" in result.output) != simulated


def test_a_new_simulation_is_never_taken_for_an_old_one(tmp_path):
    with RecordingWriter(tmp_path, SMALL, simulated=True) as writer:
        writer.write(Frame(0, noise(1)[0]))
    assert open_recording(tmp_path).placement == Placement()
