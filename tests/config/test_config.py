import re
import socket
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radard.common.errors import InputError
from radard.config import Config, load_config
from radard.config.document import dotted
from radard.config.explain import key_paths
from radard.sensor.limits import broken_limits
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE, PROFILES


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "radard.yaml"
        path.write_bytes(text.encode(encoding))
        return load_config(path)

    return load


@pytest.fixture
def refusal(load):
    def refusal(text, encoding="utf-8"):
        with pytest.raises(InputError) as caught:
            load(text, encoding)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "mqtt:\nradar:\n  # profile: study\n"])
def test_what_is_left_out_has_its_default(load, text):
    config = load(text)
    assert config == load_config(None)
    assert config.radar.to_profile() == DEFAULT_PROFILE
    assert config.mounting.to_placement() == Placement()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notepads_encodings_and_line_ends(load, encoding):
    assert load("site: flat-12\r\nmqtt:\r\n  port: 1884\r\n", encoding).mqtt.port == 1884


@pytest.mark.parametrize("site", ["12", "012", "0x1F", "1_0", "no", "2026-01-02"])
def test_a_site_is_read_as_typed(load, site):
    assert load(f"site: {site}").site == site


@pytest.mark.parametrize("site", ["a/b", "'+'", "'a#'", "$SYS", "''", '"a\\n"', "flat 12", "x" * 65])
def test_a_site_stays_one_topic_level(refusal, site):
    assert "site: must be 1 to 64" in refusal(f"site: {site}")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text("aZ9._-+#/ \nü", max_size=100))
def test_any_host_name_gives_a_valid_site(host):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "gethostname", lambda: host)
        assert re.fullmatch(r"[\w-]{1,64}", Config().site, re.ASCII)


def test_overrides_apply_to_the_named_profile(load):
    profile = load("radar: {profile: study, end_frequency_hz: 62e9, rx_antennas: [2, 3]}").radar.to_profile()
    assert profile == replace(PROFILES["study"], end_frequency_hz=62e9, rx_antennas=(2, 3))


@pytest.mark.parametrize("name", PROFILES)
def test_every_profile_can_be_named_and_is_within_the_limits(load, name):
    assert broken_limits(load(f"radar: {{profile: {name}}}").radar.to_profile()) == []


def test_paths_start_at_the_config_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/carer")
    config = load("state_dir: state\nsource: {type: replay, path: ~/take}\nmqtt: {tls: {ca_file: /ca.pem}}")
    assert config.state_dir == tmp_path / "state"
    assert config.source.path == Path("/home/carer/take")
    assert config.mqtt.tls.ca_file == Path("/ca.pem")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("site: a\nmqqt: {}", "line 2: mqqt: unknown key, did you mean mqtt?"),
        ("mounting: {height: 2}", "mounting.height: unknown key, did you mean height_m?"),
        ("mounting:\ntilt_deg: 5", "did you mean mounting.tilt_deg?"),
        ("source: {colour: red}", "use one of type, port, path"),
        ("site: a\n\nsite: b", "line 3: site is already set on line 1"),
        ("mqtt:\n\tport: 1", "line 2: has a tab"),
        ("site:", "site: has no value"),
        ("- site", "must hold `key: value` lines"),
        ("site: a\n---\nsite: b", "a second document"),
        ("mounting: {height_m: 127}", "height_m: must be less than or equal to 4"),
        ("mounting:\n  height_m: 1,27", "height_m: must be a number, with a decimal point"),
        ("mounting: {height_m: 1,27}", "quote a value that holds a comma"),
        ("mounting: {height_m: nan}", "height_m: must be a finite number"),
        ("source: {type: replay}", "type replay needs path"),
        ("source: {path: take}", "path goes with type replay, but type is infineon"),
        ("state_dir: ''", "state_dir: must name a file or folder"),
        ("radar: {profile: big}", "must be 'default', 'room', 'study' or 'short-burst'"),
        ("radar: {chirps_per_frame: 256}", "+ 8e-05 <= frame_period_s, found 0.06408 > 0.05"),
        ("radar: {samples_per_chirp: 512}", "chirp fits its period needs"),
        ("radar: {start_frequency_hz: 60}", "5.8e+10 <= start_frequency_hz <= 6.35e+10, found 60"),
        ("radar: {tx_power_level: 256}", "0 <= tx_power_level <= 31, found 256"),
        ("radar: {rx_antennas: [0, 1]}", "found [0, 1]"),
        ("a: &a [x, x]\nb: [*a, *a]", "line 1: anchors, aliases and tags are not allowed"),
        pytest.param("site: " + "[" * 5000, "nested more than 10 deep", id="deep"),
        pytest.param("#" * 200_000, "over the limit of 128 KiB", id="huge"),
    ],
)
def test_an_error_says_where_and_what_would_be_right(refusal, text, expected):
    assert expected in refusal(text)


def test_another_encoding_is_named(refusal):
    assert "save it as UTF-8" in refusal("# Küche\nsite: a", "cp1252")


@pytest.mark.parametrize(
    "text",
    [
        "mqtt: {password: hunter2}",
        "mqtt: {username: ab,hunter2}",
        "mqtt:\n  password:hunter2\n",
        "mqtt: {password:hunter2}",
        "mqtt: {host: 'mqtt://me:hunter2@broker'}",
        "mqtt: {port: hunter2}",
        *(f"mqtt:\n  username: {start}hunter2\n" for start in ("*", "&", "!", "@", "'", "{", "a: ", "|")),
        "dashboard:\n  notify: tgram://hunter2/1",
        "dashboard:\n  notify:\n    - tgram://hunter2: 1",
    ],
)
def test_no_error_repeats_a_secret(refusal, text):
    assert "hunter2" not in refusal(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml: No such file"):
        load_config(tmp_path / "absent.yaml")


def test_the_manual_lists_exactly_the_keys():
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    keys = {dotted(path) for path in key_paths(Config)}
    sections = {key.rpartition(".")[0] for key in keys}
    listed = set(re.findall(r"^\| `([a-z_.]+)` \|", manual, re.MULTILINE))
    assert listed - sections == keys - sections
