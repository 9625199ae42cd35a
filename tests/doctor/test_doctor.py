import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from radard.cli import doctor
from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.mqtt import MqttConfig
from radard.doctor import broker as broker_checks
from radard.doctor import model, sensor, system
from radard.sensor.profile import PROFILES
from radard.service.frame_tap.client import service_health
from tests.support.broker import Broker, Subscriber, free_port, needs_mosquitto, wait_until
from tests.support.chip_model import ChipModel, packed
from tests.support.fake_header import FakeHeader
from tests.support.fake_sdk import FakeBoard
from tests.support.frame_tap import tapping
from tests.support.recordings import noise

HEALTH = {
    "model": {"id": "m1", "trained_on": "simulated"},
    "backend": "cpu",
    "backend_problems": [],
    "problems": [],
}
ROOM_SHAPE = PROFILES["room"].frame_shape


def by_check(findings):
    findings = {finding.check: finding for finding in findings}
    assert all(finding.remedy for finding in findings.values() if finding.status in ("fail", "warn"))
    return findings


def failed(findings):
    return {check for check, finding in findings.items() if finding.status == "fail"}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setattr(sensor, "LISTEN_S", 0.5)
    return Config(state_dir=tmp_path / "state", source={"port": tmp_path / "tty"})


def with_dead_antenna(counts):
    counts[:, 1] = 1800
    return counts


def clipped(counts):
    counts[..., :8] = 4095
    return counts


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda counts: counts, set()),
        (with_dead_antenna, {"noise"}),
        (lambda counts: noise(len(counts), ROOM_SHAPE, rms_counts=20), {"noise"}),
        (lambda counts: counts[[0] * len(counts)], {"noise"}),
        (clipped, {"clipping"}),
    ],
)
def test_the_signal_is_judged(config, monkeypatch, spoil, expected):
    monkeypatch.setattr(sensor, "LEAST_SHARE_OF_RATE", 0)  # the machine may be busy
    FakeBoard(config.source.port, spoil(noise(15, ROOM_SHAPE))).install(monkeypatch)
    findings = by_check(sensor.check_sensor(config, None))
    assert list(findings) == ["sdk", "board", "frame rate", "noise", "clipping"]
    assert failed(findings) == expected


@pytest.mark.parametrize(
    ("fault", "check", "remedy"),
    [
        ({"miso_stuck_at": 0}, "board", "switch SPI on"),
        ({"chip_id": 0x000606}, "board", "fit that chip"),
        ({"clean_up_to_hz": 17e6, "noisy_bit_share": 1e-2}, "spi clock", "source.clock_hz to 16000000"),
        (None, "board", "modprobe spidev"),
    ],
)
def test_what_goes_wrong_on_the_header_is_named_with_its_remedy(tmp_path, monkeypatch, fault, check, remedy):
    chip = ChipModel(lambda _, shape: packed(noise(1, shape)[0]))
    vars(chip).update(fault or {})
    header = FakeHeader(tmp_path, chip).install(monkeypatch)
    if fault is None:
        header.device.unlink()
    source = {"type": "spi", "device": header.device}
    findings = by_check(sensor.check_sensor(Config(state_dir=tmp_path, source=source), None))
    assert failed(findings) == {check}
    assert remedy in findings[check].remedy


def test_too_few_frames_fail(config):
    with tapping(config.state_dir, period_s=0.1):
        findings = by_check(sensor.check_sensor(config, HEALTH))
    assert "the service holds the sensor" in findings["board"].detail
    assert failed(findings) == {"frame rate"}


def test_a_missing_sdk_and_board_are_both_named(config, monkeypatch):
    monkeypatch.setitem(sys.modules, "ifxradarsdk", None)
    findings = by_check(sensor.check_sensor(config, None))
    assert failed(findings) == {"sdk", "board"}
    assert "plug the radar board in" in findings["board"].remedy


@pytest.mark.parametrize(
    ("is_jetson", "wanted", "found", "status"),
    [
        (True, "auto", "cpu", "fail"),
        (True, "auto", "tensorrt-fp16+cpu", "ok"),
        (True, "cpu", "cpu", "ok"),
        (False, "auto", "cpu", "ok"),
        (False, "cuda", "cpu", "fail"),
    ],
)
def test_falling_back_to_the_cpu_fails_where_a_gpu_is_expected(
    tmp_path, monkeypatch, is_jetson, wanted, found, status
):
    monkeypatch.setattr(model, "JETSON_MARK", tmp_path if is_jetson else tmp_path / "absent")
    health = {**HEALTH, "backend": found, "backend_problems": ["out of memory"]}
    finding = by_check(model.check_model(Config(model={"backend": wanted}), health))["back end"]
    assert finding.status == status
    assert ("out of memory" in finding.detail) == (status == "fail")


