"""`radard replay`: all that the daemon would publish for a recording, with no broker, thread or state."""

from __future__ import annotations

import time
from typing import Any, Iterator

from radard.config import Config
from radard.decisions.calibration import Calibration
from radard.model.classifier import Classifier
from radard.mqtt.topics import OFFLINE, ONLINE
from radard.pipeline import Pipeline
from radard.recordings.recording import Recording
from radard.sensor.placement import Placement
from radard.service.health import HealthMeter


def choose_placement(config: Config, recording: Recording) -> Placement:
    """The config's mounting where it gives one, and otherwise the recording's own."""
    return config.mounting.for_recording(recording.placement, recording.simulated)


def too_short_note(recording: Recording, classifier: Classifier) -> str | None:
    manifest = classifier.bundle.manifest
    window_s = manifest.window_maps * manifest.map_period_s
    if recording.duration_s >= window_s:
        return None
    return (
        f"the recording lasts {recording.duration_s:.1f} s, which is shorter than a window "
        f"({window_s:.1f} s), so it gets no activity labels"
    )


def replay(
    recording: Recording, config: Config, classifier: Classifier, calibration: Calibration | None = None
) -> Iterator[tuple[str, Any]]:
    """Topics and payloads. The first frame is dated now, and the rest follow on the recording's time."""
    start_unix_s = time.time()
    pipeline = Pipeline(
        config,
        recording.profile,
        classifier,
        choose_placement(config, recording),
        unix_time=lambda now_s: start_unix_s + now_s,
    )
    pipeline.use_calibration(calibration)
    if config.alerts.shadow_until and config.alerts.shadow_until.timestamp() > start_unix_s:
        pipeline.alerts.on_shadow(config.alerts.shadow_until.timestamp(), 0.0)
    health = HealthMeter(pipeline, now_s=0.0)
    yield "availability", ONLINE
    yield from pipeline.on_tick(0.0)
    yield health.report(0.0, health.problems())
    for frame in recording.frames():
        arrived_s = time.perf_counter()
        messages = pipeline.on_frame(frame, frame.t_s)
        health.time_window(messages, time.perf_counter() - arrived_s)
        yield from messages
        if health.is_due(frame.t_s):
            yield health.report(frame.t_s, health.problems())
    yield from pipeline.finish(float(recording.times_s[-1]))
    yield "availability", OFFLINE
