"""A dog that trots in, sniffs about, lies down and sleeps."""

from __future__ import annotations

import math

import numpy as np

from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ
from radard.sim.motion.curves import ease, envelope, sample_count, wander
from radard.sim.motion.gait import route
from radard.sim.motion.person import draw_breathing
from radard.sim.motion.stage import OUTSIDE_M, draw_spots, keep_inside, visibility
from radard.sim.room import Room
from radard.sim.visit import Actor


def dog_visit(
    room: Room, rng: np.random.Generator, samples: int, enters_s: float, leaves_s: float | None
) -> Actor:
    """Awake until it makes for the door at about `leaves_s`; with None it soon falls asleep and stays."""
    height_m = rng.uniform(0.3, 0.65)
    states = _roam(room, rng, enters_s, leaves_s, samples / RATE_HZ)
    states = np.pad(states, ((0, max(samples - len(states), 0)), (0, 0)), mode="edge")[:samples]
    joints_m = _skeleton(states, height_m, rng)
    keep_inside(joints_m, room, np.hypot(states[:, 0] - room.door.x_m, states[:, 1] - room.door.y_m) < 1.1)
    breath_m = draw_breathing(rng, samples, rng.uniform(14, 34), rng.uniform(0.002, 0.007))
    return Actor(joints_m.astype(np.float32), breath_m, visibility(room, states), height_m, is_dog=True)


def _roam(
    room: Room, rng: np.random.Generator, enters_s: float, leaves_s: float | None, end_s: float
) -> np.ndarray:
    """(samples, [x, y, heading, lying, sniffing, awake]); the last three run from 0 to 1."""
    door = room.door
    stops = [door.ahead(-OUTSIDE_M), door.ahead(-0.3), door.ahead(0.4)]
    parts = [np.tile((stops[0].x_m, stops[0].y_m, door.heading_rad, 0, 0, 1), (sample_count(enters_s), 1))]

    def trot() -> None:
        path = route(stops, rng.uniform(0.35, 1.0), 3.0)
        path[:, 2] += 2 * math.pi * round((parts[-1][-1, 2] - path[0, 2]) / (2 * math.pi))
        parts.append(np.column_stack([path, np.tile((0, 0, 1), (len(path), 1))]))

    roams_until_s = enters_s + rng.uniform(4, 10) if leaves_s is None else leaves_s - 8
    while True:
        stops += draw_spots(room, rng, rng.integers(1, 3))
        trot()
        stops = stops[-1:]
        if sum(map(len, parts)) / RATE_HZ > roams_until_s:
            break
        lies = leaves_s is not None and rng.random() < 0.25
        pause = np.tile(parts[-1][-1], (sample_count(rng.uniform(4, 8) if lies else rng.uniform(1.5, 4)), 1))
        pause[:, 3 if lies else 4] = envelope(len(pause), 1.2 if lies else 0.6)
        parts.append(pause)
    if leaves_s is None:
        sleep = np.tile(parts[-1][-1], (sample_count(end_s), 1))
        times_s = np.arange(len(sleep)) / RATE_HZ
        sleep[:, 3], sleep[:, 5] = ease(times_s / 1.5), 1 - ease((times_s - 3) / 4)
        parts.append(sleep)
    else:
        stops += [door.ahead(0.4), door.ahead(-0.3), door.ahead(-OUTSIDE_M).turned(math.pi)]
        trot()
    return np.concatenate(parts)


def _skeleton(states: np.ndarray, height_m: float, rng: np.random.Generator) -> np.ndarray:
    """Built side on, as forward + 1j * up in units of the dog's height, then turned into the room."""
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
