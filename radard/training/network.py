"""The compact backbone, and the study's BiLSTM-attention head."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from radard.dsp import grid
from radard.labels import LABELS
from radard.training.settings import COMPACT, Settings

LEVEL_SCALE_DB = 20.0
PROMINENCE_SCALE_DB = 8.0


class _RangeConvolution(nn.Module):
    """Convolution, batch norm and ReLU over (n, ranges, channels).

    Written as one matrix product, which trains faster on a CPU than convolution kernels this small.
    """

    def __init__(self, inputs: int, outputs: int, merged_rows: int = 1, neighbours: bool = False) -> None:
        super().__init__()
        self.merged_rows, self.neighbours = merged_rows, neighbours
        self.linear = nn.Linear(inputs * merged_rows * (3 if neighbours else 1), outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, rows: Tensor) -> Tensor:
        count, ranges = int(rows.shape[0]), int(rows.shape[1]) // self.merged_rows
        if self.neighbours:
            edge = torch.zeros(count, 1, int(rows.shape[2]), dtype=rows.dtype, device=rows.device)
            nearer, farther = torch.cat([edge, rows[:, :-1]], 1), torch.cat([rows[:, 1:], edge], 1)
            rows = torch.cat([nearer, rows, farther], 2)
        mixed = self.linear(rows.reshape(count * ranges, -1))
        return self.norm(mixed).relu_().reshape(count, ranges, -1)


class CompactBackbone(nn.Module):
    """(n, *MAP_SHAPE) maps to (n, feature_count) features.

    An activity looks alike at any range but not at any speed, so the speeds are folded into
    channels, and the convolutions slide over range alone.
    """

    feature_count = 96

    def __init__(self, uses_angles: bool = True) -> None:
        super().__init__()
        self.uses_angles = uses_angles
        row_width, width = 64, 96
        self.fold = _RangeConvolution((6 if uses_angles else 3) * grid.SPEED_BINS, row_width)
        self.pairs = _RangeConvolution(row_width, width, merged_rows=2)
        self.range_code = nn.Parameter(torch.zeros(width))
        self.fours = _RangeConvolution(width, width, merged_rows=2)
        self.body = _RangeConvolution(width, width, neighbours=True)
        self.detail = _RangeConvolution(width, width)
        self.mix = nn.Linear(2 * width, self.feature_count, bias=False)
        self.norm = nn.BatchNorm1d(self.feature_count)
        self.register_buffer("ranges", torch.linspace(-1, 1, grid.RANGE_BINS // 2)[:, None], persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        rows = self.pairs(self.fold(self._cells(maps)))
        rows = self.fours(rows + (self.range_code * self.ranges).to(rows.dtype))
        rows = self.detail(rows + self.body(rows))
        return self.norm(self.mix(torch.cat([rows.amax(1), rows.mean(1)], 1)))

    def _cells(self, maps: Tensor) -> Tensor:
        rx1_db, rx2_db, rx3_db, fresh_db, height_m, right = (maps[:, index] for index in range(6))
        # The antennas' magnitudes differ by little but speckle, which their mean smooths.
        level = (rx1_db + rx2_db + rx3_db) / (3 * LEVEL_SCALE_DB)
        # 1 in the map's strongest cell, whatever the gain.
        prominence = torch.exp((fresh_db - fresh_db.amax((1, 2), keepdim=True)) / PROMINENCE_SCALE_DB)
        cells = [level, fresh_db / LEVEL_SCALE_DB, 2 * prominence]
        if self.uses_angles:
            cells += [2 * height_m, right, 4 * prominence * height_m]
        return torch.cat(cells, 2)


class Head(nn.Module):
    """(n, window_maps, features) to (n, labels) logits."""

    def __init__(
        self, feature_count: int, hidden_units: int, heads: int, dropout: float, attention_dropout: float
    ) -> None:
        super().__init__()
        self.heads, self.head_units = heads, hidden_units // heads
        self.lstm = nn.LSTM(feature_count, hidden_units, bidirectional=True)
        # The three branches side by side. Rounded down, since the study's own 1026 units have four heads.
        self.query_key_value = nn.Linear(2 * hidden_units, 3 * heads * self.head_units)
        self.attention_dropout = nn.Dropout(attention_dropout)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(heads * self.head_units, len(LABELS))

    def forward(self, features: Tensor) -> Tensor:
        windows, maps = int(features.shape[0]), int(features.shape[1])
        states, _ = self.lstm(features.transpose(0, 1))
        branches = self.query_key_value(states).relu().reshape(maps, windows, 3 * self.heads, self.head_units)
        query, key, value = branches.permute(1, 2, 0, 3).split(self.heads, 1)
        attention = torch.softmax(query @ key.transpose(2, 3) * self.head_units**-0.5, -1)
        attended = (self.attention_dropout(attention) @ value).mean(2).flatten(1)
        return self.classify(self.dropout(attended))


class Network(nn.Module):
    """What training fits. Over a frozen backbone's cached features, `backbone` is the identity."""

    def __init__(self, settings: Settings, cached_features: int | None = None) -> None:
        super().__init__()
        self.window_maps = settings.window_maps
        self.backbone = nn.Identity() if cached_features else CompactBackbone(settings.backbone == COMPACT)
        feature_count = cached_features or CompactBackbone.feature_count
        self.head = Head(
            feature_count, settings.hidden_units, settings.heads, settings.dropout, settings.attention_dropout
        )
        # Labels single maps, in training only: a short path for the backbone's gradient.
        self.map_classifier = nn.Linear(feature_count, len(LABELS))

    def window_logits(self, features: Tensor, stride_maps: int) -> Tensor:
        """(runs, maps, features) to (runs * windows, labels)."""
        windows = features.unfold(1, self.window_maps, stride_maps)
        return self.head(windows.transpose(2, 3).flatten(0, 1))
