"""`make model-figures`: the shipped model's labels on test scenes."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.figures import ROOT, against, record
from radard.model.bundle import load_bundle
from radard.training.cache import open_cache
from radard.training.report import draw_confusion, percent
from radard.training.scores import bundle_outcomes, score
from radard.training.simulated import simulated_takes

SCENES, FEWEST_PEOPLE = 200, 5


def main():
    bundle = load_bundle()
    takes = simulated_takes(SCENES, "test", Path(sys.argv[1]), bundle.manifest.map_period_s, open_cache(None))
    outcomes = bundle_outcomes(bundle, takes)
    captured = outcomes.where(outcomes.captured)
    common = [
        label
        for label in set(captured.truth)
        if len(set(captured.person[captured.truth == label])) >= FEWEST_PEOPLE
    ]
    every, real = score(outcomes), score(captured.where(np.isin(captured.truth, common)))
    worst = min(each["recall"] for each in real["labels"].values())

    def balanced(scored, target):
        text = f"{percent(scored, 'balanced_accuracy')} of {scored['windows']:,} windows"
        return against(text, f"{target:.0%}", scored["balanced_accuracy"] >= target)

    def recall(label, scored):
        found = scored["labels"].get(label)
        return f"{found['recall']:.1%} of {found['windows']:,}" if found else "too few"

    figures = {
        "Model": f"`{bundle.id}`, on {SCENES} scenes",
        "Balanced accuracy, all motion": balanced(every, 0.95),
        "The same with the body in view": percent(
            score(outcomes.where(outcomes.in_view)), "balanced_accuracy"
        ),
        "Captured motion, of labels in five scenes or more": balanced(real, 0.9),
        "The worst of those labels": against(f"{worst:.1%}", "75%", worst >= 0.75),
        "`LYD` taken for `GTU`, or the reverse": percent(every, "lyd_gtu_confusion"),
        **{
            f"`{label}`: all; captured": f"{recall(label, every)}; {recall(label, real)}"
            for label in every["labels"]
        },
    }
    record("model", figures)
    draw_confusion({**every, "simulated": True}, ROOT / "models/confusion.png")


if __name__ == "__main__":
    main()
