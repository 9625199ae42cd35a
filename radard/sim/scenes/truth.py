"""What is really in the room at each map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.recordings.labels import LABELS, POSTURES
from radard.sim.echoes.site import Site
from radard.sim.motion.body import REFERENCE_STATURE_M
from radard.sim.motion.clip import FLAT_BELOW_M, JOINT
from radard.sim.motion.visit import Actor, Visit

MOST_PEOPLE = 2
NOBODY = -1
# Heights in a body of REFERENCE_STATURE_M.
PELVIS_ON_FLOOR_M, KNEE_ON_FLOOR_M, LOW_CHEST_M, SEATED_PELVIS_M = 0.25, 0.16, 0.62, 0.8
LOW_SEAT_M = 0.46  # of the pelvis, whatever the body: a stool's
SPEED_OVER_S = 0.2
POSE_HEIGHTS = 5  # of the pelvis, chest, head, lower hand and higher hand
TRUNK = [JOINT[name] for name in ("pelvis", "chest", "neck", "head")]


@dataclass(frozen=True)
class MapTruth:
    """Arrays run (maps, MOST_PEOPLE) unless they say otherwise, and the lowest person comes first."""

    people: np.ndarray  # (maps,) how many are inside
    pets: np.ndarray  # (maps,)
    label: np.ndarray  # (maps,) indices into LABELS
    # (maps, MOST_PEOPLE, xyz) of the trunk, in the config's axes. In an empty room it is that of whoever is
    # seen beyond the walls, so that the walls can rule them out.
    place_m: np.ndarray
    posture: np.ndarray  # indices into POSTURES, or NOBODY
    is_down: np.ndarray  # from reaching the floor until up again
    fell: np.ndarray  # and came there by a fall, not by lying down
    speed_m_s: np.ndarray  # of the fastest joint


def postures_of(joints_m: np.ndarray, stature_m: float) -> np.ndarray:
    """Indices into POSTURES for (..., JOINTS, xyz), by one rule for generated and captured motion."""
    heights_m = joints_m[..., 2] * (REFERENCE_STATURE_M / stature_m)
    pelvis_m, chest_m = heights_m[..., JOINT["pelvis"]], heights_m[..., JOINT["chest"]]
    knee_m = np.minimum(heights_m[..., JOINT["left_knee"]], heights_m[..., JOINT["right_knee"]])
    rules = {
        "flat": heights_m[..., TRUNK].max(axis=-1) < FLAT_BELOW_M,
        "propped": pelvis_m < PELVIS_ON_FLOOR_M,
        "low": (knee_m < KNEE_ON_FLOOR_M) | (chest_m < LOW_CHEST_M) | (joints_m[..., 0, 2] < LOW_SEAT_M),
        "seated": pelvis_m < SEATED_PELVIS_M,
    }
    return np.select(
        list(rules.values()), [POSTURES.index(name) for name in rules], POSTURES.index("upright")
    )


def poses_of(actor: Actor, times_s: np.ndarray) -> np.ndarray:
    """For each time, POSE_HEIGHTS heights and then the posture. It is NaN while the person is outside."""
    joints_m = _joints_m(actor, times_s)
    trunk_m = joints_m[:, [JOINT[name] for name in ("pelvis", "chest", "head")], 2]
    hands_m = np.sort(joints_m[:, [JOINT["left_hand"], JOINT["right_hand"]], 2])
    rows = np.column_stack([trunk_m, hands_m, postures_of(joints_m, actor.stature_m)])
    return np.where(actor.visibility_at(times_s)[:, None] > 0.5, rows, np.nan).astype(np.float32)


def map_truth(visit: Visit, site: Site, times_s: np.ndarray) -> MapTruth:
    shape = len(times_s), MOST_PEOPLE
    people, pets = np.zeros((2, len(times_s)), np.int8)
    place_m, speed_m_s = np.full((*shape, 3), np.nan, np.float32), np.zeros(shape, np.float32)
    posture, (is_down, fell) = np.full(shape, NOBODY, np.int8), np.zeros((2, *shape), bool)
    for index, actor in enumerate(visit.actors):
        inside = actor.visibility_at(times_s) > 0.5
        pets += inside & (actor.kind == "pet")
        if actor.kind != "person":
            continue
        rows = np.flatnonzero(inside & (people < MOST_PEOPLE))
        cells, t_s, joints_m = (rows, people[rows]), times_s[rows], _joints_m(actor, times_s[rows])
        people += inside
        place_m[cells] = _trunk_m(joints_m, site)
        posture[cells] = postures_of(joints_m, actor.stature_m)
        steps_m = _joints_m(actor, t_s + SPEED_OVER_S / 2) - _joints_m(actor, t_s - SPEED_OVER_S / 2)
        speed_m_s[cells] = np.linalg.norm(steps_m, axis=-1).max(axis=1) / SPEED_OVER_S
        for descent in (each for each in visit.descents if each.actor == index):
            during = (descent.floor_s <= t_s) & (t_s < (descent.standing_s or np.inf))
            is_down[cells] |= during
            fell[cells] |= during & (descent.kind != "lie_down")
    order = np.arange(len(times_s))[:, None], np.argsort(place_m[..., 2], axis=1)
    for actor in (each for each in visit.actors if each.kind == "neighbour"):
        rows = np.flatnonzero((actor.visibility_at(times_s) > 0.5) & (people == 0))
        place_m[rows, 0] = _trunk_m(_joints_m(actor, times_s[rows]), site)
    ends_s = [segment.end_s for segment in visit.segments[:-1]]
    label = np.array([LABELS.index(s.label) for s in visit.segments], np.int8)[
        np.searchsorted(ends_s, times_s, "right")
    ]
    return MapTruth(
        people, pets, label, *(each[order] for each in (place_m, posture, is_down, fell, speed_m_s))
    )


def _trunk_m(joints_m: np.ndarray, site: Site) -> np.ndarray:
    return joints_m[:, TRUNK[:3]].mean(axis=1) @ site.plan_from_room().T


def _joints_m(actor: Actor, times_s: np.ndarray) -> np.ndarray:
    return actor.joints_m[actor.samples_at(times_s)]
