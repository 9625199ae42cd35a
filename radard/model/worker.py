"""The daemon's side of a worker process. Every wait has a deadline."""

from __future__ import annotations

import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from radard.model.graph import BackendError, Graph
from radard.model.workers.wire import Reply, Wire

SCRIPTS = Path(__file__).parent / "workers"
LOAD_TIMEOUT_S = 120.0  # CUDA starts slowly from an SD card, and tunes itself in the first run
RUN_TIMEOUT_S = 1.0


class Worker:
    def __init__(self, python: str, script: str) -> None:
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair()
        self._wire = Wire(self._socket)
        try:
            # In its own session, so that Ctrl-C reaches only the daemon; its chatter goes to stderr.
            self._process = subprocess.Popen(
                [python, "-B", str(SCRIPTS / script)], stdin=theirs.fileno(), stdout=2, start_new_session=True
            )
        except OSError as error:
            self._wire.close()
            raise BackendError(f"cannot start {python}: {error.strerror}") from error
        finally:
            theirs.close()
        self.pid = self._process.pid

    def ask(self, op: str, payload: bytes, timeout_s: float, **fields: Any) -> Reply:
        try:
            with self._lock:
                self._socket.settimeout(timeout_s)
                self._wire.send({"op": op, **fields}, payload)
                answer, content = self._wire.receive()
        except socket.timeout:
            self.close()
            raise BackendError(f"the worker gave no answer to `{op}` in {timeout_s:g} s") from None
        except (OSError, EOFError, ValueError):
            self.close()
            raise BackendError(f"the worker died, with status {self._process.returncode}") from None
        if "error" in answer:
            raise BackendError(answer["error"])
        return answer, content

    def close(self) -> None:
        """Any thread may call this. It ends a request that another is waiting on."""
        self._process.kill()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        with self._lock:
            self._wire.close()
        # A process that is stuck inside the GPU's driver outlives SIGKILL.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)


class WorkerRunner:
    """A graph or engine that has been loaded into a worker."""

    def __init__(self, worker: Worker, loadable: bytes, name: str, device: str) -> None:
        self.name = name
        self.device = device
        self.pid = worker.pid
        self._worker = worker
        self._timeout_s = LOAD_TIMEOUT_S
        self._handle = worker.ask("load", loadable, LOAD_TIMEOUT_S)[0]["handle"]

    def verified(self, graph: Graph) -> WorkerRunner:
        graph.verify(self)
        self._timeout_s = RUN_TIMEOUT_S
        return self

    def run(self, tensor: np.ndarray) -> np.ndarray:
        _, output = self._worker.ask(
            "run", tensor.tobytes(), self._timeout_s, handle=self._handle, shape=tensor.shape
        )
        return np.frombuffer(output, np.float32)[None]
