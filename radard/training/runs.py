"""Draws runs of maps and whole sequences, each at another tempo and in another augmentation."""

from __future__ import annotations

from typing import Iterator

import numpy as np
import torch
from torch import Tensor

from radard.evaluation.sequences import BACKWARDS, UNLABELLED
from radard.recordings.labels import LABELS
from radard.training.augmentation import DICE, augmented
from radard.training.device import MAPS_AT_ONCE
from radard.training.map_cache import MapCache

TEMPO = 0.2
SPEED_STRETCH = 0.2
BACKWARDS_SHARE = 0.35
PIECE_MAPS = 64
OUT_OF_ORDER_SHARE, STRETCH_MAPS = 0.5, (25, 90)
_LYD = LABELS.index("LYD")


def draw_runs(
    cached: MapCache, sequences: np.ndarray, starts: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[Tensor, np.ndarray, np.ndarray]:
    """(runs, count) maps from about each start in its sequence, their labels and their poses.

    Where a sequence is too short, its last map is repeated without a label.
    """
    tempos, speed_factors = _tempos(len(sequences), rng)
    rows, lasts = np.round(tempos[:, None] * np.arange(count)).astype(int), cached.lengths[sequences] - 1
    rows += np.minimum(starts + (count - 1 - rows[:, -1]) // 2, lasts - rows[:, -1]).clip(0)[:, None]
    beyond, rows = rows > lasts[:, None], cached.firsts[sequences, None] + np.minimum(rows, lasts[:, None])
    labels = np.where(beyond, UNLABELLED, cached.labels[rows])
    # Nobody gets up as fast as they fall, but all else can be played backwards.
    back = (rng.random(len(sequences)) < BACKWARDS_SHARE) & (labels != _LYD).all(1)
    rows[back], labels[back] = rows[back, ::-1], BACKWARDS[labels[back, ::-1]]
    speed_factors[back] *= -1
    parts = _in_parts(cached, rows, speed_factors, rng.random((len(sequences), DICE)))
    return torch.cat(list(parts)), labels, cached.poses[rows]


def draw_sequences(cached: MapCache, rng: np.random.Generator) -> tuple[Iterator[Tensor], np.ndarray]:
    """Every sequence in random order, as one long run of maps that comes in parts, and its labels.

    The last map before a join has no label, so that no window is judged across it.
    """
    tempos, speed_factors = _tempos(len(cached.sequences), rng)
    pieces, sequences, is_real = [], [], []
    for sequence in rng.permutation(len(cached.sequences)):
        rows = cached.firsts[sequence] + np.arange(
            0, cached.lengths[sequence] - 0.5, tempos[sequence]
        ).astype(int)
        rows = _out_of_order(rows, rng) if rng.random() < OUT_OF_ORDER_SHARE else rows
        padded = np.pad(rows, (0, -len(rows) % PIECE_MAPS), "edge").reshape(-1, PIECE_MAPS)
        pieces.append(padded)
        sequences += [sequence] * len(padded)
        is_real.append(np.arange(padded.size) < len(rows))
    rows, kept = np.concatenate(pieces), np.concatenate(is_real)
    labels = cached.labels[rows.ravel()[kept]]
    labels[:-1][~np.isin(np.diff(rows.ravel()[kept]), (0, 1, 2))] = UNLABELLED
    labels[np.cumsum([each.sum() for each in is_real]) - 1] = UNLABELLED
    parts = _in_parts(cached, rows, speed_factors[sequences], rng.random((len(tempos), DICE))[sequences])
    masks = torch.from_numpy(kept).split(MAPS_AT_ONCE)
    return (part.flatten(0, 1)[mask] for part, mask in zip(parts, masks)), labels


def _out_of_order(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Real people follow no script, so what came before must not settle what comes next."""
    stretches = np.split(rows, np.cumsum(rng.integers(*STRETCH_MAPS, len(rows) // STRETCH_MAPS[0])))
    return np.concatenate([stretches[index] for index in rng.permutation(len(stretches))])


def _tempos(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """How much faster each is played, and how much faster its body moves."""
    tempos = np.exp(TEMPO * rng.uniform(-1, 1, count))
    return tempos, tempos * (1 + SPEED_STRETCH * rng.uniform(-1, 1, count))


def _in_parts(
    cached: MapCache, rows: np.ndarray, speed_factors: np.ndarray, dice: np.ndarray
) -> Iterator[Tensor]:
    runs_at_once = max(MAPS_AT_ONCE // rows.shape[1], 1)
    for start in range(0, len(rows), runs_at_once):
        part = slice(start, start + runs_at_once)
        yield augmented(cached.maps(rows[part]), speed_factors[part], dice[part])
