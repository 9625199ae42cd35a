"""The files of install-dashboard.sh, on an address that is not loopback, in a network of the test's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("tzlocal")

import ssl

from radard.config import load_config
from radard.config.mqtt import MqttConfig
from radard.dashboard.database import Database
from radard.dashboard.logins import Logins
from radard.dashboard.server import serving
from tests.support.broker import MOSQUITTO, Subscriber, needs_mosquitto, wait_until
from tests.support.dashboard import http_client, room_on, wait_for_room

ROOT, ADDRESS = Path(__file__).parents[2], "192.0.2.7"
OWN_NETWORK = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]


@needs_mosquitto
def test_a_room_and_a_carer_log_in_over_tls(tmp_path):
    if not shutil.which("ip") or subprocess.run([*OWN_NETWORK, "true"]).returncode:
        pytest.skip("no network namespace can be made")
    script = f'ip link set lo up && ip address add {ADDRESS}/32 dev lo && exec "$@"'
    inside = [sys.executable, "-m", "tests.deploy.test_dashboard_install", tmp_path]
    subprocess.run([*OWN_NETWORK, "sh", "-c", script, "sh", *inside], cwd=ROOT, check=True)


def login_of(folder, name):
    return {"username": name, "password_file": folder / f"private/{name}.password"}


def use_the_installation(folder):
    options = ["--host", ADDRESS, "--listen", ADDRESS, "--room", "flat-1", "--files-only", folder]
    subprocess.run([ROOT / "deploy/install-dashboard.sh", *options], check=True)
    with (folder / "mosquitto.conf").open("a") as settings:
        settings.write("user root\n")
    config = load_config(folder / "config.yaml")
    Logins(Database(config.state_dir)).set_password("Ann", "a long password")
    room = MqttConfig(host=ADDRESS, tls={"ca_file": folder / "ca.pem"}, **login_of(folder, "flat-1"))
    trust = ssl.create_default_context(cafile=folder / "ca.pem")
    broker = subprocess.Popen([MOSQUITTO, "-c", "mosquitto.conf"], cwd=folder)
    try:
        with serving(config) as address, http_client(address, trust) as page, Subscriber(room) as device:
            assert address == f"https://{ADDRESS}:8443/"
            assert page.get("/api/rooms").status_code == 401
            assert page.post("/api/login", json={"name": "Ann", "password": "wrong"}).status_code == 401
            assert page.post("/api/login", json={"name": "Ann", "password": "a long password"}).is_success
            room_on(device).start().fall()
            wait_for_room(page, lambda found: found["incidents"])
            page.post("/api/command", json={"site": "flat-1", "command": "resolve", "incident": "fall"})
            assert wait_until(lambda: device.payloads("command"))[0]["by"] == "Ann"
        assistant = room.model_copy(update=login_of(folder, "homeassistant"))
        with Subscriber(assistant, "homeassistant/#") as listener, Subscriber(room) as device:
            for site in ("flat-2", "flat-1"):
                device.publish(f"homeassistant/device/radard_{site}/config", site)
            assert wait_until(lambda: listener.payloads("config")) == ["flat-1"]
    finally:
        broker.kill()


if __name__ == "__main__":
    use_the_installation(Path(sys.argv[1]))
