"""Everything that bodies do in a room over some minutes, with the truth about it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional, Tuple

import numpy as np

from radard.recordings.labels import Segment


@dataclass(frozen=True)
class Actor:
    """Sampled at motion.clip.RATE_HZ for the whole visit, in room coordinates."""

    joints_m: np.ndarray  # (samples, JOINTS, xyz) float32, with sway and without breathing
    breath_m: np.ndarray  # (samples,) how far the chest wall stands out
    visibility: np.ndarray  # (samples,) 1 in the room, fading to 0 beyond the door
    stature_m: float  # of a pet, at the shoulder
    kind: Literal["person", "pet", "neighbour"] = "person"  # only a person occupies the room
    level_db: float = 0.0  # against an adult at the same place: a pet is small, a neighbour behind a wall
    wheeling: np.ndarray | None = None  # (samples,) whether a wheelchair moves along


@dataclass(frozen=True)
class Descent:
    """A fall or lie-down that must raise LYD."""

    kind: str
    start_s: float
    floor_s: float  # the trunk has reached the floor
    rising_s: Optional[float]  # the getting up that succeeds begins
    standing_s: Optional[float]
    position_m: Tuple[float, float, float]  # of the chest, once down
    captured: bool = False
    flat: bool = True  # the trunk and head end on the floor, not propped up


@dataclass(frozen=True)
class Visit:
    duration_s: float
    actors: tuple[Actor, ...]  # the resident first
    segments: tuple[Segment, ...]  # cover the whole visit
    descents: tuple[Descent, ...] = ()
    occupied_s: tuple[tuple[float, float], ...] = ()  # some person is inside the room
    captured_s: tuple[tuple[str, float, float], ...] = ()  # whose captured motion plays, from when to when
    towel_drops: tuple[tuple[float, tuple[float, float, float]], ...] = ()  # when, and from where
    hard_cases: tuple[tuple[str, float, float], ...] = ()  # name, start_s, end_s of what is not a person down
    running_s: tuple[tuple[str, float, float], ...] = ()  # shower, tap, flush or washer; when on, when off
    tags: frozenset[str] = frozenset()  # the kinds of thing that happen, besides the hard cases
    seed: int = 0  # of the noise, the bodies' speckle and the fixtures' phases
