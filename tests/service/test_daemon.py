import json
import logging
import shutil
import socket
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from radard.config.mqtt import MqttConfig
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.link import BrokerLink
from radard.mqtt.session import Session
from radard.sensor.source import Frame
from radard.service import supervisor
from radard.service.acquisition import QUEUE_FRAMES, Acquisition
from radard.service.frame_tap.client import tap_sensor
from radard.service.store import StateStore
from tests.support.alerts import ToldFalls
from tests.support.broker import Subscriber, free_port, needs_mosquitto, wait_until
from tests.support.daemon import PROFILE, LiveSensor, has_problem, noise_counts, running, site_config

COMMAND_TOPIC = "radard/flat-12/command"


@pytest.fixture(scope="module")
def bundle():
    return load_bundle()


@pytest.fixture
def carer(broker):
    with Subscriber(broker.config) as carer:
        yield carer


@pytest.fixture
def config(tmp_path, broker):
    return site_config(tmp_path, broker.config)


@pytest.fixture
def falls(monkeypatch):
    return ToldFalls().install(monkeypatch)


def lists(*expected):
    return lambda state: (
        [(i["type"], i["active"], i["acknowledged"]) for i in state["incidents"]] == [*expected]
    )


def test_a_fall_without_a_broker_is_delivered_and_answered_after_a_restart(
    config, bundle, carer, falls, caplog
):
    caplog.set_level(logging.INFO)
    with running(config.model_copy(update={"mqtt": MqttConfig(port=free_port())}), bundle):
        falls.fall()
        wait_until(lambda: "LYD" in caplog.text)
    with running(config, bundle) as outcome:
        alarm = carer.wait_for("alarm")
        carer.wait_for("state", lists(("LYD", True, False)))
        carer.publish(COMMAND_TOPIC, {"command": "acknowledge", "incident": "all", "by": "Ana"})
        assert carer.wait_for("state", lists(("LYD", True, True)))["incidents"][0]["acknowledged_by"] == "Ana"
        carer.publish(COMMAND_TOPIC, {"command": "resolve", "incident": alarm["incident"]})
        carer.wait_for("state", lists())
    assert outcome == [True]
    assert alarm["id"] in caplog.text and len(carer.payloads("alarm")) == 1
    with closing(StateStore(config.state_dir)) as store:
        assert store.open().messages == []


def test_an_alarm_and_its_incident_are_on_disk_before_they_are_posted(
    config, bundle, carer, falls, monkeypatch
):
    post, on_disk = BrokerLink.post, []

    def post_after_looking(link, messages):
        if any(message.topic == "alarm" for message in messages):
            with closing(sqlite3.connect(config.state_dir / "state.db")) as database:
                on_disk.extend(database.execute("SELECT topic, body FROM entries"))
        post(link, messages)

    monkeypatch.setattr(BrokerLink, "post", post_after_looking)
    falls.fall()
    with running(config, bundle):
        incident = carer.wait_for("alarm")["incident"].encode()
    assert {topic for topic, body in on_disk if incident in body} == {"alarm", "alerts"}


