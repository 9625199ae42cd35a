"""radard bench: latency, CPU time and memory on each back end at hand."""

from __future__ import annotations

import json
import logging
import sys
from pathlib import Path
from typing import Any

import click

from radard.cli.extras import needs_extra
from radard.cli.options import config_option, json_option
from radard.common.errors import InputError

BACKENDS = ("cpu", "tensorrt", "cuda")
LAYOUTS = {"whole": "The study's layout", "cached": "The same with cached features"}


@click.command()
@click.argument("recording", type=Path, required=False)
@config_option
@click.option("--model", "model_path", type=Path, help="A bundle.  [default: the daemon's]")
@click.option("--backend", type=click.Choice(BACKENDS), help="Only this one.  [default: all at hand]")
@click.option("--windows", type=click.IntRange(1, 100_000), default=1000, show_default=True)
@click.option(
    "--seconds",
    type=click.IntRange(1, 600),
    default=10,
    show_default=True,
    help="Of the daemon in real time.",
)
@click.option("--study", is_flag=True, help="Compare with the study's MobileNetV2 and 1026-unit BiLSTM.")
@json_option
def command(
    recording: Path | None,
    config_path: Path | None,
    model_path: Path | None,
    backend: str | None,
    windows: int,
    seconds: int,
    study: bool,
    as_json: bool,
) -> None:
    """Measure speed and memory, on RECORDING or a simulated visit. Needs no sensor or broker."""
    from radard.bench import report as bench
    from radard.config import installed_config, load_config
    from radard.model.bundle import load_bundle
    from radard.model.opening import choose_bundle

    if sys.platform != "linux":
        raise InputError("bench reads Linux's process counters, so it runs only there")
    if study and backend not in (None, "cpu"):
        raise InputError("--study compares on the CPU: leave --backend out")
    if study:
        with needs_extra("bench"):
            from radard.bench.study import time_study
    logging.basicConfig(format="%(message)s")
    logging.getLogger("radard.model").setLevel(logging.INFO)
    config = load_config(config_path or installed_config())
    bundle = load_bundle(model_path) if model_path else choose_bundle(config.model, config.state_dir).bundle
    stride_s = bundle.manifest.stride_maps * bundle.manifest.map_period_s
    footage = bench.load_footage(recording, config, max(windows * stride_s, seconds))
    report = {**bench.describe_setting(footage, bundle), "backends": {}, "unavailable": {}}
    for name in [backend] if backend else BACKENDS:
        click.echo(f"Trying {name}...", err=True)
        try:
            report["backends"][name] = bench.measure_backend(name, footage, bundle, config, windows, seconds)
        except bench.BackendUnavailable as error:
            if name in (backend, "cpu"):
                raise
            report["unavailable"][name] = str(error)
    if study:
        click.echo("Timing the study's layout...", err=True)
        report["study"] = bench.compare_with_study(time_study(), report["backends"]["cpu"])
    click.echo(json.dumps(report) if as_json else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [
        "Model {model} on {machine}, load {load_average}. "
        "Frames at {frame_rate_hz:g} Hz, a window every {window_every_s:g} s.".format(**report)
    ]
    for result in report["backends"].values():
        lines += ["", *_backend_lines(result)]
    lines += ["", *report["unavailable"].values()] if report["unavailable"] else []
    lines += [""] if "study" in report else []
    for layout, result in report.get("study", {}).items():
        cost_ms, ratio = result["cpu_ms"]["p50"], result["times_radard"]
        lines.append(f"{LAYOUTS[layout]}: {cost_ms:.1f} ms of CPU a window, {ratio:g} times radard's")
    return lines


def _backend_lines(result: dict[str, Any]) -> list[str]:
    figures = ("p50", "p95", "p99", "max")
    lines = [
        f"{result['used']} ({'; '.join(result['devices'])}), {result['windows']} windows",
        *result["problems"],
        f"{'':20}{'last frame to message':>28}{'CPU time of a window':>28}",
        f"{'ms':20}" + "".join(f"{figure:>7}" for figure in figures * 2),
    ]
    for stage in result["cpu_ms"]:
        cells = (
            f"{result[kind][stage][figure]:7.2f}" for kind in ("latency_ms", "cpu_ms") for figure in figures
        )
        lines.append(f"{stage.replace('_', ' '):20}{''.join(cells)}")
    daemon = (
        "Daemon: {cpu_percent:.1f}% of a core, peak {peak_memory_mb:.0f} MB, first map at {start_s:.1f} s"
    )
    return [*lines, daemon.format(**result["daemon"])]
