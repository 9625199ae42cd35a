import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from radard.cli.replay import command as replay_command
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.placement import Placement
from radard.sim.source import SimulatedSource, demo_scene
from tests.support.broker import Subscriber

HIGH_UP = Placement(height_m=1.9, tilt_deg=25)
REAL_RECORDINGS = os.environ.get("RADARD_RECORDINGS")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings") / "fall"
    source = SimulatedSource(demo_scene(placement=HIGH_UP))
    with RecordingWriter(folder, source.profile, simulated=True, placement=HIGH_UP) as writer:
        for frame in iter(source.read, None):
            writer.write(frame)
    return folder


def radard(*arguments):
    command = [sys.executable, "-m", "radard", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def write_config(folder, broker, source):
    config = {"site": "flat-12", "source": source, "mqtt": {"port": broker.port}, "state_dir": "state"}
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder / "config.yaml"


def by_topic(messages):
    topics = {}
    for topic, payload in messages:
        topics.setdefault(topic.rpartition("/")[2], []).append(payload)
    return topics


def replayed(folder, *options):
    result = CliRunner().invoke(replay_command, [str(folder), "--json", *map(str, options)])
    assert result.exit_code == 0, result.exception
    lines = [json.loads(line) for line in result.output.splitlines() if not line.startswith("radard: ")]
    return by_topic((line["topic"], line["payload"]) for line in lines), result.output


def published(folder, tmp_path, broker):
    config = write_config(tmp_path, broker, {"type": "replay", "path": str(folder), "speed": 1000})
    with Subscriber(broker.config) as subscriber, radard("run", "--config", config) as daemon:
        try:
            _, log = daemon.communicate(timeout=120)
        finally:
            daemon.kill()
        assert daemon.returncode == 0, log
        subscriber.wait_for("availability", "offline".__eq__)
    return by_topic(each[:2] for each in subscriber.received), log


def test_replay_prints_what_run_publishes(recording, tmp_path, broker):
    (printed, _), (sent, _) = replayed(recording), published(recording, tmp_path, broker)
    assert printed.keys() == sent.keys()
    assert printed["availability"] == sent["availability"] == ["online", "offline"]
    assert [alarm["type"] for alarm in sent["alarm"]] == ["LYD", "GTU"]
    for topic, key in [("activity", "probabilities"), ("presence", "present"), ("episode", "label")]:
        assert [(each["t"], each[key]) for each in printed[topic]] == [(e["t"], e[key]) for e in sent[topic]]
    assert (sent["health"][-1]["dropped_frames"], sent["health"][-1]["frame_rate_hz"]) == (0, 20)


def test_a_mounting_in_the_config_overrides_the_recordings_own(recording, tmp_path):
    def hung_at_m(config_text):
        (tmp_path / "config.yaml").write_text(config_text)
        return replayed(recording, "--config", tmp_path / "config.yaml")[0]["health"][0]["mounting"][
            "height_m"
        ]

    assert (hung_at_m("site: flat-12"), hung_at_m("mounting: {height_m: 1.7, tilt_deg: 25}")) == (1.9, 1.7)


def test_replay_reads_well_without_json(recording):
    output = CliRunner().invoke(replay_command, [str(recording)]).output
    assert "somebody is there" in output and "LYD (high)" in output


def test_a_second_daemon_is_refused_and_sigterm_ends_the_first_cleanly(tmp_path, broker):
    config = write_config(tmp_path, broker, {"port": str(tmp_path / "no-board")})
    with Subscriber(broker.config) as subscriber, radard("run", "--config", config) as first:
        try:
            subscriber.wait_for("health", timeout_s=60)
            with radard("run", "--config", config) as second:
                assert "another radard is using" in second.communicate(timeout=60)[1]
            assert second.returncode == 2
            first.send_signal(signal.SIGTERM)
            assert first.wait(30) == 0
        finally:
            first.kill()
        subscriber.wait_for("availability", "offline".__eq__)
    assert subscriber.payloads("availability") == ["online", "offline"]


@pytest.mark.skipif(not REAL_RECORDINGS, reason="RADARD_RECORDINGS is not set")
@pytest.mark.parametrize("through", ["replay", "run"])
@pytest.mark.parametrize(
    ("name", "shows"),
    [
        ("recording_2022_05_25_18_48_07", "a person"),
        ("2_reflectors20251027-150925", "nobody"),
        ("recording_2022_05_25_18_53_49", "too little"),
    ],
)
def test_real_recordings(name, shows, through, tmp_path, broker):
    folder = Path(REAL_RECORDINGS, name).absolute()
    messages, notes = replayed(folder) if through == "replay" else published(folder, tmp_path, broker)
    assert all("settings can miss" in alarm["evidence"]["reason"] for alarm in messages.get("alarm", ()))
    assert ("shorter than a window" in notes) == (shows == "too little") == ("activity" not in messages)
    present = [each["present"] for each in messages["presence"]]
    if shows == "a person":
        assert present == [False, True]
        assert sum(each["label"] != "EMPTY" for each in messages["activity"]) > 40
        assert not any(each["height_available"] for each in messages["activity"])
    if shows == "nobody":
        assert present == [False]
