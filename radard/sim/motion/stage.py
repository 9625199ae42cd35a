"""One person in one room: finds a place for each motion clip, and walks them from one to the next."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from radard.sim.motion import body
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.curves import ease, sample_count, wander, wrapped
from radard.sim.motion.gait import walk, wheel
from radard.sim.motion.life_signs import draw_breathing, draw_fades_db, draw_silences
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.person import Person
from radard.sim.motion.postures import in_wheelchair
from radard.sim.motion.quirks import roughened
from radard.sim.motion.room import Room, Spot
from radard.sim.motion.timeline import Mark, Timeline
from radard.sim.motion.visit import Actor

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

OUTSIDE_M = 1.0  # where people wait, beyond the door
FADE_M = 0.4  # out of sight this far beyond the door
WALL_CLEARANCE_M = 0.03


def visibility(room: Room, pelvis_m: np.ndarray) -> np.ndarray:
    beyond_m = room.beyond_walls_m(pelvis_m[:, 0], pelvis_m[:, 1])
    through_door = room.seen_beyond_door * ease((0.9 * OUTSIDE_M - beyond_m) / FADE_M)
    return np.maximum(1 - ease(beyond_m / FADE_M), through_door).astype(np.float32)


def draw_spots(room: Room, rng: np.random.Generator, count: int) -> list[Spot]:
    """Places with room to stand, facing any way."""
    low = room.left_m + 0.35, room.near_m + 0.35, -math.pi
    high = room.right_m - 0.35, room.depth_m - 0.35, math.pi
    spots: list[Spot] = []
    while len(spots) < count:
        drawn = rng.uniform(low, high, (count, 3)).tolist()
        spots += [Spot(*spot) for spot in drawn if math.hypot(*spot[:2]) > 1.875 * room.clearance_m]
    return spots[:count]


def keep_inside(joints_m: np.ndarray, room: Room, in_doorway: np.ndarray) -> float:
    """Ease the whole body away from the walls and the sensor. Returns how far it still sticks out."""
    overhang_m = 0.0
    for axis in (0, 1):
        along_m = joints_m[..., axis]
        if axis == 0:
            low_m, high_m = room.left_m - along_m.min(axis=1), along_m.max(axis=1) - room.right_m
        else:
            around_sensor_m = room.near_m + np.sqrt(
                np.maximum(room.clearance_m**2 - joints_m[..., 0] ** 2, 0)
            )
            low_m, high_m = (around_sensor_m - along_m).max(axis=1), along_m.max(axis=1) - room.depth_m
        push_m = _smooth_cover(low_m + WALL_CLEARANCE_M, in_doorway)
        push_m -= _smooth_cover(high_m + WALL_CLEARANCE_M, in_doorway)
        along_m += push_m[:, None]
        overhang_m = np.maximum(low_m - push_m, high_m + push_m)[~in_doorway].max(initial=overhang_m)
    return max(overhang_m, room.clearance_m - np.hypot(joints_m[..., 0], joints_m[..., 1]).min())


def keep_off_sensor(joints_m: np.ndarray, room: Room) -> None:
    """Also near the door, where `keep_inside` lets a body be."""
    depth_m = room.clearance_m - np.hypot(joints_m[..., 0], joints_m[..., 1]).min(axis=1)
    if depth_m.max() > 0:
        outward = joints_m[:, JOINT["chest"], :2] / np.hypot(*joints_m[:, JOINT["chest"], :2].T)[:, None]
        joints_m[..., :2] += (1.5 * _smooth_cover(depth_m, np.array(False))[:, None] * outward)[:, None]


def _smooth_cover(depth_m: np.ndarray, ignored: np.ndarray) -> np.ndarray:
    """A smooth curve that is nowhere below the positive part of `depth_m`."""
    half = RATE_HZ // 2
    cover_m = maximum_filter1d(np.where(ignored, 0.0, np.maximum(depth_m, 0)), 2 * half + 1)
    return uniform_filter1d(uniform_filter1d(cover_m, half + 1), half + 1)


class Stage(Timeline):
    """The person starts outside the door, unless the first motion clip is performed without entering."""

    def __init__(
        self, room: Room, person: Person, rng: np.random.Generator, library: MotionLibrary | None = None
    ) -> None:
        super().__init__()
        self.room, self.person, self.rng, self.library = room, person, rng, library
        self.spot = room.door.ahead(-OUTSIDE_M)
        self.silent_s = math.inf, math.inf  # from when until when there is no breath, and no sway
        self.is_inside = False
        self.in_wheelchair = False
        self.overhang_m = 0.0  # known once the actor is made

    def new_motion(self) -> MotionClip:
        motion = MotionClip(self.person, self.rng, self.library)
        if self.in_wheelchair:
            motion.pose = in_wheelchair(self.person)
        return motion

    def wait(self, duration_s: float) -> None:
        """Stay as one is: out of the room, or unmoving within it."""
        if duration_s <= 0:
            return
        start_s, samples = self.now_s, sample_count(duration_s)
        if self.pieces:
            last = self.pieces[-1][-1:]
        else:
            last = body.placed(body.solve(self.new_motion().pose[None]) * self.person.scale, self.spot)
        self.join(np.repeat(last, samples, axis=0))
        if self.is_inside:
            self.labels += self.labels[-1:] * samples
        else:
            self.label("EMPTY", samples)
            self.mark("doorway", "", start_s)

    def walk_to(self, *stops: Spot) -> None:
        """Through the door first, if outside."""
        start_s, door = self.now_s, self.room.door
        if self.is_inside:
            self._walk([self.spot, *stops])
        else:
            self._walk([self.spot, door.ahead(-0.3), door.ahead(0.3), *stops])
            self.mark_doorway(start_s)
            self.is_inside = True

    def leave(self) -> None:
        start_s, door = self.now_s, self.room.door
        self._walk([self.spot, door.ahead(0.3), door.ahead(-0.3), door.ahead(-OUTSIDE_M).turned(math.pi)])
        self.mark_doorway(start_s)
        self.is_inside = False

    def mark_doorway(self, start_s: float, within_m: float = 0.6) -> None:
        """The part of the last piece in which the body may be beyond the walls."""
        door = self.room.door
        local_m = body.relative_to(self.pieces[-1][:, JOINT["pelvis"]], door)
        is_near = (local_m[:, 1] < within_m) & (np.abs(local_m[:, 0]) < within_m)
        for first, end in np.flatnonzero(np.diff(is_near, prepend=False, append=False)).reshape(-1, 2):
            self.marks.append(Mark("doorway", "", start_s + first / RATE_HZ, start_s + end / RATE_HZ))

    def _walk(self, stops: list[Spot]) -> None:
        start_s, gait = self.now_s, wheel if self.in_wheelchair else walk
        joints_m = (
            body.solve(gait(self.person, self.rng, _around_sensor(stops, self.room))) * self.person.scale
        )
        self.join(joints_m)
        self.label("OTHER" if self.in_wheelchair else "WALK", len(joints_m))
        if aid := "wheelchair" if self.in_wheelchair else self.person.aid:
            self.mark("aid", aid, start_s)
        self.spot = stops[-1]

    def perform(
        self,
        motion: MotionClip,
        spots: Sequence[Spot] = (),
        *,
        mirror: bool | None = None,
        anchor_s: float | None = None,
        walk_there: bool = True,
    ) -> float:
        """Act a motion clip at the first of `spots` (by default, anywhere) that fits best. Returns its start.

        A spot is where the motion clip starts or, with `anchor_s`, where the chest is that far into it.
        """
        joints_m = motion.joints_m()
        if self.person.left_handed if mirror is None else mirror:
            joints_m = body.mirrored(joints_m)
        if anchor_s is not None:
            joints_m -= joints_m[round(anchor_s * RATE_HZ) - 1, JOINT["chest"]] * (1, 1, 0)
        joints_m = body.placed(joints_m, self._best(joints_m, spots or draw_spots(self.room, self.rng, 80)))
        start = body.fit(joints_m[0])[0]
        moved_m = math.hypot(start.x_m - self.spot.x_m, start.y_m - self.spot.y_m)
        if walk_there and (moved_m > 0.05 or abs(wrapped(start.heading_rad - self.spot.heading_rad)) > 0.15):
            self.walk_to(start)
        start_s, self.is_inside = self.now_s, True
        self.extend(motion, joints_m)
        self.spot = body.fit(joints_m[-1])[0]
        return start_s

    def _best(self, joints_m: np.ndarray, spots: Sequence[Spot]) -> Spot:
        if len(spots) == 1:
            return spots[0]
        points = joints_m[:: RATE_HZ // 4].reshape(-1, 3)
        angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        extents = points[:, :2] @ np.array([np.cos(angles), np.sin(angles)])
        outline = np.concatenate([points[extents.argmax(axis=0)], points[:: len(points) // 40 + 1]])
        x_m, y_m, heading_rad = np.array([(s.x_m, s.y_m, s.heading_rad) for s in spots]).T[..., None]
        turned = (outline[:, 0] + 1j * outline[:, 1]) * np.exp(1j * heading_rad) + x_m + 1j * y_m
        beyond_m = self.room.beyond_walls_m(turned.real, turned.imag)
        misfit_m = np.maximum(beyond_m, self.room.clearance_m - np.abs(turned)).max(axis=1)
        return spots[int(np.maximum(misfit_m, -2 * WALL_CLEARANCE_M).argmin())]

    def actor(self, samples: int) -> Actor:
        """The first `samples` of all that was performed, with sway and breathing."""
        person, rng = self.person, self.rng
        joints_m = np.concatenate(self.pieces, dtype=np.float32)[:samples]
        times_s, pelvis_m, signs = (
            np.arange(samples) / RATE_HZ,
            joints_m[:, 0, 2] / person.scale,
            person.signs,
        )
        alive = 1 - ease(np.minimum(times_s - self.silent_s[0], self.silent_s[1] - times_s) / 5)
        if signs:
            alive *= 1 - draw_silences(signs, pelvis_m, rng)
        sways_m = (0, person.seated_sway_m, person.seated_sway_m, person.standing_sway_m)
        sway_m = np.interp(pelvis_m, (0.25, 0.35, 0.7, 0.85), sways_m) * alive
        leaning = (wander(rng, samples, 0.25, 2) + 0.25 * wander(rng, samples, 0.9, 2)) * sway_m[:, None]
        for axis in (0, 1):  # about the ankles
            joints_m[..., axis] += joints_m[..., 2] * (leaning[:, axis, None] / (1.25 * person.scale))
        if person.quirks:
            joints_m = roughened(joints_m, person.quirks, alive, rng)
        joints_m = body.rebuilt(joints_m, person.scale)
        self.overhang_m = keep_inside(joints_m, self.room, self._during("doorway", samples))
        unevenness = signs.unevenness if signs else 0.0
        breath_m = draw_breathing(rng, samples, person.breaths_per_min, person.breath_depth_m, unevenness)
        seen = visibility(self.room, joints_m[:, JOINT["pelvis"]])
        has_wheelchair = any(mark.name == "wheelchair" for mark in self.marks if mark.topic == "aid")
        return Actor(
            np.ascontiguousarray(joints_m),
            breath_m * alive.astype(np.float32),
            seen,
            person.stature_m,
            aid="wheelchair" if has_wheelchair else person.aid,
            aid_moves=self._during("aid", samples),
            fade_db=draw_fades_db(signs, pelvis_m, rng) * alive.astype(np.float32) if signs else None,
        )

    def _during(self, topic: str, samples: int) -> np.ndarray:
        marked = np.zeros(samples, bool)
        for mark in self.marks:
            if mark.topic == topic:
                marked[round(mark.start_s * RATE_HZ) : round(mark.end_s * RATE_HZ)] = True
        return marked


def _around_sensor(stops: list[Spot], room: Room) -> list[Spot]:
    """With a detour wherever the straight way would brush the sensor."""
    if not room.clearance_m:
        return stops
    result, clear_m = stops[:1], 2 * room.clearance_m
    for start, end in zip(stops, stops[1:]):
        crosses = start.x_m * end.x_m < 0
        if crosses and (start.y_m * end.x_m - end.y_m * start.x_m) / (end.x_m - start.x_m) < clear_m:
            result.append(Spot(0.0, clear_m, 0.0))
        result.append(end)
    return result
