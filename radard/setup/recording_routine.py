"""What `radard record` asks a person to do, and the labels that follow from it."""

from __future__ import annotations

import itertools
from typing import Sequence

from radard.recordings.labels import Segment
from radard.setup.routine import Step

REACTION_S = 0.5  # after the bell, in which the person still does what they did before


def _standing(label: str, get_ready: str, act: str) -> tuple[Step, ...]:
    return Step(get_ready, 8), Step(act, 20, label)


# Each is done in one go, and named by the labels in it.
BLOCKS = (
    (Step("Leave the room and close the door", 15), Step("Stay outside", 15, "EMPTY")),
    _standing("WALK", "Come in and stand in the room", "Walk about the whole room"),
    _standing("FACE", "Go to the basin", "Wash your face"),
    _standing("TEETH", "Stand at the basin with a toothbrush", "Brush your teeth"),
    _standing("HAIR", "Stand with a comb", "Comb your hair"),
    _standing("DRESS", "Stand with a jacket or a gown", "Put it on and take it off"),
    _standing("OTHER", "Stand in the room", "Tidy up: stand about, wipe things, bend and pick things up"),
    (Step("Stand at the toilet, ready to sit down at the bell", 8),)
    + 3 * (
        Step("Sit down", 3, "SIT"),
        Step("Stay seated", 8, "REST"),
        Step("Stand up", 3, "STAND"),
        Step("Stay standing", 4),
    ),
    3 * (
        Step("Stand at a new spot with a mat, ready to lie down at the bell", 10),
        Step("Lie down on the floor, gently", 5, "LYD"),
        Step("Lie still", 10, "FLOOR"),
        Step("Get up", 6, "GTU"),
    ),
)  # fmt: skip


def recording_steps(labels: Sequence[str], takes: int) -> list[Step]:
    """The blocks that hold any of `labels`, `takes` times over."""
    chosen = [block for block in BLOCKS if any(step.label in labels for step in block)]
    return takes * [step for block in chosen for step in block]


def segments_of(steps: Sequence[Step]) -> list[Segment]:
    ends_s = itertools.accumulate(step.duration_s for step in steps)
    return [
        Segment(
            end_s - step.duration_s + REACTION_S, end_s + REACTION_S * bool(after and after.label), step.label
        )
        for step, after, end_s in itertools.zip_longest(steps, steps[1:], ends_s)
        if step.label
    ]
