"""The arguments that `train` and `evaluate` share: which data, and where its maps are cached."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Sequence

import click

from radard.cli.options import json_option

if TYPE_CHECKING:
    from radard.model.bundle import Bundle
    from radard.training.corpus import Corpus

MAX_SCENES, LAST_FIRST_SCENE = 50_000, 40_000  # which keep the people of different splits apart


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("data", nargs=-1, type=Path),
        click.option(
            "--scenes", type=click.IntRange(0, MAX_SCENES), help="Simulate this many short scenes too."
        ),
        click.option(
            "--motion",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="A folder of motion capture for the scenes: BVH or joint clips.",
        ),
        click.option(
            "--config",
            type=Path,
            help="Its mounting, if it has one, replaces the recordings' own. Clips run under its settings.",
        ),
        click.option("--cache", type=Path, help="For maps and checkpoints.  [default: ~/.cache/radard]"),
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def named_bundle(name: str) -> Bundle:
    from radard.model.bundle import load_bundle

    return load_bundle(None if name == "shipped" else name)


def clip_of(frames_path: Path) -> Path | None:
    from radard.service.clips.clip import is_clip

    return next(filter(is_clip, (frames_path.resolve().parent, frames_path.resolve().parent.parent)), None)


def clips_and_labelled(data: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """A clip that somebody has given a labels.csv is both."""
    from radard.recordings.label_file import LABEL_FILE
    from radard.recordings.recording import find_recordings

    clips: dict[Path, None] = {}
    labelled = []
    for path in data:
        for found in find_recordings(path) if path.is_dir() else [path]:
            folder = clip_of(found)
            if folder:
                clips[folder] = None
            if not folder or (folder / LABEL_FILE).exists():
                labelled.append(found)
    return list(clips), labelled


def take_corpus(options: dict[str, Any], default_scenes: int = 0) -> Corpus:
    """Removes the data's options from `options`."""
    from radard.config import load_config
    from radard.service.replay import choose_placement
    from radard.training.cache import open_cache
    from radard.training.corpus import Corpus
    from radard.training.recorded import labelled_recordings

    data, scenes, motion = options.pop("data"), options.pop("scenes"), options.pop("motion")
    scenes = default_scenes if scenes is None else scenes
    first_scene = options.pop("first_scene", None) or 0
    config, recordings = load_config(options.pop("config")), labelled_recordings(data)
    for recording in recordings:
        recording.placement = choose_placement(config, recording)
    return Corpus(recordings, scenes, motion, open_cache(options.pop("cache")), first_scene)
