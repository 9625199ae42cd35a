"""The bundle that 0.1.0 shipped, from that commit."""

import subprocess
from pathlib import Path

import pytest

from radard.config import Config
from radard.library import open_pipeline
from radard.model.bundle import load_bundle
from radard.sim.source import SimulatedSource, demo_scene


def test_it_opens_whole_and_labels_a_fall(tmp_path):
    command = ["git", "archive", "0295e1d:models/bathroom"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the commit of 0.1.0")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    assert load_bundle(tmp_path).id == "13314d5be46b"
    source = SimulatedSource(demo_scene())
    pipeline = open_pipeline(source.profile, Config(model={"path": tmp_path}))
    messages = [each for frame in iter(source.read, None) for each in pipeline.on_frame(frame, frame.t_s)]
    assert {"WALK", "LYD", "FLOOR", "GTU"} <= {
        each["label"] for topic, each in messages if topic == "activity"
    }
    assert [each["type"] for topic, each in messages if topic == "alarm"] == ["LYD", "GTU"]
