import datetime
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from pydantic import ValidationError

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.mqtt import MqttConfig
from radard.mqtt.client import build_client
from tests.support.broker import Broker, Subscriber, needs_mosquitto, wait_until
from tests.support.link import kept, linked, wait_for_problem

ACL = Path(__file__).parents[2] / "deploy" / "mosquitto.acl"
FLAT_12_ON_2_1 = "user flat-12\ntopic write homeassistant/device/radard_flat-12/config\n"  # as the ACL says
PASSWORD = "correct horse"


@pytest.mark.parametrize("host", ["broker.example", "192.0.2.1", "localhost.example", "127.0.0.1.example"])
def test_plaintext_beyond_loopback_must_be_asked_for(host):
    with pytest.raises(ValidationError, match="allow_plaintext"):
        MqttConfig(host=host)
    assert MqttConfig(host=host, allow_plaintext=True).port == 1883


@pytest.mark.parametrize(("tls", "port"), [("true", 8883), ("{}", 8883), ("no", 1883)])
def test_tls_may_be_a_switch(tmp_path, tls, port):
    (tmp_path / "config.yaml").write_text(f"mqtt: {{host: '::1', tls: {tls}}}")
    mqtt = load_config(tmp_path / "config.yaml").mqtt
    assert (mqtt.port, mqtt.tls is not None) == (port, port == 8883)


@pytest.mark.parametrize("host", ["mqtt://room:hunter2@broker", "localhost:1883", "a..b", "a b"])
def test_a_host_with_more_in_it_is_refused_and_not_quoted(tmp_path, host):
    (tmp_path / "config.yaml").write_text(f"mqtt: {{host: '{host}', tls: true}}")
    with pytest.raises(InputError, match=r"mqtt\.host") as refusal:
        load_config(tmp_path / "config.yaml")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("site", ["a/b", "+", "#", "$SYS", "", "a\n", "a\0"])
def test_a_site_cannot_leave_its_topic(site):
    with pytest.raises(ValidationError):
        Config(site=site)


@pytest.mark.parametrize("text", ["pa ss", "pa ss\n", "\ufeffpa ss\r\n\r\n"])
def test_a_password_file_is_read_as_editors_save_it(tmp_path, text):
    (tmp_path / "password").write_bytes(text.encode())
    assert build_client(MqttConfig(username="room", password_file=tmp_path / "password")).password == "pa ss"


@pytest.mark.parametrize("key", ["ca_file", "cert_file"])
def test_a_bad_certificate_file_is_named(tmp_path, key):
    (tmp_path / "bad.pem").write_text("hello")
    with pytest.raises(InputError, match=key):
        build_client(MqttConfig(tls={key: tmp_path / "bad.pem"}))


def tls_broker(folder, **server_dates):
    """Returns the broker, which wants a client certificate, and the files that satisfy it."""
    authority = pytest.importorskip("trustme").CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    server, room = authority.issue_cert("127.0.0.1", **server_dates), authority.issue_cert("flat-12")
    server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    room.cert_chain_pems[0].write_to_path(folder / "room.pem")
    room.private_key_pem.write_to_path(folder / "room.key")
    settings = (
        f"cafile {folder}/ca.pem\ncertfile {folder}/server.pem\nkeyfile {folder}/server.pem\n"
        "require_certificate true\nallow_anonymous true"
    )
    files = {"ca_file": folder / "ca.pem", "cert_file": folder / "room.pem", "key_file": folder / "room.key"}
    return Broker(folder, settings), files


