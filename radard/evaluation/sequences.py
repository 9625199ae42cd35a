"""A training sequence: an unbroken run of one person's labelled maps, which stay on disk."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Iterable, Sequence

import numpy as np

from radard.dsp.grid import MAP_SHAPE
from radard.recordings.labels import LABELS, MAX_LABELS, PLAYED_BACKWARDS, TRANSITIONS, Segment, window_label

UNLABELLED = -1
# A researcher's own labels follow ours. UNLABELLED indexes the empty name.
_NAMES = (*LABELS, *map(str, range(len(LABELS), MAX_LABELS)), "")
# Nothing says what one of theirs is when it is played backwards.
BACKWARDS = np.full(len(_NAMES), UNLABELLED)
BACKWARDS[: len(LABELS)] = [LABELS.index(PLAYED_BACKWARDS.get(label, label)) for label in LABELS]


@dataclass(frozen=True, eq=False)
class TrainingSequence:
    source: str  # tells its recording or scene from all others, on any machine
    person: str
    path: Path  # rows of float16
    times_s: np.ndarray  # when each map ends
    labels: np.ndarray  # indices into `names`, or UNLABELLED
    performers: np.ndarray  # whose captured motion the map shows; empty for generated or real motion
    in_view: np.ndarray  # false where the simulator knows the body to be out of reach, or faint
    poses: np.ndarray | None = None  # of the simulated body, as sim/scenes/truth.py gives them
    first_row: int = 0
    row_shape: tuple[int, ...] = MAP_SHAPE  # or a frozen backbone's (features,)
    names: tuple[str, ...] = LABELS

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice) -> TrainingSequence:
        return replace(
            self,
            first_row=self.first_row + (rows.start or 0),
            times_s=self.times_s[rows],
            labels=self.labels[rows],
            performers=self.performers[rows],
            in_view=self.in_view[rows],
            poses=None if self.poses is None else self.poses[rows],
        )

    def read(self, start: int, count: int) -> np.ndarray:
        """(count, *row_shape) float16, or fewer rows where the sequence ends."""
        count, size = min(count, len(self) - start), math.prod(self.row_shape)
        values = np.fromfile(self.path, np.float16, count * size, offset=2 * size * (self.first_row + start))
        return values.reshape(count, *self.row_shape)

    def cut_before(self, rows: Iterable[int]) -> list[TrainingSequence]:
        edges = sorted({0, *map(int, rows), len(self)})
        return [self[start:stop] for start, stop in zip(edges, edges[1:])]


def labels_at(times_s: np.ndarray, segments: Iterable[Segment], names: Sequence[str] = LABELS) -> np.ndarray:
    labels = np.full(len(times_s), UNLABELLED, np.int8)
    for segment in segments:
        labels[within(times_s, [(segment.start_s, segment.end_s)])] = names.index(segment.label)
    return labels


def within(times_s: np.ndarray, spans_s: Iterable[Sequence[float]]) -> np.ndarray:
    inside = np.zeros(len(times_s), bool)
    for start_s, end_s in spans_s:
        inside |= (start_s <= times_s) & (times_s < end_s)
    return inside


def window_labels(
    map_labels: np.ndarray, window_maps: int, map_period_s: float, stride_maps: int = 1
) -> np.ndarray:
    """The label of each window, from the one that starts at the first map."""
    labels = tuple(map_labels.tolist())
    starts = range(0, len(labels) - window_maps + 1, stride_maps)
    return np.array([_window_label(labels[at : at + window_maps], map_period_s) for at in starts], np.int64)


@lru_cache(maxsize=1 << 16)
def _window_label(map_labels: tuple[int, ...], map_period_s: float) -> int:
    name = window_label([_NAMES[label] for label in map_labels], map_period_s)
    # Unlabelled maps may hide a transition, which would have given the window its label.
    return UNLABELLED if UNLABELLED in map_labels and name not in TRANSITIONS else _NAMES.index(name)
