"""Everything that bodies do in a room over minutes or hours, with the truth about it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional, Tuple

import numpy as np

from radard.recordings.labels import Segment
from radard.sim.motion.clip import RATE_HZ

Aid = Literal["wheelchair", "frame", "stick"]
SHINS_FLARE = 0.2  # of the decibels by which the rest of a body fades


@dataclass(frozen=True)
class Actor:
    """Sampled at RATE_HZ from `start_s`, in room coordinates. Before and after, it is out of sight."""

    joints_m: np.ndarray  # (samples, JOINTS, xyz) float32, with sway and without breathing
    breath_m: np.ndarray  # (samples,) how far the chest wall stands out
    visibility: np.ndarray  # (samples,) 1 in the room, and under 0.5 beyond the door
    stature_m: float  # of a pet, at the shoulder
    kind: Literal["person", "pet", "neighbour"] = "person"  # only a person occupies the room
    level_db: float = 0.0  # against an adult at the same place: a pet is small, a neighbour behind a wall
    aid: Optional[Aid] = None
    aid_moves: np.ndarray | None = None  # (samples,) otherwise it stays where it was left
    fade_db: np.ndarray | None = None  # (samples,) the loss of all but the shins, so that the body reads low
    start_s: float = 0.0

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.visibility) / RATE_HZ

    def samples_at(self, times_s: np.ndarray) -> np.ndarray:
        samples = ((times_s - self.start_s) * RATE_HZ + 1e-6).astype(int)
        return np.minimum(np.maximum(samples, 0), len(self.visibility) - 2)

    def visibility_at(self, times_s: np.ndarray) -> np.ndarray:
        return self.visibility[self.samples_at(times_s)] * (
            (self.start_s <= times_s) & (times_s < self.end_s)
        )

    def joints_and_breath_at(self, times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(xyz, times, JOINTS) and (times,)"""
        before = self.samples_at(times_s)
        share = np.minimum(np.maximum((times_s - self.start_s) * RATE_HZ - before, 0), 2).astype(np.float32)
        joints_m, breath_m = self.joints_m[before], self.breath_m[before]
        joints_m += (self.joints_m[before + 1] - joints_m) * share[:, None, None]
        breath_m += (self.breath_m[before + 1] - breath_m) * share
        return np.ascontiguousarray(joints_m.transpose(2, 0, 1)), breath_m

    def fading_at(self, times_s: np.ndarray, is_shin: np.ndarray) -> np.ndarray:
        """(times, points) of amplitude."""
        assert self.fade_db is not None
        return 10 ** (self.fade_db[self.samples_at(times_s), None] / 20 * (is_shin * (1 + SHINS_FLARE) - 1))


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
    actor: int = 0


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
    running_s: tuple[tuple[str, float, float], ...] = ()  # water or a machine; when on, when off
    resting_s: tuple[tuple[str, float, float], ...] = ()  # a fan or the like, which otherwise always moves
    tags: frozenset[str] = frozenset()  # the kinds of thing that happen, besides the hard cases
    seed: int = 0  # of the noise, the bodies' speckle and the fixtures' phases
