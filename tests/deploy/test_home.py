"""The steps of `install.sh --home` that need no root. `make check-home` runs all of it."""

import importlib
import subprocess
from pathlib import Path

import pytest

from radard.common.errors import InputError
from radard.config import load_config
from tests.support.broker import Broker, free_port, needs_mosquitto
from tests.support.webhook import webhook

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture
def script(monkeypatch):
    """Gives a function that imports one of deploy/."""
    monkeypatch.syspath_prepend(DEPLOY)
    monkeypatch.setattr("os.sync", lambda: None)  # it would wait for every other program's files
    return importlib.import_module


@pytest.mark.parametrize(
    "computer, before, added",
    [
        (
            "raspberrypi,4-model-b\0brcm,bcm2711",
            "#dtparam=spi=on\n[cm5]",
            ["dtparam=spi=on", "core_freq_min=500"],
        ),
        ("raspberrypi,5-model-b\0brcm,bcm2712", "", ["dtparam=spi=on"]),
        ("raspberrypi,4-model-b\0brcm,bcm2711", "dtparam=spi=on\ncore_freq_min=550\n", []),
        ("nvidia,jetson-nano", "", []),
    ],
)
def test_a_pi_gets_spi_and_a_steady_core_once(tmp_path, computer, before, added):
    config = tmp_path / "boot/firmware/config.txt"
    for path, text in ((tmp_path / "proc/device-tree/compatible", computer), (config, before)):
        path.parent.mkdir(parents=True)
        path.write_text(text)
    left_to_do = [
        subprocess.check_output([DEPLOY / "prepare-header.sh", tmp_path], text=True) for _ in range(2)
    ]
    assert left_to_do == ["reboot\n" * bool(added), ""]
    assert [line for line in config.read_text()[len(before) :].splitlines() if "=" in line] == added


@needs_mosquitto
def test_a_room_leaves_its_own_broker_only_for_one_that_lets_it_in(tmp_path, script, capsys):
    config, step = tmp_path / "config.yaml", script("configure")
    before = "site: bathroom  # upstairs\nmqtt: {host: 127.0.0.1, username: bathroom, keepalive_s: 20}\n"
    config.write_text(before)

    def move_to(port):
        step.configure(
            step.parse_options([str(config), "--move", "--site=flat-7", f"--broker=127.0.0.1:{port}"])
        )

    with pytest.raises(InputError, match="stays where it is"):
        move_to(free_port())
    assert config.read_text() == before
    with Broker(tmp_path) as broker:
        move_to(broker.port)
    assert capsys.readouterr().out.startswith("flat-7 other")
    mqtt = load_config(config).mqtt
    assert (mqtt.port, mqtt.username, mqtt.keepalive_s) == (broker.port, None, 20)
    assert "# upstairs" in config.read_text()
    with pytest.raises(InputError, match=r"has another mqtt\.port"):
        move_to(free_port())


def test_a_new_home_pages_for_every_priority_and_has_a_line_for_each_entry(tmp_path, script):
    pytest.importorskip("apprise")
    config = tmp_path / "config.yaml"
    config.write_text("dashboard:\n  notify: []  # whom to page\n  rooms: [bathroom]\n")
    with webhook() as phone:
        script("configure_home").configure(config, ["127.0.0.1", "8444"], phone.url("json"), None)
    dashboard = load_config(config).dashboard
    assert sorted(each for entry in dashboard.notify for each in entry.priorities) == [
        "high",
        "low",
        "medium",
    ]
    assert dashboard.port == 8444 and config.read_text().count("\n    - {name: Family") == 2


def test_a_homes_url_is_replaced_only_by_one_that_works(tmp_path, script):
    pytest.importorskip("apprise")
    config, configure = tmp_path / "config.yaml", script("configure_home").configure
    before = "dashboard:\n  notify:\n    - {name: Family, url: 'json://old'}\n    - json://neighbour\n"
    config.write_text(before)
    with webhook() as good, webhook(lambda _body: 403) as bad:
        url = good.url("json") + "a'b?c=#d: e"
        with pytest.raises(InputError, match="HTTP 403") as refusal:
            configure(config, [], url, bad.url("http"))
        assert config.read_text() == before and "127.0.0.1" not in str(refusal.value)
        with pytest.raises(InputError, match="not an Apprise URL"):
            configure(config, [], "nosuch://service", None)
        configure(config, [], url, good.url("http"))
    dashboard = load_config(config).dashboard
    assert [entry.url.get_secret_value() for entry in dashboard.notify] == [url, "json://neighbour", url]
    assert dashboard.heartbeat_url.get_secret_value() == good.url("http")
