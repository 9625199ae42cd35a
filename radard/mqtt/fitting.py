"""What a message can do without, for a broker that limits their size."""

from __future__ import annotations

from typing import Any, Iterator

from radard.mqtt.topics import Message


def fitted_json(message: Message, max_bytes: float) -> str | None:
    """None if even its essentials are too long."""
    texts = (Message(message.topic, payload).to_json() for payload in _ever_shorter(*message))
    return next((text for text in texts if len(text) <= max_bytes), None)


def _ever_shorter(topic: str, payload: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield payload
    if topic == "alarm":
        payload = {key: value for key, value in payload.items() if key != "raised_by"}
        evidence = payload.get("evidence", {})
        yield {**payload, "evidence": {key: value for key, value in evidence.items() if key != "trace"}}
        yield {**payload, "evidence": {}}
    closures = payload.get("closures", [])
    while closures:
        closures = closures[(len(closures) + 1) // 2 :]
        yield {**payload, "closures": closures}
