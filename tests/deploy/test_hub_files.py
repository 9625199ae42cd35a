"""A second run of install-dashboard.sh, and the passing years."""

import subprocess
from pathlib import Path

import pytest

from radard.config import load_config
from tests.support.broker import needs_mosquitto

pytestmark = needs_mosquitto
DEPLOY, DAY_S = Path(__file__).parents[2] / "deploy", 86400


def install(folder, *options):
    command = [DEPLOY / "install-dashboard.sh", "--files-only", folder, *options]
    return subprocess.run(command, capture_output=True, text=True)


def listeners(folder):
    config = load_config(folder / "config.yaml")
    lines = (folder / "mosquitto.conf").read_text().splitlines()
    return (
        [line for line in lines if line.startswith("listener")][-1],
        f"{config.mqtt.host}:{config.mqtt.port}",
        f"{config.dashboard.host}:{config.dashboard.port}",
    )


def openssl(folder, words):
    return subprocess.run(["openssl", *words.split()], cwd=folder, capture_output=True, text=True)


def lasts(folder, name, days):
    return openssl(folder, f"x509 -in {name} -noout -checkend {days * DAY_S}").returncode == 0


@pytest.fixture
def hub(tmp_path):
    options = ["--host", "hub.example", "--listen", "127.0.0.1", "--mqtt-port", "9000", "--web-port", "9001"]
    assert install(tmp_path, *options).returncode == 0
    return tmp_path


def test_a_second_run_keeps_the_options_and_a_new_value_reaches_broker_and_dashboard(hub):
    (hub / "broker.pem").unlink()  # 0.2.0 wrote none
    assert "https://hub.example:9001/" in install(hub, "--room", "flat-2").stderr
    assert listeners(hub) == ("listener 9000 127.0.0.1", "hub.example:9000", "127.0.0.1:9001")
    install(hub, "--listen", "0.0.0.0", "--mqtt-port", "9002", "--web-port", "9003")
    assert listeners(hub) == ("listener 9002 0.0.0.0", "localhost:9002", "0.0.0.0:9003")


def test_a_change_that_the_dashboard_could_not_follow_is_refused(hub):
    (hub / "config.yaml").write_text("mqtt: {host: localhost, port: 9000}\n")
    assert "give mqtt.port a line of its own" in install(hub, "--mqtt-port", "9002").stderr
    assert install(hub).returncode == 0
    assert listeners(hub)[:2] == ("listener 9000 127.0.0.1", "localhost:9000")


def test_a_home_that_becomes_a_hub_keeps_its_address(tmp_path):
    install(tmp_path, "--home", "--listen", "192.0.2.7")
    install(tmp_path, "--host", "hub.example", "--mqtt-port", "9000")
    assert listeners(tmp_path) == ("listener 9000 192.0.2.7", "127.0.0.1:1883", "192.0.2.7:8443")


def test_the_brokers_certificate_needs_no_renewal_and_the_pages_gets_one_when_due(hub):
    def is_renewed_with(days_left, signer="-CA ca.pem -CAkey private/ca.key -set_serial 1"):
        signing = f"x509 -req -in request -extfile names {signer} -days {days_left} -out server.pem"
        openssl(hub, signing).check_returncode()
        return subprocess.check_output([DEPLOY / "certificates.sh", "renew", hub, "echo", "yes"]) == b"yes\n"

    (hub / "names").write_text("subjectAltName=DNS:hub.example,IP:127.0.0.1")
    openssl(hub, "req -new -key server.key -subj /CN=radard -out request")
    assert f"certfile {hub}/broker.pem" in (hub / "mosquitto.conf").read_text()
    assert lasts(hub, "broker.pem", 7000)
    assert not is_renewed_with(91)
    assert is_renewed_with(89)
    assert lasts(hub, "server.pem", 824) and not lasts(hub, "server.pem", 826)
    names = "-verify_hostname hub.example -verify_ip 127.0.0.1"
    assert openssl(hub, f"verify -CAfile ca.pem {names} server.pem").returncode == 0
    assert (hub / "server.pem").stat().st_mode & 0o777 == 0o640
    assert not is_renewed_with(1, signer="-signkey server.key")  # somebody's own