@needs_mosquitto
def test_tls_needs_the_right_authority_name_and_client_certificate(tmp_path):
    broker, files = tls_broker(tmp_path)
    with broker:
        good = MqttConfig(host="127.0.0.1", port=broker.port, tls=files)
        with Subscriber(good) as carer, linked(good) as link:
            link.post([kept("alarm", "a")])
            carer.wait_for("alarm")
            carer.publish("radard/flat-12/command", {"command": "test"})
            wait_until(lambda: list(link.commands.take()))
        for host, tls, words in [
            ("127.0.0.1", {**files, "ca_file": None}, "not trusted"),
            ("localhost", files, "not trusted"),
            ("127.0.0.1", {"ca_file": files["ca_file"]}, "mqtt.tls"),
        ]:
            with linked(MqttConfig(host=host, port=broker.port, tls=tls)) as link:
                wait_for_problem(link, words)
                assert not link.is_connected


@needs_mosquitto
def test_a_date_that_fails_tls_is_named(tmp_path):
    pytest.importorskip("trustme", minversion="1.2")
    next_year = datetime.datetime.now() + datetime.timedelta(days=365)
    broker, files = tls_broker(tmp_path, not_before=next_year)
    with broker, linked(MqttConfig(host="127.0.0.1", port=broker.port, tls=files)) as link:
        assert "not yet valid" in wait_for_problem(link, "this device's clock says")[1]


@pytest.fixture
def login(tmp_path):
    """Starts Mosquitto with the shipped ACL. Gives the config that logs in as a user."""
    users = tmp_path / "users"
    users.write_text(
        "".join(f"{name}:{PASSWORD}\n" for name in ("flat-12", "flat-13", "carer", "homeassistant"))
    )
    subprocess.run(["mosquitto_passwd", "-U", users], check=True)
    (tmp_path / "password").write_text(PASSWORD)
    acl = tmp_path / "acl"
    acl.write_text(ACL.read_text() + FLAT_12_ON_2_1 * ("version 2.1" in subprocess.getoutput("mosquitto -h")))
    with Broker(tmp_path, f"password_file {users}\nacl_file {acl}") as broker:
        address = {"host": "127.0.0.1", "port": broker.port}
        yield lambda name: MqttConfig(**address, username=name, password_file=tmp_path / "password")


@needs_mosquitto
def test_the_acl_keeps_each_room_to_itself_and_commands_to_carers(login):
    with ExitStack() as stack:
        room, neighbour, carer = (
            stack.enter_context(Subscriber(login(name))) for name in ("flat-12", "flat-13", "carer")
        )
        for topic in ("flat-12/alarm", "flat-13/alarm", "flat-12/command", "flat-13/command"):
            room.publish(f"radard/{topic}", "from the room")
        for topic in ("flat-12/alarm", "flat-12/command", "flat-13/command"):
            carer.publish(f"radard/{topic}", "from the carer")
        neighbour.wait_for("command")
        room.publish("radard/flat-12/doctor", "last")
        room.wait_for("doctor"), carer.wait_for("doctor")
    assert [each[:2] for each in room.received][:-1] == [("radard/flat-12/command", "from the carer")]
    assert [each[:2] for each in neighbour.received] == [("radard/flat-13/command", "from the carer")]
    assert [each[:2] for each in carer.received][:-1] == [
        ("radard/flat-12/alarm", "from the room"),
        ("radard/flat-12/command", "from the carer"),
        ("radard/flat-13/command", "from the carer"),
    ]


@needs_mosquitto
def test_the_daemon_needs_no_more_than_the_acl_allows(login):
    with Subscriber(login("homeassistant")) as home, linked(
        login("flat-12"), home_assistant={"enabled": True}
    ):
        home.wait_for("config")
        home.publish("homeassistant/status", "online")
        wait_until(lambda: len(home.payloads("config")) == 2)


@needs_mosquitto
def test_an_alarm_that_the_acl_refuses_is_kept_and_reported(login):
    with linked(login("flat-13"), site="flat-12") as link:
        link.post([kept("alarm", "a")])
        wait_for_problem(link, "refuses radard/flat-12/alarm")
        assert link.outbox.depth == 1


@needs_mosquitto
def test_a_wrong_login_is_reported_without_the_password(login):
    with linked(login("stranger")) as link:
        assert PASSWORD not in wait_for_problem(link, "refused the connection")[1]
