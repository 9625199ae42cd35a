"""The study's protocol: a model for each choice of five people, tested on one that it never saw."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from radard.common.progress import note
from radard.evaluation.scores import Outcomes, balanced_accuracy_of, joined, score
from radard.evaluation.sequences import TrainingSequence
from radard.training.cache import digest, digest_of_code, digest_of_sequences, load_arrays, save_arrays
from radard.training.settings import Settings
from radard.training.splits import Parts
from radard.training.trainer import Trainer


def run_protocol(
    trainer: Trainer, settings: Settings, sequences: Sequence[TrainingSequence], splits: Sequence[Parts]
) -> dict[str, Any]:
    """The score of all splits' test windows together, and each split's accuracy."""
    outcomes, runs = [], []
    for number, (training, validation, test) in enumerate(splits, 1):
        note(f"Split {number}/{len(splits)}: validating on {validation}, testing on {test}")
        parts = [
            [sequence for sequence in sequences if sequence.person in people]
            for people in (training, [validation], [test])
        ]
        outcomes.append(_test_outcomes(trainer, settings, parts))
        accuracy = balanced_accuracy_of(outcomes[-1])
        runs.append(
            {"training": training, "validation": validation, "test": test, "balanced_accuracy": accuracy}
        )
    mean = float(np.mean([balanced_accuracy_of(each) for each in outcomes]))
    return {**score(joined(outcomes)), "mean_of_splits": mean, "splits": runs}


def _test_outcomes(
    trainer: Trainer, settings: Settings, parts: Sequence[Sequence[TrainingSequence]]
) -> Outcomes:
    """Cached, so that a stopped protocol goes on where it was."""
    training, validation, test = parts
    name = digest(settings, [digest_of_sequences(part) for part in parts], digest_of_code("training"))
    path = trainer.cache / f"{name}.npz"
    if not path.exists():
        trained = trainer.train(settings, [training], validation)
        save_arrays(path, trainer.outcomes(trained, test).arrays())
        trained.delete_checkpoints()
    return Outcomes(**load_arrays(path))
