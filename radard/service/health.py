"""The `health` message: how the last ten seconds went, and what is wrong now."""

from __future__ import annotations

import ctypes
import math
import statistics
from typing import Any

from radard.mqtt.provenance import VERSION
from radard.mqtt.topics import Message
from radard.pipeline import Pipeline

HEALTH_PERIOD_S = 10.0
_PROBLEM_KINDS = {"SENSOR_FAULT": "sensor", "MOUNTING": "mounting"}
_TIME_ERROR = 5  # what adjtimex returns while nothing disciplines the clock
_TIMEX_BYTES = 512  # more than struct timex takes anywhere
_LIBC = ctypes.CDLL(None)


def clock_is_synchronised() -> bool | None:
    """The kernel's own word, which holds for timesyncd, chrony and ntpd alike."""
    if not hasattr(_LIBC, "adjtimex"):
        return None
    state = _LIBC.adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))  # all zeros: it only reads
    return None if state < 0 else state != _TIME_ERROR


class HealthMeter:
    def __init__(self, pipeline: Pipeline, now_s: float) -> None:
        self._pipeline = pipeline
        self._reported_s = now_s
        self._reported_frames = 0
        self._latencies_s: list[float] = []

    def is_due(self, now_s: float) -> bool:
        return now_s - self._reported_s >= HEALTH_PERIOD_S

    def time_window(self, messages: list[Message], latency_s: float) -> None:
        """Takes the messages that a frame led to, and how long after the frame they were ready."""
        if any(message.topic == "activity" for message in messages):
            self._latencies_s.append(latency_s)

    def problems(self) -> list[tuple[str, str]]:
        faults = [(_PROBLEM_KINDS[kind], reason) for kind, reason in self._pipeline.alerts.faults.items()]
        faults += [("calibration", detail) for detail in self._pipeline.site_problems()]
        if flaw := self._pipeline.watch.lesson_flaw:
            faults.append(
                ("model", f"what carers' answers taught is not in use, because {flaw}: teach it again")
            )
        problem = self._pipeline.classifier.model_problem
        return [*faults, ("model", problem)] if problem else faults

    def report(
        self,
        now_s: float,
        problems: list[tuple[str, str]],
        dropped_frames: int = 0,
        outbox_depth: int = 0,
        stopping: bool = False,
    ) -> Message:
        pipeline, bundle = self._pipeline, self._pipeline.classifier.bundle
        frames, elapsed_s = pipeline.usable_frames - self._reported_frames, now_s - self._reported_s
        noise_counts, outline = pipeline.reception.noise_counts, pipeline.watch.view.outline
        fields = {
            "instance": pipeline.writer.instance,
            "version": VERSION,
            "frame_rate_hz": round(frames / max(elapsed_s, pipeline.profile.frame_period_s), 1),
            "dropped_frames": dropped_frames,
            "unusable_frames": pipeline.unusable_frames,
            "latency_ms": self._latency_ms(),
            "backend": pipeline.classifier.backend_name,
            "backend_problems": list(pipeline.classifier.backend_problems),
            "model": {"id": bundle.id, "trained_on": str(bundle.manifest.trained_on.get("data", "unknown"))},
            "outbox_depth": outbox_depth,
            "clock_synchronised": clock_is_synchronised(),
            "problems": [{"kind": kind, "detail": detail} for kind, detail in problems],
            "noise_counts": round(noise_counts, 2) if frames and noise_counts is not None else None,
            "mounting": self._mounting(),
            "room": outline and {"x_m": list(outline.x_m), "y_m": list(outline.y_m)},
            "stopping": stopping,
        }
        self._reported_s, self._reported_frames, self._latencies_s = now_s, pipeline.usable_frames, []
        return pipeline.writer.message("health", fields, now_s)

    def _mounting(self) -> dict[str, Any]:
        watch = self._pipeline.watch
        placement = watch.view.placement
        offsets_rad = placement.right_phase_rad, placement.up_phase_rad
        return {
            "height_m": round(placement.height_m, 2),
            "tilt_deg": round(placement.tilt_deg, 1),
            "turn_deg": 90 * placement.quarter_turns,
            "mirrored": placement.mirrored,
            "offsets_deg": [round(math.degrees(each), 1) for each in offsets_rad],
            "source": watch.view.source,
        }

    def _latency_ms(self) -> dict[str, float] | None:
        if not self._latencies_s:
            return None
        p50_s, max_s = statistics.median(self._latencies_s), max(self._latencies_s)
        return {"p50": round(1000 * p50_s, 2), "max": round(1000 * max_s, 2)}
