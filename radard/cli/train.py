"""radard train: make a model bundle from recordings and simulated scenes."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from typing import Any

import click
from click import FloatRange, IntRange

from radard.cli.corpus_options import (
    LAST_FIRST_SCENE,
    clip_of,
    clips_and_labelled,
    corpus_options,
    named_bundle,
    take_corpus,
)
from radard.cli.extras import needs_extra
from radard.common.errors import InputError
from radard.recordings.label_file import LABEL_FILE
from radard.training.settings import REFLECTIONS, REHEARSED_SCENES


@click.command()
@corpus_options
@click.option("--out", type=Path, help="The bundle's folder.")
@click.option("--from", "base", metavar="BUNDLE", help="Fine-tune this bundle; 'shipped' is radard's own.")
@click.option(
    "--first-scene", type=IntRange(0, LAST_FIRST_SCENE), help="Skip this many, which --from has already seen."
)
@click.option("--backbone", help="compact (default), compact-magnitudes, or a pretrained network's name.")
@click.option("--epochs", type=IntRange(1))
@click.option("--seed", type=IntRange(0, 2**31))
@click.option("--map-period", "map_period_s", type=FloatRange(0.05, 1), help="Seconds a map.  [default: 0.2]")
@click.option("--window", "window_maps", type=IntRange(2, 128), help="Maps a window.  [default: 16]")
@click.option("--stride", "stride_maps", type=IntRange(1, 32), help="Maps between windows.  [default: 2]")
@click.option("--hidden-units", type=IntRange(1, 5000), help="Of the BiLSTM, each way.")
@click.option("--heads", type=IntRange(1), help="Of the attention.")
@click.option("--dropout", type=FloatRange(0, 0.9))
@click.option("--attention-dropout", type=FloatRange(0, 0.9))
@click.option("--batch-size", type=IntRange(1, 4096), help="In windows.")
@click.option("--learning-rate", type=FloatRange(0, 1, min_open=True))
@click.option("--gradient-clip", type=FloatRange(0, min_open=True))
@click.option(
    "--reflection", type=click.Choice(REFLECTIONS), help="The study's augmentation.  [default: time]"
)
@click.option(
    "--search", "trials", type=IntRange(1), help="First search the study's ranges, to this many trials."
)
@click.option("--storage", help="The search's database URL, to share it between machines.")
@click.option("--protocol", is_flag=True, help="Score by the study's protocol, and write no bundle.")
def command(
    out: Path | None,
    base: str | None,
    trials: int | None,
    storage: str | None,
    protocol: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model on DATA: labelled recordings, or folders of them.

    A stopped run goes on from its last epoch when the same command is given again.

    Given a room's clips and --from, it teaches that room's alarms by the outcomes that carers gave.
    """
    clips, labelled = clips_and_labelled(options["data"])
    if not all((clip / LABEL_FILE).exists() for clip in clips):
        if not all(map(clip_of, labelled)):
            raise InputError("clips teach alarms, and labelled recordings teach labels: train on each apart")
        _teach(
            clips, base, out, as_json, {**options, "trials": trials, "storage": storage, "protocol": protocol}
        )
        return
    if not (options["data"] or options["scenes"]):
        raise InputError("name some labelled recordings, or give --scenes")
    if (options["motion"] or options["first_scene"]) and not (options["scenes"] or base):
        flag = "--motion" if options["motion"] else "--first-scene"
        raise InputError(f"{flag} is for simulated scenes, so it goes with --scenes or --from")
    if protocol and (out or base or trials or options["scenes"]):
        raise InputError("--protocol only scores recordings: leave out --out, --from, --search and --scenes")
    if not protocol and out is None:
        raise InputError("give --out, the folder to write the bundle to")
    if storage and not trials:
        raise InputError("--storage goes with --search")
    with needs_extra("train"):
        from radard.evaluation.report import describe
        from radard.training.job import Search, score_by_protocol, train_bundle

        corpus = take_corpus(options, REHEARSED_SCENES if base else 0)
        chosen = {name: value for name, value in options.items() if value is not None}
        if out is None:
            report = score_by_protocol(corpus, chosen)
        else:
            bundle = None if base is None else named_bundle(base)
            _check_writable(out, bundle.folder if bundle else None)
            report = train_bundle(corpus, chosen, out, bundle, Search(trials, storage) if trials else None)
    if as_json:
        click.echo(json.dumps(report))
    else:
        click.echo(describe(report["scores"]) + (f"\n\nWrote model {report['id']} to {out}" if out else ""))


def _teach(
    clips: list[Path], base: str | None, out: Path | None, as_json: bool, options: dict[str, Any]
) -> None:
    if base is None or out is None:
        raise InputError("to learn from clips, give --from shipped, and --out for the new bundle's folder")
    given = {name for name, value in options.items() if value not in (None, False)} - {
        "data",
        "cache",
        "seed",
    }
    flags = [each.opts[0] for each in command.params if each.name in given]
    if flags:
        raise InputError(f"clips teach alarms and no labels, so leave out {', '.join(flags)}")
    with needs_extra("train"):
        from radard.training.cache import open_cache
        from radard.training.teaching.job import describe_teaching, teach

        bundle = named_bundle(base)
        _check_writable(out, bundle.folder)
        report = teach(clips, bundle, out, open_cache(options["cache"]), options["seed"] or 0)
    wrote = f"\n\nWrote model {report['id']} to {out}. Install it in that room alone."
    click.echo(json.dumps(report) if as_json else describe_teaching(report) + wrote)


def _check_writable(out: Path, base_folder: Path | None) -> None:
    """Before training, not after it."""
    if base_folder and out.resolve() == base_folder.resolve():
        raise InputError(
            "--out is the bundle given to --from: keep that one, to compare with and to go back to"
        )
    nearest = next(folder for folder in (out, *out.resolve().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"cannot write the bundle to {out}: {error.strerror}") from error
