"""Teaches the compact backbone and the head together.

A batch is made of runs of consecutive maps, so that one pass of a map serves several windows.
"""

from __future__ import annotations

import math
import re
from typing import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from radard.evaluation.sequences import UNLABELLED, window_labels
from radard.training.device import DEVICE, fast_precision, on_device
from radard.training.map_cache import MapCache
from radard.training.muon import Muon
from radard.training.network import Network
from radard.training.pose import pose_loss, pose_targets
from radard.training.runs import draw_runs
from radard.training.settings import Settings

WINDOWS_PER_RUN = 4  # each a quarter of a window after the last: closer ones teach the head little more
OUT_OF_VIEW_APPEAL = 0.3
MAP_LOSS_WEIGHT, POSE_LOSS_WEIGHT = 0.3, 0.5
LABEL_SMOOTHING = 0.02
WEIGHT_DECAY = 0.1
WARM_UP = 0.04


class _Runs:
    """Every run that some sequences hold. Those with rare labels are drawn more often."""

    def __init__(self, cached: MapCache, settings: Settings) -> None:
        self.cached, self.settings = cached, settings
        offsets = _spacing_maps(settings) * np.arange(WINDOWS_PER_RUN)
        self.run_maps = int(offsets[-1]) + settings.window_maps
        places, labels, appeals = [], [], []
        for index, sequence in enumerate(cached.sequences):
            starts = np.arange(max(len(sequence) - self.run_maps, 0) + 1)
            windows = window_labels(sequence.labels, settings.window_maps, settings.map_period_s)
            places.append(np.stack([np.full_like(starts, index), starts], 1))
            labels.append(_padded(windows, len(starts) + offsets[-1])[starts[:, None] + offsets])
            appeal = np.where(sequence.in_view, 1, OUT_OF_VIEW_APPEAL)
            appeals.append(appeal[starts + settings.window_maps - 1])
        self.places, self.labels = np.concatenate(places), np.concatenate(labels)
        self.window_count = len(cached.labels) // _spacing_maps(settings)
        # Drawing evens out half of the imbalance, in logarithms, and the loss's weights the rest.
        rarity = np.append(np.maximum(self._label_counts(), 1) ** -0.5, 0)
        appeal = rarity[self.labels].mean(1) * np.concatenate(appeals)
        self.chances = appeal / appeal.sum()

    def label_shares(self) -> np.ndarray:
        return self._label_counts(np.broadcast_to(self.chances[:, None], self.labels.shape))

    def _label_counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        labelled = self.labels != UNLABELLED
        chosen = None if weights is None else weights[labelled]
        return np.bincount(self.labels[labelled], chosen, len(self.settings.labels))

    def draw(self, runs: np.ndarray, rng: np.random.Generator) -> tuple[Tensor, ...]:
        """Their augmented maps, those maps' labels and poses, and their windows' labels."""
        sequences, starts = self.places[runs].T
        maps, labels, poses = draw_runs(self.cached, sequences, starts, self.run_maps, rng)
        timing = self.settings.window_maps, self.settings.map_period_s, _spacing_maps(self.settings)
        return maps, *map(
            on_device, (labels, poses, np.stack([window_labels(run, *timing) for run in labels]))
        )


def _spacing_maps(settings: Settings) -> int:
    return max(settings.window_maps // WINDOWS_PER_RUN, 1)


def _padded(labels: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([labels, np.full(length - len(labels), UNLABELLED, np.int64)])


class EndToEndSet:
    """Each group of sequences, such as recordings or rehearsed scenes, fills an equal part of a batch."""

    def __init__(self, groups: Sequence[MapCache], settings: Settings) -> None:
        self._settings = settings
        self._groups = [_Runs(cached, settings) for cached in groups]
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
                (hidden if weights.ndim == 2 and not re.search("classif|pose", name) else others).append(
                    weights
                )
        return [Muon(hidden, WEIGHT_DECAY), torch.optim.Adam(others, fused=True)]

    def learning_rate(self, progress: float) -> float:
        return self._settings.learning_rate * warm_up_and_decay(progress)

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        shape = (self.steps_per_epoch, self._runs_per_group)
        drawn = [rng.choice(len(runs.chances), shape, p=runs.chances) for runs in self._groups]
        for step in range(self.steps_per_epoch):
            batch = [runs.draw(chosen[step], rng) for runs, chosen in zip(self._groups, drawn)]
            yield self._loss_of(network, *(torch.cat(part) for part in zip(*batch)))

    def _loss_of(
        self, network: Network, maps: Tensor, map_labels: Tensor, poses: Tensor, labels: Tensor
    ) -> Tensor:
        spacing, poses = _spacing_maps(self._settings), pose_targets(poses)
        with fast_precision():
            features = network.backbone(maps.flatten(0, 1))
            states = network.head.states_of(
                network.windows_of(features.unflatten(0, maps.shape[:2]), spacing)
            )
            logits, map_logits = network.head.logits_of(states), network.map_classifier(features)
            map_poses, window_poses = network.map_pose(features), network.window_pose(states).transpose(0, 1)
        of_pose = pose_loss(map_poses, poses) + pose_loss(window_poses, network.windows_of(poses, spacing))
        return (
            self._loss(logits, labels)
            + MAP_LOSS_WEIGHT * self._loss(map_logits, map_labels)
            + POSE_LOSS_WEIGHT * of_pose
        )


def warm_up_and_decay(progress: float) -> float:
    return min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


def balanced_loss(label_shares: np.ndarray) -> Callable[[Tensor, Tensor], Tensor]:
    # The floor keeps a label with a handful of windows from swamping the rest.
    weights = torch.from_numpy(1 / np.maximum(label_shares / label_shares.max(), 0.05)).float().to(DEVICE)

    def loss(logits: Tensor, labels: Tensor) -> Tensor:
        total = cross_entropy(
            logits.float(),
            labels.flatten(),
            weights,
            ignore_index=UNLABELLED,
            reduction="sum",
            label_smoothing=LABEL_SMOOTHING,
        )
        # No weight is under 1, and a change of tempo can leave a tiny batch without any label.
        return total / (weights[labels] * (labels != UNLABELLED)).sum().clamp(min=1)

    return loss
