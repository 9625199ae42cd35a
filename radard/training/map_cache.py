"""Some takes, end to end, so that any of their maps can be had by one number."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

import numpy as np
import torch
from torch import Tensor

from radard.dsp.grid import MAP_SHAPE
from radard.evaluation.takes import Take
from radard.training.device import DEVICE, ON_GPU, on_device

MAP_BYTES = 2 * math.prod(MAP_SHAPE)
MOST_OF_FREE_MEMORY = 0.8


class MapCache:
    """The maps stay on disk, unless a GPU has room for them all: no disk keeps up with one."""

    def __init__(self, takes: Sequence[Take]) -> None:
        self.takes = takes
        self.lengths = np.array([len(take) for take in takes])
        self.firsts = np.cumsum(self.lengths) - self.lengths
        self.labels = np.concatenate([take.labels for take in takes]).astype(np.int64)
        fits = ON_GPU and len(self.labels) * MAP_BYTES < MOST_OF_FREE_MEMORY * torch.cuda.mem_get_info()[0]
        self._loaded = self._load() if fits else None

    def maps(self, rows: np.ndarray) -> Tensor:
        """(runs, maps, *MAP_SHAPE) float16, for (runs, maps) rows. Each run keeps within one take."""
        if self._loaded is not None:
            return self._loaded[on_device(rows)]
        return on_device(np.stack([self._read(run) for run in rows]))

    def _read(self, rows: np.ndarray) -> np.ndarray:
        first = rows.min()
        index = self.firsts.searchsorted(first, "right") - 1
        return self.takes[index].read(first - self.firsts[index], rows.max() - first + 1)[rows - first]

    def _load(self) -> Tensor:
        loaded = torch.empty(len(self.labels), *MAP_SHAPE, dtype=torch.float16, device=DEVICE)

        def load(take: Take, first: int) -> None:
            loaded[first : first + len(take)] = torch.from_numpy(take.read(0, len(take)))

        with ThreadPoolExecutor() as pool:
            list(pool.map(load, self.takes, self.firsts))
        return loaded
