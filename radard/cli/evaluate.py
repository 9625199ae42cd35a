"""radard evaluate: score a model on data that it has not learnt from."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterator

import click

from radard.cli.corpus_options import corpus_options, named_bundle, take_corpus
from radard.cli.extras import needs_extra
from radard.errors import InputError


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
def command(
    model: str,
    against: str | None,
    alarms: bool,
    share: float | None,
    split: str,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a model's labels and alarms on DATA: labelled recordings, or folders of them."""
    scores_labels = options["data"] or options["scenes"]
    if not (scores_labels or alarms):
        raise InputError("name some labelled recordings, or give --scenes or --alarms")
    if share and not alarms:
        raise InputError("--share goes with --alarms")
    if plot and not scores_labels:
        raise InputError("--plot draws labels, so it needs recordings or --scenes")
    with needs_extra("sim"):
        from radard.training.evaluation import evaluate_alarms, evaluate_labels
        from radard.training.report import draw_confusion

        bundles = [named_bundle(name) for name in (model, against) if name is not None]
        corpus = take_corpus(options)
        scores = evaluate_labels(corpus, split, bundles)
        alarm_reports = evaluate_alarms(corpus, split, bundles, (share or 1.0) if alarms else None)
    report = {"id": bundles[0].id, "scores": scores, "alarms": alarm_reports}
    click.echo(json.dumps(report) if as_json else "\n\n".join(_paragraphs(report)))
    if plot:
        draw_confusion(next(iter(scores.values())), plot)


def _paragraphs(report: dict[str, Any]) -> Iterator[str]:
    from radard.training.alarms import describe_alarms
    from radard.training.report import describe

    if report["scores"]:
        yield describe(report["scores"])
    for alarms in report["alarms"].values():
        yield describe_alarms(alarms)
        if "before" in alarms:
            yield f"The old model. {describe_alarms(alarms['before'])}"
