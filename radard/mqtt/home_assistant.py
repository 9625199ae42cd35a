"""Home Assistant's device discovery: one retained message that describes the room's entities."""

from __future__ import annotations

import json
from typing import Any, get_args

from radard.config import Config
from radard.mqtt.messages import EVERY_INCIDENT, AlarmType
from radard.mqtt.provenance import VERSION
from radard.mqtt.topics import site_topic

PAUSE_MINUTES = 15
_BY = "Home Assistant"
_FALLS = ["LYD", "NO_MOVEMENT"]
_CALLS_FOR_HELP = [*_FALLS, "CALL"]
_ACTIVE = "value_json.incidents | selectattr('active')"
_UNANSWERED = "value_json.incidents | rejectattr('acknowledged') | rejectattr('staged') | list"


def discovery_topic(config: Config) -> str:
    return f"{config.home_assistant.discovery_prefix}/device/radard_{config.site}/config"


def status_topic(config: Config) -> str:
    return f"{config.home_assistant.discovery_prefix}/status"


def discovery(site: str) -> dict[str, Any]:
    daemon = {"topic": site_topic(site, "availability")}
    radar = {
        "topic": site_topic(site, "state"),
        "value_template": _if_any(_ACTIVE, ["SENSOR_FAULT"], "offline", "online"),
    }
    # What the radar measures is unknown while it fails, but an alarm must stay in sight.
    measured = {"availability": [daemon, radar], "availability_mode": "all"}
    components = {
        **{name: {**entity, **measured} for name, entity in _measurements(site).items()},
        **{name: {**entity, "availability": [daemon]} for name, entity in _alarms(site).items()},
        **{name: {**entity, "availability": [daemon]} for name, entity in _buttons(site).items()},
        "unanswered": _unanswered(site),
    }
    return {
        "device": {"identifiers": [f"radard_{site}"], "name": site, "model": "radard", "sw_version": VERSION},
        "origin": {"name": "radard", "sw_version": VERSION},
        "qos": 1,
        "components": {
            name: {**entity, "unique_id": f"radard_{site}_{name}"} for name, entity in components.items()
        },
    }


def _measurements(site: str) -> dict[str, dict[str, Any]]:
    return {
        "presence": {
            "platform": "binary_sensor",
            "name": "Presence",
            "device_class": "occupancy",
            "state_topic": site_topic(site, "presence"),
            "value_template": "{{ 'ON' if value_json.present else 'OFF' }}",
        },
        "activity": {
            "platform": "sensor",
            "name": "Activity",
            "enabled_by_default": False,  # or Home Assistant would record what people do in a bathroom
            "state_topic": site_topic(site, "activity"),
            "value_template": "{{ value_json.label }}",
        },
    }


def _alarms(site: str) -> dict[str, dict[str, Any]]:
    return {
        "person_down": {
            "platform": "binary_sensor",
            "name": "Person down",
            "device_class": "safety",
            "state_topic": site_topic(site, "state"),
            "value_template": _if_any(f"{_ACTIVE} | rejectattr('staged')", _FALLS),
        },
        "call": {
            "platform": "binary_sensor",
            "name": "Cord pulled",
            "device_class": "safety",
            "state_topic": site_topic(site, "state"),
            "value_template": _if_any(_ACTIVE, ["CALL"]),
        },
        "sensor_problem": {
            "platform": "binary_sensor",
            "name": "Sensor problem",
            "device_class": "problem",
            "state_topic": site_topic(site, "state"),
            "value_template": _if_any(_ACTIVE, ["SENSOR_FAULT", "MOUNTING"]),
        },
        "alarm": {
            "platform": "event",
            "name": "Alarm",
            "event_types": [*get_args(AlarmType), "STAGED"],
            "state_topic": site_topic(site, "alarm"),
            "value_template": "{{ {'event_type': 'STAGED' if value_json.staged else value_json.type, "
            "'id': value_json.id, 'incident': value_json.incident, 'priority': value_json.priority} "
            "| to_json }}",
        },
        "shadow": {
            "platform": "binary_sensor",
            "name": "Not protected",
            "device_class": "problem",
            "state_topic": site_topic(site, "state"),
            "value_template": "{{ 'ON' if value_json.shadow else 'OFF' }}",
        },
        "paused": {
            "platform": "binary_sensor",
            "name": "Paused",
            "state_topic": site_topic(site, "state"),
            "value_template": "{{ 'ON' if value_json.maintenance else 'OFF' }}",
        },
    }


def _unanswered(site: str) -> dict[str, Any]:
    """What automations go by. It changes with every new incident, and outlasts the daemon's going offline."""
    return {
        "platform": "sensor",
        "name": "Unanswered",
        "state_topic": site_topic(site, "state"),
        "value_template": f"{{{{ {_UNANSWERED} | count }}}}",
        **_attribute(site, "incidents", _UNANSWERED),
    }


def _buttons(site: str) -> dict[str, dict[str, Any]]:
    return {
        "acknowledge": _button(site, "Acknowledge", {"command": "acknowledge", "incident": EVERY_INCIDENT}),
        "resolve": _resolve_button(site, "Resolve", outcome=None),
        "resolve_fall": _resolve_button(site, "Resolve as a fall", "fall"),
        "resolve_no_fall": _resolve_button(site, "Resolve as a false alarm", "no_fall"),
        "pause": _button(site, "Pause", {"command": "maintenance", "minutes": PAUSE_MINUTES}),
        "resume": _button(site, "Resume", {"command": "maintenance", "minutes": 0}),
        "test": _button(site, "Test alarm", {"command": "test"}),
    }


def _button(site: str, name: str, command: dict[str, Any]) -> dict[str, Any]:
    return {
        "platform": "button",
        "name": name,
        "command_topic": site_topic(site, "command"),
        "payload_press": json.dumps({**command, "by": _BY}),
    }


def _resolve_button(site: str, name: str, outcome: str | None) -> dict[str, Any]:
    """A press resolves one incident, the oldest active fall or call first, so not one that just came."""
    falls = f"selectattr('type', 'in', {_CALLS_FOR_HELP})"
    candidates = [f"{_ACTIVE} | {falls}", f"value_json.incidents | {falls} | reverse"]
    if outcome:  # one that was acknowledged and got up from is closed, and can still be given its outcome
        candidates.append(f"(value_json.closures | {falls} | list)[-1:] | rejectattr('outcome')")
    else:
        candidates += [_ACTIVE, "value_json.incidents"]
    in_order = " + ".join(f"({each} | list)" for each in candidates)
    return {
        **_button(site, name, {"command": "resolve", **({"outcome": outcome} if outcome else {})}),
        **_attribute(site, "incident", f"({in_order}) | map(attribute='incident') | first | default('')"),
        "command_template": "{{ dict(value | from_json, incident=this.attributes.incident) | to_json }}",
    }


def _attribute(site: str, name: str, expression: str) -> dict[str, str]:
    return {
        "json_attributes_topic": site_topic(site, "state"),
        "json_attributes_template": f"{{{{ {{'{name}': {expression}}} | to_json }}}}",
    }


def _if_any(incidents: str, types: list[str], then: str = "ON", otherwise: str = "OFF") -> str:
    return f"{{{{ '{then}' if {incidents} | selectattr('type', 'in', {types}) | list else '{otherwise}' }}}}"
