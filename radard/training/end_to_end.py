"""Teaches the compact backbone and the head together.

A batch is made of runs of consecutive maps, so that one pass of a map serves several windows.
"""

from __future__ import annotations

import math
from typing import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from radard.labels import LABELS
from radard.training.augment import draw_run
from radard.training.device import DEVICE, FAST_FLOAT, fast_precision
from radard.training.network import Network
from radard.training.settings import Settings
from radard.training.takes import UNLABELLED, Take, window_labels

WINDOWS_PER_RUN = 8
MAP_LOSS_WEIGHT = 0.3
LABEL_SMOOTHING = 0.02
WEIGHT_DECAY = 0.1
WARM_UP = 0.04


class _Runs:
    """Every run that some takes hold. Those with rare labels are drawn more often."""

    def __init__(self, takes: Sequence[Take], settings: Settings) -> None:
        self.settings = settings
        self.takes = [take for take in takes if len(take) >= settings.window_maps]
        offsets = settings.stride_maps * np.arange(WINDOWS_PER_RUN)
        self.run_maps = int(offsets[-1]) + settings.window_maps
        places, labels = [], []
        for index, take in enumerate(self.takes):
            starts = np.arange(max(len(take) - self.run_maps, 0) + 1)
            windows = window_labels(take.labels, settings.window_maps, settings.map_period_s)
            places.append(np.stack([np.full_like(starts, index), starts], 1))
            labels.append(_padded(windows, len(starts) + offsets[-1])[starts[:, None] + offsets])
        self.places, self.labels = np.concatenate(places), np.concatenate(labels)
        self.window_count = sum(len(take) for take in self.takes) // settings.stride_maps
        # Drawing evens out half of the imbalance, in logarithms, and the loss's weights the rest.
        rarity = np.append(np.maximum(_label_counts(self.labels), 1) ** -0.5, 0)
        appeal = rarity[self.labels].mean(1)
        self.chances = appeal / appeal.sum()

    def label_shares(self) -> np.ndarray:
        return _label_counts(self.labels, np.broadcast_to(self.chances[:, None], self.labels.shape))

    def draw(self, run: int, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Its augmented maps, their labels and its windows' labels."""
        index, start = self.places[run]
        maps, labels = draw_run(self.takes[index], start, self.run_maps, rng)
        windows = window_labels(labels, self.settings.window_maps, self.settings.map_period_s)
        return (
            maps.to(FAST_FLOAT),
            torch.from_numpy(labels),
            torch.from_numpy(windows[:: self.settings.stride_maps]),
        )


def _padded(labels: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([labels, np.full(length - len(labels), UNLABELLED, np.int64)])


def _label_counts(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    labelled = labels != UNLABELLED
    return np.bincount(labels[labelled], None if weights is None else weights[labelled], len(LABELS))


class EndToEndCourse:
    """Each group of takes, such as recordings and rehearsed scenes, fills an equal part of every batch."""

    def __init__(self, groups: Sequence[Sequence[Take]], settings: Settings) -> None:
        self._settings = settings
        self._groups = [_Runs(takes, settings) for takes in groups]
        self._runs_per_group = max(1, settings.batch_size // WINDOWS_PER_RUN // len(groups))
        self.steps_per_epoch = math.ceil(
            sum(runs.window_count for runs in self._groups) / settings.batch_size
        )
        shares = sum(runs.label_shares() for runs in self._groups)
        # The floor keeps a label with a handful of windows from swamping the rest.
        weights = 1 / np.maximum(shares / np.max(shares), 0.05)
        self._label_weights = torch.tensor(weights, dtype=torch.float32, device=DEVICE)

    def optimizers(self, network: Network) -> list[torch.optim.Optimizer]:
        """Muon for the hidden matrices: it needs about a third of Adam's steps here."""
        hidden: list[Tensor] = []
        others: list[Tensor] = []
        for name, weights in network.named_parameters():
            (hidden if weights.ndim == 2 and "classif" not in name else others).append(weights)
        return [
            torch.optim.Muon(hidden, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.Adam(others, fused=True),
        ]

    def learning_rate(self, progress: float) -> float:
        return self._settings.learning_rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        shape = (self.steps_per_epoch, self._runs_per_group)
        drawn = [rng.choice(len(runs.chances), shape, p=runs.chances) for runs in self._groups]
        for step in range(self.steps_per_epoch):
            batch = [runs.draw(run, rng) for runs, chosen in zip(self._groups, drawn) for run in chosen[step]]
            maps, map_labels, labels = (torch.stack(part).to(DEVICE) for part in zip(*batch))
            with fast_precision():
                features = network.backbone(maps.flatten(0, 1))
                logits = network.window_logits(
                    features.unflatten(0, maps.shape[:2]), self._settings.stride_maps
                )
                map_logits = network.map_classifier(features)
            yield self._loss(logits, labels) + MAP_LOSS_WEIGHT * self._loss(map_logits, map_labels)

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        if (labels == UNLABELLED).all():  # a change of tempo can leave a tiny batch so
            return 0 * logits.float().sum()
        return cross_entropy(
            logits.float(),
            labels.flatten(),
            self._label_weights,
            ignore_index=UNLABELLED,
            label_smoothing=LABEL_SMOOTHING,
        )
