"""`make held-out-figures`: the shipped labels on sources of capture that they were never trained on."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.figures import against, record
from radard.evaluation.report import percent
from radard.evaluation.scores import bundle_outcomes, score
from radard.model.bundle import load_bundle
from radard.training.cache import open_cache
from radard.training.simulated import simulated_sequences

SCENES = {"test_sources": 160, "validation_source": 80}
FEWEST_WINDOWS, TARGET = 30, 0.85
TARGETED = ("SIT", "STAND", "REST")


def score_of(bundle, set_name, motion, cache):
    """Of the captured windows, and of the labels that have enough of those."""
    sequences = simulated_sequences(SCENES[set_name], set_name, motion, bundle.manifest.map_period_s, cache)
    outcomes = bundle_outcomes(bundle, sequences)
    outcomes = outcomes.where(outcomes.captured)
    labels, windows = np.unique(outcomes.truth, return_counts=True)
    return score(outcomes.where(np.isin(outcomes.truth, labels[windows >= FEWEST_WINDOWS])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motion", type=Path)
    parser.add_argument("--cache", type=Path)
    options, bundle = parser.parse_args(), load_bundle()
    tested, chosen_on = (score_of(bundle, name, options.motion, open_cache(options.cache)) for name in SCENES)
    figures = {
        "Model": f"`{bundle.id}`, on {SCENES['test_sources']} scenes",
        "Balanced accuracy on ACCAD and NW-UCLA": against(
            percent(tested, "balanced_accuracy"), f"{TARGET:.0%}", tested["balanced_accuracy"] >= TARGET
        ),
        "Balanced accuracy on UI-PRMD": percent(chosen_on, "balanced_accuracy"),
    }
    for label, found in tested["labels"].items():
        text, is_met = f"{found['recall']:.1%}", found["recall"] >= TARGET
        figures[f"`{label}`, of {found['windows']:,}"] = (
            against(text, f"{TARGET:.0%}", is_met) if label in TARGETED else text
        )
    record("held_out", figures)


if __name__ == "__main__":
    main()
