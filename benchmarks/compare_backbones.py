"""The study's frozen backbones against the compact one, on the same recordings and splits by person."""

from __future__ import annotations

import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import click
import numpy as np

from radard.model.classifier import Classifier
from radard.training.cache import open_cache
from radard.training.export import export_bundle
from radard.training.protocol import run_protocol
from radard.training.recorded import labelled_recordings, recorded_takes
from radard.training.report import percent
from radard.training.settings import COMPACT, COMPACT_MAGNITUDES, Settings, new_settings
from radard.training.splits import people_of, protocol_splits
from radard.training.takes import Take
from radard.training.trainer import Trainer

# Every model gets the compact one's head. The study's own, of 1026 units, takes far longer to train.
SMALL_HEAD = {"hidden_units": Settings.hidden_units, "dropout": 0.3, "learning_rate": 1e-3, "epochs": 10}
MODELS: list[dict[str, Any]] = [
    {"backbone": COMPACT},
    {"backbone": COMPACT_MAGNITUDES},
    {"backbone": "mobilenetv2_100", **SMALL_HEAD},
    {"backbone": "mobilenetv2_100", **SMALL_HEAD, "reflection": "doppler"},
    {"backbone": "mobilenetv2_100", **SMALL_HEAD, "reflection": "none"},
    {"backbone": "resnet18", **SMALL_HEAD},
    {"backbone": "efficientnet_b0", **SMALL_HEAD},
    {"backbone": "densenet201", **SMALL_HEAD},
]
TIMED_WINDOWS = 15


def size_and_speed(trainer: Trainer, settings: Settings, takes: Sequence[Take]) -> tuple[float, float]:
    """Megabytes of both graphs, and the CPU milliseconds that the daemon's classifier takes a window."""
    trained = trainer.train(replace(settings, epochs=1), [takes[:1]])
    trained.delete_checkpoints()
    maps = takes[0].read(0, settings.window_maps + TIMED_WINDOWS * settings.stride_maps).astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        bundle = export_bundle(trained, Path(folder), {}, maps[: settings.window_maps])
    classifier = Classifier(bundle)
    ends_s = [time.process_time() for radar_map in maps if classifier.push(radar_map, 0.0)]
    return (len(bundle.backbone.onnx) + len(bundle.head.onnx)) / 1e6, 1e3 * statistics.median(np.diff(ends_s))


@click.command()
@click.argument("data", type=Path)
@click.option("--quick", is_flag=True, help="One split for each test person, in place of all.")
@click.option("--cache", type=Path)
def main(data: Path, quick: bool, cache: Path | None) -> None:
    cache = open_cache(cache)
    takes = recorded_takes(labelled_recordings([data]), Settings.map_period_s, cache)
    splits = protocol_splits(people_of(takes))
    if quick:
        splits = list({parts[-1]: parts for parts in splits}.values())
    print("| Backbone | Reflection | Balanced accuracy | LYD↔GTU | SIT↔STAND | MB | ms a window |")
    print("|---|---|---|---|---|---|---|")
    for chosen in MODELS:
        settings = new_settings(chosen)
        trainer = Trainer(settings, cache)
        score = run_protocol(trainer, settings, takes, splits)
        sit, stand = score["confusion"]["SIT"], score["confusion"]["STAND"]
        sit_stand = (sit["STAND"] + stand["SIT"]) / (sum(sit.values()) + sum(stand.values()))
        megabytes, milliseconds = size_and_speed(trainer, settings, takes)
        print(
            f"| `{settings.backbone}` | {settings.reflection} | {percent(score, 'balanced_accuracy')} "
            f"| {percent(score, 'lyd_gtu_confusion')} | {sit_stand:.1%} "
            f"| {megabytes:.1f} | {milliseconds:.2f} |",
            flush=True,
        )
    print(
        f"\n{len(splits)} splits; {score['windows']} test windows, {score['lyd_gtu_windows']} of LYD or GTU"
    )


if __name__ == "__main__":
    main()
