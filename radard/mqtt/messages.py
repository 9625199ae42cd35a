"""The payload of each topic. Subscribers parse with these, and the JSON Schemas come from them.

The daemon builds plain dicts, which costs far less, and the tests hold those to these models.
"""

from __future__ import annotations

from typing import Any, Dict, List, Literal, Optional, Tuple, Union

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from typing_extensions import Annotated

MAX_COMMAND_BYTES = 8 * 1024  # the longest `by` and `note`, with every character escaped
MAX_NOTE_CHARS = 500
EVERY_INCIDENT = "all"

IncidentType = Literal["LYD", "NO_MOVEMENT", "CALL", "LONG_STAY", "SENSOR_FAULT", "MOUNTING", "TEST"]
AlarmType = Literal[
    "LYD", "LONG_LIE", "GTU", "NO_MOVEMENT", "CALL", "LONG_STAY", "SENSOR_FAULT", "MOUNTING", "TEST"
]
Priority = Literal["high", "medium", "low"]
Outcome = Literal["fall", "no_fall", "test"]
Refusal = Literal["malformed", "too_long", "retained", "other_site", "too_many", "unknown_incident"]


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Envelope(_Model):
    schema_version: Literal[1] = Field(alias="schema")
    site: str
    ts: AwareDatetime
    """When the message was made, by the device's clock."""
    t: float
    """Seconds since the source's first frame; for a window, its end."""


class Activity(Envelope):
    """What the classifier made of one window."""

    label: str
    confidence: float
    probabilities: Dict[str, float]
    range_m: Optional[float]
    height_m: Optional[float]
    height_available: bool = True
    """False when antennas are missing or the mounting is distrusted."""
    x_m: Optional[float] = None
    y_m: Optional[float] = None
    """The place of the lowest person, in the frame of `zones`."""
    posture: Optional[str] = None
    """Theirs: upright, seated, low, propped or flat. Null while nobody is seen."""


class Presence(Envelope):
    """Whether somebody is in the room."""

    present: bool


class Episode(Envelope):
    """One finished, smoothed activity."""

    id: str
    label: str
    start: AwareDatetime
    end: AwareDatetime


class Evidence(_Model):
    """Why an alarm was raised. Each type of alarm fills the fields that concern it."""

    witness: Optional[str] = None
    """What saw the descent or the getting up."""
    confirmed: Optional[bool] = None
    """False when the descent or the body on the floor was not seen."""
    descent_seen: Optional[bool] = None
    """False when somebody was found on the floor."""
    degraded: Optional[bool] = None
    """True when height was missing or distrusted."""
    range_m: Optional[float] = None
    height_m: Optional[float] = None
    x_m: Optional[float] = None
    y_m: Optional[float] = None
    """The place, in the frame of `zones` and of `health`'s `room`."""
    trace: Optional[List[Tuple[float, Optional[float]]]] = None
    """The body's height: pairs of seconds relative to the LYD (0 or less) and metres, the oldest first."""
    duration_s: Optional[float] = None
    """How long the person has been down, still, calling or in the room."""
    reason: Optional[str] = None
    """What is wrong with the sensor or its mounting."""
    by: Optional[str] = None
    """Who asked for the test."""


class RaisedBy(_Model):
    version: str
    model: str
    settings: Dict[str, Any]
    """The config's keys that decide alarms, such as "alerts.confirm_s", and the date of any "calibration"."""


class Alarm(Envelope):
    """Something that a carer should know now."""

    id: str
    """Of this message, and the same when it is resent."""
    incident: str
    type: AlarmType
    priority: Priority
    staged: bool = False
    """Raised under maintenance or in shadow mode: page nobody."""
    shadow: bool = False
    """Staged by shadow mode, and not by maintenance."""
    raised_by: Optional[RaisedBy] = None
    evidence: Evidence = Field(default_factory=Evidence)
    epoch: Optional[str] = None
    seq: Optional[int] = None
    """With `epoch`, the first `state` that knows of this alarm."""


class Incident(_Model):
    incident: str
    type: IncidentType
    since: AwareDatetime
    active: bool
    acknowledged: bool
    staged: bool = False
    shadow: bool = False
    acknowledged_by: Optional[str] = None


class Closure(_Model):
    """The room's word that an incident is over, and that it was answered or kept silent by shadow mode."""

    incident: str
    type: Literal[IncidentType, "MISSED_FALL"]
    since: AwareDatetime
    closed: AwareDatetime
    by: Optional[str] = None
    resolved: bool
    """True after `resolve`. False when it was acknowledged, and ended by itself."""
    outcome: Optional[Outcome] = None
    note: Optional[str] = None
    """Empty after `amend` has taken it back. Null where there is none, or it is no longer repeated."""
    recorded_by: Optional[str] = None
    """Who last gave or changed the outcome or the note."""
    staged: bool = False
    shadow: bool = False


class Shadow(_Model):
    until: AwareDatetime


class Maintenance(_Model):
    until: AwareDatetime
    by: Optional[str] = None


class State(Envelope):
    """Every incident that is active or unacknowledged, the oldest first."""

    incidents: List[Incident]
    maintenance: Optional[Maintenance] = None
    shadow: Optional[Shadow] = None
    """While it is set, the room is not protected: what the radar decides calls nobody."""
    epoch: Optional[str] = None
    """New at every start, and the same as `health`'s `instance`. Missing from radard 0.1.0."""
    seq: Optional[int] = None
    """Rises with each change within an epoch."""
    closures: List[Closure] = []
    """The incidents closed lately, the oldest first. Only this says that one was answered."""


