"""Walking and turning, with each foot planted while it bears weight."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from radard.sim.motion.body import ANKLE_M, FIELDS, SIDES
from radard.sim.motion.clip import RATE_HZ
from radard.sim.motion.curves import ease, envelope, rhythm, sample_count, wander, wrapped
from radard.sim.motion.person import Person
from radard.sim.motion.postures import in_wheelchair, standing
from radard.sim.motion.room import Spot

SWING_SHARE = 0.8  # of a step; both feet are down for the rest
SIDESTEP_M = 0.35  # nobody turns to face a place nearer than this


def route(stops: Sequence[Spot], speed_m_s: float, turn_rad_s: float) -> np.ndarray:
    """(samples, [x, y, heading]) through the stops, from rest to rest. Only the end stops' headings count."""
    points = np.array([(stop.x_m, stop.y_m) for stop in stops])
    along_m = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-3)])
    path = CubicSpline(along_m, points, bc_type="natural")
    travel_m = np.linspace(0, along_m[-1], sample_count(along_m[-1] / speed_m_s))
    headings = np.full(len(travel_m), stops[0].heading_rad)
    if along_m[-1] > SIDESTEP_M:
        x_m, y_m = path(travel_m, 1).T
        headings = np.unwrap(np.concatenate([headings[:1], np.arctan2(-x_m, y_m)]))[1:]
    last_rad = headings[-1] + wrapped(stops[-1].heading_rad - headings[-1])
    states = np.column_stack([path(travel_m), headings])
    states = np.vstack([(*points[0], stops[0].heading_rad), states, (*points[-1], last_rad)])
    # Each stretch takes as long as its travel or its turn needs, so people slow down for corners.
    step_s = np.maximum(np.abs(np.diff(states[:, 2])) / turn_rad_s, 1 / RATE_HZ)
    times_s = np.concatenate([[0], np.cumsum(step_s)])
    clock_s = np.arange(-0.45, times_s[-1] + 0.45, 1 / RATE_HZ)
    timed = np.column_stack([np.interp(clock_s, times_s, column) for column in states.T])
    return gaussian_filter1d(timed, 0.18 * RATE_HZ, axis=0, mode="nearest", truncate=2.5)


def walk(person: Person, rng: np.random.Generator, stops: Sequence[Spot]) -> np.ndarray:
    """Poses for a walk through stops that are given in real metres."""
    haste = rng.uniform(0.75, 1.15)
    states = route(stops, person.walk_m_s * haste, rng.uniform(2.2, 3.4) * person.tempo)
    states[:, :2] /= person.scale
    samples = len(states)
    steps = max(2, round(samples / RATE_HZ * person.steps_hz * haste**0.5))
    phase = np.linspace(0, steps, samples)
    phase += 0.08 * wander(rng, samples, 0.5)[:, 0] * envelope(samples, 0.5)
    poses = np.tile(standing(person), (samples, 1))
    field = {name: poses[:, where] for name, where in FIELDS.items()}
    right = np.column_stack([np.cos(states[:, 2]), np.sin(states[:, 2])])
    forward = right[:, ::-1] * (-1, 1)
    first = int(rng.integers(2))
    ahead_m = []
    for index, (side, sign) in enumerate(SIDES):
        lift_m = person.foot_lift_m * (1 - person.limp * index)
        foot = _footfalls(states[:, :2] + 0.11 * sign * right, phase, (index + first) % 2, lift_m)
        field[f"{side}_foot"][:] = foot
        ahead_m.append(((foot[:, :2] - states[:, :2]) * forward).sum(axis=1))
    stride_m = (ahead_m[1] - ahead_m[0]) / 2  # positive with the right foot in front
    active = envelope(samples, 0.5)
    rocking = np.sin(np.pi * (phase + first)) * active * (1 + person.limp)
    field["pelvis"][:, :2] = states[:, :2] + rng.uniform(0.015, 0.035) * rocking[:, None] * right
    field["pelvis"][:, 2] -= 0.012 * active + 0.5 * stride_m**2
    field["yaw"][:, 0] = states[:, 2]
    field["lean"][:, 0] += (0.015 + 0.1 * person.limp) * rocking
    field["pitch"][:, 0] += rng.uniform(0.02, 0.1) * active
    field["twist"][:, 0] -= 0.3 * stride_m
    field["nod"] += 0.25 * wander(rng, samples, 0.4) * active[:, None]
    for side, sign in SIDES:
        hand = field[f"{side}_hand"]
        holds_aid = person.aid == "frame" or (person.aid == "stick" and side == "right")
        if rng.random() < 0.2 or holds_aid:  # or carries something, or feels for a wall
            hand += np.outer(envelope(samples, 0.9), (rng.uniform(-0.1, 0.15), 0.28, rng.uniform(0.15, 0.35)))
        else:
            hand[:, 1] -= sign * person.arm_swing * stride_m
            hand[:, 2] += (person.arm_swing * stride_m) ** 2
    return poses


def wheel(person: Person, rng: np.random.Generator, stops: Sequence[Spot]) -> np.ndarray:
    """As `walk`, but seated, and pushing the rims of a wheelchair."""
    states = route(stops, rng.uniform(0.35, 0.75), rng.uniform(1.0, 1.8))
    samples = len(states)
    poses = np.tile(in_wheelchair(person), (samples, 1))
    push = np.sin(rhythm(rng, samples, rng.uniform(0.7, 1.1))[:, 0]) * envelope(samples, 0.6)
    poses[:, FIELDS["pitch"]] += 0.08 * push[:, None]
    poses[:, FIELDS["yaw"]] = states[:, 2:]
    for side, _ in SIDES:
        poses[:, FIELDS[f"{side}_hand"]][:, 1] += 0.15 * push
    for name in ("pelvis", "left_foot", "right_foot"):
        point = poses[:, FIELDS[name]]
        plan = point[:, :2] @ [1, 1j] * np.exp(1j * states[:, 2]) + states[:, :2] @ [1, 1j] / person.scale
        point[:, 0], point[:, 1] = plan.real, plan.imag
    return poses


def _footfalls(beside: np.ndarray, phase: np.ndarray, parity: int, lift_m: float) -> np.ndarray:
    """An ankle that swings on every other step, to land where the body will pass over it."""
    starts = np.arange(parity, round(phase[-1]), 2)
    landings = np.minimum(np.searchsorted(phase, starts + 1 + SWING_SHARE / 2), len(phase) - 1)
    landings[-1] = len(phase) - 1
    prints = beside[np.concatenate([[0], landings])]
    swing = np.clip((phase - parity) // 2, 0, len(starts) - 1).astype(int)
    progress = np.clip((phase - starts[swing]) / SWING_SHARE, 0, 1)
    strides = np.diff(prints, axis=0)
    lifts_m = lift_m * np.clip(np.linalg.norm(strides, axis=1) / 0.6, 0.25, 1)
    height_m = ANKLE_M + lifts_m[swing] * np.sin(np.pi * progress**0.8) ** 2
    return np.column_stack([prints[swing] + strides[swing] * ease(progress)[:, None], height_m])
