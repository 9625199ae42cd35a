"""Reads the payloads of `radard.mqtt.messages` leniently, since a room may run an older or a newer radard.

Any name passes for a known one, and a field that is not in `NEEDED` is None where it is missing or
malformed, whatever its declared type. An alarm must not be refused for a detail that it can do without.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Dict, List, Literal, Optional, Tuple, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
)
from typing_extensions import Annotated

from radard.mqtt import messages

MAX_PAYLOAD_BYTES = 256 * 1024
MAX_NAME_CHARS = 200
MAX_EPISODE_S = 24 * 3600

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Text = Annotated[str, Field(max_length=1000)]

# An object is unreadable where one of these is malformed, or is missing and has no default.
NEEDED: dict[type[BaseModel], tuple[str, ...]] = {
    messages.Activity: ("label",),
    messages.Presence: ("present",),
    messages.Episode: ("id", "label", "start", "end"),
    messages.Alarm: ("id", "incident", "type"),
    messages.RaisedBy: ("version", "model", "settings"),
    messages.State: ("incidents", "closures"),
    messages.Incident: ("incident", "type", "active", "acknowledged"),
    messages.Closure: ("incident",),
    messages.Shadow: ("until",),
    messages.Reply: ("accepted",),
    messages.ModelInfo: ("trained_on",),
    messages.Problem: ("kind", "detail"),
    messages.Mounting: ("height_m", "tilt_deg", "turn_deg", "source"),
    messages.RoomOutline: ("x_m", "y_m"),
}
_TEXTS = {(messages.Evidence, "reason"), (messages.Closure, "note"), (messages.Reply, "detail")}
_MOST_ITEMS = {(messages.Evidence, "trace"): 1000, (messages.RaisedBy, "settings"): 100}  # they are stored


class Availability(BaseModel):
    status: Literal["online", "offline"]


Message = Union[Availability, messages.Envelope]


def parse(topic: str, payload: bytes) -> Message | None:
    """`topic` is the last part, such as `alarm`. None for a message that cannot be read."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        return None
    try:
        if topic == "availability":
            return Availability.model_validate({"status": payload.decode(errors="replace")})
        message = lenient(messages.PAYLOADS[topic]).model_validate_json(payload)
    except ValidationError:
        return None
    if isinstance(message, messages.Episode):
        return message if 0 <= (message.end - message.start).total_seconds() <= MAX_EPISODE_S else None
    return message


@lru_cache(maxsize=None)
def lenient(model: type[BaseModel]) -> Any:
    """A subclass with the same fields."""
    fields: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        kind = _field_type(model, name)
        if name in NEEDED.get(model, ()):
            fields[name] = kind, Field(field.default, alias=field.alias)
        else:
            fields[name] = (
                Annotated[Optional[kind], WrapValidator(_none_if_invalid)],
                Field(None, alias=field.alias),
            )
    config = {"coerce_numbers_to_str": True, "defer_build": False, "use_attribute_docstrings": False}
    return create_model(model.__name__, __base__=model, __cls_kwargs__=config, **fields)


def _field_type(model: type[BaseModel], name: str) -> Any:
    kind = _loosened(model.model_fields[name].annotation)
    if (model, name) in _TEXTS:
        return Text
    if (model, name) in _MOST_ITEMS:
        return Annotated[kind, Field(max_length=_MOST_ITEMS[model, name])]
    if (model, name) == (messages.Problem, "detail"):
        return str  # a long one must not hide that the room is blind
    if (model, name) == (messages.State, "maintenance"):
        return Annotated[Union[kind, Any], Field(union_mode="left_to_right")]  # any other form is a pause too
    return kind


def _loosened(kind: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return int if isinstance(parts[0], int) else Name
    if origin:
        generic: Any = {list: List, dict: Dict, tuple: Tuple}.get(origin, origin)
        return generic[tuple(map(_loosened, parts))]
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return lenient(kind)
    return Name if kind is str else kind


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None
