"""The compact backbone, and the study's BiLSTM-attention head."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from radard.dsp import grid
from radard.recordings.labels import LABELS
from radard.training.device import MAPS_AT_ONCE
from radard.training.memory import Memory
from radard.training.pose import PoseReader
from radard.training.settings import COMPACT, Settings

WINDOWS_AT_ONCE = 256
LEVEL_SCALE_DB = 20.0
PROMINENCE_SCALE_DB = 7.0
GHOST_DIMMING_DB = 18.0
GHOSTS_BEGIN_M = (0.4, 1.0)  # behind the body
HEIGHT_BAND_M = 0.3
HEIGHT_BANDS_M = tuple(HEIGHT_BAND_M * band for band in range(7))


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


def _prominence(decibels: Tensor, strongest_db: Tensor) -> Tensor:
    """1 in the strongest cell, whatever the gain, and about in step with amplitude below it."""
    return torch.exp((decibels - strongest_db) / PROMINENCE_SCALE_DB)


class _AlongRange(nn.Module):
    """An activity looks alike at any range but not at any speed: speeds become channels, and range slides."""

    width = 96

    def __init__(self, uses_angles: bool) -> None:
        super().__init__()
        self.uses_angles = uses_angles
        row_width, width = 64, self.width
        self.fold = _RangeConvolution((6 if uses_angles else 3) * grid.SPEED_BINS, row_width)
        self.pairs = _RangeConvolution(row_width, width, merged_rows=2)
        self.range_code = nn.Parameter(torch.zeros(width))
        self.fours = _RangeConvolution(width, width, merged_rows=2)
        self.body = _RangeConvolution(width, width, neighbours=True)
        self.detail = _RangeConvolution(width, width)
        self.ranges = nn.Buffer(torch.linspace(-1, 1, grid.RANGE_BINS // 2)[:, None], persistent=False)

    def forward(self, maps: Tensor, prominence: Tensor) -> Tensor:
        rx1_db, rx2_db, rx3_db, fresh_db, height_m, right = (maps[:, index] for index in range(6))
        # The antennas' magnitudes differ by little but speckle, which their mean smooths.
        cells = [(rx1_db + rx2_db + rx3_db) / (3 * LEVEL_SCALE_DB), fresh_db / LEVEL_SCALE_DB, 2 * prominence]
        if self.uses_angles:
            cells += [2 * height_m, right, 4 * prominence * height_m]
        rows = self.pairs(self.fold(torch.cat(cells, 2)))
        rows = self.fours(rows + (self.range_code * self.ranges).to(rows.dtype))
        rows = self.detail(rows + self.body(rows))
        return torch.cat([rows.amax(1), rows.mean(1)], 1)


class _ByHeight(nn.Module):
    """Which heights move at which speeds, at any range: hands at the head, or a trunk on the floor."""

    width = 96

    def __init__(self, uses_angles: bool) -> None:
        super().__init__()
        self.uses_angles = uses_angles
        bands_m = torch.tensor(HEIGHT_BANDS_M) - grid.MID_HEIGHT_M
        self.bands_m = nn.Buffer(bands_m[:, None, None], persistent=False)
        spectra = len(HEIGHT_BANDS_M) + 2 if uses_angles else 1
        self.layers = nn.Sequential(_dense(spectra * grid.SPEED_BINS, 160), _dense(160, self.width))

    def forward(self, fresh_db: Tensor, height_m: Tensor) -> Tensor:
        if not self.training:
            return self.layers(self._spectra(fresh_db, height_m))
        parts = map(self._spectra, fresh_db.split(MAPS_AT_ONCE), height_m.split(MAPS_AT_ONCE))
        return self.layers(torch.cat(list(parts)))

    def _spectra(self, fresh_db: Tensor, height_m: Tensor) -> Tensor:
        strongest_db = fresh_db.amax(1)
        spectra = [strongest_db / LEVEL_SCALE_DB]
        if self.uses_angles:
            shares = _prominence(fresh_db, strongest_db[:, None])
            shares = shares / shares.sum(1, keepdim=True)
            nearness = (HEIGHT_BAND_M - (height_m[:, None] - self.bands_m.to(height_m.dtype)).abs()).relu()
            by_band = (nearness * shares[:, None]).sum(2) * (spectra[0] * (2 / HEIGHT_BAND_M))[:, None]
            spectra.append(by_band.flatten(1))
            spectra.append(2 * (shares * height_m).sum(1))
        return torch.cat(spectra, 1)


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())


class CompactBackbone(nn.Module):
    """(n, *MAP_SHAPE) maps to (n, feature_count) features. Constant factors bring inputs to about 1."""

    feature_count = 96

    def __init__(self, uses_angles: bool) -> None:
        super().__init__()
        self.uses_angles = uses_angles
        self.along_range, self.by_height = _AlongRange(uses_angles), _ByHeight(uses_angles)
        inputs = 2 * _AlongRange.width + _ByHeight.width + (3 if uses_angles else 1)
        self.mix = nn.Sequential(_dense(inputs, 192), nn.Linear(192, self.feature_count, bias=False))
        self.norm = nn.BatchNorm1d(self.feature_count)
        self.ranges = nn.Buffer(torch.linspace(-4, 4, grid.RANGE_BINS), persistent=False)
        behind = np.interp(grid.RANGES_M - grid.RANGES_M[:, None], GHOSTS_BEGIN_M, (0, 1))
        self.behind = nn.Buffer(torch.from_numpy(behind).float(), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        direct_db, height_m, right = self._without_ghosts(maps[:, 3]), maps[:, 4], maps[:, 5]
        prominence = _prominence(direct_db, direct_db.amax((1, 2), keepdim=True))
        weights = prominence * prominence
        centre = [(weights.sum(2) * self.ranges).sum(1)]
        if self.uses_angles:
            centre += [6 * (weights * height_m).sum((1, 2)), 4 * (weights * right).sum((1, 2))]
        position = (torch.stack(centre, 1) / weights.sum((1, 2))[:, None]).to(maps.dtype)
        views = [self.along_range(maps, prominence), self.by_height(direct_db, height_m), position]
        return self.norm(self.mix(torch.cat(views, 1)))

    def _without_ghosts(self, fresh_db: Tensor) -> Tensor:
        """Dims what lies well behind a strong echo: a bounce off a wall always comes later than its body."""
        rows_db = fresh_db.amax(2)
        shadow = torch.tanh(3 * (_prominence(rows_db, rows_db.amax(1, keepdim=True)) ** 2 @ self.behind))
        return (fresh_db - GHOST_DIMMING_DB * shadow[:, :, None]).relu()


class Head(nn.Module):
    """(n, window_maps, features) to (n, labels) logits."""

    def __init__(
        self,
        feature_count: int,
        hidden_units: int,
        heads: int,
        dropout: float,
        attention_dropout: float,
        labels: int = len(LABELS),
    ) -> None:
        super().__init__()
        self.heads, self.head_units = heads, hidden_units // heads
        self.lstm = nn.LSTM(feature_count, hidden_units, bidirectional=True)
        # The three branches side by side. Rounded down, since the study's own 1026 units have four heads.
        self.query_key_value = nn.Linear(2 * hidden_units, 3 * heads * self.head_units)
        self.attention_dropout = nn.Dropout(attention_dropout)
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(heads * self.head_units, labels)

    def forward(self, features: Tensor) -> Tensor:
        return self.logits_of(self.states_of(features))

    def states_of(self, features: Tensor) -> Tensor:
        """The BiLSTM's: (window_maps, n, 2 * hidden_units)."""
        return self.lstm(features.transpose(0, 1))[0]

    def logits_of(self, states: Tensor) -> Tensor:
        maps, windows = int(states.shape[0]), int(states.shape[1])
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
        labels = len(settings.labels)
        self.head = Head(
            feature_count,
            settings.hidden_units,
            settings.heads,
            settings.dropout,
            settings.attention_dropout,
            labels,
        )
        self.memory = Memory(feature_count, settings.memory_units, labels) if settings.memory_units else None
        # Labels single maps, in training only: a short path for the backbone's gradient.
        self.map_classifier = nn.Linear(feature_count, labels)
        self.map_pose, self.window_pose = PoseReader(feature_count), PoseReader(2 * settings.hidden_units)

    def windows_of(self, rows: Tensor, stride_maps: int) -> Tensor:
        """(runs, maps, values) to (runs * windows, window_maps, values)."""
        return rows.unfold(1, self.window_maps, stride_maps).transpose(2, 3).flatten(0, 1)

    def memory_steps(self, features: Tensor, stride_maps: int) -> Tensor:
        """(maps, features) to (windows, features + labels): the newest maps, and the head's probabilities."""
        windows = self.windows_of(features[None], stride_maps)
        logits = torch.cat([self.head(some) for some in windows.split(WINDOWS_AT_ONCE)])
        return torch.cat([windows[:, -stride_maps:].mean(1).float(), logits.float().softmax(1)], 1)


def with_more_labels(weights: dict[str, Tensor], labels: int) -> dict[str, Tensor]:
    """A new label starts level with OTHER. From behind, a short training teaches OTHER in its place."""
    known = len(weights["head.classify.bias"])
    rows = [*range(known), *[LABELS.index("OTHER")] * (labels - known)]
    grown = {name: values[rows] if "classif" in name else values for name, values in weights.items()}
    if (embedding := weights.get("memory.embed.weight")) is not None:
        features, *by_label = embedding.split([embedding.shape[1] - 2 * known, known, known], 1)
        padded = (nn.functional.pad(each, (0, labels - known)) for each in by_label)
        grown["memory.embed.weight"] = torch.cat([features, *padded], 1)
    return grown
