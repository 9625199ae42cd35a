"""Opens the classifier that a config asks for."""

from __future__ import annotations

from pathlib import Path

from radard.config.model import ModelConfig
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier


def open_classifier(model: ModelConfig, state_dir: Path) -> Classifier:
    return Classifier(load_bundle(model.path), model.backend, state_dir / "engines")
