"""The CUDA back end: onnxruntime-gpu, in a worker."""

from __future__ import annotations

import sys
from pathlib import Path

from radard.model.graph import Graph, Runner
from radard.model.onnx_runtime import require_provider
from radard.model.worker import Worker, WorkerRunner

SCRIPT = "cuda_worker.py"


class Cuda:
    def __init__(self, cache_dir: Path | None) -> None:
        require_provider("cuda")
        self._worker = Worker(sys.executable, SCRIPT)

    def probe(self, graph: Graph) -> None:
        """Only a session shows whether the provider starts."""
        self._start_session(graph)

    def load(self, graph: Graph) -> Runner:
        return self._start_session(graph).verified(graph)

    def close(self) -> None:
        self._worker.close()

    def _start_session(self, graph: Graph) -> WorkerRunner:
        return WorkerRunner(self._worker, graph.onnx, "cuda", "CUDA device 0")
