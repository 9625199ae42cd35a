"""Teaches the memory, on what the finished backbone and head make of whole sequences."""

from __future__ import annotations

import math
from typing import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from radard.common.progress import with_progress
from radard.evaluation.sequences import UNLABELLED, window_labels
from radard.training.device import fast_precision, on_device
from radard.training.end_to_end import WINDOWS_PER_RUN, balanced_loss, warm_up_and_decay
from radard.training.map_cache import MapCache
from radard.training.network import Network
from radard.training.runs import draw_sequences
from radard.training.settings import Settings

FEWEST_EPOCHS = 6
AUGMENTATIONS = 3  # of each sequence, or one for each epoch of a shorter training
FEWEST_RUNS_PER_STEP = 24
LEARNING_RATE_SHARE = 0.6
WEIGHT_DECAY = 0.1


class MemorySet:
    """Sequences are joined in random order, so the memory also learns that the past can mislead."""

    def __init__(self, network: Network, groups: Sequence[MapCache], settings: Settings) -> None:
        self._settings = settings
        self.epochs = max(FEWEST_EPOCHS, settings.epochs // 2)
        rng = np.random.default_rng(settings.seed)
        network.eval()
        self._streams = []
        for cached in groups:
            rounds = with_progress(range(min(AUGMENTATIONS, settings.epochs)), "Reading whole sequences")
            told = [_told(network, settings, cached, rng) for _ in rounds]
            self._streams.append([torch.cat(part) for part in zip(*told)])
        labels = [labels for _, labels in self._streams]
        runs_per_step = max(FEWEST_RUNS_PER_STEP, settings.batch_size // WINDOWS_PER_RUN)
        self._runs_per_group = runs_per_step // len(groups)
        self.steps_per_epoch = math.ceil(sum(map(len, labels)) / (settings.memory_windows * runs_per_step))
        counts = (each[each != UNLABELLED].bincount(minlength=len(settings.labels)).cpu() for each in labels)
        self._loss = balanced_loss(np.sum([n.numpy() / len(each) for n, each in zip(counts, labels)], axis=0))

    def optimizers(self, network: Network) -> list[torch.optim.Optimizer]:
        assert network.memory
        return [torch.optim.AdamW(network.memory.parameters(), weight_decay=WEIGHT_DECAY, fused=True)]

    def learning_rate(self, progress: float) -> float:
        return LEARNING_RATE_SHARE * self._settings.learning_rate * warm_up_and_decay(progress)

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        assert network.memory
        span = np.arange(self._settings.memory_windows)[:, None]
        for _ in range(self.steps_per_epoch):
            runs = []
            for steps, labels in self._streams:
                rows = on_device((span + rng.integers(len(labels), size=self._runs_per_group)) % len(labels))
                runs.append((steps[rows], labels[rows]))
            steps, labels = (torch.cat(part, 1) for part in zip(*runs))
            with fast_precision():
                logits = network.memory(steps.float())
            yield self._loss(logits.flatten(0, 1), labels)


@torch.no_grad()
def _told(
    network: Network, settings: Settings, cached: MapCache, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """(windows, inputs) and (windows,) labels."""
    parts, labels = draw_sequences(cached, rng)
    features = []
    for maps in parts:
        with fast_precision():
            features.append(network.backbone(maps))
    # Played fast, a single short sequence may no longer fill a window.
    rows = np.resize(np.arange(len(labels)), max(len(labels), settings.window_maps))
    with fast_precision():
        steps = network.memory_steps(torch.cat(features)[on_device(rows)], settings.stride_maps)
    windows = window_labels(labels[rows], settings.window_maps, settings.map_period_s, settings.stride_maps)
    return steps.half(), on_device(windows)
