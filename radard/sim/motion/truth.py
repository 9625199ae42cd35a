"""From what was performed to a Visit: its labels, descents and other truths."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Sequence

import numpy as np

from radard.recordings.labels import LABELS, Segment
from radard.sim.motion.body import REFERENCE_STATURE_M
from radard.sim.motion.clip import FLAT_BELOW_M, JOINT, RATE_HZ
from radard.sim.motion.relabelling import by_the_joints
from radard.sim.motion.stage import Stage, visibility
from radard.sim.motion.timeline import Mark
from radard.sim.motion.visit import Actor, Descent, Visit

EMPTY = LABELS.index("EMPTY")
MAP_S = 0.2


def leave_empty(resident: Stage, *others: Stage, empty_s: float) -> Visit:
    """Everybody has left. The visit ends `empty_s` after the last did, rounded up to a whole map."""
    stages = (resident, *others)
    left_s = max(_last_inside_s(stage) for stage in stages)
    resident.wait(math.ceil((left_s + empty_s) / MAP_S) * MAP_S - resident.now_s)
    return finish(*stages)


def _last_inside_s(stage: Stage) -> float:
    pelvis_m = np.concatenate([piece[:, JOINT["pelvis"]] for piece in stage.pieces])
    return (np.flatnonzero(visibility(stage.room, pelvis_m) > 0.5)[-1] + 1) / RATE_HZ


def with_bystander(visit: Visit, name: str, actor: Actor) -> Visit:
    """A pet or a neighbour, who changes no label."""
    runs = _runs(actor.visibility > actor.visibility.max() / 2)
    seen = [
        (name, actor.start_s + start_s, actor.start_s + end_s) for start_s, end_s, is_seen in runs if is_seen
    ]
    return replace(visit, actors=(*visit.actors, actor), hard_cases=(*visit.hard_cases, *seen))


def finish(*stages: Stage) -> Visit:
    """The visit lasts as long as the first stage, the resident's; their label goes before anybody else's."""
    resident = stages[0]
    samples = len(resident.labels)
    for stage in stages[1:]:
        stage.wait(resident.now_s - stage.now_s)
    actors = [stage.actor(samples) for stage in stages]
    labels = np.full(samples, EMPTY)
    for stage, actor in zip(stages[::-1], actors[::-1]):
        own = by_the_joints(np.array(stage.labels[:samples]), actor.joints_m, stage.person.scale)
        labels = np.where(actor.visibility > 0.5, own, labels)
    marks = {topic: [m for m in resident.marks if m.topic == topic] for topic in ("captured", "towel")}
    captured_s = tuple((mark.name, mark.start_s, mark.end_s) for mark in marks["captured"])
    hard_cases = [
        (mark.name, mark.start_s, min(mark.end_s, resident.now_s))
        for stage in stages
        for mark in stage.marks
        if mark.topic == "hard_case"
    ]
    return Visit(
        duration_s=resident.now_s,
        actors=tuple(actors),
        segments=tuple(_segments(labels)),
        descents=tuple(
            replace(_descent(mark, _segments(np.array(stage.labels)), actor, captured_s), actor=index)
            for index, (stage, actor) in enumerate(zip(stages, actors))
            for mark in stage.marks
            if mark.topic == "descent"
        ),
        occupied_s=tuple((start_s, end_s) for start_s, end_s, inside in _runs(labels != EMPTY) if inside),
        captured_s=captured_s,
        towel_drops=tuple((m.start_s, _where(actors[0], "right_hand", m.start_s)) for m in marks["towel"]),
        hard_cases=tuple(sorted(hard_cases, key=lambda case: case[1])),
    )


def _segments(labels: np.ndarray) -> list[Segment]:
    return [Segment(start_s, end_s, LABELS[label]) for start_s, end_s, label in _runs(labels)]


def _runs(values: np.ndarray) -> list[tuple[float, float, int]]:
    """Start, end and value of each stretch of equal samples."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return [(start / RATE_HZ, end / RATE_HZ, int(values[start])) for start, end in zip(edges, edges[1:])]


def _where(actor: Actor, joint: str, t_s: float) -> tuple[float, float, float]:
    x_m, y_m, z_m = actor.joints_m[min(round(t_s * RATE_HZ), len(actor.joints_m) - 1), JOINT[joint]].tolist()
    return x_m, y_m, z_m


def _descent(
    mark: Mark, segments: list[Segment], actor: Actor, captured_s: Sequence[tuple[str, float, float]]
) -> Descent:
    found = Segment(0.0, 0.0, "LYD")  # down since before the visit began
    down = next((s for s in segments if s.label == "LYD" and s.end_s > mark.start_s), found)
    highest_m = max(_where(actor, joint, mark.end_s)[2] for joint in ("pelvis", "chest", "neck", "head"))
    up = next((s for s in segments if s.label == "GTU" and s.start_s >= down.end_s), None)
    return Descent(
        kind=mark.name,
        start_s=down.start_s,
        floor_s=down.end_s,
        rising_s=up.start_s if up else None,
        standing_s=up.end_s if up else None,
        position_m=_where(actor, "chest", mark.end_s),
        captured=any(start_s < down.end_s and down.start_s < end_s for _, start_s, end_s in captured_s),
        flat=highest_m < FLAT_BELOW_M * actor.stature_m / REFERENCE_STATURE_M,
    )
