"""Some sequences, end to end, so that any of their maps can be had by one number."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

import numpy as np
import torch
from torch import Tensor

from radard.dsp.grid import MAP_SHAPE
from radard.evaluation.sequences import TrainingSequence
from radard.training.device import DEVICE, ON_GPU, on_device
from radard.training.pose import HEIGHTS

MAP_BYTES = 2 * math.prod(MAP_SHAPE)
MOST_OF_FREE_MEMORY = 0.8


class MapCache:
    """The maps stay on disk, unless a GPU has room for them all: no disk keeps up with one."""

    def __init__(self, sequences: Sequence[TrainingSequence]) -> None:
        self.sequences = sequences
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.labels = np.concatenate([sequence.labels for sequence in sequences]).astype(np.int64)
        self.poses = np.concatenate(
            [
                np.full((len(each), HEIGHTS + 1), np.nan) if each.poses is None else each.poses
                for each in sequences
            ],
            dtype=np.float32,
        )
        fits = ON_GPU and len(self.labels) * MAP_BYTES < MOST_OF_FREE_MEMORY * torch.cuda.mem_get_info()[0]
        self._loaded = self._load() if fits else None

    def maps(self, rows: np.ndarray) -> Tensor:
        """(runs, maps, *MAP_SHAPE) float16, for (runs, maps) rows. Each run keeps within one sequence."""
        if self._loaded is not None:
            return self._loaded[on_device(rows)]
        return on_device(np.stack([self._read(run) for run in rows]))

    def _read(self, rows: np.ndarray) -> np.ndarray:
        first = rows.min()
        index = self.firsts.searchsorted(first, "right") - 1
        return self.sequences[index].read(first - self.firsts[index], rows.max() - first + 1)[rows - first]

    def _load(self) -> Tensor:
        loaded = torch.empty(len(self.labels), *MAP_SHAPE, dtype=torch.float16, device=DEVICE)

        def load(sequence: TrainingSequence, first: int) -> None:
            loaded[first : first + len(sequence)] = torch.from_numpy(sequence.read(0, len(sequence)))

        with ThreadPoolExecutor() as pool:
            list(pool.map(load, self.sequences, self.firsts))
        return loaded
