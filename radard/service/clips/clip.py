"""What makes a recording a clip: clip.json tells of its alarm, and start.json of the pipeline before it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Dict, Literal, Optional, Tuple, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict

from radard.alerts.incidents import SOMEBODY_IS_DOWN
from radard.common.atomic import write_atomically
from radard.mqtt.messages import AlarmType, Outcome
from radard.recordings.json_file import read_versioned

CLIP_FILE, START_FILE = "clip.json", "start.json"
VERSION, START_VERSION = 2, 2
_SINCE_VERSION_2 = {"clock_synchronised", "kept_from"}
CLIP_TYPES = (*get_args(AlarmType), "MISSED_FALL")  # Python 3.8 does not flatten a nested Literal


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Clip(_Stored):
    """Times are seconds from the first frame."""

    version: Literal[1, 2] = 2
    site: str
    incident: str
    type: Literal[AlarmType, "MISSED_FALL"]
    ts: AwareDatetime
    alarm_s: float  # or the time that a carer gave for a missed fall
    end_s: float  # later than the last frame, if the sensor fell silent
    evidence: Dict[str, Any] = {}
    model: str
    earlier_alarms: Tuple[Tuple[float, str], ...] = ()
    resolves: Tuple[Tuple[float, str], ...] = ()  # when a carer resolved an active incident, and its type
    outcome: Optional[Outcome] = None
    note: Optional[str] = None
    clock_synchronised: Optional[bool] = None  # at `ts`
    kept_from: Optional[AwareDatetime] = None  # its age counts from here, where `ts` can't be trusted

    @property
    def is_withdrawn(self) -> bool:
        """A report that was taken back labels nothing: it may be the second record of a real fall."""
        return self.type == "MISSED_FALL" and self.outcome not in ("fall", "test")

    @property
    def alike_alarms(self) -> tuple[str, ...]:
        return ("LONG_STAY",) if self.type == "LONG_STAY" else SOMEBODY_IS_DOWN

    @property
    def own_from_s(self) -> float:
        """Of two alarms in one clip, each moment belongs to the nearer."""
        earlier_s = (at_s for at_s, kind in self.earlier_alarms if kind in self.alike_alarms)
        return max(((at_s + self.alarm_s) / 2 for at_s in earlier_s), default=0)


class Start(_Stored):
    version: Literal[1, 2] = 2  # the first holds the state of format 2
    settings: Dict[str, Any]
    calibration: Optional[Dict[str, Any]]
    state: Dict[str, Any]  # from Pipeline.snapshot


def is_clip(folder: Path) -> bool:
    return (folder / CLIP_FILE).exists()


def read_clip(folder: Path) -> Clip:
    return read_versioned(Clip, folder / CLIP_FILE, VERSION)


def write_clip(folder: Path, clip: Clip) -> None:
    text = clip.model_dump_json(indent=2, exclude=_SINCE_VERSION_2 if clip.version == 1 else None)
    write_atomically(folder / CLIP_FILE, f"{text}\n".encode())


def read_start(folder: Path) -> Start:
    return read_versioned(Start, folder / START_FILE, START_VERSION)
