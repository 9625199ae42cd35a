"""Walks a person through timed steps while frames come in."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Callable, Iterable, Iterator, Sequence

from radard.sensor.source import Frame


@dataclass(frozen=True)
class Step:
    prompt: str
    duration_s: float
    label: str | None = None  # what the frames show; None while the person gets ready


@dataclass(frozen=True)
class Moment:
    """Where in its routine a frame lies."""

    index: int
    step: Step
    left_s: float
    frame: Frame


def follow_routine(
    steps: Sequence[Step], frames: Iterable[Frame], show: Callable[[Moment], None] = lambda moment: None
) -> Iterator[Moment]:
    """Runs on the frames' time, so a recording of a routine splits as it did live. Ends when either does."""
    ends_s = list(itertools.accumulate(step.duration_s for step in steps))
    index = 0
    for frame in frames:
        while frame.t_s >= ends_s[index] - 1e-6:
            index += 1
            if index == len(steps):
                return
        moment = Moment(index, steps[index], ends_s[index] - frame.t_s, frame)
        show(moment)
        yield moment
