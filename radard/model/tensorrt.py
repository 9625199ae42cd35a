"""The TensorRT back end: engines are built on the device, cached, and run in a worker."""

from __future__ import annotations

import hashlib
import importlib.util
import logging
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from radard.common.atomic import make_folder, write_atomically
from radard.model.graph import BackendError, Graph, Runner
from radard.model.worker import LOAD_TIMEOUT_S, Worker, WorkerRunner

SCRIPT = "tensorrt_worker.py"
SYSTEM_PYTHON = "/usr/bin/python3"
BUILD_TIMEOUT_S = 3600.0
DIGEST_BYTES = hashlib.sha256().digest_size

log = logging.getLogger(__name__)


def worker_python() -> str:
    """JetPack installs the bindings for the system's Python, and pip for ours."""
    return sys.executable if importlib.util.find_spec("tensorrt") else SYSTEM_PYTHON


class TensorRt:
    def __init__(self, cache_dir: Path | None) -> None:
        self._cache = EngineCache(cache_dir)
        self._lock = threading.Lock()
        self._closed = False
        self._workers: list[Worker] = []
        self._server = self._start_worker()
        self._device = ""
        self._precisions: list[str] = []

    def probe(self, graph: Graph) -> None:
        description, _ = self._server.ask("describe", b"", LOAD_TIMEOUT_S)
        self._device, self._precisions = description["device"], description["precisions"]

    def load(self, graph: Graph) -> Runner:
        """FP16 where the outputs still agree, else FP32."""
        problems = []
        for precision in self._precisions:
            try:
                return self._load_engine(graph, precision).verified(graph)
            except BackendError as error:
                log.info("No %s engine for the %s: %s", precision, graph.name, error)
                problems.append(str(error))
        raise BackendError("; ".join(dict.fromkeys(problems)))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.close()

    def _load_engine(self, graph: Graph, precision: str) -> WorkerRunner:
        """An engine that gives wrong outputs stays cached too: rejecting it is quicker than rebuilding it."""
        name = f"tensorrt-{precision}"
        key = hashlib.sha256(graph.onnx + self._device.encode()).hexdigest()[:24]
        file_name = f"{graph.name}-{key}-{precision}.engine"
        cached = self._cache.read(file_name)
        if cached is not None:
            with suppress(BackendError):
                return WorkerRunner(self._server, cached, name, self._device)
        engine = self._build(graph, precision)
        self._cache.write(file_name, engine)
        return WorkerRunner(self._server, engine, name, self._device)

    def _build(self, graph: Graph, precision: str) -> bytes:
        """In a worker of its own, which takes the builder's memory, and any crash, with it."""
        log.info(
            "Building a %s engine for the %s. It may take minutes; the CPU serves", precision, graph.name
        )
        with closing(self._start_worker()) as builder:
            return builder.ask("build", graph.onnx, BUILD_TIMEOUT_S, precision=precision)[1]

    def _start_worker(self) -> Worker:
        with self._lock:
            if self._closed:
                raise BackendError("closed")
            self._workers.append(Worker(worker_python(), SCRIPT))
            return self._workers[-1]


class EngineCache:
    """Each file starts with its engine's SHA-256, since TensorRT may crash on a damaged one."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def read(self, file_name: str) -> bytes | None:
        if self._folder is None:
            return None
        try:
            content = (self._folder / file_name).read_bytes()
        except OSError:
            return None
        digest, engine = content[:DIGEST_BYTES], content[DIGEST_BYTES:]
        return engine if hashlib.sha256(engine).digest() == digest else None

    def write(self, file_name: str, engine: bytes) -> None:
        if self._folder is None:
            return
        try:
            make_folder(self._folder)
            write_atomically(self._folder / file_name, hashlib.sha256(engine).digest() + engine)
        except OSError as error:
            log.warning("The engine is not cached, so the next start builds it again: %s", error)
