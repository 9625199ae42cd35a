"""The parts of the MQTT contract that the dashboard reads. Unknown fields are ignored."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Optional, Union

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

MAX_PAYLOAD_BYTES = 256 * 1024
MAX_NAME_CHARS = 200
MAX_EPISODE_S = 24 * 3600


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


# An alarm must not be refused for a fault in a detail that it can do without.
Dispensable = WrapValidator(_none_if_invalid)
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
MaybeName = Annotated[Optional[Name], Dispensable]
MaybeFlag = Annotated[Optional[bool], Dispensable]
MaybeTime = Annotated[Optional[AwareDatetime], Dispensable]
MaybeNumber = Annotated[Optional[float], Dispensable]
MaybeText = Annotated[Optional[Annotated[str, Field(max_length=1000)]], Dispensable]
Trace = Annotated[list[tuple[float, Optional[float]]], Field(max_length=1000)]


class Payload(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class Message(Payload):
    ts: MaybeTime = None


class Availability(Message):
    status: Literal["online", "offline"]


class Activity(Message):
    label: Name
    confidence: Annotated[Optional[float], Dispensable] = None


class Presence(Message):
    present: bool


class Episode(Message):
    id: Name
    label: Name
    start: AwareDatetime
    end: AwareDatetime

    @model_validator(mode="after")
    def _lasts_a_possible_time(self) -> Episode:
        if not 0 <= (self.end - self.start).total_seconds() <= MAX_EPISODE_S:
            raise ValueError("an episode ends within a day after its start")
        return self


class Evidence(Payload):
    confirmed: MaybeFlag = None
    descent_seen: MaybeFlag = None
    degraded: MaybeFlag = None
    reason: MaybeText = None
    duration_s: MaybeNumber = None
    by: MaybeName = None
    x_m: MaybeNumber = None
    y_m: MaybeNumber = None
    trace: Annotated[Optional[Trace], Dispensable] = None


class RaisedBy(Payload):
    version: Name
    model: Name
    settings: Annotated[dict[Name, Any], Field(max_length=100)]


class Ordered(Message):
    """Neither field comes from radard 0.1.0."""

    epoch: MaybeName = None
    seq: Annotated[Optional[int], Dispensable] = None


class Alarm(Ordered):
    id: Name
    incident: Name
    type: Name
    priority: MaybeName = None
    evidence: Annotated[Optional[Evidence], Dispensable] = None
    staged: MaybeFlag = None
    shadow: MaybeFlag = None
    raised_by: Annotated[Optional[RaisedBy], Dispensable] = None


class ListedIncident(Payload):
    incident: Name
    type: Name
    active: bool
    acknowledged: bool
    since: MaybeTime = None
    acknowledged_by: MaybeName = None
    staged: MaybeFlag = None
    shadow: MaybeFlag = None


class Closure(Payload):
    incident: Name
    type: MaybeName = None
    since: MaybeTime = None
    closed: MaybeTime = None
    by: MaybeName = None
    resolved: MaybeFlag = None
    outcome: MaybeName = None
    note: MaybeText = None
    recorded_by: MaybeName = None
    staged: MaybeFlag = None
    shadow: MaybeFlag = None


class Shadow(Payload):
    until: AwareDatetime


class Maintenance(Payload):
    until: MaybeTime = None
    by: MaybeName = None


class State(Ordered):
    incidents: list[ListedIncident]
    closures: list[Closure] = []
    maintenance: Annotated[Union[Maintenance, Any], Field(union_mode="left_to_right")] = None
    shadow: Annotated[Optional[Shadow], Dispensable] = None


class Reply(Message):
    accepted: bool
    command: MaybeName = None
    incident: MaybeName = None
    refusal: MaybeName = None
    detail: MaybeText = None


class Model(Payload):
    id: MaybeName = None
    trained_on: Name


class Problem(Payload):
    kind: Name
    detail: str


class Mounting(Payload):
    height_m: float
    tilt_deg: float
    turn_deg: float
    source: Name


class Outline(Payload):
    x_m: tuple[float, float]
    y_m: tuple[float, float]


class Health(Message):
    version: MaybeName = None
    backend: MaybeName = None
    frame_rate_hz: MaybeNumber = None
    noise_counts: MaybeNumber = None
    stopping: MaybeFlag = None
    mounting: Annotated[Optional[Mounting], Dispensable] = None
    room: Annotated[Optional[Outline], Dispensable] = None
    model: Annotated[Optional[Model], Dispensable] = None
    problems: Annotated[Optional[list[Problem]], Dispensable] = None


JSON_TOPICS: dict[str, type[Message]] = {
    model.__name__.lower(): model for model in (Activity, Presence, Episode, Alarm, State, Health, Reply)
}


def parse(topic: str, payload: bytes) -> Message | None:
    """`topic` is the last part, such as `alarm`. None for a message that cannot be read."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        return None
    try:
        if topic == "availability":
            return Availability.model_validate({"status": payload.decode(errors="replace")})
        return JSON_TOPICS[topic].model_validate_json(payload)
    except ValidationError:
        return None
