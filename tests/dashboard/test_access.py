import ssl
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

pytest.importorskip("tzlocal")

from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from radard.cli.dashboard import command
from radard.common.errors import InputError
from radard.dashboard.database import Database
from radard.dashboard.logins import Logins
from radard.dashboard.server import serving
from tests.support.broker import Broker, Subscriber
from tests.support.dashboard import dashboard, dashboard_config, http_client, room_on, wait_for_room

ANN = {"name": "Ann", "password": "correct horse"}
RESOLVE = {"site": "flat-1", "incident": "fall", "command": "resolve"}
DATA_PATHS = [
    f"/api/{name}?site=flat-1" for name in ("session", "rooms", "room", "history", "export", "pilot")
]
OTHER_SITES = [
    {"Origin": "http://other.example"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "same-site"},
    {"Host": "rebound.example"},
    {"Host": "localhost.example"},
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Of a dashboard on loopback with no login, where flat-1 has a fall."""
    folder = tmp_path_factory.mktemp("open")
    with Broker(folder) as broker, Subscriber(broker.config) as subscriber:
        room_on(subscriber).start().fall()
        with dashboard(broker.config, folder) as client:
            wait_for_room(client, lambda room: room["incidents"])
            yield client


@pytest.fixture
def tls(tmp_path):
    authority = pytest.importorskip("trustme").CA()
    path = tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(path)
    context = ssl.create_default_context()
    authority.configure_trust(context)
    return {"cert_file": path, "key_file": path}, context


def open_feed(client, **options):
    return connect(f"ws{str(client.base_url)[4:]}api/feed", proxy=None, **options)


@pytest.mark.parametrize("headers", OTHER_SITES, ids=str)
def test_other_sites_can_neither_read_nor_act(client, headers):
    assert {client.get(path).status_code for path in DATA_PATHS} == {200}
    assert {client.get(path, headers=headers).status_code for path in DATA_PATHS} == {403}
    for path in ("/api/command", "/api/erase", "/api/login"):
        assert client.post(path, json=RESOLVE, headers=headers).status_code == 403


def test_other_sites_cannot_post_a_form_open_the_feed_or_frame_the_page(client):
    form = {"content": '{"site": "flat-1"}', "headers": {"Content-Type": "text/plain"}}
    assert client.post("/api/erase", **form).status_code == 415
    with pytest.raises(InvalidStatus), open_feed(client, origin="http://other.example"):
        pass
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({**RESOLVE, "command": "maintenance"}, 400),
        ({**RESOLVE, "site": "#"}, 404),
        ({**RESOLVE, "incident": "all"}, 404),
        ({**RESOLVE, "site": "x" * 10_000}, 413),
        ([], 400),
    ],
)
def test_a_bad_request_is_explained(client, body, status):
    response = client.post("/api/command", json=body)
    assert response.status_code == status and response.json()["error"]


def test_beyond_loopback_it_needs_both_tls_and_a_login(broker, tmp_path, tls):
    def refusal(**settings):
        with pytest.raises(InputError) as refused, dashboard(
            broker.config, tmp_path, host="0.0.0.0", **settings
        ):
            pass
        return "TLS" in str(refused.value), "--add-carer" in str(refused.value)

    assert (refusal(), refusal(tls=tls[0])) == ((True, True), (False, True))
    Logins(Database(tmp_path)).set_password(*ANN.values())
    assert refusal() == (True, False)


def test_a_carer_logs_in_acts_under_their_name_and_is_shut_out_when_removed(
    broker, subscriber, tmp_path, tls
):
    logins = Logins(Database(tmp_path))
    logins.set_password(*ANN.values())
    room_on(subscriber).start().fall()
    config = dashboard_config(broker.config, tmp_path, host="0.0.0.0", tls=tls[0])
    with serving(config) as address, http_client(
        f"https://127.0.0.1:{urlsplit(address).port}/", tls[1]
    ) as client:
        assert {client.get(path).status_code for path in DATA_PATHS} == {401}
        assert client.post("/api/command", json=RESOLVE).status_code == 401
        assert client.post("/api/login", json={**ANN, "password": "wrong"}).status_code == 401
        cookie = client.post("/api/login", json={**ANN, "name": "ann "}).headers["Set-Cookie"]
        assert all(flag in cookie for flag in ("Secure", "HttpOnly", "SameSite=strict"))

        wait_for_room(client, lambda room: room["incidents"])
        assert client.post("/api/command", json={**RESOLVE, "by": "Somebody else"}).status_code == 202
        assert subscriber.wait_for("command") == {"command": "resolve", "incident": "fall", "by": "Ann"}
        assert '"resolve","fall","Ann"' in client.get("/api/export?site=flat-1&table=actions").text

        with open_feed(client, ssl=tls[1], additional_headers={"Cookie": cookie.split(";")[0]}) as feed:
            assert "flat-1" in feed.recv(30)
            logins.remove("Ann")
            with pytest.raises(ConnectionClosed):
                for _ in range(10):
                    feed.recv(30)
        assert client.get("/api/rooms").status_code == 401


def test_a_login_on_loopback_is_enforced_and_guessing_is_slowed(broker, tmp_path, monkeypatch):
    monkeypatch.setattr("radard.dashboard.logins.MAX_FAILURES", 2)
    Logins(Database(tmp_path)).set_password(*ANN.values())
    with dashboard(broker.config, tmp_path) as client:
        client.post("/api/login", json=ANN)
        old_cookies = dict(client.cookies)
        assert client.get("/api/session").json()["carer"] == "Ann"
        client.post("/api/logout", json={})
        client.cookies = old_cookies
        assert client.get("/api/rooms").status_code == 401
        guesses = [client.post("/api/login", json={**ANN, "name": "Bo"}) for _ in range(3)]
        assert [guess.status_code for guess in guesses] == [401, 401, 429]


def test_the_command_adds_and_removes_a_carer(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"state_dir: {tmp_path}\n")

    def run(option, password=""):
        return CliRunner().invoke(
            command, ["--config", str(config), option, "Ann"], input=f"{password}\n" * 2
        )

    assert "at least 10" in str(run("--add-carer", "short").exception)
    assert run("--add-carer", ANN["password"]).exit_code == 0
    assert Logins(Database(tmp_path)).log_in(*ANN.values(), address="")
    assert ANN["password"].encode() not in Database(tmp_path).path.read_bytes()
    assert run("--remove-carer").exit_code == 0
    assert Logins(Database(tmp_path)).are_required()


def test_the_command_lists_carers_and_replaces_no_password_in_silence(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"state_dir: {tmp_path}\n")
    Logins(Database(tmp_path)).set_password(*ANN.values())

    def run(*options):
        return CliRunner().invoke(
            command, ["--config", str(config), *options], input="another password\n" * 2
        )

    assert "Ann has a login already" in str(run("--add-carer", "ann").exception)
    assert Logins(Database(tmp_path)).log_in(*ANN.values(), address="")
    assert "Its password is changed" in run("--add-carer", "Ann").output
    assert run("--list-carers").output == "Ann\n"


def test_a_wrong_set_up_names_its_cause(broker, tmp_path):
    def refused(cause, folder=tmp_path / "other", **settings):
        with pytest.raises(InputError, match=cause), dashboard(broker.config, folder, **settings):
            pass

    with dashboard(broker.config, tmp_path) as client:
        refused("another dashboard", tmp_path)
        refused("--port", port=client.base_url.port)
    refused("Europe/London", timezone="London")
    refused("PEM", tls={"cert_file": tmp_path / "absent", "key_file": tmp_path / "absent"})
