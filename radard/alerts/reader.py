"""A reader: a small recurrent network that turns five rows of measurements a second into odds.

Readers ship with radard and not in a bundle, so that no new or broken model can silence them.
"""

from __future__ import annotations

from collections import deque
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Mapping

import numpy as np
from scipy.special import expit

import radard.models
from radard.model.memory import STATES, take_turns

FOLDER = Path(radard.models.__file__).with_name("readers")
ROWS_PER_STEP = 3
LAG_ROWS = 5  # how far a feature may look back
SPAN_STEPS = 100  # a minute. Two states start afresh by turns, so that neither drifts.


@lru_cache(maxsize=None)
def shipped_weights(name: str) -> dict[str, np.ndarray]:
    with np.load(FOLDER / f"{name}.npz") as archive:
        return dict(archive)


class Reader:
    """`features` turns LAG_ROWS + n rows into n rows of the network's inputs."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], features: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._weights, self._features = weights, features
        self._rows: deque[Any] = deque(maxlen=LAG_ROWS + ROWS_PER_STEP)
        self._states = np.zeros((STATES, weights["odds.weight"].shape[1]), np.float32)
        self._count = 0

    def read(self, row: Any) -> list[float] | None:
        """Answers every third row, with natural logs of odds."""
        if not self._rows:
            self._rows.extend([np.zeros_like(row)] * LAG_ROWS)
        self._rows.append(row)
        step, phase = divmod(self._count, ROWS_PER_STEP)
        self._count += 1
        if phase < ROWS_PER_STEP - 1:
            return None
        wiped, believed = take_turns(step, SPAN_STEPS)
        if wiped is not None:
            self._states[wiped] = 0
        rows = np.maximum(self._layer("row", self._features(np.array(self._rows, np.float32))), 0)
        self._advance(np.maximum(self._layer("step", rows.ravel()), 0))
        return self._layer("odds", self._states[believed]).tolist()

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _advance(self, inputs: np.ndarray) -> None:
        """One step of PyTorch's GRU."""
        weights, units = self._weights, self._states.shape[1]
        new = inputs @ weights["gru.weight_ih_l0"].T + weights["gru.bias_ih_l0"]
        old = self._states @ weights["gru.weight_hh_l0"].T + weights["gru.bias_hh_l0"]
        gates = expit(new[:-units] + old[:, :-units])
        candidate = np.tanh(new[-units:] + gates[:, :units] * old[:, -units:])
        self._states = candidate + gates[:, units:] * (self._states - candidate)
