"""The dashboard reads what an older, a newer or a faulty room sends."""

import json

import pytest

from radard.dashboard.contract import NEEDED, parse
from radard.mqtt.messages import PAYLOADS

AT = "2026-06-15T12:00:00Z"
LEAST = {
    "activity": {"label": "NEW"},
    "presence": {"present": True},
    "episode": {"id": "e", "label": "NEW", "start": AT, "end": AT},
    "alarm": {"id": "m", "incident": "i", "type": "FLOOD"},
    "state": {"incidents": [{"incident": "i", "type": "FLOOD", "active": True, "acknowledged": False}]},
    "health": {},
    "reply": {"accepted": False},
}
MALFORMED = [[["?"]]]


def read(topic, **fields):
    return parse(topic, json.dumps({**LEAST[topic], **fields}).encode())


def test_every_needed_field_is_in_the_contract():
    assert [name for model, names in NEEDED.items() for name in names if name not in model.model_fields] == []


@pytest.mark.parametrize("topic", PAYLOADS)
def test_only_a_needed_field_can_spoil_a_message(topic):
    assert isinstance(read(topic, schema=2, of_a_later_release=1), PAYLOADS[topic])
    for name in PAYLOADS[topic].model_fields.keys() - {"maintenance"}:
        message = read(topic, **{name: MALFORMED})
        if name in LEAST[topic] or name == "closures":
            assert message is None, name
        else:
            assert getattr(message, name) is None, name


def test_a_malformed_detail_leaves_its_neighbours():
    evidence = read("alarm", evidence={"trace": [[0, 1]] * 1001, "x_m": "far", "reason": "r" * 1000}).evidence
    assert evidence.model_dump(exclude_none=True) == {"reason": "r" * 1000}
    assert read("health", problems=[{"kind": "sensor", "detail": "d" * 5000}]).problems[0].kind == "sensor"


def test_a_pause_of_another_form_is_still_a_pause():
    assert read("state", maintenance=True).maintenance is True


@pytest.mark.parametrize("end", ["2026-06-15T11:59:59Z", "2026-06-16T12:00:01Z"])
def test_an_episode_ends_within_a_day_after_its_start(end):
    assert read("episode", end=end) is None
