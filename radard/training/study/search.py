"""Bayesian search over the study's ranges, kept in Optuna's storage."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Collection

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from sqlalchemy.exc import SQLAlchemyError

from radard.common.errors import InputError
from radard.common.progress import note
from radard.evaluation.scores import balanced_accuracy_of
from radard.training.cache import digest
from radard.training.settings import Settings
from radard.training.splits import Split
from radard.training.trainer import Trainer

RANGES: dict[str, BaseDistribution] = {
    "hidden_units": IntDistribution(501, 4998, step=3),
    "attention_dropout": FloatDistribution(0.0, 0.3),
    "dropout": FloatDistribution(0.1, 0.6),
    "batch_size": IntDistribution(8, 64),
    "gradient_clip": FloatDistribution(0.5, 5.0),
    "window_maps": IntDistribution(10, 20),
    # The study gives no range for these two. They span the values that it reports.
    "heads": IntDistribution(3, 4),
    "learning_rate": FloatDistribution(1e-5, 1e-3, log=True),
}


def best_settings(
    trainer: Trainer,
    settings: Settings,
    fixed: Collection[str],
    split: Split,
    trials: int,
    storage: str | None,
) -> Settings:
    """Goes on until the storage holds `trials` finished trials, from any machine, and gives the best."""
    ranges = {name: values for name, values in RANGES.items() if name not in fixed}
    study = _open_study(trainer, _study_name(settings, ranges, split), storage)
    # Machines that share a storage must not all draw the same trials.
    study.sampler = optuna.samplers.GPSampler(seed=None if storage else settings.seed + len(study.trials))
    while (finished := len(study.get_trials(states=[TrialState.COMPLETE]))) < trials:
        trial = study.ask(ranges)
        note(f"Trial {finished + 1}/{trials}: {trial.params}")
        trained = trainer.train(replace(settings, **trial.params), [split.training])
        accuracy = balanced_accuracy_of(trainer.outcomes(trained, split.held_out))
        study.tell(trial, accuracy)
        trained.delete_checkpoints()
        note(f"Trial {finished + 1}/{trials}: {accuracy:.1%}")
    note(f"Best of {finished} trials: {study.best_value:.1%} with {study.best_params}")
    return replace(settings, **study.best_params)


def _study_name(settings: Settings, searched: Collection[str], split: Split) -> str:
    """The same on every machine that has the same recordings and options."""
    constants = {name: value for name, value in asdict(settings).items() if name not in searched}
    data = [
        sorted((sequence.source, sequence.labels.tobytes()) for sequence in part)
        for part in (split.training, split.held_out)
    ]
    return f"{settings.backbone}-{digest(constants, data)}"


def _open_study(trainer: Trainer, name: str, storage: str | None) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    url = storage or f"sqlite:///{trainer.cache / 'search.db'}"
    try:
        return optuna.create_study(storage=url, study_name=name, direction="maximize", load_if_exists=True)
    except (SQLAlchemyError, ImportError, ValueError) as error:
        # Only the kind of error: its text may repeat the URL's password.
        raise InputError(
            f"cannot open --storage ({type(error).__name__}): it must be a database URL whose driver is "
            "installed, such as sqlite:///search.db or postgresql://user@host/database"
        ) from error
