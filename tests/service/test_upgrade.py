"""Files that 0.2.0 wrote during the demo's fall. The frames are too large to keep, and are simulated."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from radard.cli import evaluate
from radard.library import open_pipeline, save_recording
from radard.sensor.profile import DEFAULT_PROFILE
from radard.service.clips.clip import read_clip
from radard.service.store import StateStore
from radard.sim.source import SimulatedSource, demo_scene

RELEASED = Path(__file__).parents[1] / "released/0.2.0"
SAVED_AT_S = 30.0  # of the visit, while the person lay on the floor


@pytest.fixture(scope="module")
def frames():
    return list(iter(SimulatedSource(demo_scene()).read, None))


def test_somebody_who_is_down_keeps_their_incident_until_they_are_seen_to_rise(tmp_path, frames):
    with closing(StateStore(shutil.copytree(RELEASED / "state", tmp_path / "state"))) as store:
        saved = store.open().alerts
    pipeline = open_pipeline(DEFAULT_PROFILE)
    pipeline.restore(saved, SAVED_AT_S)
    messages = [each for f in frames if f.t_s >= SAVED_AT_S for each in pipeline.on_frame(f, f.t_s)]
    (alarm,) = (payload for topic, payload in messages if topic == "alarm")
    assert (alarm["type"], alarm["incident"]) == ("GTU", saved["incidents"][0]["id"])
    assert alarm["t"] > demo_scene().visit.descents[0].rising_s


def test_the_clip_of_a_fall_gives_its_alarm_again(tmp_path, frames):
    clip = read_clip(RELEASED / "fall-clip")
    start_s = clip.ts.timestamp() - clip.alarm_s  # the visit began at Unix time 0
    save_recording(tmp_path, DEFAULT_PROFILE, (f for f in frames if 0 <= f.t_s - start_s < clip.end_s))
    shutil.copytree(RELEASED / "fall-clip", tmp_path, dirs_exist_ok=True)
    result = CliRunner().invoke(evaluate.command, [str(tmp_path), "--json"], catch_exceptions=False)
    (review,) = json.loads(result.stdout)["clips"]["clips"]
    assert (review["type"], review["outcome"], review["note"], review["result"]) == (
        "LYD",
        "fall",
        "Wet",
        "raised",
    )
