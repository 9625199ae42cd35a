"""Finds the bundle, and opens the classifier, that a config asks for."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path

from radard.common.errors import InputError
from radard.config.model import ModelConfig
from radard.model.bundle import Bundle, load_bundle
from radard.model.classifier import Classifier
from radard.model.store import ModelStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    bundle: Bundle
    origin: str  # "model.path", "installed" or "shipped"
    problem: str | None = None  # why the installed bundle was passed over


def choose_bundle(model: ModelConfig, state_dir: Path) -> Choice:
    """An installed bundle that has gone bad gives way to the shipped one, so that the room stays watched."""
    if model.path is not None:
        return Choice(load_bundle(model.path), "model.path")
    try:
        history = ModelStore(state_dir).history()
        if history:
            return Choice(load_bundle(history[-1]).verified(), "installed")
    except InputError as error:
        return Choice(load_bundle(), "shipped", f"the installed model is not in use: {error}")
    return Choice(load_bundle(), "shipped")


def open_classifier(model: ModelConfig, state_dir: Path) -> Classifier:
    choice = choose_bundle(model, state_dir)
    classifier = Classifier(choice.bundle, model.backend, state_dir / "engines")
    if choice.problem:
        log.error("%s", choice.problem)
        classifier.model_problem = choice.problem
    return classifier
