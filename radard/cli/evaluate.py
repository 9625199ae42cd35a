"""radard evaluate: score a model on data that it has not learnt from."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator, Sequence

import click

from radard.cli.corpus_options import clips_and_labelled, corpus_options, named_bundle, take_corpus
from radard.cli.extras import needs_extra
from radard.common.errors import InputError

if TYPE_CHECKING:
    from radard.model.bundle import Bundle


@click.command()
@corpus_options
@click.option("--model", metavar="BUNDLE", default="shipped", show_default=True, help="The bundle to score.")
@click.option("--against", metavar="BUNDLE", help="An older bundle, or 'shipped', to compare with.")
@click.option("--alarms", is_flag=True, help="Score alarms on the suite of simulated visits.")
@click.option("--share", type=click.FloatRange(0.001, 1), help="Run only this part of that suite.")
@click.option(
    "--split",
    type=click.Choice(["validation", "test"]),
    default="test",
    show_default=True,
    help="Whose scenes to simulate. Choose between models on validation.",
)
@click.option("--plot", type=Path, help="Draw the confusion matrix into this PNG.")
@click.option("--windows", type=Path, help="Write each window's true and predicted label into this CSV.")
def command(
    model: str,
    against: str | None,
    alarms: bool,
    share: float | None,
    split: str,
    plot: Path | None,
    windows: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a model's labels and alarms on DATA: labelled recordings, or folders of them.

    For a room's clips, tell what --config and --model would have done to its real and false alarms.
    """
    clips, options["data"] = clips_and_labelled(options["data"])
    scores_labels = options["data"] or options["scenes"]
    if not (clips or scores_labels or alarms):
        raise InputError("name some labelled recordings or clips, or give --scenes or --alarms")
    if share and not alarms:
        raise InputError("--share goes with --alarms")
    for option, path in (("--plot", plot), ("--windows", windows)):
        if path and not scores_labels:
            raise InputError(f"{option} shows labels, so it needs recordings or --scenes")
        if path and (path.is_dir() or not path.parent.is_dir()):  # found now, and not after an hour's work
            raise InputError(f"{option} {path}: name a file in a folder that exists")
    bundles = [named_bundle(name) for name in (model, against) if name is not None]
    report: dict[str, Any] = {"id": bundles[0].id, "scores": {}, "alarms": {}}
    if clips:
        report["clips"] = _review(clips, options["config"], [*bundles, named_bundle("shipped")])
    if scores_labels or alarms:
        with needs_extra("sim"):
            from radard.training.evaluate_job import evaluate_alarms, evaluate_labels

            corpus = take_corpus(options)
            report["scores"] = evaluate_labels(corpus, split, bundles, windows)
            report["alarms"] = evaluate_alarms(corpus, split, bundles, (share or 1.0) if alarms else None)
    click.echo(json.dumps(report) if as_json else "\n\n".join(_paragraphs(report)))
    if plot:
        from radard.evaluation.report import draw_confusion

        draw_confusion(next(iter(report["scores"].values())), plot)


def _review(clips: Sequence[Path], config_path: Path | None, bundles: Sequence[Bundle]) -> dict[str, Any]:
    from radard.common.progress import with_progress
    from radard.config import load_config
    from radard.service.clips.review import review_clips

    config = load_config(config_path) if config_path else None
    return review_clips(with_progress(clips, "Replaying clips"), config, bundles)


def _paragraphs(report: dict[str, Any]) -> Iterator[str]:
    from radard.service.clips.review import describe_clips

    if "clips" in report:
        yield describe_clips(report["clips"])
    if report["scores"]:
        from radard.evaluation.report import describe

        yield describe(report["scores"])
    for alarms in report["alarms"].values():
        from radard.evaluation.alarms import describe_alarms  # it needs the simulator, and clips don't

        yield describe_alarms(alarms)
        if "before" in alarms:
            yield f"The old model. {describe_alarms(alarms['before'])}"
