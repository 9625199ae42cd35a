from types import SimpleNamespace

import pytest

from radard.common.errors import InputError
from radard.config import load_config
from radard.decisions.places import Area
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.service.calibrated import CalibrationKeeper
from radard.service.frame_tap import errands
from radard.service.frame_tap.client import reach_service
from radard.service.frame_tap.protocol import ASK_TEST
from radard.service.open_source import open_source
from tests.support.frame_tap import tapping

CONFIG = "state_dir: state\nsource: {type: simulated, repeat: true}\n"
CONFIG += "radar: {profile: room, chirps_per_frame: 32, frame_period_s: 0.1}\n"


@pytest.fixture
def room(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(CONFIG)
    config = load_config(path)
    source = open_source(config)
    pipeline = Pipeline(config, source.profile, Classifier(load_bundle()))

    def next_alarm():
        for frame in iter(source.read, None):
            assert frame.t_s < 200
            for topic, payload in pipeline.on_frame(frame, frame.t_s):
                if topic == "alarm":
                    return payload

    def take_up(lines):
        path.write_text(CONFIG + lines)
        keeper.take_up_plan(pipeline)

    keeper = CalibrationKeeper(config, source, path)
    return SimpleNamespace(pipeline=pipeline, keeper=keeper, next_alarm=next_alarm, take_up=take_up)


def test_a_new_plan_counts_at_once_and_an_open_fall_stays_open_until_the_person_is_up(room):
    fall = room.next_alarm()
    room.take_up("mounting: {height_m: 1.3}\nzones: [{name: all, x_m: [-1.5, 1.5], y_m: [0, 3]}]")
    assert room.pipeline.watch.view.placement.height_m == 1.3
    assert room.pipeline.watch.view.places.lying_zone_at(
        fall["evidence"]["x_m"], fall["evidence"]["y_m"], 0.2
    )
    assert [(each.type, each.active) for each in room.pipeline.alerts.incidents] == [("LYD", True)]
    rise = room.next_alarm()
    assert (rise["type"], rise["incident"]) == ("GTU", fall["incident"])
    room.take_up("")
    assert room.next_alarm()["type"] == "LYD"  # in the visit's second playing


def test_new_walls_keep_what_was_learnt_and_a_knock(room):
    watch = room.pipeline.watch
    watch.restore(watch.snapshot().model_copy(update={"was_knocked": True}))
    room.take_up("room: {x_m: [-1, 1], y_m: [0, 2]}")
    assert "knocked" in watch.view.fault


def test_only_the_plan_is_taken_up_and_a_bad_file_changes_nothing(room):
    room.take_up("room: {x_m: [-1, 1], y_m: [0, 2]}\nsite: other")
    with pytest.raises(InputError, match="line 4"):
        room.take_up("room: wide")
    assert room.pipeline.watch.view.places.room == Area((-1, 1), (0, 2))
    assert room.pipeline.config.site != "other"


def test_a_test_alarm_that_was_given_up_is_not_raised_later(room, monkeypatch):
    monkeypatch.setattr(errands, "PATIENCE_S", 0.01)
    config = room.pipeline.config
    with tapping(config.state_dir, period_s=None) as tap, reach_service(config) as service:
        with pytest.raises(InputError, match="busy"):
            service.run_errand(ASK_TEST)
        assert tap.errands.attend(room.pipeline, room.keeper, 0.0) == []
    assert room.pipeline.alerts.incidents == []
