"""What can be checked of deploy/ without root. `make check-install` runs the installer for real."""

import configparser
import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from radard.config import load_config
from radard.config.load import INSTALLED_CONFIG

DEPLOY = Path(__file__).parents[2] / "deploy"
INSTALLED_EXTRAS = ("systemd", "setup")
# Each is in systemd 237, and means the same in 249. Read the NEWS of both before adding one.
SAFE_DIRECTIVES = """
    After CapabilityBoundingSet Description Environment ExecStart ExecStartPre Group KillMode LimitCORE
    LimitNICE LimitRTPRIO LockPersonality
    NoNewPrivileges PrivateTmp ProtectControlGroups ProtectHome ProtectKernelModules ProtectKernelTunables
    ProtectSystem Restart RestartSec RestrictAddressFamilies RestrictNamespaces
    StartLimitIntervalSec StateDirectory StateDirectoryMode TimeoutStartSec TimeoutStopSec Type UMask User
    WantedBy WatchdogSec
"""


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"no {command[0]}")
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


@pytest.fixture
def configure(tmp_path):
    return lambda *options: run(sys.executable, DEPLOY / "configure.py", tmp_path / "config.yaml", *options)


def test_the_scripts_pass_shellcheck():
    result = run("shellcheck", *DEPLOY.rglob("*.sh"))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", ["radard.service", "radard-dashboard.service", "radard-certificate.service"])
def test_systemd_accepts_the_unit(tmp_path, name):
    unit = tmp_path / name
    unit.write_text(re.sub(r"/opt/\S+", sys.executable, (DEPLOY / name).read_text()))
    result = run("systemd-analyze", "verify", unit)
    assert result.returncode == 0
    assert name not in result.stderr


def test_the_unit_suits_the_oldest_systemd_and_never_gives_up():
    unit = configparser.ConfigParser()
    unit.optionxform = str
    unit.read(DEPLOY / "radard.service")
    directives = {key: value for section in unit.values() for key, value in section.items()}
    assert set(directives) <= set(SAFE_DIRECTIVES.split())
    assert [directives[key] for key in ("Type", "Restart", "StartLimitIntervalSec")] == [
        "notify",
        "always",
        "0",
    ]
    assert directives["ExecStart"].endswith(f"run --config {INSTALLED_CONFIG}")


def test_cores_that_are_off_below_the_last_come_online(tmp_path):
    (tmp_path / "online").write_text("0,3\n")
    for core, state in enumerate("10010"):
        (tmp_path / f"cpu{core}").mkdir()
        (tmp_path / f"cpu{core}" / "online").write_text(state + "\n")
    assert run("sh", DEPLOY / "fill-core-gaps.sh", tmp_path).returncode == 0
    assert "".join((tmp_path / f"cpu{core}" / "online").read_text()[0] for core in range(5)) == "11110"


def test_the_sensor_and_its_mounting_reach_the_config(configure, tmp_path):
    assert (
        configure("--site=a", "--broker=localhost", "--sensor=spi", "--height=1.8", "--tilt=0").returncode
        == 0
    )
    config = load_config(tmp_path / "config.yaml")
    assert (config.source.type, config.mounting.height_m, config.mounting.tilt_deg) == ("spi", 1.8, 0)
    assert "has another source.type" in configure("--sensor=usb").stderr


@pytest.mark.parametrize("python", ["3.8", "3.13"])
def test_the_pins_satisfy_the_package(python):
    lines = (DEPLOY / "requirements.txt").read_text().splitlines()
    pins = {
        pin.name: next(iter(pin.specifier)).version
        for pin in (Requirement(line) for line in lines if not line.startswith("#"))
        if pin.marker is None or pin.marker.evaluate({"python_version": python})
    }
    for needed in map(Requirement, importlib.metadata.requires("radard")):
        if needed.marker is None or any(needed.marker.evaluate({"extra": each}) for each in INSTALLED_EXTRAS):
            assert pins[needed.name.lower()] in needed.specifier


def test_the_example_config_loads():
    assert load_config(DEPLOY / "config.example.yaml").mqtt.port == 8883


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--colour"], "unknown option --colour"),
        (["--site", "--broker", "localhost"], "--site needs a value"),
        (["--ca-file=/no such/file"], "cannot read the file /no such/file"),
        (["--sdk-wheel", __file__], "must name ifxradarsdk"),
        (["--sensor", "i2c"], "--sensor is spi or usb"),
        (["--height", "1,5"], "--height needs a number"),
        (["--home", "--notify", "my-topic"], "--notify needs an Apprise URL"),
        (["--home", "--notify", "ntfys://ntfy.example.org/YOUR-TOPIC"], "in place of YOUR-TOPIC"),
        (["--home", "--heartbeat", "example.org"], "must start with https://"),
    ],
)
def test_the_installer_refuses_bad_options_before_it_touches_anything(options, cause):
    result = run("bash", DEPLOY / "install.sh", *options, "--help")
    assert result.returncode == 2
    assert cause in result.stderr


def test_options_become_a_config_that_a_second_run_keeps(configure, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("old")
    login = "no: #1 'a' $(b)"
    options = ["--site=012", "--broker=[2001:db8::1]:8884", f"--username={login}", "--tls"]
    options += [f"--password-file={secret}", f"--ca-file={secret}"]
    assert configure(*options).returncode == 0
    config = load_config(tmp_path / "config.yaml")
    mqtt = config.mqtt
    assert (config.site, mqtt.host, mqtt.port, mqtt.username) == ("012", "2001:db8::1", 8884, login)
    assert mqtt.tls.ca_file.read_text() == "old"
    assert mqtt.password_file.stat().st_mode & 0o777 == 0o640

    edited = (tmp_path / "config.yaml").read_text() + "# edited\n"
    (tmp_path / "config.yaml").write_text(edited)
    secret.write_text("new")
    assert "has another site" in configure(*options, "--site=other").stderr
    assert mqtt.password_file.read_text() == "old"
    assert configure(*options).returncode == 0
    assert (mqtt.password_file.read_text(), (tmp_path / "config.yaml").read_text()) == ("new", edited)


@pytest.mark.parametrize(
    ("site", "broker", "cause"),
    [("a/b", "localhost", "site"), ("a", "mqtt://localhost", "no scheme"), ("a", "broker.example", "TLS")],
)
def test_bad_options_leave_no_config(configure, tmp_path, site, broker, cause):
    result = configure("--site", site, "--broker", broker)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in result.stderr


def test_an_upgrade_stops_at_a_config_that_is_no_longer_valid_before_it_switches(configure, tmp_path):
    (tmp_path / "config.yaml").write_text("site: a\nradar: {end_frequency_hz: 61e9}\n")
    result = configure()
    assert result.returncode == 2 and "line 2: radar: with the default profile, give both" in result.stderr
    steps = (DEPLOY / "install.sh").read_text().partition("install_radard() {")[2]
    assert steps.index("configure.py") < steps.index("switch_to_release")
