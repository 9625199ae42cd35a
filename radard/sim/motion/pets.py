"""A dog or a cat that trots in, sniffs about, lies down and sleeps."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import gaussian_filter1d

from radard.sim.motion import body
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ, Clip
from radard.sim.motion.curves import envelope, sample_count, wander
from radard.sim.motion.gait import route
from radard.sim.motion.life_signs import draw_breathing
from radard.sim.motion.motion_clip import CAPTURED_SHARE
from radard.sim.motion.room import Room, Spot
from radard.sim.motion.stage import OUTSIDE_M, draw_spots, keep_inside, keep_off_sensor, visibility
from radard.sim.motion.timeline import Timeline
from radard.sim.motion.visit import Actor

if TYPE_CHECKING:
    from radard.sim.motion.capture import MotionLibrary

CAPTURED_RANGE_M = 0.7  # a captured dog is cut off when it strays this far
CAPTURED_HEIGHT_M = 0.55
CAPTURED_BLUR_S = 0.04  # retargeting makes its head jerk


@dataclass(frozen=True)
class Species:
    """The least and most of each."""

    height_m: tuple[float, float]  # at the shoulder
    level_db: tuple[float, float]  # against an adult
    breaths_per_min: tuple[float, float]
    breath_depth_m: tuple[float, float]


PETS = {
    "dog": Species((0.3, 0.65), (-11, -3), (14, 34), (0.002, 0.007)),
    "cat": Species((0.2, 0.3), (-20, -8), (16, 36), (0.001, 0.004)),
}


def pet_visit(
    name: str,
    room: Room,
    rng: np.random.Generator,
    library: MotionLibrary | None,
    samples: int,
    enters_s: float,
    gone_s: float | None,
    sleeps: bool,
    build: float | None = None,
) -> Actor:
    """It is out of the door again by `gone_s`, given some 30 s for its visit; with None it stays.

    `build` runs from the smallest of its kind, 0, to the largest, 1.
    """
    door, species, build = room.door, PETS[name], rng.random() if build is None else build
    pet = _Pet(door, float(np.interp(build, (0, 1), species.height_m)), rng)
    pet.stay(enters_s)
    pet.trot(door.ahead(-0.3), door.ahead(0.4), *draw_spots(room, rng, 1))
    end_s = samples / RATE_HZ
    roams_until_s = pet.now_s + rng.uniform(-5, 4) if sleeps else end_s
    while pet.now_s < roams_until_s:
        before = copy.copy(pet)
        pet.pieces, pet.labels = [*pet.pieces], [*pet.labels]
        pet.roam(room, library)
        if gone_s is not None and pet.now_s + pet.way_out_s() > gone_s - 1:
            pet = before
            break
    if gone_s is None:
        pet.sleep(end_s + 10)
    else:
        spare_s = gone_s - pet.now_s - pet.way_out_s()
        if spare_s > 0.5:
            (pet.sleep if sleeps else pet.stay)(spare_s)
        pet.trot(*pet.way_out)
        pet.stay(end_s - pet.now_s)
    joints_m = body.rebuilt(np.concatenate(pet.pieces, dtype=np.float32)[:samples], pet.height_m, pet.bones)
    pelvis_m = joints_m[:, JOINT["pelvis"]]
    keep_inside(joints_m, room, np.hypot(pelvis_m[:, 0] - door.x_m, pelvis_m[:, 1] - door.y_m) < 1.4)
    keep_off_sensor(joints_m, room)
    breath_m = draw_breathing(
        rng, samples, rng.uniform(*species.breaths_per_min), rng.uniform(*species.breath_depth_m)
    )
    level_db = float(np.interp(build, (0, 1), species.level_db))
    return Actor(
        np.ascontiguousarray(joints_m), breath_m, visibility(room, pelvis_m), pet.height_m, "pet", level_db
    )


class _Pet(Timeline):
    def __init__(self, door: Spot, height_m: float, rng: np.random.Generator) -> None:
        super().__init__()
        self.spot, self.height_m, self.rng = door.ahead(-OUTSIDE_M), height_m, rng
        self.way_out = door.ahead(0.4), door.ahead(-0.3), self.spot.turned(math.pi)
        self._speed_m_s = rng.uniform(0.45, 1.0)
        standing = _skeleton(self._states(0), 1.0, rng)[0]
        self.bones = [(a, b, float(np.linalg.norm(standing[a] - standing[b]))) for a, b, _ in body.BONES]

    def _states(self, duration_s: float) -> np.ndarray:
        """(samples, [x, y, heading, lying, sniffing, awake]); the last three run from 0 to 1."""
        spot = self.spot
        return np.tile((spot.x_m, spot.y_m, spot.heading_rad, 0.0, 0.0, 1.0), (sample_count(duration_s), 1))

    def _add(self, joints_m: np.ndarray) -> None:
        self.join(joints_m)
        self.label("EMPTY", len(joints_m))

    def _route(self, *stops: Spot) -> np.ndarray:
        return route([self.spot, *stops], self._speed_m_s, 3.0)

    def way_out_s(self) -> float:
        return len(self._route(*self.way_out)) / RATE_HZ

    def roam(self, room: Room, library: MotionLibrary | None) -> None:
        rng = self.rng
        clip = library.draw("dog", rng, self.height_m) if library and rng.random() < CAPTURED_SHARE else None
        if clip is not None:
            self.play(clip)
        elif rng.random() < 0.25:
            self.stay(rng.uniform(4, 8), lies=True)
        else:
            self.stay(rng.uniform(1.5, 4))
        self.trot(*draw_spots(room, rng, int(rng.integers(1, 3))))

    def trot(self, *stops: Spot) -> None:
        path = self._route(*stops)
        states = self._states(len(path) / RATE_HZ)
        states[:, :3], self.spot = path, stops[-1]
        self._add(_skeleton(states, self.height_m, self.rng))

    def stay(self, duration_s: float, lies: bool = False) -> None:
        """Sniff the floor, or lie down and get up."""
        states = self._states(duration_s)
        states[:, 3 if lies else 4] = envelope(len(states), 1.2 if lies else 0.6)
        self._add(_skeleton(states, self.height_m, self.rng))

    def sleep(self, duration_s: float) -> None:
        states = self._states(duration_s)
        states[:, 3], states[:, 5] = envelope(len(states), 1.5), 1 - envelope(len(states), 4)
        self._add(_skeleton(states, self.height_m, self.rng))

    def play(self, clip: Clip) -> None:
        """The captured Labrador, at this animal's size."""
        strayed = np.linalg.norm(clip.joints_m[:, JOINT["pelvis"], :2], axis=1) > CAPTURED_RANGE_M
        joints_m = clip.joints_m[: max(int(np.append(strayed, True).argmax()), RATE_HZ // 2)]
        joints_m = body.retargeted(joints_m * (self.height_m / CAPTURED_HEIGHT_M), self.height_m, self.bones)
        joints_m = gaussian_filter1d(joints_m, CAPTURED_BLUR_S * RATE_HZ, axis=0, mode="nearest")
        joints_m = body.placed(joints_m, self.spot.ahead(-0.4 * self.height_m))
        self._add(joints_m)
        (x_m, y_m, _), (ahead_x_m, ahead_y_m, _) = joints_m[-1, [JOINT["pelvis"], JOINT["chest"]]].tolist()
        self.spot = Spot(x_m, y_m, math.atan2(x_m - ahead_x_m, ahead_y_m - y_m)).ahead(0.4 * self.height_m)


def _skeleton(states: np.ndarray, height_m: float, rng: np.random.Generator) -> np.ndarray:
    """Built side on, as forward + 1j * up in units of the animal's height, then turned into the room."""
    x_m, y_m, heading_rad, lying, sniffing, awake = states.T
    travel = np.hypot(np.gradient(x_m), np.gradient(y_m)) / height_m
    swing = 0.45 * np.tanh(travel * RATE_HZ) * np.sin(np.cumsum(travel) * 2 * np.pi / 1.4)
    back = 1j * (0.86 - 0.64 * lying)
    looking = awake * 0.35 * wander(rng, len(states), 0.9)[:, 0]
    neck_rad = (0.6 * awake - 0.2 * (1 - awake)) - 1.5 * sniffing + looking
    side_on = {"pelvis": back - 0.4, "chest": back + 0.3}
    side_on["neck"] = side_on["chest"] + 0.25 * np.exp(1j * neck_rad)
    side_on["head"] = side_on["neck"] + 0.22 * np.exp(1j * (neck_rad - 0.3 * awake))
    across = np.zeros(len(JOINTS))
    for side, sign in (("left", -1), ("right", 1)):
        for root, names, gait in (
            ("chest", ("shoulder", "elbow", "hand"), 1),
            ("pelvis", ("hip", "knee", "ankle"), -1),
        ):
            top, middle, paw = (f"{side}_{name}" for name in names)
            fold_rad = gait * np.arccos((back.imag - 0.06) / 0.82)  # keeps the paws on the floor
            side_on[top] = side_on[root]
            side_on[middle] = side_on[top] - 0.41j * np.exp(1j * (sign * gait * swing - fold_rad))
            side_on[paw] = side_on[middle] - 0.41j * np.exp(1j * (sign * gait * swing + fold_rad))
            across[[JOINT[top], JOINT[middle], JOINT[paw]]] = 0.14 * sign
    profile = np.stack([side_on[name] for name in JOINTS], axis=1) * height_m
    plan = (across * height_m + 1j * profile.real) * np.exp(1j * heading_rad)[:, None]
    return np.stack([plan.real + x_m[:, None], plan.imag + y_m[:, None], profile.imag], axis=-1)
