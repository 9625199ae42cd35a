"""One ONNX graph with its reference outputs, and the interface of whatever runs it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

# Wide enough for half precision, whose rounding is 0.05% a step, and far below a wrong layer's error.
FEATURE_TOLERANCE = 0.02  # of the largest reference feature
PROBABILITY_TOLERANCE = 0.01
SMALL_PROBABILITY_TOLERANCE = 0.2  # of the probability itself: a confident model hides errors in its tail
NEGLIGIBLE = 1e-4


class BackendError(Exception):
    """A back end is missing, has failed, or gives wrong results."""


class Runner(Protocol):
    """One graph, loaded on one back end."""

    name: str  # "cpu", "cuda", "tensorrt-fp16" or "tensorrt-fp32"
    device: str
    pid: int  # of the process that does the work

    def run(self, tensor: np.ndarray) -> np.ndarray:
        """float32 in and out, each with a batch of one. Raises BackendError."""


class Accelerator(Protocol):
    """A GPU back end. Making one is quick; its methods may take long, and raise BackendError."""

    def probe(self, graph: Graph) -> None:
        """Called first. Returns if the back end can start on this machine."""

    def load(self, graph: Graph) -> Runner:
        """A runner that has reproduced the graph's reference outputs."""

    def close(self) -> None:
        """Ends its runners, and any call that another thread is in."""


@dataclass(frozen=True, eq=False)
class Graph:
    name: str  # "backbone", "head", "memory" or "room-state network"
    onnx: bytes
    reference_inputs: np.ndarray  # (cases, *input shape without its batch)
    reference_outputs: np.ndarray  # (cases, outputs)

    def verify(self, runner: Runner) -> None:
        """Raises BackendError unless `runner` reproduces every reference output."""
        expected = self.reference_outputs
        found = np.concatenate([runner.run(case[None]) for case in self.reference_inputs])
        if found.shape != expected.shape:
            raise BackendError(f"the {self.name} gives shape {found.shape[1:]}, not {expected.shape[1:]}")
        error = np.abs(found - expected)
        if not np.all(error <= self._tolerance()):  # written so that NaN fails
            raise BackendError(
                f"the {self.name} on {runner.name} misses its reference outputs by {error.max():.3g}"
            )

    def _tolerance(self) -> np.ndarray:
        expected = self.reference_outputs
        if self.name == "head":
            return NEGLIGIBLE + np.minimum(PROBABILITY_TOLERANCE, SMALL_PROBABILITY_TOLERANCE * expected)
        return NEGLIGIBLE + FEATURE_TOLERANCE * np.abs(expected).max()
