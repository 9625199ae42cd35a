"""Teaches the memory, on what the finished backbone and head make of whole takes."""

from __future__ import annotations

import math
from typing import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from radard.labels import LABELS
from radard.training.augment import draw_take
from radard.training.device import DEVICE, FAST_FLOAT, fast_precision
from radard.training.end_to_end import balanced_loss, warm_up_and_decay
from radard.training.network import Network
from radard.training.progress import with_progress
from radard.training.settings import Settings
from radard.training.takes import UNLABELLED, Take, window_labels

EPOCHS = 6
DISGUISES = 3  # of each take, or one for each epoch of a shorter training
RUNS_PER_STEP = 24
LEARNING_RATE_SHARE = 0.6
WEIGHT_DECAY = 0.1
Told = tuple[Tensor, Tensor]  # a take's (windows, inputs) and (windows,) labels


class MemoryCourse:
    """Takes are joined in random order, so the memory also learns that the past can mislead."""

    def __init__(self, network: Network, groups: Sequence[Sequence[Take]], settings: Settings) -> None:
        self._settings = settings
        rng = np.random.default_rng(settings.seed)
        network.eval()
        self._groups = [
            [
                _told(network, settings, take, rng)
                for take in with_progress(
                    list(takes) * min(DISGUISES, settings.epochs), "Reading whole takes"
                )
                if len(take) >= settings.window_maps
            ]
            for takes in groups
        ]
        labels = [torch.cat([labels for _, labels in group]) for group in self._groups]
        self._runs_per_group = RUNS_PER_STEP // len(groups)
        self.steps_per_epoch = math.ceil(sum(map(len, labels)) / (settings.memory_windows * RUNS_PER_STEP))
        shares = sum(each[each != UNLABELLED].bincount(minlength=len(LABELS)) / len(each) for each in labels)
        self._loss = balanced_loss(np.asarray(shares))

    def optimizers(self, network: Network) -> list[torch.optim.Optimizer]:
        assert network.memory
        return [torch.optim.AdamW(network.memory.parameters(), weight_decay=WEIGHT_DECAY, fused=True)]

    def learning_rate(self, progress: float) -> float:
        return LEARNING_RATE_SHARE * self._settings.learning_rate * warm_up_and_decay(progress)

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        assert network.memory
        streams = [
            [torch.cat(part) for part in zip(*(group[index] for index in rng.permutation(len(group))))]
            for group in self._groups
        ]
        span = np.arange(self._settings.memory_windows)[:, None]
        for _ in range(self.steps_per_epoch):
            runs = []
            for steps, labels in streams:
                rows = (span + rng.integers(len(labels), size=self._runs_per_group)) % len(labels)
                runs.append((steps[rows], labels[rows]))
            steps, labels = (torch.cat(part, 1).to(DEVICE) for part in zip(*runs))
            with fast_precision():
                logits = network.memory(steps.float())
            yield self._loss(logits.flatten(0, 1), labels)


@torch.no_grad()
def _told(network: Network, settings: Settings, take: Take, rng: np.random.Generator) -> Told:
    features, labels = [], []
    for maps, map_labels in draw_take(take, rng):
        with fast_precision():
            features.append(network.backbone(maps.to(DEVICE, FAST_FLOAT)))
        labels.append(map_labels)
    with fast_precision():
        steps = network.memory_steps(torch.cat(features), settings.stride_maps)
    windows = window_labels(np.concatenate(labels), settings.window_maps, settings.map_period_s)
    return steps.half().cpu(), torch.from_numpy(windows[:: settings.stride_maps])
