"""The memory: it corrects each window's label by the minute before it.

Lying still and an empty room, or crawling and getting up, look alike for 3.2 s and differ in what led there.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

from radard.recordings.labels import LABELS

FEATURE_DROPOUT = 0.2
STATE_DROPOUT = 0.2
LEAST_PROBABILITY = 1e-3


class Memory(nn.Module):
    """A step's input is the newest maps' mean features, and then the head's probabilities."""

    def __init__(self, feature_count: int, units: int, labels: int = len(LABELS)) -> None:
        super().__init__()
        self.feature_count, self.units, self.labels = feature_count, units, labels
        self.feature_dropout, self.dropout = nn.Dropout(FEATURE_DROPOUT), nn.Dropout(STATE_DROPOUT)
        self.embed = nn.Linear(feature_count + 2 * labels, units)
        self.lstm = nn.LSTM(units, units)
        self.classify = nn.Linear(2 * units, labels)
        nn.init.zeros_(self.classify.weight)  # so that it starts as the head alone
        nn.init.zeros_(self.classify.bias)

    def forward(self, steps: Tensor) -> Tensor:
        """(steps, runs, inputs) to logits, each run from a blank state."""
        return self.advance(steps, None)[0]

    def advance(
        self, steps: Tensor, state: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        features, probabilities = steps.split([self.feature_count, self.labels], 2)
        logits = (probabilities + LEAST_PROBABILITY).log()
        inputs = torch.cat([self.feature_dropout(features), 4 * probabilities, logits / 2 + 2], 2)
        now = self.embed(inputs).relu()
        before, state = self.lstm(now, state)
        return logits + self.classify(self.dropout(torch.cat([now, before], 2))), state

    def staggered(self, steps: Tensor, span_windows: int) -> Tensor:
        """(steps, inputs) to logits, as the daemon's two states give them by turns."""
        half = span_windows // 2
        spans = (
            self(steps[start : start + 2 * half, None])[half if start else 0 :, 0]
            for start in range(0, max(len(steps) - half, 1), half)
        )
        return torch.cat(list(spans))


class MemoryStep(nn.Module):
    """The daemon's graph: (1, states, inputs + state) to (1, states, probabilities + state)."""

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.memory = memory
        self.widths = [memory.feature_count + memory.labels, memory.units, memory.units]

    def forward(self, rows: Tensor) -> Tensor:
        step, hidden, cell = rows.split(self.widths, 2)
        logits, state = self.memory.advance(step, (hidden, cell))
        return torch.cat([logits.softmax(2), *state], 2)
