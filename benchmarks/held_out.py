"""`make held-out-figures`: the recipe again without two whole sources of capture, scored on those alone."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.figures import record
from benchmarks.model_figures import SCENES
from radard.evaluation.report import percent
from radard.evaluation.scores import bundle_outcomes, score
from radard.model.bundle import load_bundle
from radard.training.cache import open_cache
from radard.training.corpus import Corpus
from radard.training.job import train_bundle
from radard.training.simulated import simulated_sequences

SOURCES = ("uiprmd", "accad")  # how their performers' names begin. 0.1.0's bundle saw neither.
FEWEST_WINDOWS = 30


def is_held_out(performers):
    return np.any([np.char.startswith(performers, source) for source in SOURCES], axis=0)


class WithoutSources(Corpus):
    def simulated(self, count, split, map_period_s):
        return [
            piece
            for sequence in super().simulated(count, split, map_period_s)
            for piece in sequence.cut_before(np.flatnonzero(np.diff(is_held_out(sequence.performers))) + 1)
            if not is_held_out(piece.performers).any()
        ]


def figures_of(bundles, motion):
    sequences = simulated_sequences(
        SCENES, "test", motion, bundles[0].manifest.map_period_s, open_cache(None)
    )
    outcomes = [bundle_outcomes(bundle, sequences) for bundle in bundles]
    truth, chosen = outcomes[0].truth, is_held_out(outcomes[0].performer)
    chosen &= np.isin(truth, [each for each in set(truth) if (truth[chosen] == each).sum() >= FEWEST_WINDOWS])
    scores = [score(each.where(chosen)) for each in outcomes]
    return {
        "Models: without the sources; shipped": "; ".join(f"`{bundle.id}`" for bundle in bundles),
        "Balanced accuracy": "; ".join(percent(each, "balanced_accuracy") for each in scores),
        **{
            f"`{label}`, of {found['windows']}": "; ".join(
                f"{each['labels'][label]['recall']:.1%}" for each in scores
            )
            for label, found in scores[0]["labels"].items()
        },
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in {"from": Path, "motion": Path, "out": Path, "scenes": int}.items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    for name, kind in {"epochs": int, "batch-size": int, "learning-rate": float, "dropout": float}.items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    parser.add_argument("--seed", type=int, required=True)
    chosen = vars(parser.parse_args())
    base, motion, out, scenes = (chosen.pop(name) for name in ("from", "motion", "out", "scenes"))
    train_bundle(WithoutSources((), scenes, motion, open_cache(None)), chosen, out, load_bundle(base))
    record("held_out", figures_of([load_bundle(out), load_bundle()], motion))


if __name__ == "__main__":
    main()