class Latency(_Model):
    """From a window's last frame to its messages."""

    p50: float
    max: float


class ModelInfo(_Model):
    id: str
    trained_on: str
    """The kind of data, such as "simulated" or "simulated+recorded"."""


class Problem(_Model):
    kind: str
    """Such as sensor, storage or duplicate_site. More kinds may come."""
    detail: str


class RoomOutline(_Model):
    """The walls, each as the least and the greatest coordinate."""

    x_m: Tuple[float, float]
    y_m: Tuple[float, float]


class Mounting(_Model):
    """How the board hangs, as far as the daemon knows."""

    height_m: float
    tilt_deg: float
    turn_deg: float
    mirrored: bool = False
    offsets_deg: List[float]
    """The antennas' phase offsets."""
    source: Literal["typed", "learnt", "calibrated"]


class Health(Envelope):
    """How the daemon is doing. Rates and latencies cover the time since the last report."""

    instance: str
    """New at every start. Two that alternate are two devices with one site name."""
    version: str
    frame_rate_hz: float
    dropped_frames: int
    """Since the start, because processing fell behind."""
    unusable_frames: int
    """Since the start: frozen, saturated or garbage."""
    latency_ms: Optional[Latency]
    backend: str
    backend_problems: List[str] = []
    """Why a GPU is not in use."""
    model: ModelInfo
    outbox_depth: int
    clock_synchronised: Optional[bool]
    """Null where the system does not say."""
    problems: List[Problem]
    noise_counts: Optional[float] = None
    """The RMS noise of the noisiest antenna, in ADC counts. Null while there are no frames."""
    mounting: Optional[Mounting] = None
    room: Optional[RoomOutline] = None
    stopping: bool = False
    """True in the last report of a daemon that was asked to stop. `offline` without it is a failure."""


class Reply(Envelope):
    """The answer to one command."""

    id: Optional[str]
    command: Optional[str]
    incident: Optional[str]
    """These three repeat the command's, where it had them and they could be read."""
    accepted: bool
    refusal: Optional[Refusal]
    detail: Optional[str]
    """In words: why it was refused, or how the result differs from what was asked."""


class _Command(_Model):
    model_config = ConfigDict(extra="forbid", strict=True)

    by: Optional[str] = Field(None, max_length=100)
    id: Optional[str] = Field(None, max_length=100)
    """The sender's own, which comes back in the reply."""
    # A command needs no envelope, and may carry one.
    schema_version: Literal[1] = Field(1, alias="schema")
    site: Optional[str] = None
    ts: Optional[str] = None
    t: Optional[float] = None


class Acknowledge(_Command):
    """A carer has seen the incident."""

    command: Literal["acknowledge"]
    incident: str
    """Its id, or "all"."""


class Resolve(_Command):
    """A carer's word that the incident is over."""

    command: Literal["resolve"]
    incident: str
    outcome: Optional[Outcome] = None
    note: Optional[str] = Field(None, max_length=MAX_NOTE_CHARS)


class Amend(_Command):
    """Replaces the outcome and the note of a closed incident. One that is left out is taken back."""

    command: Literal["amend"]
    incident: str
    outcome: Optional[Outcome] = None
    note: Optional[str] = Field(None, max_length=MAX_NOTE_CHARS)


class ReportMissedFall(_Command):
    """A carer's word that somebody fell, and no alarm came."""

    command: Literal["missed_fall"]
    at: AwareDatetime
    ts: Optional[AwareDatetime] = None  # type: ignore[assignment]
    """The sender's clock. With it, `at` holds also where the room's clock is wrong."""
    note: Optional[str] = Field(None, max_length=MAX_NOTE_CHARS)
    incident: Optional[str] = Field(None, pattern=r"^[A-Za-z0-9-]{1,64}$")
    """The id that it is to have, so that sending it twice does no harm."""

    def at_unix_s(self, now_unix_s: float) -> float:
        """By the room's clock."""
        return self.at.timestamp() + (now_unix_s - self.ts.timestamp() if self.ts else 0)


class RaiseTest(_Command):
    """Raises a TEST alarm."""

    command: Literal["test"]


class StartMaintenance(_Command):
    """Marks new alarms as staged."""

    command: Literal["maintenance"]
    minutes: float = Field(ge=0)
    """More than 60 counts as 60, and 0 ends maintenance."""


Command = Union[Acknowledge, Resolve, Amend, ReportMissedFall, RaiseTest, StartMaintenance]
COMMAND: TypeAdapter[Command] = TypeAdapter(
    Annotated[Command, Field(discriminator="command")], config=ConfigDict(defer_build=True)
)
PAYLOADS: dict[str, type[Envelope]] = {
    "activity": Activity,
    "presence": Presence,
    "episode": Episode,
    "alarm": Alarm,
    "state": State,
    "health": Health,
    "reply": Reply,
}


def parse_command(payload: bytes) -> Command:
    """Raises a ValueError that says what is wrong and quotes nothing of the payload."""
    try:
        return COMMAND.validate_json(payload)
    except ValidationError as error:
        first = error.errors()[0]
        key = first["loc"][-1] if first["loc"] and first["type"] != "extra_forbidden" else None
        raise ValueError(f"it is malformed ({first['type']}{f' in {key}' if key else ''})") from None
