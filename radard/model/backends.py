"""Which back end runs each graph. The CPU serves from the start, and again whenever a GPU fails."""

from __future__ import annotations

import logging
import threading
from pathlib import Path
from typing import Callable

import numpy as np

from radard.common.errors import InputError
from radard.model.bundle import Bundle
from radard.model.cuda import Cuda
from radard.model.graph import Accelerator, BackendError, Graph, Runner
from radard.model.tensorrt import TensorRt

# In the order that `auto` tries them.
ACCELERATORS: dict[str, Callable[[Path | None], Accelerator]] = {"tensorrt": TensorRt, "cuda": Cuda}

log = logging.getLogger(__name__)


class Backends:
    """`run` belongs to one thread, while another prepares the GPU."""

    def __init__(self, bundle: Bundle, backend: str, cache_dir: Path | None) -> None:
        self.problems: list[str] = []
        self._graphs = (bundle.backbone, bundle.head)
        self._cache_dir = cache_dir
        self._on_cpu: dict[Graph, Runner] = {graph: bundle.verified_on_cpu(graph) for graph in self._graphs}
        self._on_gpu: dict[Graph, Runner] = {}
        self._opened: dict[str, Accelerator] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._settled = threading.Event()
        if backend == "cpu":
            self._settled.set()
            return
        if backend != "auto":
            self._require(backend)
        names = list(ACCELERATORS) if backend == "auto" else [backend]
        threading.Thread(target=self._prepare, args=(names,), name="backends", daemon=True).start()

    @property
    def runners(self) -> list[Runner]:
        """Those of the backbone and the head."""
        return [self._on_gpu.get(graph) or self._on_cpu[graph] for graph in self._graphs]

    def run(self, graph: Graph, tensor: np.ndarray) -> np.ndarray:
        runner = self._on_gpu.get(graph)
        if runner is not None:
            try:
                output = runner.run(tensor)
                if np.isfinite(output).all() or not np.isfinite(tensor).all():
                    return output
                raise BackendError("its output overflowed")
            except BackendError as error:
                self._report(logging.ERROR, f"{runner.name} failed, and the CPU took over: {error}")
                self.close()
        return self._on_cpu[graph].run(tensor)

    def wait_until_settled(self, timeout_s: float | None = None) -> bool:
        return self._settled.wait(timeout_s)

    def close(self) -> None:
        """Lets go of the GPU for good."""
        with self._lock:
            self._closed = True
            self._on_gpu = {}
            accelerators = list(self._opened.values())
        for accelerator in accelerators:
            accelerator.close()

    def _require(self, name: str) -> None:
        try:
            self._open(name)
        except BackendError as error:
            self.close()
            raise InputError(f"the {name} back end is not available: {error}") from error

    def _open(self, name: str) -> Accelerator:
        with self._lock:
            if self._closed:
                raise BackendError("closed")
            if name in self._opened:
                return self._opened[name]
            accelerator = self._opened[name] = ACCELERATORS[name](self._cache_dir)
        accelerator.probe(self._graphs[0])
        return accelerator

    def _prepare(self, names: list[str]) -> None:
        placed: dict[Graph, Runner] = {}
        try:
            for name in names:
                waiting = [graph for graph in self._graphs if graph not in placed]
                if waiting:
                    placed.update(self._place(name, waiting))
            # All at once, so that `run` never queues behind a load in the same worker.
            with self._lock:
                if not self._closed:
                    self._on_gpu = placed
            for graph, runner in self._on_gpu.items():
                log.info("The %s runs on %s: %s", graph.name, runner.name, runner.device)
        finally:
            self._settled.set()

    def _place(self, name: str, graphs: list[Graph]) -> dict[Graph, Runner]:
        placed = {}
        try:
            accelerator = self._open(name)
        except BackendError as error:
            self._report(logging.INFO, f"{name} is not available: {error}")
        else:
            for graph in graphs:
                try:
                    placed[graph] = accelerator.load(graph)
                except BackendError as error:
                    self._report(logging.ERROR, f"{name} cannot run the {graph.name}: {error}")
        if not placed and name in self._opened:
            self._opened[name].close()
        return placed

    def _report(self, level: int, problem: str) -> None:
        if not self._closed:
            log.log(level, "%s", problem)
            self.problems.append(problem)
