"""Measures the whole daemon at the sensor's pace, in a fresh process: its memory and start are its own."""

from __future__ import annotations

import json
import logging
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from radard.bench.meters import Processes, mapped_mb
from radard.common.errors import InputError
from radard.config import Config
from radard.model.bundle import Bundle, load_bundle
from radard.model.classifier import Classifier
from radard.recordings.labels import Prediction
from radard.recordings.recording_writer import RecordingWriter
from radard.service.daemon import Daemon
from radard.service.open_source import open_source

if TYPE_CHECKING:
    from radard.bench.windows import Footage


def measure_daemon(
    footage: Footage, bundle: Bundle, backend: str, cache_dir: Path, duration_s: float
) -> dict[str, float]:
    # A port that is taken and refuses connections: no broker hears of the staged fall.
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as no_broker:
        no_broker.bind(("127.0.0.1", 0))
        recording = Path(scratch, "recording")
        with RecordingWriter(recording, footage.profile, placement=footage.placement) as writer:
            for frame in footage.looped(duration_s + 2):
                writer.write(frame)
        config = {
            "source": {"type": "replay", "path": str(recording)},
            "model": {"path": str(bundle.folder), "backend": backend},
            "mqtt": {"host": "127.0.0.1", "port": no_broker.getsockname()[1]},
            "state_dir": str(Path(scratch, "state")),
        }
        job = {"config": config, "cache_dir": str(cache_dir), "duration_s": duration_s}
        command = [sys.executable, "-m", __name__, json.dumps({**job, "started_s": time.monotonic()})]
        child = subprocess.run(command, capture_output=True, text=True)
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise InputError(f"the daemon under measurement failed: {cause}")
    return json.loads(child.stdout)


class WatchedClassifier(Classifier):
    """Notes the time and the CPU time at the first map, and again `duration_s` of maps later."""

    def __init__(self, config: Config, cache_dir: Path, duration_s: float) -> None:
        super().__init__(load_bundle(config.model.path), config.model.backend, cache_dir)
        self.may_idle = False
        self.backends.wait_until_settled()
        self.processes = Processes(self)
        self.marks_s: list[tuple[float, float]] = []
        self.is_done = threading.Event()
        self._duration_s = duration_s

    def push(self, radar_map: np.ndarray, t_s: float, after_gap: bool = False) -> Prediction | None:
        prediction = super().push(radar_map, t_s, after_gap)
        if not self.marks_s or t_s > self._duration_s:
            self.marks_s.append((time.monotonic(), self.processes.cpu_s()))
        if len(self.marks_s) > 1:
            self.is_done.set()
        return prediction


def _run_daemon(
    config: dict[str, Any], cache_dir: str, duration_s: float, started_s: float
) -> dict[str, float]:
    settings = Config.model_validate(config)
    with closing(WatchedClassifier(settings, Path(cache_dir), duration_s)) as classifier:
        daemon = Daemon(settings, open_source(settings), classifier)
        thread = threading.Thread(target=daemon.run)
        thread.start()
        finished = classifier.is_done.wait(duration_s + 60)
        # A live daemon holds no recording.
        peak_memory_mb = classifier.processes.peak_memory_mb() - mapped_mb(Path(config["source"]["path"]))
        daemon.stop()
        thread.join()
    if not finished:
        sys.exit("it did not keep up with the frames")
    (first_s, first_cpu_s), (last_s, last_cpu_s) = classifier.marks_s[:2]
    return {
        "cpu_percent": round(100 * (last_cpu_s - first_cpu_s) / (last_s - first_s), 2),
        "peak_memory_mb": round(peak_memory_mb, 1),
        "start_s": round(first_s - started_s, 2),
        "start_cpu_s": round(first_cpu_s, 2),
    }


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(json.dumps(_run_daemon(**json.loads(sys.argv[1]))))