def test_a_missing_model_fails(tmp_path):
    assert failed(by_check(model.check_model(Config(model={"path": tmp_path}), None))) == {"model"}


def test_an_installed_service_must_run_and_have_no_problems():
    assert failed(by_check(system.check_service(None, is_installed=True))) == {"service"}
    assert failed(by_check(system.check_service(None, is_installed=False))) == set()
    health = {**HEALTH, "problems": [{"kind": "mounting", "detail": "upside down"}]}
    assert "radard calibrate" in by_check(system.check_service(health, is_installed=True))["service"].remedy


@pytest.mark.parametrize(("synchronised", "status"), [(True, "ok"), (False, "warn"), (None, "warn")])
def test_the_clock(monkeypatch, synchronised, status):
    monkeypatch.setattr(system, "clock_is_synchronised", lambda: synchronised)
    assert system.check_clock().status == status


def test_the_state_folder_is_tried_and_left_alone(tmp_path, monkeypatch):
    assert system.check_state_folder(tmp_path / "not/yet").status == "ok"
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "file").touch()
    assert system.check_state_folder(tmp_path / "file").status == "fail"
    monkeypatch.setattr(system, "free_bytes", lambda _: 1000)
    assert system.check_state_folder(tmp_path).remedy == "free some space"


def test_an_absent_broker_fails():
    findings = by_check(broker_checks.check_broker(MqttConfig(host="127.0.0.1", port=free_port()), "a"))
    assert "can't be reached" in findings["broker login"].detail


@needs_mosquitto
def test_a_refused_login_and_a_closed_topic_are_told_apart(tmp_path, monkeypatch):
    with Broker(tmp_path, "allow_anonymous false") as broker:
        assert (
            "refuses the login"
            in by_check(broker_checks.check_broker(broker.config, "a"))["broker login"].detail
        )
    (tmp_path / "acl").write_text("topic readwrite radard/b/#\n")
    monkeypatch.setattr(broker_checks, "ANSWER_S", 2.0)
    with Broker(tmp_path, f"allow_anonymous true\nacl_file {tmp_path / 'acl'}") as broker:
        assert failed(by_check(broker_checks.check_broker(broker.config, "a"))) == {"round trip"}


def test_a_bad_config_is_bad_input(tmp_path):
    (tmp_path / "config.yaml").write_text("sight: a")
    result = CliRunner().invoke(doctor.command, ["--config", str(tmp_path / "config.yaml"), "--json"])
    assert isinstance(result.exception, InputError)
    assert json.loads(result.stdout)["checks"][0]["status"] == "fail"


def test_the_whole_chain_beside_a_running_daemon(tmp_path, monkeypatch):
    pytest.importorskip("onnx")
    from tests.support.bundles import make_bundle

    monkeypatch.setattr(sensor, "LISTEN_S", 0.5)
    make_bundle(tmp_path / "bundle", always="EMPTY")
    with Broker(tmp_path) as broker, Subscriber(broker.config) as carer, ThreadPoolExecutor(1) as pool:
        path = tmp_path / "config.yaml"
        path.write_text(
            "site: a\nstate_dir: state\nsource: {type: simulated, speed: 0.25}\n"
            f"model: {{path: bundle, backend: cpu}}\nmqtt: {{host: 127.0.0.1, port: {broker.port}}}"
        )

        def run_doctor(wait_s):
            arguments = ["--config", str(path), "--json", "--test-alarm", "--wait", str(wait_s)]
            result = CliRunner().invoke(doctor.command, arguments, catch_exceptions=False)
            report = json.loads(result.stdout.splitlines()[-1])
            return result.exit_code, {check["check"]: check["status"] for check in report["checks"]}

        with subprocess.Popen([sys.executable, "-m", "radard", "run", "--config", str(path)]) as daemon:
            try:
                carer.wait_for("health", timeout_s=60)
                assert wait_until(lambda: service_health(load_config(path)))["backend"] == "cpu"
                exit_code, ignored = run_doctor(wait_s=1)
                assert (exit_code, ignored["test alarm"], ignored["carer"]) == (1, "ok", "fail")

                running = pool.submit(run_doctor, wait_s=30)
                wait_until(lambda: len(carer.payloads("alarm")) == 2)
                acknowledge = {"command": "acknowledge", "incident": carer.payloads("alarm")[1]["incident"]}
                carer.publish("radard/a/command", acknowledge)
                exit_code, answered = running.result()
            finally:
                daemon.kill()
    assert exit_code == 0
    assert {answered[check] for check in ("service", "frame rate", "back end", "round trip", "carer")} == {
        "ok"
    }
    assert not any(state["maintenance"] for state in carer.payloads("state"))
