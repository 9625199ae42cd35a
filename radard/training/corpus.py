"""The data that a command was given: recordings, and a number of scenes to simulate."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Sequence

from radard.evaluation.sequences import TrainingSequence
from radard.recordings.labels import LABELS
from radard.recordings.recording import Recording
from radard.training.cache import Scratch
from radard.training.recorded import recorded_sequences
from radard.training.simulated import simulated_sequences


@dataclass(frozen=True)
class Corpus:
    recordings: Sequence[Recording]
    scenes: int
    motion: Path | None
    cache: Path
    first_scene: int = 0  # of the training split

    @property
    def recordings_are_simulated(self) -> bool:
        return any(recording.simulated for recording in self.recordings)

    @cached_property
    def _scratch(self) -> Scratch:
        """Maps of recordings show what somebody did in their bathroom, so none outlives its command."""
        return Scratch(self.cache)

    def recorded(self, map_period_s: float, known: Sequence[str] = LABELS) -> list[TrainingSequence]:
        return recorded_sequences(self.recordings, map_period_s, self._scratch.folder, known)

    def simulated(self, count: int, split: str, map_period_s: float) -> list[TrainingSequence]:
        first = self.first_scene if split == "train" else 0
        return (
            simulated_sequences(count, split, self.motion, map_period_s, self.cache, first) if count else []
        )