def test_it_starts_with_no_sensor_and_recovers_quietly(tmp_path, broker, bundle, carer, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    sensor = LiveSensor(unplugged=True)
    with running(site_config(tmp_path, broker.config, alerts={"sensor_fault_s": 2}), bundle, sensor):
        assert "USB cable" in carer.wait_for("alarm")["evidence"]["reason"]
        carer.wait_for("health", has_problem("sensor"))
        sensor.unplugged = False
        carer.wait_for("state", lists(("SENSOR_FAULT", False, False)))
        label = carer.wait_for("activity")["label"]
    assert label not in caplog.text


@pytest.mark.parametrize("fault", ["unwritable", "corrupt", "unknown content"])
def test_a_bad_state_folder_stops_no_alarm(config, bundle, carer, falls, fault):
    if fault == "unwritable":
        config.state_dir.write_text("a file, where not even root can make a folder")
    else:
        with closing(StateStore(config.state_dir)) as store:
            store.save({}, [])
    if fault == "corrupt":
        (config.state_dir / "state.db").write_text("x" * 5000)
    with running(config, bundle):
        carer.wait_for("health", has_problem("storage"))
        falls.fall()
        assert carer.wait_for("alarm")["type"] == "LYD"
    assert fault == "unwritable" or (config.state_dir / "state.db.damaged-1").exists()


def test_a_tap_client_stages_alarms_only_while_it_is_there(config, bundle, carer, falls):
    with running(config, bundle):
        carer.wait_for("state")
        with tap_sensor(config, staging=True):
            carer.wait_for("state", lambda state: state["maintenance"])
            falls.fall()
            assert carer.wait_for("alarm")["staged"]
        assert carer.wait_for("alarm", lambda alarm: not alarm["staged"])["type"] == "LYD"


@pytest.fixture
def impatient(monkeypatch):
    """Call it once the thread is stuck, so that a slow machine alone is never taken for a hang."""
    return lambda: monkeypatch.setattr(supervisor, "GIVE_UP_AFTER_S", 1.0)


def test_hung_inference_ends_the_daemon_and_the_next_one_reports_it(config, bundle, carer, impatient, caplog):
    classifier, released = Classifier(bundle), threading.Event()
    classifier.push = lambda *_: (impatient(), released.wait(), None)[-1]
    with running(config, bundle, classifier=classifier) as outcome:
        wait_until(lambda: outcome)
    assert outcome == [False] and "processing thread hangs" in caplog.text
    with running(config, bundle):
        assert "restarted" in carer.wait_for("alarm")["evidence"]["reason"]
    released.set()


def test_a_dead_mqtt_thread_ends_the_daemon_and_the_will_goes_out(config, bundle, carer, monkeypatch, caplog):
    with running(config, bundle) as outcome:
        carer.wait_for("availability")
        monkeypatch.setattr(Session, "_send_due", lambda *_: 1 / 0)
        wait_until(lambda: outcome)
    assert outcome == [False] and "mqtt thread died" in caplog.text
    carer.wait_for("availability", "offline".__eq__)


def test_a_hung_read_starves_the_watchdog_and_ends_the_daemon(
    tmp_path, config, bundle, impatient, monkeypatch
):
    pytest.importorskip("systemd.daemon")
    sensor = LiveSensor()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        address = f"radard-test-{free_port()}"
        systemd.bind(f"\0{address}")
        systemd.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{address}")
        with running(config, bundle, sensor) as outcome:
            assert [systemd.recv(999), systemd.recv(999)] == [b"READY=1", b"WATCHDOG=1"]
            assert systemd.recv(999).startswith(b"STATUS=")
            sensor.answers.clear()
            systemd.settimeout(3)
            with pytest.raises(socket.timeout):
                while True:
                    assert systemd.recv(999) != b"STOPPING=1"
            impatient()
            wait_until(lambda: outcome)
    sensor.answers.set()
    assert outcome == [False]


class Burst:
    profile = PROFILE

    def __init__(self, count):
        self._frames = (Frame(index, noise_counts(index)) for index in range(count))

    def read(self):
        return next(self._frames, None)

    def close(self):
        pass


def test_a_full_queue_drops_its_backlog_in_one_piece_and_counts_it():
    acquisition = Acquisition(Burst(QUEUE_FRAMES + 3), is_live=True, on_frame=lambda frame: None)
    acquisition.run(lambda: None)
    left = [arrival.frame.t_s - QUEUE_FRAMES for arrival in iter(lambda: acquisition.take(0), None)]
    assert (acquisition.dropped_frames, left) == (QUEUE_FRAMES, [0, 1, 2])


def test_each_command_is_answered_and_a_closure_keeps_the_carers_words(config, bundle, carer, falls):
    def ask(**command):
        carer.publish(COMMAND_TOPIC, {"id": (key := str(len(carer.payloads("reply")))), **command})
        return carer.wait_for("reply", lambda reply: reply["id"] == key)

    falls.fall()
    with running(config, bundle):
        alarm = carer.wait_for("alarm")
        assert ask(command="reboot")["refusal"] == "malformed"
        assert ask(command="test", site="next-door")["refusal"] == "other_site"
        assert ask(command="resolve", incident="nothing")["refusal"] == "unknown_incident"
        assert "60 minutes" in ask(command="maintenance", minutes=90)["detail"]
        assert ask(command="resolve", incident=alarm["incident"], by="Ana", outcome="fall")["accepted"]
        assert ask(command="resolve", incident=alarm["incident"], by="Bo", note="Glissé")["accepted"]
    with running(config, bundle):
        state = carer.wait_for("state", lambda state: state["epoch"] != alarm["epoch"])
    (closure,) = state["closures"]
    assert [closure[key] for key in ("by", "resolved", "outcome", "note")] == ["Ana", True, "fall", "Glissé"]
    earlier = [each for each in carer.payloads("state") if each["epoch"] == alarm["epoch"]]
    assert [each["seq"] for each in earlier] == sorted({each["seq"] for each in earlier})
    assert next(each["seq"] for each in earlier if each["incidents"]) == alarm["seq"]


@needs_mosquitto
@pytest.mark.parametrize("ending", ["resolve", "get up"])
def test_a_fall_that_ended_while_nothing_could_be_saved_does_not_come_back(
    config, bundle, carer, falls, monkeypatch, ending
):
    falls.fall()
    ended = lists() if ending == "resolve" else lists(("LYD", False, False))
    with running(config, bundle):
        alarm = carer.wait_for("alarm")
        monkeypatch.setattr(StateStore, "save", lambda *_: None)
        if ending == "resolve":
            carer.publish(COMMAND_TOPIC, {"command": "resolve", "incident": alarm["incident"], "by": "Ana"})
        else:
            falls.get_up()
        carer.wait_for("state", lambda state: state["seq"] > alarm["seq"] and ended(state))
    with running(config, bundle):
        state = carer.wait_for("state", lambda state: state["epoch"] != alarm["epoch"] and ended(state))
    assert [each["by"] for each in state["closures"]] == ["Ana"] * (ending == "resolve")


def test_only_a_routine_stop_is_announced(config, bundle, carer):
    with running(config, bundle):
        routine = carer.wait_for("health")["instance"]
    carer.wait_for("availability", "offline".__eq__)
    assert [health["stopping"] for health in carer.payloads("health")][-2:] == [False, True]
    sensor = LiveSensor()
    with running(config, bundle, sensor) as outcome:
        carer.wait_for("health", lambda health: health["instance"] != routine)
        sensor.read = lambda: 1 / 0
        wait_until(lambda: outcome)
    wait_until(lambda: carer.payloads("availability").count("offline") == 2)
    assert not carer.payloads("health")[-1]["stopping"]


@pytest.mark.parametrize(
    "release, others, notes", [("0.1.0", [("TEST", False, False)], []), ("0.2.0", [], ["Monthly drill"])]
)
def test_the_state_and_outbox_of_each_release_open_whole(config, bundle, carer, release, others, notes):
    shutil.copytree(Path(__file__).parents[1] / "released" / release / "state", config.state_dir)
    with closing(sqlite3.connect(config.state_dir / "state.db")) as database:
        rows = database.execute("SELECT topic, body FROM entries WHERE topic != 'alerts'").fetchall()
    assert {topic for topic, _ in rows} == {"alarm", "episode"}
    with running(config, bundle):
        state = carer.wait_for("state")
        for topic, body in rows:
            carer.wait_for(topic, json.loads(body).__eq__)
        assert not has_problem("storage")(carer.wait_for("health"))
        assert carer.wait_for("presence")["present"]
    assert lists(("LYD", True, True), *others)(state)
    assert [closure["note"] for closure in state["closures"]] == notes
    assert state["incidents"][0]["acknowledged_by"] == "Ana"
