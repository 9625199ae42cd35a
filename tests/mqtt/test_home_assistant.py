import json

import pytest

from radard.mqtt.home_assistant import discovery
from radard.mqtt.messages import parse_command

ENTITIES = discovery("flat-12")["components"]


def render(owner, payload):
    environment = pytest.importorskip("jinja2").Environment()
    environment.filters["to_json"] = json.dumps
    return environment.from_string(owner["value_template"]).render(value_json=payload)


def state(*kinds, active=True, staged=False):
    return {"incidents": [{"type": kind, "active": active, "staged": staged} for kind in kinds]}


@pytest.mark.parametrize(
    ("payload", "person_down", "sensor_problem", "radar"),
    [
        (state(), "OFF", "OFF", "online"),
        (state("LYD"), "ON", "OFF", "online"),
        (state("NO_MOVEMENT", "MOUNTING"), "ON", "ON", "online"),
        (state("LYD", "SENSOR_FAULT"), "ON", "ON", "offline"),
        (state("LYD", "SENSOR_FAULT", active=False), "OFF", "OFF", "online"),
        (state("LYD", staged=True), "OFF", "OFF", "online"),
    ],
)
def test_entities_follow_the_state(payload, person_down, sensor_problem, radar):
    assert render(ENTITIES["person_down"], payload) == person_down
    assert render(ENTITIES["sensor_problem"], payload) == sensor_problem
    assert render(ENTITIES["presence"]["availability"][1], payload) == radar


def test_a_live_alarm_stays_available_when_the_radar_fails():
    for name in ("person_down", "sensor_problem", "alarm", "acknowledge"):
        assert ENTITIES[name]["availability"] == [{"topic": "radard/flat-12/availability"}]


@pytest.mark.parametrize(("staged", "event_type"), [(False, "LYD"), (True, "STAGED")])
def test_a_staged_alarm_is_another_event(staged, event_type):
    alarm = {"id": "2", "incident": "1", "type": "LYD", "priority": "high", "staged": staged}
    assert json.loads(render(ENTITIES["alarm"], alarm))["event_type"] == event_type
    assert event_type in ENTITIES["alarm"]["event_types"]


def test_buttons_send_valid_commands_and_activity_starts_disabled():
    for name in ("acknowledge", "test"):
        assert parse_command(ENTITIES[name]["payload_press"].encode()).command == name
    assert ENTITIES["activity"]["enabled_by_default"] is False


def test_a_pulled_cord_has_its_own_entity():
    assert [render(ENTITIES["call"], state(kind)) for kind in ("CALL", "LYD")] == ["ON", "OFF"]
    assert "CALL" in ENTITIES["alarm"]["event_types"]


def test_shadow_mode_shows_as_not_protected():
    states = {"shadow": {"until": "2027-01-01T00:00:00Z"}}, {"shadow": None}
    assert [render(ENTITIES["shadow"], each) for each in states] == ["ON", "OFF"]
