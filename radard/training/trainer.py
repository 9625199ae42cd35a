"""One way in to both kinds of model, for plain training, the search and the study's protocol."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Sequence

import torch
from torch import nn

from radard.common.errors import InputError
from radard.common.progress import note
from radard.evaluation.scores import Outcomes, has_windows
from radard.evaluation.sequences import TrainingSequence
from radard.training.cache import digest, digest_of_sequences
from radard.training.device import DEVICE
from radard.training.end_to_end import EndToEndSet
from radard.training.fit import fit, network_outcomes
from radard.training.map_cache import MapCache
from radard.training.memory_set import MemorySet
from radard.training.network import Network
from radard.training.settings import Settings
from radard.training.study.head import StudySet


@dataclass(frozen=True)
class Trained:
    settings: Settings
    network: Network
    backbone: nn.Module  # from maps to features
    checkpoints: list[Path]

    @torch.no_grad()
    def meet_halfway(self, weights: dict[str, torch.Tensor]) -> None:
        """Halfway back to its first weights, a model knows a new site as well, and forgets far less."""
        for name, tuned in self.network.state_dict().items():
            if tuned.is_floating_point():
                tuned.lerp_(weights[name].to(tuned.device), 0.5)

    def delete_checkpoints(self) -> None:
        """Once the result is safe."""
        for checkpoint in self.checkpoints:
            checkpoint.unlink()


class Trainer:
    def __init__(self, settings: Settings, cache: Path) -> None:
        self.cache = cache
        self.frozen = None
        if settings.is_pretrained:
            from radard.training.study.pretrained import (
                PretrainedBackbone,  # timm takes seconds to import
            )

            self.frozen = PretrainedBackbone(settings.backbone)

    def train(
        self,
        settings: Settings,
        groups: Sequence[Sequence[TrainingSequence]],
        validation: Sequence[TrainingSequence] = (),
        start_from: dict[str, torch.Tensor] | None = None,
    ) -> Trained:
        if not all(has_windows(sequences, settings) for sequences in groups):
            raise InputError(f"nothing to train on: no labelled stretch lasts {settings.window_maps} maps")
        torch.manual_seed(settings.seed)
        network = Network(settings, self.frozen.feature_count if self.frozen else None)
        if start_from:
            network.load_state_dict(start_from)
        network.to(DEVICE)
        first_weights = [weights.detach().flatten()[:64].tolist() for weights in network.parameters()]
        data = [digest_of_sequences(sequences) for sequences in (*groups, validation)]
        checkpoint = self.cache / f"{digest(settings, data, first_weights)}.checkpoint"
        checkpoints = [checkpoint]
        if self.frozen:
            fit(network, self._study_set(settings, groups), settings, checkpoint, self._inputs(validation))
            return Trained(settings, network, self.frozen, checkpoints)
        caches = [
            MapCache([sequence for sequence in sequences if len(sequence) >= settings.window_maps])
            for sequences in groups
        ]
        fit(network, EndToEndSet(caches, settings), settings, checkpoint, validation)
        if network.memory:
            note("Teaching the memory")
            checkpoints.append(checkpoint.with_suffix(".memory.checkpoint"))
            training_set = MemorySet(network, caches, settings)
            fit(
                network,
                training_set,
                replace(settings, epochs=training_set.epochs),
                checkpoints[-1],
                validation,
            )
        return Trained(settings, network, network.backbone, checkpoints)

    def outcomes(self, trained: Trained, sequences: Sequence[TrainingSequence]) -> Outcomes:
        return network_outcomes(trained.network, self._inputs(sequences), trained.settings)

    def _study_set(self, settings: Settings, groups: Sequence[Sequence[TrainingSequence]]) -> StudySet:
        assert self.frozen
        sequences = [sequence for group in groups for sequence in group]
        reflected = (
            [] if settings.reflection == "none" else self.frozen.feature_sequences(sequences, reverse=True)
        )
        return StudySet(self._inputs(sequences), reflected, settings)

    def _inputs(self, sequences: Sequence[TrainingSequence]) -> Sequence[TrainingSequence]:
        return self.frozen.feature_sequences(sequences) if self.frozen else sequences
