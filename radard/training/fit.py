"""The training loop: seeded, and resumed from its last finished epoch."""

from __future__ import annotations

import copy
import time
from functools import partial
from pathlib import Path
from typing import Any, Iterator, Protocol, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from radard.common.atomic import written_whole
from radard.common.errors import InputError
from radard.common.progress import note, with_progress
from radard.evaluation.scores import Outcomes, balanced_accuracy_of, outcomes_of
from radard.evaluation.sequences import TrainingSequence
from radard.training.device import DEVICE, MAPS_AT_ONCE
from radard.training.network import Network
from radard.training.settings import Settings

STEPS_BETWEEN_CHECKS = 50


class TrainingSet(Protocol):
    """How one kind of model is taught."""

    steps_per_epoch: int

    def optimizers(self, network: Network) -> list[Optimizer]: ...

    def learning_rate(self, progress: float) -> float:
        """`progress` runs from 0 to 1 over all epochs."""

    def losses(self, network: Network, rng: np.random.Generator) -> Iterator[Tensor]:
        """One for each step of an epoch."""


def fit(
    network: Network,
    training_set: TrainingSet,
    settings: Settings,
    checkpoint: Path,
    validation: Sequence[TrainingSequence] = (),
) -> None:
    """Ends with the epoch that does best on `validation`, or without any with the last."""
    optimizers = training_set.optimizers(network)
    state: dict[str, Any] = {"epochs": 0, "best": None, "best_accuracy": -1.0}
    if checkpoint.exists():
        state = torch.load(checkpoint, DEVICE, weights_only=True)
        network.load_state_dict(state["network"])
        for optimizer, saved in zip(optimizers, state["optimizers"]):
            optimizer.load_state_dict(saved)
        note(f"Resuming after epoch {state['epochs']}")
    for epoch in range(state["epochs"], settings.epochs):
        started_s = time.monotonic()
        loss = _train_epoch(network, optimizers, training_set, settings, epoch)
        line = f"Epoch {epoch + 1}/{settings.epochs}: loss {loss:.3f}"
        if validation:
            accuracy = balanced_accuracy_of(network_outcomes(network, validation, settings))
            line += f", validation {accuracy:.1%}"
            if accuracy > state["best_accuracy"]:
                state.update(best=copy.deepcopy(network.state_dict()), best_accuracy=accuracy)
        state.update(epochs=epoch + 1, network=network.state_dict())
        state["optimizers"] = [optimizer.state_dict() for optimizer in optimizers]
        with written_whole(checkpoint) as file:
            torch.save(state, file)
        note(f"{line}, {time.monotonic() - started_s:.0f} s")
    if state["best"] is not None:
        network.load_state_dict(state["best"])
    network.eval()


def _train_epoch(
    network: Network, optimizers: list[Optimizer], training_set: TrainingSet, settings: Settings, epoch: int
) -> float:
    rng = np.random.default_rng([settings.seed, epoch])
    torch.manual_seed(int(rng.integers(1 << 62)))
    network.train()
    steps, total = training_set.steps_per_epoch, torch.zeros((), device=DEVICE)
    for step, loss in enumerate(
        with_progress(training_set.losses(network, rng), f"Epoch {epoch + 1}", steps)
    ):
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), settings.gradient_clip)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = training_set.learning_rate(
                (epoch + (step + 0.5) / steps) / settings.epochs
            )
            optimizer.step()
        total += loss.detach()
        # Only now and then, since a GPU must finish all its work to answer.
        if (step % STEPS_BETWEEN_CHECKS == 0 or step == steps - 1) and not total.isfinite():
            raise InputError("training diverged: give a lower --learning-rate")
    return total.item() / steps


def network_outcomes(network: Network, sequences: Sequence[TrainingSequence], settings: Settings) -> Outcomes:
    return outcomes_of(sequences, settings, partial(_predict, network.to(DEVICE).eval(), settings))


@torch.no_grad()
def _predict(network: Network, settings: Settings, sequence: TrainingSequence) -> np.ndarray:
    parts = (
        torch.from_numpy(sequence.read(start, MAPS_AT_ONCE))
        for start in range(0, len(sequence), MAPS_AT_ONCE)
    )
    features = torch.cat([network.backbone(rows.to(DEVICE, torch.float32)) for rows in parts])
    steps = network.memory_steps(features, settings.stride_maps)
    if network.memory:
        return network.memory.staggered(steps, settings.memory_windows).argmax(1).cpu().numpy()
    return steps[:, features.shape[1] :].argmax(1).cpu().numpy()
