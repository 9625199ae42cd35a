"""The bundles that earlier releases shipped, from their commits."""

import shutil
import subprocess
from pathlib import Path

import pytest

from radard.config import Config
from radard.library import open_pipeline
from radard.model.bundle import load_bundle
from radard.model.opening import choose_bundle
from radard.model.store import ModelStore
from radard.sim.source import SimulatedSource, demo_scene

ROOT = Path(__file__).parents[2]
COMMITS = {"0.1.0": "0295e1d", "0.2.0": "552de3d"}


def unpack(release, folder):
    command = ["git", "archive", f"{COMMITS[release]}:models/bathroom"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit of {release}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


@pytest.mark.parametrize("release, model_id", [("0.1.0", "13314d5be46b"), ("0.2.0", "576b4efb8e7b")])
def test_it_opens_whole_and_labels_a_fall(tmp_path, release, model_id):
    unpack(release, tmp_path)
    assert load_bundle(tmp_path).id == model_id
    source = SimulatedSource(demo_scene())
    pipeline = open_pipeline(source.profile, Config(model={"path": tmp_path}))
    messages = [each for frame in iter(source.read, None) for each in pipeline.on_frame(frame, frame.t_s)]
    assert {"WALK", "LYD", "FLOOR", "GTU"} <= {
        each["label"] for topic, each in messages if topic == "activity"
    }
    assert [each["type"] for topic, each in messages if topic == "alarm"] == ["LYD", "GTU"]


def test_one_that_0_2_0_installed_stays_in_use(tmp_path):
    shutil.copytree(ROOT / "tests/released/0.2.0/models", tmp_path / "models")
    (folder,) = ModelStore(tmp_path).history()
    folder.mkdir()
    unpack("0.2.0", folder)
    assert choose_bundle(Config().model, tmp_path).bundle.id == "576b4efb8e7b"
