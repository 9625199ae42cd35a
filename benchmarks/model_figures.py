"""`make model-figures`: the shipped model's labels on test scenes."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.figures import ROOT, against, record
from radard.evaluation.report import draw_confusion, percent
from radard.evaluation.scores import bundle_outcomes, score
from radard.model.bundle import load_bundle
from radard.recordings.labels import LABELS
from radard.training.cache import open_cache
from radard.training.simulated import simulated_sequences

SCENES, FEWEST_PEOPLE = 200, 5


def main():
    bundle = load_bundle()
    sequences = simulated_sequences(
        SCENES, "test", Path(sys.argv[1]), bundle.manifest.map_period_s, open_cache(None)
    )
    outcomes = bundle_outcomes(bundle, sequences)
    captured = outcomes.where(outcomes.captured)
    performers = {label: len(set(captured.performer[captured.truth == label])) for label in LABELS}
    common = [label for label in LABELS if performers[label] >= FEWEST_PEOPLE]
    every, real = score(outcomes), score(captured)
    shown = score(captured.where(np.isin(captured.truth, common)))
    worst = min(each["recall"] for each in shown["labels"].values())

    def balanced(scored, target):
        text = f"{percent(scored, 'balanced_accuracy')} of {scored['windows']:,} windows"
        return against(text, f"{target:.0%}", scored["balanced_accuracy"] >= target)

    def recall(label, scored):
        found = scored["labels"].get(label)
        return f"{found['recall']:.1%} of {found['windows']:,}" if found else "none"

    figures = {
        "Model": f"`{bundle.id}`, on {SCENES} scenes",
        "Balanced accuracy, all motion": balanced(every, 0.95),
        "The same with the body in view": percent(
            score(outcomes.where(outcomes.in_view)), "balanced_accuracy"
        ),
        f"Captured motion, of labels that five performers show: {', '.join(common)}": balanced(shown, 0.9),
        "The worst of those labels": against(f"{worst:.1%}", "75%", worst >= 0.75),
        "Captured motion, of all its labels": percent(real, "balanced_accuracy"),
        "`LYD` taken for `GTU`, or the reverse": percent(every, "lyd_gtu_confusion"),
        **{
            f"`{label}`: all; captured; performers": f"{recall(label, every)}; {recall(label, real)}; "
            f"{performers[label]}"
            for label in every["labels"]
        },
    }
    record("model", figures)
    draw_confusion({**every, "simulated": True}, ROOT / "models/confusion.png")


if __name__ == "__main__":
    main()
