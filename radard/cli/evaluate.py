"""radard evaluate: score a model on data that it has not learnt from."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from radard.cli.corpus_options import corpus_options, take_corpus
from radard.cli.extras import needs_extra


@click.command()
@corpus_options
@click.option("--model", type=Path, help="The bundle to score.  [default: the shipped one]")
@click.option(
    "--against", metavar="BUNDLE", help="An older bundle to compare with; 'shipped' is radard's own."
)
@click.option(
    "--split",
    type=click.Choice(["validation", "test"]),
    default="test",
    show_default=True,
    help="Whose scenes to simulate. Choose between models on validation.",
)
@click.option("--plot", type=Path, help="Draw the confusion matrix into this PNG.")
def command(
    model: Path | None, against: str | None, split: str, plot: Path | None, as_json: bool, **options: Any
) -> None:
    """Score a model on DATA: labelled recordings, or folders of them."""
    with needs_extra("sim"):
        from radard.model.bundle import load_bundle
        from radard.training.evaluation import evaluate_labels
        from radard.training.report import describe, draw_confusion

        bundle = load_bundle(model)
        before = load_bundle(None if against == "shipped" else against) if against else None
        scores = evaluate_labels(take_corpus(options), split, bundle, before)
    click.echo(json.dumps({"id": bundle.id, "scores": scores}) if as_json else describe(scores))
    if plot:
        draw_confusion(next(iter(scores.values())), plot)
