import numpy as np
import pytest

from radard.config import Config
from radard.sensor.placement import Placement

RIGHT, UP = 0.3, -0.5
TOWARDS = np.array([RIGHT, np.sqrt(1 - RIGHT**2 - UP**2), UP])
BORESIGHT_RAD = np.array([-0.44, -1.28])


def direction_of(phases_rad, quarter_turns):
    placement = Config(mounting={"quarter_turns": quarter_turns}).mounting.to_placement()
    return placement.directions(np.exp(1j * (phases_rad + BORESIGHT_RAD))[:, None])[:, 0]


@pytest.mark.parametrize(
    ("quarter_turns", "rx1", "rx2"), [(0, -RIGHT, UP), (1, -UP, -RIGHT), (2, RIGHT, -UP), (3, UP, RIGHT)]
)
def test_each_turn_of_a_real_board_has_its_signs(quarter_turns, rx1, rx2):
    assert direction_of(np.pi * np.array([rx1, rx2]), quarter_turns) == pytest.approx(TOWARDS, abs=1e-5)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_the_signs_follow_from_the_data_sheet_s_antennas(quarter_turns):
    """Seen from the room with the cable at the top, RX1 is left of RX3 and RX2 is below it."""
    seen = np.array([-1, -1j]) * (-1j) ** quarter_turns
    nearer_half_waves = -seen.real * RIGHT + seen.imag * UP  # the viewer's left is the sensor's right
    assert direction_of(-np.pi * nearer_half_waves, quarter_turns) == pytest.approx(TOWARDS, abs=1e-5)


def test_a_config_without_a_mounting_is_the_default_board():
    assert Config().mounting.to_placement() == Placement(1.27, 0, 0, True, -0.44, -1.28)
