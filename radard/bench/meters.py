"""CPU time and memory of the processes that work for a classifier, as Linux counts them."""

from __future__ import annotations

import ctypes
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Sequence

import numpy as np

from radard.model.classifier import Classifier


class Processes:
    """This one with all its threads, and the GPU's workers."""

    def __init__(self, classifier: Classifier) -> None:
        self._pids = {os.getpid(), *(runner.pid for runner in classifier.backends.runners)}
        self._workers_s = {_cpu_clock(pid): 0.0 for pid in self._pids - {os.getpid()}}

    def cpu_s(self) -> float:
        for clock in self._workers_s:
            with suppress(OSError):  # a worker that has died keeps its last reading
                self._workers_s[clock] = time.clock_gettime(clock)
        return time.process_time() + sum(self._workers_s.values())

    def peak_memory_mb(self) -> float:
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in self._pids)
        return sum(map(int, re.findall(r"VmHWM:\s*(\d+) kB", statuses))) * 1024 / 1e6


def mapped_mb(folder: Path) -> float:
    """How much of that folder's files this process has mapped and read."""
    mapping = rf" {re.escape(str(folder.resolve()))}/.*\n(?:.*\n)*?Rss:\s*(\d+) kB"
    return sum(map(int, re.findall(mapping, Path("/proc/self/smaps").read_text()))) * 1024 / 1e6


def spread_ms(times_s: Sequence[float]) -> dict[str, float]:
    times_ms = 1e3 * np.asarray(times_s)
    figures = (*np.percentile(times_ms, (50, 95, 99, 100)), times_ms.mean())
    return {
        name: round(float(value), 4) for name, value in zip(("p50", "p95", "p99", "max", "mean"), figures)
    }


def _cpu_clock(pid: int) -> int:
    clock = ctypes.c_int()
    error = ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    if error:
        raise OSError(error, os.strerror(error))
    return clock.value
