import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import radard
from radard.cli import simulate
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.bundles import make_bundle
from tests.support.daemon import noise_counts


def test_the_manuals_example_finds_the_fall(tmp_path):
    manual = (Path(__file__).parents[1] / "docs/integrate.md").read_text()
    (example,) = re.findall(r"```python\n(import radard\n.*?)```", manual, re.DOTALL)
    CliRunner().invoke(
        simulate.command, [str(tmp_path / "visit"), "--script", "demo"], catch_exceptions=False
    )
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True).splitlines()
    assert printed[0].endswith("(6, 48, 32)")
    assert [line.split()[-1] for line in printed[1:]] == ["LYD", "GTU"]
    visit, excerpt = (radard.open_recording(tmp_path / name) for name in ("visit", "excerpt"))
    assert np.array_equal(excerpt.counts, visit.counts[200:400])
    assert (excerpt.simulated, excerpt.person, excerpt.placement) == (True, visit.person, visit.placement)
    assert [each.label for each in excerpt.segments] == [
        each.label for each in visit.segments if each.end_s > 10 and each.start_s < 20
    ]


def test_ones_own_frames_are_saved_with_their_gaps_labels_and_mounting(tmp_path):
    frames = [radard.Frame(100 + slot / 20, noise_counts(slot)) for slot in (0, 1, 2, 6, 7)]
    config = radard.Config.model_validate({"mounting": {"height_m": 1.6}})
    labels = [radard.Segment(99, 100.2, "walk")]
    saved = radard.save_recording(
        tmp_path, radard.RadarProfile(), frames, config, segments=labels, person="p1"
    )
    assert saved.times_s == pytest.approx([0, 0.05, 0.1, 0.3, 0.35])
    assert [frame.after_gap for frame in saved.frames()] == [False, False, False, True, False]
    assert (saved.segments, saved.person) == ((radard.Segment(0, 0.2, "WALK"),), "p1")
    assert (saved.placement.height_m, saved.simulated) == (1.6, False)
    with pytest.raises(radard.InputError, match="never overwritten"):
        radard.save_recording(tmp_path, saved, frames)


@pytest.mark.parametrize(
    ("frames", "segments", "cause"),
    [
        ([], [], "no frames"),
        ([(0, noise_counts(0) / 4095)], [], "ADC counts"),
        ([(0, noise_counts(0) + 4096)], [], "ADC counts"),
        ([(0, noise_counts(0)[:1])], [], "has shape"),
        ([(1, noise_counts(0)), (0, noise_counts(1))], [], "frame 1 is at 0 s"),
        ([(0, noise_counts(0))], [(0, 1, "WLAK")], "did you mean WALK"),
        ([(0, noise_counts(0))], [(1, 0, "WALK")], "end after it starts"),
    ],
)
def test_what_would_be_saved_wrongly_is_refused(tmp_path, frames, segments, cause):
    frames, segments = [radard.Frame(*each) for each in frames], [radard.Segment(*each) for each in segments]
    with pytest.raises(radard.InputError, match=cause):
        radard.save_recording(tmp_path, radard.RadarProfile(), frames, segments=segments)


def test_a_pipeline_runs_the_model_that_it_is_given(tmp_path):
    pytest.importorskip("onnx")
    make_bundle(tmp_path, always="HAIR")
    config = radard.Config.model_validate({"model": {"path": "absent"}})
    pipeline = radard.open_pipeline(radard.RadarProfile(), config, model=str(tmp_path))
    frames = itertools.islice(iter(SimulatedSource(demo_scene()).read, None), 200)
    messages = [message for frame in frames for message in pipeline.on_frame(frame, frame.t_s)]
    assert {payload["label"] for topic, payload in messages if topic == "activity"} - {"EMPTY"} == {"HAIR"}


def test_every_name_is_there_and_no_other(tmp_path):
    assert [getattr(radard, name).__name__ for name in dir(radard)] == sorted(radard.__all__)
    assert not hasattr(radard, "Classifier")
    with pytest.raises(radard.InputError):
        radard.open_recording(tmp_path / "absent")
    assert radard.open_pipeline(radard.RadarProfile()).on_tick(0.0)[0].payload["present"] is False
