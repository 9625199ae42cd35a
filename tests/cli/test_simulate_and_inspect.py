import json

import numpy as np
import pytest
from click.testing import CliRunner

from radard.cli import inspect, simulate
from radard.common.errors import InputError
from radard.recordings import recording_writer
from radard.recordings.recording import open_recording
from radard.sensor.profile import PROFILES
from tests.support.recordings import SINGLE_SHAPE, infineon_recording, noise

SHORT = ("--script", "empty", "--minutes", "0.02")


def run(module, *arguments):
    result = CliRunner().invoke(module.command, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_simulated_visit_is_labelled_and_can_be_inspected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(simulate, "a$b$", "--script", "demo")
    recording = open_recording("a$b$")
    assert (recording.simulated, recording.person) == (True, "sim-1")
    assert recording.placement is not None
    assert sum(s.end_s - s.start_s for s in recording.segments) == pytest.approx(
        recording.duration_s, abs=0.1
    )

    (tmp_path / "a$b$.png").write_text("mine")
    report = json.loads(run(inspect, "a$b$", "--json"))
    assert (report["frames"], report["has_heights"], report["problems"]) == (len(recording), True, [])
    assert report["mounting"]["height_m"] == recording.placement.height_m
    assert {"WALK", "LYD", "GTU"} <= set(report["labelled_s"])
    assert 0.1 < report["moving_share"] < 1
    assert (tmp_path / "a$b$.png").read_text() == "mine"
    assert (tmp_path / report["png"]).read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / report["png"]).stat().st_mode & 0o077 == 0


def test_several_people_get_a_folder_each_and_a_seed_repeats(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        run(simulate, tmp_path / name, "--people", 2, "--seed", seed, "--profile", "study", *SHORT)
    a, b, c = ([open_recording(each) for each in sorted((tmp_path / name).iterdir())] for name in "abc")
    assert len({recording.person for recording in a + c}) == 4
    assert a[0].profile == PROFILES["study"]
    assert np.array_equal(a[1].counts, b[1].counts)
    assert not np.array_equal(a[1].counts, c[1].counts)


def test_a_refusal_leaves_everything_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "mine").touch()
    with pytest.raises(InputError, match="never overwritten"):
        run(simulate, tmp_path, "--people", 2, *SHORT)
    with pytest.raises(InputError, match="balanced"):
        run(simulate, tmp_path / "new", "--script", "dance")
    monkeypatch.setattr(recording_writer, "free_bytes", lambda _: 1_000_000)
    with pytest.raises(InputError, match="1 MB are free"):
        run(simulate, tmp_path / "new", *SHORT)
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_noise_and_clipping_are_measured_for_each_antenna(tmp_path):
    counts = noise(60, rms_counts=3.0)
    counts[:, 2, :, :4] = 4095
    infineon_recording(tmp_path, counts)
    report = json.loads(run(inspect, tmp_path, "--json", "--no-png"))
    rx1, _, rx3 = report["signal"]["antennas"]
    assert (rx1["mean_counts"], rx1["clipped_share"], rx3["clipped_share"]) == (1800, 0, 0.125)
    assert rx1["noise_counts"] == pytest.approx(3, rel=0.25)
    assert "12.5% of RX3's samples are clipped" in report["problems"][0]


def test_one_frame_of_one_antenna_still_gets_a_report_and_a_picture(tmp_path):
    infineon_recording(tmp_path, noise(1)[:, :1], {"fmcw_single_shape": {**SINGLE_SHAPE, "rx_antennas": [1]}})
    assert "missing: it needs all three antennas" in run(inspect, tmp_path, "--png", tmp_path / "take.png")
    assert (tmp_path / "take.png").stat().st_size > 1000
