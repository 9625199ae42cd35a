"""Teaches the head as the study does: cached features, Adam, and 30% more windows by reflection."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from radard.evaluation.sequences import BACKWARDS, UNLABELLED, TrainingSequence, window_labels
from radard.training.device import DEVICE, fast_precision
from radard.training.network import Network
from radard.training.settings import Settings

REFLECTED_SHARE = 0.3


@dataclass(frozen=True)
class Window:
    sequence: TrainingSequence
    start: int
    label: int
    backwards: bool

    def read(self, window_maps: int) -> np.ndarray:
        features = self.sequence.read(self.start, window_maps)
        return features[::-1] if self.backwards else features


def windows_of(
    sequences: Sequence[TrainingSequence], settings: Settings, backwards: bool = False
) -> list[Window]:
    """Every labelled window. Played backwards, sitting down is standing up, and is labelled so."""
    windows = []
    for sequence in sequences:
        order = slice(None, None, -1 if backwards else 1)
        map_labels = BACKWARDS[sequence.labels] if backwards else sequence.labels
        labels = window_labels(map_labels[order], settings.window_maps, settings.map_period_s)[order]
        starts = range(0, len(labels), settings.stride_maps)
        windows += [
            Window(sequence, at, int(labels[at]), backwards) for at in starts if labels[at] != UNLABELLED
        ]
    return windows


class StudySet:
    """`reflected` holds the features of the same sequences with their speeds reversed, or nothing."""

    def __init__(
        self, sequences: Sequence[TrainingSequence], reflected: Sequence[TrainingSequence], settings: Settings
    ) -> None:
        self._settings = settings
        self.windows = windows_of(sequences, settings)
        reflections = windows_of(reflected, settings, backwards=settings.reflection == "time")
        chosen = np.random.default_rng(settings.seed).permutation(len(reflections))
        self.windows += [reflections[index] for index in chosen[: round(REFLECTED_SHARE * len(self.windows))]]
        self.steps_per_epoch = math.ceil(len(self.windows) / settings.batch_size)

    def optimizers(self, network: Network) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(network.head.parameters(), fused=True)]

    def learning_rate(self, progress: float) -> float:
        return self._settings.learning_rate

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        # The study has as many windows of each activity. Weights do the same, and waste none.
        counts = np.bincount([window.label for window in self.windows], minlength=len(self._settings.labels))
        weights = torch.tensor(1 / np.maximum(counts, 1), dtype=torch.float32, device=DEVICE)
        for indices in np.array_split(rng.permutation(len(self.windows)), self.steps_per_epoch):
            batch = [self.windows[index] for index in indices]
            features = np.stack([window.read(self._settings.window_maps) for window in batch])
            labels = torch.tensor([window.label for window in batch], device=DEVICE)
            with fast_precision():
                logits = network.head(torch.from_numpy(features).to(DEVICE, torch.float32))
            yield cross_entropy(logits.float(), labels, weights)
