"""Runs the memory graph, which corrects each window's label by the minute before it."""

from __future__ import annotations

from typing import Callable

import numpy as np

STATES = 2


class StaggeredMemory:
    """Two states take turns, each wiped after `span_windows`: no mistake lasts, and nothing drifts."""

    def __init__(self, run: Callable[[np.ndarray], np.ndarray], width: int, span_windows: int) -> None:
        self._run, self._half_span = run, span_windows // STATES
        self._rows = np.zeros((1, STATES, width), np.float32)
        self._windows = 0

    def correct(self, features: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """`features` is the mean of the maps that are new in this window."""
        turn, since_wiped = divmod(self._windows, self._half_span)
        self._windows += 1
        rows, labels = self._rows[0], len(probabilities)
        if since_wiped == 0:
            rows[turn % STATES] = 0
        state_at = len(features) + labels
        rows[:, :state_at] = np.concatenate([features, probabilities])
        output = self._run(self._rows)[0]
        rows[:, state_at:] = output[:, labels:]
        return output[(turn + 1) % STATES, :labels]

    def clear(self) -> None:
        self._rows[:] = 0
        self._windows = 0
