"""Runs the measurements on each back end, and gathers them in one report."""

from __future__ import annotations

import itertools
import os
import platform
from contextlib import closing
from pathlib import Path
from typing import Any

from radard.bench.daemon import measure_daemon
from radard.bench.windows import Footage, time_windows
from radard.common.errors import InputError
from radard.config import Config
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.recordings.recording import open_recording
from radard.service.replay import choose_placement
from radard.sim.source import SimulatedSource, demo_scene

MAX_FRAMES = 1200


class BackendUnavailable(InputError):
    """It is missing, or took neither graph."""


def load_footage(recording_path: Path | None, config: Config, duration_s: float) -> Footage:
    """The start of a recording, or of a simulated visit with a fall, held in memory."""
    if recording_path is None:
        profile, placement = config.radar.to_profile(), config.mounting.to_placement()
        frames = iter(SimulatedSource(demo_scene(profile=profile, placement=placement)).read, None)
    else:
        recording = open_recording(recording_path)
        profile, placement, frames = (
            recording.profile,
            choose_placement(config, recording),
            recording.frames(),
        )
    count = min(MAX_FRAMES, round(duration_s / profile.frame_period_s))
    return Footage(profile, placement, [frame.counts.copy() for frame in itertools.islice(frames, count)])


def describe_setting(footage: Footage, bundle: Bundle) -> dict[str, Any]:
    manifest = bundle.manifest
    return {
        "machine": f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        "load_average": round(os.getloadavg()[0], 2),
        "model": bundle.id,
        "frame_rate_hz": round(1 / footage.profile.frame_period_s, 2),
        "window_every_s": round(manifest.stride_maps * manifest.map_period_s, 4),
    }


def measure_backend(
    backend: str, footage: Footage, bundle: Bundle, config: Config, windows: int, daemon_s: float
) -> dict[str, Any]:
    """Raises BackendUnavailable rather than pass the CPU's figures off as a GPU's."""
    cache_dir = config.state_dir / "engines"
    try:
        classifier = Classifier(bundle, backend, cache_dir)
    except InputError as error:
        raise BackendUnavailable(str(error)) from error
    with closing(classifier):
        classifier.backends.wait_until_settled()
        used = classifier.backend_name
        if backend not in used:
            raise BackendUnavailable("; ".join(classifier.backend_problems))
        devices = list(dict.fromkeys(runner.device for runner in classifier.backends.runners))
        timing = time_windows(footage, config, classifier, windows)
        report = {"used": used, "devices": devices, "problems": classifier.backend_problems, **timing}
        if classifier.backend_name != used:
            raise BackendUnavailable("; ".join(classifier.backend_problems))
    return {**report, "daemon": measure_daemon(footage, bundle, backend, cache_dir, daemon_s)}


def compare_with_study(study_ms: dict[str, dict[str, float]], on_cpu: dict[str, Any]) -> dict[str, Any]:
    ours_ms = on_cpu["cpu_ms"]["total"]["p50"]
    return {
        layout: {"cpu_ms": spread, "times_radard": round(spread["p50"] / ours_ms, 1)}
        for layout, spread in study_ms.items()
    }
