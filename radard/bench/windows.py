"""Times the daemon's own pipeline window by window, with frames arriving back to back."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from radard.bench.meters import Processes, spread_ms
from radard.common.errors import InputError
from radard.config import Config
from radard.dsp import grid
from radard.dsp.front_end import Observation
from radard.dsp.pooling import Pooled
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame

STAGES = ("front_end", "backbone", "head", "alerts_and_messages")
WARM_UP_WINDOWS = 5


@dataclass(frozen=True)
class Footage:
    profile: RadarProfile
    placement: Placement
    counts: Sequence[np.ndarray]

    def looped(self, duration_s: float) -> Iterator[Frame]:
        period_s = self.profile.frame_period_s
        for index in range(round(duration_s / period_s)):
            yield Frame(index * period_s, self.counts[index % len(self.counts)])


class Stopwatch:
    """Adds up the wall and CPU seconds of each stage."""

    def __init__(self, cpu_s: Callable[[], float]) -> None:
        self._cpu_s = cpu_s
        self._spent_s = {stage: [0.0, 0.0] for stage in (*STAGES, "total")}

    def time(self, stage: str, function: Callable[..., Any], *arguments: Any) -> Any:
        cpu_s, wall_s = self._cpu_s(), time.perf_counter()
        result = function(*arguments)
        self._spent_s[stage][0] += time.perf_counter() - wall_s
        self._spent_s[stage][1] += self._cpu_s() - cpu_s
        return result

    def take(self) -> np.ndarray:
        """(wall and CPU, stages and total) since the last call. The last stage is what the others leave."""
        spent_s = np.array(list(self._spent_s.values())).T
        spent_s[:, -2] = spent_s[:, -1] - spent_s[:, :-2].sum(axis=1)
        self._spent_s = {stage: [0.0, 0.0] for stage in self._spent_s}
        return spent_s


def time_windows(footage: Footage, config: Config, classifier: Classifier, windows: int) -> dict[str, Any]:
    """Latency is the wall time from a window's last frame to its JSON. CPU time covers all its new frames."""
    manifest = classifier.bundle.manifest
    maps = manifest.window_maps + manifest.stride_maps * (WARM_UP_WINDOWS + windows)
    classifier.may_idle = False  # every window costs what it does in an occupied room
    pipeline = Pipeline(config, footage.profile, classifier, footage.placement)
    stopwatch = _attach_stopwatch(pipeline)
    latencies_s, costs_s = [], []
    cost_s = np.zeros(len(STAGES) + 1)
    for frame in footage.looped(maps * manifest.map_period_s):
        ends_window = stopwatch.time("total", _process, pipeline, frame)
        wall_s, cpu_s = stopwatch.take()
        cost_s = cost_s + cpu_s
        if ends_window:
            latencies_s.append(wall_s)
            costs_s.append(cost_s)
            cost_s = np.zeros_like(cost_s)
    timed = slice(WARM_UP_WINDOWS, WARM_UP_WINDOWS + windows)
    if not costs_s[timed]:
        raise InputError("the recording gives no windows: `radard inspect` shows what is wrong with it")
    return {
        "windows": len(costs_s[timed]),
        "latency_ms": _by_stage(latencies_s[timed]),
        "cpu_ms": _by_stage(costs_s[timed]),
    }


def _attach_stopwatch(pipeline: Pipeline) -> Stopwatch:
    stopwatch = Stopwatch(Processes(pipeline.classifier).cpu_s)
    front_end: Any = pipeline.front_end
    backends: Any = pipeline.classifier.backends
    run, observe = backends.run, front_end.observe

    def observe_with_maps(pooled: Pooled) -> list[Observation]:
        observations = observe(pooled)
        if pipeline.classifier.bundle.manifest.map_period_s == grid.STEP_S:
            for observation in observations:
                _ = observation.radar_map  # or it would be worked out in the last stage's time
        return observations

    front_end.pooler.push = partial(stopwatch.time, "front_end", front_end.pooler.push)
    front_end.observe = partial(stopwatch.time, "front_end", observe_with_maps)
    backends.run = lambda graph, tensor: stopwatch.time(graph.name, run, graph, tensor)
    return stopwatch


def _process(pipeline: Pipeline, frame: Frame) -> bool:
    payloads = {topic: json.dumps(payload) for topic, payload in pipeline.on_frame(frame, frame.t_s)}
    return "activity" in payloads


def _by_stage(rows_s: list[np.ndarray]) -> dict[str, dict[str, float]]:
    return dict(zip((*STAGES, "total"), map(spread_ms, zip(*rows_s))))
