"""Teaches the compact backbone and the head together.

A batch is made of runs of consecutive maps, so that one pass of a map serves several windows.
"""

from __future__ import annotations

import math
from typing import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from radard.labels import LABELS
from radard.training.augment import draw_run
from radard.training.device import DEVICE, FAST_FLOAT, fast_precision
from radard.training.muon import Muon
from radard.training.network import Network
from radard.training.settings import Settings
from radard.training.takes import UNLABELLED, Take, window_labels

WINDOWS_PER_RUN = 4  # each a quarter of a window after the last: closer ones teach the head little more
OUT_OF_VIEW_APPEAL = 0.3
MAP_LOSS_WEIGHT = 0.3
LABEL_SMOOTHING = 0.02
WEIGHT_DECAY = 0.1
WARM_UP = 0.04


class _Runs:
    """Every run that some takes hold. Those with rare labels are drawn more often."""

    def __init__(self, takes: Sequence[Take], settings: Settings) -> None:
        self.settings = settings
        self.takes = [take for take in takes if len(take) >= settings.window_maps]
        offsets = _spacing_maps(settings) * np.arange(WINDOWS_PER_RUN)
        self.run_maps = int(offsets[-1]) + settings.window_maps
        places, labels, in_view = [], [], []
        for index, take in enumerate(self.takes):
            starts = np.arange(max(len(take) - self.run_maps, 0) + 1)
            windows = window_labels(take.labels, settings.window_maps, settings.map_period_s)
            places.append(np.stack([np.full_like(starts, index), starts], 1))
            labels.append(_padded(windows, len(starts) + offsets[-1])[starts[:, None] + offsets])
            in_view.append(take.in_view[starts + settings.window_maps - 1])
        self.places, self.labels = np.concatenate(places), np.concatenate(labels)
        self.window_count = sum(len(take) for take in self.takes) // _spacing_maps(settings)
        # Drawing evens out half of the imbalance, in logarithms, and the loss's weights the rest.
        rarity = np.append(np.maximum(_label_counts(self.labels), 1) ** -0.5, 0)
        appeal = rarity[self.labels].mean(1) * np.where(np.concatenate(in_view), 1, OUT_OF_VIEW_APPEAL)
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
            torch.from_numpy(windows[:: _spacing_maps(self.settings)]),
        )


def _spacing_maps(settings: Settings) -> int:
    return max(settings.window_maps // WINDOWS_PER_RUN, 1)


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
        self._loss = balanced_loss(np.sum([runs.label_shares() for runs in self._groups], axis=0))

    def optimizers(self, network: Network) -> list[torch.optim.Optimizer]:
        """Muon for the hidden matrices: it needs about a third of Adam's steps here."""
        hidden: list[Tensor] = []
        others: list[Tensor] = []
        for name, weights in network.named_parameters():
            if not name.startswith("memory."):
                (hidden if weights.ndim == 2 and "classif" not in name else others).append(weights)
        return [Muon(hidden, WEIGHT_DECAY), torch.optim.Adam(others, fused=True)]

    def learning_rate(self, progress: float) -> float:
        return self._settings.learning_rate * warm_up_and_decay(progress)

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        shape = (self.steps_per_epoch, self._runs_per_group)
        drawn = [rng.choice(len(runs.chances), shape, p=runs.chances) for runs in self._groups]
        for step in range(self.steps_per_epoch):
            batch = [runs.draw(run, rng) for runs, chosen in zip(self._groups, drawn) for run in chosen[step]]
            maps, map_labels, labels = (torch.stack(part).to(DEVICE) for part in zip(*batch))
            with fast_precision():
                features = network.backbone(maps.flatten(0, 1))
                logits = network.window_logits(
                    features.unflatten(0, maps.shape[:2]), _spacing_maps(self._settings)
                )
                map_logits = network.map_classifier(features)
            yield self._loss(logits, labels) + MAP_LOSS_WEIGHT * self._loss(map_logits, map_labels)


def warm_up_and_decay(progress: float) -> float:
    return min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def balanced_loss(label_shares: np.ndarray) -> Callable[[Tensor, Tensor], Tensor]:
    # The floor keeps a label with a handful of windows from swamping the rest.
    weights = torch.from_numpy(1 / np.maximum(label_shares / label_shares.max(), 0.05)).float().to(DEVICE)

    def loss(logits: Tensor, labels: Tensor) -> Tensor:
        if (labels == UNLABELLED).all():  # a change of tempo can leave a tiny batch so
            return 0 * logits.float().sum()
        return cross_entropy(
            logits.float(),
            labels.flatten(),
            weights,
            ignore_index=UNLABELLED,
            label_smoothing=LABEL_SMOOTHING,
        )

    return loss
