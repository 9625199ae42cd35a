import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from radard.cli.registers import command
from radard.sensor.profile import PROFILES, RadarProfile
from radard.sensor.registers import achieved, registers

SFCTL, NOT_THE_HOSTS_CHOICE = 0x06, 0xFEE000


def profile_of(settings):
    return RadarProfile(
        start_frequency_hz=settings["start_frequency_Hz"],
        end_frequency_hz=settings["end_frequency_Hz"],
        samples_per_chirp=settings["num_samples"],
        chirps_per_frame=settings["num_chirps"],
        sample_rate_hz=settings["sample_rate_Hz"],
        chirp_period_s=settings["chirp_repetition_time_s"],
        frame_period_s=settings["frame_repetition_time_s"],
        rx_antennas=tuple(antenna for antenna in (1, 2, 3) if settings["rx_mask"] >> antenna - 1 & 1),
        tx_power_level=settings["tx_power_level"],
        if_gain_db=settings["if_gain_dB"],
        high_pass_hz=settings["hp_cutoff_Hz"],
    )


@pytest.mark.skipif("RADARD_REGISTER_VECTORS" not in os.environ, reason="RADARD_REGISTER_VECTORS is not set")
@pytest.mark.parametrize("index", range(5))
def test_the_registers_are_those_that_infineons_tools_make(index):
    vector = json.loads(Path(os.environ["RADARD_REGISTER_VECTORS"]).read_text())["vectors"][index]
    expected = {int(address, 16): int(value, 16) for address, value in vector["registers"].items()}
    found = registers(profile_of(vector["settings"]), clock_hz=20e6)
    for values in (expected, found):
        values[SFCTL] &= NOT_THE_HOSTS_CHOICE
    assert list(found.items()) == sorted(expected.items())


def test_the_achieved_profile_has_the_chips_rounding():
    profile = achieved(replace(PROFILES["room"], if_gain_db=36))
    assert profile.chirp_period_s == pytest.approx(299.9e-6, abs=0.05e-6)
    assert profile.frame_period_s == pytest.approx(49.981e-3, abs=0.5e-6)
    assert profile.sampled_bandwidth_hz == pytest.approx(1950.0e6, abs=0.1e6)
    assert profile.if_gain_db == 35


def test_the_command_prints_the_configs_registers(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("state_dir: state\nradar: {profile: room}\nsource: {type: spi, clock_hz: 25000000}")
    values = json.loads(CliRunner().invoke(command, ["--config", str(path), "--json"]).output)
    assert (len(values), values["0x2D"], values["0x06"]) == (38, "0x624C0A", "0x1123FF")
    assert "PLL1_0     0x30  0xD50930" in CliRunner().invoke(command, ["--config", str(path)]).output
