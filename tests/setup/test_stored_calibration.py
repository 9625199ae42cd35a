from types import SimpleNamespace

import pytest

from radard.config import Config
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.sensor.placement import Placement
from radard.service.calibrated import CalibrationKeeper
from radard.setup.store import REHEARSAL_BOARD, placement_in_force, save_calibration, with_calibrated_profile
from tests.support.broker import Broker, Subscriber, needs_mosquitto
from tests.support.daemon import PROFILE, has_problem, running, site_config
from tests.support.sites import calibration_with, some_picture

TURNED = Placement(1.3, 12, quarter_turns=2)


def in_force(config, board_id, frames=1):
    pipeline = Pipeline(config, PROFILE, Classifier(load_bundle()))
    pipeline.usable_frames = frames
    keeper = CalibrationKeeper(config, SimpleNamespace(board_id=board_id))
    keeper.refresh(pipeline)
    return pipeline.watch.view.placement, " ".join(detail for _, detail in keeper.problems())


@pytest.fixture
def config(tmp_path):
    save_calibration(tmp_path, calibration_with(board_id="a", placement=TURNED, profile="room"))
    return Config(state_dir=tmp_path)


def test_it_holds_for_its_board_and_until_the_board_is_opened(config):
    assert in_force(config, "a") == in_force(config, None, frames=0) == (TURNED, "")
    assert placement_in_force(config, "a") == TURNED


def test_it_does_not_hold_for_another_board_or_mounting(config):
    placement, problem = in_force(config, "b")
    assert placement == placement_in_force(config, "b") == Placement()
    assert "it is of board a, and this is b" in problem
    placement, problem = in_force(Config(state_dir=config.state_dir, mounting={"height_m": 2}), "a")
    assert placement == Placement(2)
    assert "mounting has changed" in problem


@pytest.mark.parametrize("frames", [0, 1])
def test_a_rehearsed_one_holds_for_no_real_board_not_even_one_without_an_id(tmp_path, frames):
    save_calibration(tmp_path, calibration_with(board_id=REHEARSAL_BOARD, placement=TURNED))
    assert in_force(Config(state_dir=tmp_path, source={"type": "simulated"}), None, frames) == (TURNED, "")
    placement, problem = in_force(Config(state_dir=tmp_path, source={"type": "spi"}), None, frames)
    assert placement == Placement()
    assert "it is of a simulated room" in problem


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace("12", "NaN")])
def test_a_damaged_one_is_reported_and_can_be_replaced(config, damage):
    path = config.state_dir / "calibration.json"
    path.write_text(damage(path.read_text()))
    placement, problem = in_force(config, "a")
    assert (placement, problem.startswith(str(path))) == (Placement(), True)
    save_calibration(config.state_dir, calibration_with(board_id="a", placement=TURNED))
    assert in_force(config, "a") == (TURNED, "")


@pytest.mark.parametrize("typed, used", [("study", "room"), ("short-burst", "short-burst")])
def test_its_profile_replaces_only_the_study_s(config, typed, used):
    config = Config(state_dir=config.state_dir, radar={"profile": typed})
    assert with_calibrated_profile(config).radar.profile == used


def test_one_without_a_static_profile_says_that_it_cannot_tell_a_move():
    pipeline = Pipeline(Config(), PROFILE, Classifier(load_bundle()))
    pipeline.use_calibration(calibration_with(scenery=None))
    assert ["if the sensor has moved" in each for each in pipeline.site_problems()] == [True]


@needs_mosquitto
def test_a_running_daemon_takes_up_a_new_calibration(tmp_path):
    with Broker(tmp_path) as broker, Subscriber(broker.config) as subscriber:
        config = site_config(tmp_path, broker.config, zones=[{"name": "bath"}])
        with running(config, load_bundle()):
            subscriber.wait_for("health", has_problem("calibration", "zone bath has no place"))
            zones = {"bath": {"x_m": (0, 1), "y_m": (1, 2)}}
            save_calibration(config.state_dir, calibration_with(zones=zones, scenery=some_picture(PROFILE)))
            subscriber.wait_for("health", lambda health: not has_problem("calibration")(health))
