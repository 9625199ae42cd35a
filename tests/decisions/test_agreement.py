import pytest

from radard.config import Config
from radard.decisions.agreement import agreeing
from radard.library import open_pipeline
from radard.recordings.labels import Prediction
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.bundles import make_bundle

SAID = {"EMPTY": 0.4, "FACE": 0.3, "GTU": 0.2, "OTHER": 0.1}


@pytest.mark.parametrize(
    "said, is_present, is_down, expected",
    [
        (SAID, False, False, {"EMPTY": 1, "FACE": 0, "GTU": 0, "OTHER": 0}),
        (SAID, True, False, {"EMPTY": 0, "FACE": 0.3, "GTU": 0.2, "OTHER": 0.5}),
        (SAID, True, True, {"EMPTY": 0, "FACE": 0, "GTU": 0.2, "OTHER": 0, "FLOOR": 0.8}),
        ({"BATH_TIME": 0.7, "SIT": 0.3}, True, True, {"BATH_TIME": 0.7, "SIT": 0, "FLOOR": 0.3}),
        ({"WALK": 0.7, "SIT": 0.3}, True, False, {"WALK": 0.7, "SIT": 0.3}),
        ({"WALK": 0.7, "SIT": 0.3}, False, False, {"WALK": 0, "SIT": 0, "EMPTY": 1}),
    ],
)
def test_what_cannot_be_true_gets_no_probability(said, is_present, is_down, expected):
    assert agreeing(Prediction(1.0, said), is_present, is_down).probabilities == pytest.approx(expected)


@pytest.mark.parametrize("always, upright", [("EMPTY", "OTHER"), ("FACE", "FACE")])
def test_no_message_contradicts_presence_or_an_open_fall(always, upright, tmp_path):
    pytest.importorskip("onnx")
    make_bundle(tmp_path, always=always)
    source = SimulatedSource(demo_scene())
    pipeline, present, down, said = (
        open_pipeline(source.profile, Config(), model=tmp_path),
        False,
        False,
        set(),
    )
    for frame in iter(source.read, None):
        for topic, payload in pipeline.on_frame(frame, frame.t_s):
            if topic == "presence":
                present = payload["present"]
            elif topic == "alarm":
                down = payload["type"] == "LYD"
            elif topic == "activity":
                said.add((present, down, payload["label"]))
    assert said == {(False, False, "EMPTY"), (True, False, upright), (True, True, "FLOOR")}
