"""Calibrations that each release's `radard calibrate` stored, with the configs that they ran under."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from radard.common.errors import InputError
from radard.config import load_config
from radard.doctor.system import check_service
from radard.library import open_pipeline
from radard.sensor.profile import DEFAULT_PROFILE
from radard.service.calibrated import CalibrationKeeper
from radard.service.health import HealthMeter
from radard.setup.store import fitting_calibration, with_calibrated_profile

RELEASED = Path(__file__).parents[1] / "released"
BOARDS = {"0.1.0": "board-1", "0.2.0": None}


def upgraded(tmp_path, more="", release="0.1.0", lines=""):
    folder = RELEASED / release / "calibration"
    (tmp_path / "state").mkdir()
    shutil.copy(folder / "calibration.json", tmp_path / "state")
    (tmp_path / "config.yaml").write_text(
        (folder / "config.yaml").read_text().replace("}", more + "}") + lines
    )
    return load_config(tmp_path / "config.yaml")


@pytest.mark.parametrize(
    "release, more",
    [
        *(("0.1.0", more) for more in ("", ", mirrored: false", ", mirrored: true", ", up_phase_rad: -1.28")),
        ("0.2.0", ""),
    ],
)
def test_it_stays_in_force_and_whole(tmp_path, release, more):
    config = upgraded(tmp_path, more, release)
    calibration = fitting_calibration(config, BOARDS[release])
    stored = json.loads((tmp_path / "state/calibration.json").read_text())
    assert asdict(calibration.placement) == stored["placement"]
    assert calibration.model_dump(mode="json") == {**stored, "network_id": None}
    assert with_calibrated_profile(config).radar.to_profile() == DEFAULT_PROFILE


@pytest.mark.parametrize(
    "release, profile, tells_a_move",
    [
        ("0.1.0", "default", False),
        ("0.1.0", "room", True),
        ("0.2.0", "default", True),
        ("0.2.0", "room", False),
    ],
)
def test_health_says_what_it_can_no_longer_do_and_the_doctor_only_warns(
    tmp_path, release, profile, tells_a_move
):
    config = upgraded(tmp_path, release=release, lines=f"radar: {{profile: {profile}}}\n")
    pipeline = open_pipeline(config.radar.to_profile(), config)
    CalibrationKeeper(config, SimpleNamespace(board_id=BOARDS[release])).refresh(pipeline)
    meter = HealthMeter(pipeline, 0.0)
    health = meter.report(10.0, meter.problems()).payload
    assert health["mounting"]["source"] == "calibrated"
    losses = ["can't tell if the sensor has moved"] * (not tells_a_move) + ["another fall detector"]
    assert [each["kind"] for each in health["problems"]] == ["calibration"] * len(losses)
    assert all(words in each["detail"] for words, each in zip(losses, health["problems"]))
    assert {each.status for each in check_service(health, is_installed=True)} == {"warn"}


@pytest.mark.parametrize("more", [", quarter_turns: 2", ", up_phase_rad: -1"])
def test_a_real_change_of_the_mounting_still_ends_it(tmp_path, more):
    with pytest.raises(InputError, match="mounting has changed"):
        fitting_calibration(upgraded(tmp_path, more), "board-1")
