"""Runs the memory graph, which corrects each window's label by the minute before it."""

from __future__ import annotations

from typing import Callable

import numpy as np

STATES = 2


def take_turns(step: int, span_steps: int) -> tuple[int | None, int]:
    """Which of two states to wipe before this step, if any, and which to believe: the older."""
    turn, since_wiped = divmod(step, span_steps // STATES)
    return None if since_wiped else turn % STATES, (turn + 1) % STATES


class StaggeredMemory:
    """Two states take turns, each wiped after `span_windows`: no mistake lasts, and nothing drifts."""

    def __init__(self, run: Callable[[np.ndarray], np.ndarray], width: int, span_windows: int) -> None:
        self._run, self._span_windows = run, span_windows
        self._rows = np.zeros((1, STATES, width), np.float32)
        self._windows = 0

    def correct(self, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """`features` is the mean of the maps that are new in this window."""
        wiped, believed = take_turns(self._windows, self._span_windows)
        self._windows += 1
        rows, labels = self._rows[0], len(probabilities)
        if wiped is not None:
            rows[wiped] = 0
        state_at = len(features) + labels
        rows[:, :state_at] = np.concatenate([features, probabilities])
        output = self._run(self._rows)[0]
        rows[:, state_at:] = output[:, labels:]
        return output[believed, :labels]

    def clear(self) -> None:
        self._rows[:] = 0
        self._windows = 0
