"""What `radard evaluate` does for labels: score bundles on takes that none of them has learnt from."""

from __future__ import annotations

from typing import Any

from radard.errors import InputError
from radard.model.bundle import Bundle
from radard.training.corpus import Corpus
from radard.training.progress import note
from radard.training.scores import bundle_outcomes, score_in_parts
from radard.training.splits import unseen_by
from radard.training.takes import Take


def evaluate_labels(corpus: Corpus, split: str, bundle: Bundle, before: Bundle | None) -> dict[str, Any]:
    """Scores by kind of data. Each holds the score of `before` too, where that is given."""
    bundles = [bundle, before] if before else [bundle]
    scores = {}
    if corpus.recordings:
        new, *old = (
            score_in_parts(bundle_outcomes(each, _unseen(corpus, each, bundles))) for each in bundles
        )
        how = "all that the model has not learnt from"
        scores["recordings"] = {"simulated": corpus.recordings_are_simulated, "split": how, **new}
        scores["recordings"].update(zip(["before"], old))
    if corpus.scenes:
        new, *old = (
            score_in_parts(
                bundle_outcomes(each, corpus.simulated(corpus.scenes, split, each.manifest.map_period_s))
            )
            for each in bundles
        )
        scores["scenes"] = {"simulated": True, "split": f"{corpus.scenes} of the {split} split", **new}
        scores["scenes"].update(zip(["before"], old))
    return scores


def _unseen(corpus: Corpus, scored: Bundle, bundles: list[Bundle]) -> list[Take]:
    map_period_s = scored.manifest.map_period_s
    takes = unseen = corpus.recorded(map_period_s)
    for bundle in bundles:
        unseen = unseen_by(bundle.manifest.trained_on, unseen)
    left_out_s = (sum(map(len, takes)) - sum(map(len, unseen))) * map_period_s
    if left_out_s and not unseen:
        raise InputError("the model has learnt from all of these recordings: evaluate it on others")
    if left_out_s and scored is bundles[0]:
        note(f"Leaving out the {left_out_s / 60:.1f} minutes that were used in training")
    return unseen
