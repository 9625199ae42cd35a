"""The arguments that `train` and `evaluate` share: which data, and where its maps are cached."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable

import click

from radard.errors import InputError

if TYPE_CHECKING:
    from radard.training.corpus import Corpus

MAX_SCENES = 50_000  # keeps the people of different splits apart


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("data", nargs=-1, type=Path),
        click.option(
            "--scenes", type=click.IntRange(0, MAX_SCENES), help="Simulate this many short scenes too."
        ),
        click.option(
            "--motion",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="A folder of BVH clips for the scenes.",
        ),
        click.option(
            "--config", type=Path, help="Gives the mounting of recordings that do not state theirs."
        ),
        click.option("--cache", type=Path, help="For maps and checkpoints.  [default: ~/.cache/radard]"),
        click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def take_corpus(options: dict[str, Any], default_scenes: int = 0) -> Corpus:
    """Removes the data's options from `options`."""
    from radard.config import load_config
    from radard.training.cache import open_cache
    from radard.training.corpus import Corpus
    from radard.training.recorded import labelled_recordings

    data, scenes, motion = options.pop("data"), options.pop("scenes"), options.pop("motion")
    if not data and not scenes:
        raise InputError("name some labelled recordings, or give --scenes")
    scenes = default_scenes if scenes is None else scenes
    if motion and not scenes:
        raise InputError("--motion drives simulated scenes, so it goes with --scenes")
    placement = load_config(options.pop("config")).mounting.to_placement()
    return Corpus(labelled_recordings(data), placement, scenes, motion, open_cache(options.pop("cache")))
