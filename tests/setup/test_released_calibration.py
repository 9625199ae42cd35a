"""A calibration that 0.1.0's `radard calibrate` stored, with the config that it ran under."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from radard.common.errors import InputError
from radard.config import load_config
from radard.sensor.profile import DEFAULT_PROFILE
from radard.setup.store import fitting_calibration, with_calibrated_profile

RELEASED = Path(__file__).parents[1] / "released/0.1.0/calibration"


def upgraded(tmp_path, more=""):
    (tmp_path / "state").mkdir()
    shutil.copy(RELEASED / "calibration.json", tmp_path / "state")
    (tmp_path / "config.yaml").write_text((RELEASED / "config.yaml").read_text().replace("}", more + "}"))
    return load_config(tmp_path / "config.yaml")


@pytest.mark.parametrize("more", ["", ", mirrored: false", ", mirrored: true", ", up_phase_rad: -1.28"])
def test_it_stays_in_force_and_whole(tmp_path, more):
    config = upgraded(tmp_path, more)
    calibration = fitting_calibration(config, "board-1")
    stored = json.loads((RELEASED / "calibration.json").read_text())
    assert asdict(calibration.placement) == stored["placement"]
    assert calibration.model_dump(mode="json") == stored
    assert with_calibrated_profile(config).radar.to_profile() == DEFAULT_PROFILE


@pytest.mark.parametrize("more", [", quarter_turns: 2", ", up_phase_rad: -1"])
def test_a_real_change_of_the_mounting_still_ends_it(tmp_path, more):
    with pytest.raises(InputError, match="mounting has changed"):
        fitting_calibration(upgraded(tmp_path, more), "board-1")
