"""The archive for a bug report says much, and gives nothing away."""

import json
import os
import zipfile

import pytest
import yaml
from click.testing import CliRunner

from radard.cli import support
from radard.common.errors import InputError
from radard.config import load_config
from radard.model.bundle import load_bundle
from tests.support.broker import Subscriber
from tests.support.daemon import running

CONFIG = """
site: flat-12  # the old password was SECRET-comment
state_dir: state
mqtt: {{host: 127.0.0.1, port: {port}, username: room, password_file: password}}
clips: {{keep: true}}
outputs: {{command: [/bin/true, --token=SECRET-argument]}}
dashboard:
  names: {{flat-12: Mrs SECRET}}
  heartbeat_url: https://127.0.0.1/SECRET-heartbeat
  notify: [{{url: "json://ann:SECRET%2Dpager@127.0.0.1", name: Nurse SECRET}}]
"""
OWN_LINES = [
    "connected to the broker",
    "the login room, SECRET pass, was refused",
    "SECRET-pager, SECRET-argument and SECRET-heartbeat failed for Nurse SECRET",
    "json://SECRET-of-another-config@127.0.0.1 failed",
    "Input should be valid [input_value='SECRET words']",
    '{"incident": "a", "note": "SECRET note"}',
]
PRINTED_LINES = ["radard: no such board", "KeyError: 'SECRET'", "a hook printed its SECRET"]


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """A stand-in for journalctl, whose lines are as careless as can be."""
    common = {"__REALTIME_TIMESTAMP": "1800000000000000", "SYSLOG_IDENTIFIER": "radard"}
    entries = [{**common, "_TRANSPORT": "journal", "MESSAGE": line} for line in OWN_LINES]
    entries += [{**common, "_TRANSPORT": "stdout", "MESSAGE": line} for line in [*PRINTED_LINES, [255]]]
    program = tmp_path / "journalctl"
    program.write_text("\n".join(["#!/bin/sh", "cat <<'END'", *map(json.dumps, entries), "END\n"]))
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return program


def write_archive(folder):
    arguments = [f"{folder}/bug.zip", "--config", f"{folder}/config.yaml"]
    CliRunner().invoke(support.command, arguments, catch_exceptions=False)
    with zipfile.ZipFile(folder / "bug.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_it_holds_no_password_note_or_frame(tmp_path, broker, journal):
    (tmp_path / "password").write_text("SECRET pass\n")
    (tmp_path / "config.yaml").write_text(CONFIG.format(port=broker.port))
    config = load_config(tmp_path / "config.yaml")
    with Subscriber(broker.config) as subscriber, running(config, load_bundle()):
        subscriber.wait_for("activity")
        subscriber.publish("radard/flat-12/command", {"command": "test"})
        incident = subscriber.wait_for("alarm", lambda alarm: alarm["type"] == "TEST")["incident"]
        words = {"command": "resolve", "incident": incident, "by": "SECRET carer", "note": "SECRET note"}
        subscriber.publish("radard/flat-12/command", words)
        subscriber.wait_for("state", lambda state: state["closures"])
        files = write_archive(tmp_path)
    assert b"SECRET note" in (config.state_dir / "state.db").read_bytes()
    assert list(config.state_dir.glob("clips/*/*/radar.npy"))
    assert sorted(files) == [
        *("config.yaml", "doctor.json", "health.json", "logs.txt", "support.json", "versions.json")
    ]
    everything = "".join(files.values())
    assert "SECRET" not in everything and len(everything) < 2 * 3 * 64 * 128  # the bytes of one frame
    assert yaml.safe_load(files["config.yaml"])["mqtt"]["port"] == broker.port
    assert json.loads(files["health.json"])["version"] == json.loads(files["versions.json"])["radard"]
    assert {"service", "clock"} <= {each["check"] for each in json.loads(files["doctor.json"])["checks"]}
    assert all(words in files["logs.txt"] for words in ("connected to the", "no such board", "KeyError"))
    assert (tmp_path / "bug.zip").stat().st_mode & 0o077 == 0


def test_what_is_broken_is_named_and_the_rest_is_written_once(tmp_path, journal):
    (tmp_path / "config.yaml").write_text("mqtt: {password: SECRET}")
    journal.write_text("#!/bin/sh\n")
    files = write_archive(tmp_path)
    missing = json.loads(files["support.json"])["missing"]
    assert "line 1: mqtt.password" in missing["config.yaml"] and "sudo" in missing["logs.txt"]
    assert not json.loads(files["doctor.json"])["ok"] and "SECRET" not in "".join(files.values())
    with pytest.raises(InputError, match="name a new file"):
        write_archive(tmp_path)
