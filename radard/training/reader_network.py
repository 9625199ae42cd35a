"""A reader as PyTorch teaches it. radard/alerts/reader.py runs the result."""

from __future__ import annotations

from typing import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from radard.alerts.reader import LAG_ROWS, ROWS_PER_STEP, SPAN_STEPS
from radard.training.end_to_end import warm_up_and_decay
from radard.training.muon import Muon
from radard.training.progress import with_progress
from radard.training.takes import UNLABELLED

ROW_UNITS, UNITS, DROPOUT = 48, 64, 0.1
RUNS_PER_STEP = 64
LEARNING_RATE, WEIGHT_DECAY, GRADIENT_CLIP = 4e-3, 0.3, 0.5
TEMPO = 0.2
STEP_ENDS = np.s_[:, LAG_ROWS + ROWS_PER_STEP - 1 :: ROWS_PER_STEP]


class ReaderNetwork(nn.Module):
    """(runs, rows, features) to (runs, steps, outputs)."""

    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.row = nn.Linear(features, ROW_UNITS)
        self.step = nn.Linear(ROWS_PER_STEP * ROW_UNITS, UNITS)
        self.gru = nn.GRU(UNITS, UNITS, batch_first=True)
        self.odds = nn.Linear(UNITS, outputs)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, features: Tensor) -> Tensor:
        steps = self.step(self.row(features).relu().reshape(len(features), -1, self.step.in_features)).relu()
        return self.odds(self.dropout(self.gru(self.dropout(steps))[0]))

    def weights(self, outputs: int) -> dict[str, np.ndarray]:
        """With only the first `outputs`: any others were there to help it learn."""
        state = self.state_dict().items()
        return {name: each.numpy()[: outputs if name.startswith("odds") else None] for name, each in state}


def teach(network: ReaderNetwork, steps: int, loss_of_a_batch: Callable[[], Tensor]) -> None:
    hidden = [each for each in network.parameters() if each.ndim == 2 and each is not network.odds.weight]
    others = [weights for weights in network.parameters() if all(weights is not each for each in hidden)]
    optimizers = [Muon(hidden, WEIGHT_DECAY), torch.optim.Adam(others)]
    for step in with_progress(range(steps), "Teaching a reader"):
        network.zero_grad()
        loss_of_a_batch().backward()
        nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_CLIP)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * warm_up_and_decay((step + 0.5) / steps)
            optimizer.step()


def draw_offsets(rng: np.random.Generator) -> np.ndarray:
    """(runs, rows): how far each row of a run lies from its first, at that run's tempo."""
    tempos = np.exp(rng.uniform(-TEMPO, TEMPO, (RUNS_PER_STEP, 1)))
    return (tempos * np.arange(LAG_ROWS + SPAN_STEPS * ROWS_PER_STEP)).astype(int)


def odds_loss(logits: Tensor, truth: np.ndarray) -> Tensor:
    """`truth` holds 1, 0 or UNLABELLED."""
    known, is_so = (torch.from_numpy(each).float() for each in (truth != UNLABELLED, truth == 1))
    return binary_cross_entropy_with_logits(logits, is_so, known)
