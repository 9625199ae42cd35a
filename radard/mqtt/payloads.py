"""Writes results as the messages of radard.mqtt.messages, with no validation on the way."""

from __future__ import annotations

import itertools
import math
from typing import Any, Callable

from radard.alerts.closures import Closure
from radard.alerts.engine import AlertEngine
from radard.alerts.incidents import PRIORITY, Alarm, Incident
from radard.mqtt import messages
from radard.mqtt.commands import Answer
from radard.mqtt.topics import SCHEMA_VERSION, Message, rfc3339
from radard.recordings.labels import Prediction, Segment

MAX_NOTES = 10  # in one `state`, so that it stays small enough for any subscriber


class MessageWriter:
    """`unix_time` gives the date at a `now_s`. Ids start with `instance`, so each run needs its own."""

    def __init__(self, site: str, instance: str, unix_time: Callable[[float], float]) -> None:
        self.instance = instance
        self.unix_time = unix_time
        self.first_frame_s: float | None = None
        self._site = site
        self._serials = itertools.count(1)
        self._seq = 1  # of the next `state`

    def new_id(self) -> str:
        return f"{self.instance}-{next(self._serials)}"

    def message(self, topic: str, fields: dict[str, Any], now_s: float) -> Message:
        t_s = 0.0 if self.first_frame_s is None else now_s - self.first_frame_s
        ts = rfc3339(self.unix_time(now_s))
        envelope = {"schema": SCHEMA_VERSION, "site": self._site, "ts": ts, "t": round(t_s, 3)}
        return Message(topic, {**envelope, **fields})

    def activity(
        self, prediction: Prediction, where: dict[str, Any], has_height: bool, now_s: float
    ) -> Message:
        probabilities = {label: round(value, 4) for label, value in prediction.probabilities.items()}
        label = prediction.label
        fields = {
            "t": round(prediction.t_s, 3),
            "label": label,
            "confidence": probabilities[label],
            "probabilities": probabilities,
            **{name: _plain(value) for name, value in where.items()},
            "height_available": has_height,
        }
        return self.message("activity", fields, now_s)

    def episode(self, episode: Segment, now_s: float) -> Message:
        zero_unix_s = self.unix_time(now_s) - now_s
        fields = {
            "id": self.new_id(),
            "label": episode.label,
            "start": rfc3339(zero_unix_s + episode.start_s),
            "end": rfc3339(zero_unix_s + episode.end_s),
        }
        return self.message("episode", fields, now_s)

    def alarm(self, alarm: Alarm, raised_by: dict[str, Any], now_s: float) -> Message:
        fields = {
            "id": self.new_id(),
            "incident": alarm.incident,
            "type": alarm.type,
            "priority": PRIORITY[alarm.type],
            "staged": alarm.staged,
            "shadow": alarm.shadow,
            "raised_by": raised_by,
            "evidence": {key: _plain(value) for key, value in alarm.evidence.items()},
            "epoch": self.instance,
            "seq": self._seq,
        }
        return self.message("alarm", fields, now_s)

    def state(self, alerts: AlertEngine, now_s: float) -> Message:
        maintenance, shadow_until_unix_s = alerts.maintenance, alerts.shadow_until_unix_s
        closed = [_closed(closure) for closure in alerts.closures]
        for noted in [each for each in closed if each["note"]][:-MAX_NOTES]:
            noted["note"] = None
        fields = {
            "incidents": [_listed(incident) for incident in alerts.incidents],
            "maintenance": maintenance and {"until": rfc3339(maintenance.until_unix_s), "by": maintenance.by},
            "shadow": shadow_until_unix_s and {"until": rfc3339(shadow_until_unix_s)},
            "epoch": self.instance,
            "seq": self._seq,
            "closures": closed,
        }
        self._seq += 1
        return self.message("state", fields, now_s)

    def reply(self, answer: Answer, now_s: float) -> Message:
        return self.message("reply", {**answer._asdict(), "accepted": answer.refusal is None}, now_s)


def read_closure(said: messages.Closure) -> Closure:
    times_unix_s = said.since.timestamp(), said.closed.timestamp()
    answer = said.model_dump(include={"staged", "shadow", "by", "resolved", "outcome", "note", "recorded_by"})
    return Closure(said.incident, said.type, *times_unix_s, **answer)


def _closed(closure: Closure) -> dict[str, Any]:
    return {
        "incident": closure.id,
        "type": closure.type,
        "since": rfc3339(closure.since_unix_s),
        "closed": rfc3339(closure.closed_unix_s),
        "by": closure.by,
        "resolved": closure.resolved,
        "outcome": closure.outcome,
        "note": closure.note,
        "recorded_by": closure.recorded_by,
        "staged": closure.staged,
        "shadow": closure.shadow,
    }


def _listed(incident: Incident) -> dict[str, Any]:
    return {
        "incident": incident.id,
        "type": incident.type,
        "since": rfc3339(incident.since_unix_s),
        "active": incident.active,
        "acknowledged": incident.acknowledged,
        "acknowledged_by": incident.acknowledged_by,
        "staged": incident.staged,
        "shadow": incident.shadow,
    }


def _plain(value: Any) -> Any:
    """JSON has no NaN, and an alarm that a subscriber can't parse is lost."""
    if isinstance(value, float):
        return round(float(value), 2) if math.isfinite(value) else None
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    return value
