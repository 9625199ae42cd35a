"""Makes one run of maps look as if another sensor, mounting or body had made it."""

from __future__ import annotations

import math
from typing import Iterator

import numpy as np
import torch
from torch import Tensor

from radard.dsp import grid
from radard.dsp.maps import ANGLES_FADE_IN_DB
from radard.labels import LABELS
from radard.training.takes import BACKWARDS, UNLABELLED, Take

GAIN_DB = 5.0
CONTRAST = 0.12
SPECKLE_DB = 2.0
CLEAR_OF_NOISE_DB = 10.0
RANGE_GAIN_DB = 4.0
RANGE_SHIFT_BINS = (-6, 5)
TEMPO = 0.2
BACKWARDS_SHARE = 0.35
SPEED_STRETCH = 0.2
HEIGHT_OFFSET_M = 0.07
HEIGHT_STRETCH = 0.1
TILT_DEG = 2.0
BEARING_OFFSET = 0.2
ANGLE_NOISE = 0.12  # in metres of height, and in sine of the bearing
WITHOUT_ANGLES_SHARE = 0.14
ONE_ANTENNA_SHARE = 0.3  # of the runs without angles

MAPS_AT_ONCE = 64
_LYD = LABELS.index("LYD")
_NOISE_POOL = torch.from_numpy(np.random.default_rng(0).standard_normal(1 << 20, np.float32))


def draw_run(take: Take, start: int, count: int, rng: np.random.Generator) -> tuple[Tensor, np.ndarray]:
    """Float32 maps from about `start`, and their labels. All of them change alike, as at one site.

    Where the take is too short, its last map is repeated without a label.
    """
    tempo = math.exp(TEMPO * _signed(rng))
    rows = np.round(tempo * np.arange(count)).astype(int)
    start = max(min(start + (count - 1 - rows[-1]) // 2, len(take) - 1 - rows[-1]), 0)
    stored = take.read(start, rows[-1] + 1)
    beyond, rows = rows >= len(stored), rows.clip(max=len(stored) - 1)
    labels = np.where(beyond, UNLABELLED, take.labels[start + rows]).astype(np.int64)
    speed_factor = tempo * (1 + SPEED_STRETCH * _signed(rng))
    # Nobody gets up as fast as they fall, but all else can be played backwards.
    if rng.random() < BACKWARDS_SHARE and _LYD not in labels:
        rows, labels, speed_factor = rows[::-1], BACKWARDS[labels[::-1]], -speed_factor
    return _disguised(stored[rows], speed_factor, rng), labels


def draw_take(take: Take, rng: np.random.Generator) -> Iterator[tuple[Tensor, np.ndarray]]:
    """The same for a whole take, in pieces."""
    tempo = min(math.exp(TEMPO * _signed(rng)), len(take) / MAPS_AT_ONCE) if len(take) > MAPS_AT_ONCE else 1
    rows = np.arange(0, len(take), tempo).astype(int)
    speed_factor, site_seed = tempo * (1 + SPEED_STRETCH * _signed(rng)), rng.integers(1 << 62)
    for piece in np.split(rows, range(MAPS_AT_ONCE, len(rows), MAPS_AT_ONCE)):
        stored = take.read(piece[0], piece[-1] - piece[0] + 1)[piece - piece[0]]
        yield _disguised(stored, speed_factor, np.random.default_rng(site_seed)), take.labels[piece]


def _disguised(stored: np.ndarray, speed_factor: float, rng: np.random.Generator) -> Tensor:
    ranges = (np.arange(grid.RANGE_BINS) + rng.integers(*RANGE_SHIFT_BINS)).clip(0, grid.RANGE_BINS - 1)
    maps = torch.from_numpy(stored.take(ranges, axis=2)).float() @ _speed_stretch(speed_factor)
    if rng.random() < WITHOUT_ANGLES_SHARE:
        maps[:, 4:] = 0
        if rng.random() < ONE_ANTENNA_SHARE:
            maps[:, :2] = maps[:, 2:3]
    else:
        _disturb_angles(maps, rng)
    _disturb_levels(maps[:, :4], rng)
    return maps


def _signed(rng: np.random.Generator) -> float:
    return rng.uniform(-1, 1)


def _noise_like(plane: Tensor, rng: np.random.Generator) -> Tensor:
    """Cut from a pool, since drawing it afresh would cost more than the network."""
    start = int(rng.random() * (len(_NOISE_POOL) - plane.numel()))
    return _NOISE_POOL[start : start + plane.numel()].view(plane.shape)


def _speed_stretch(factor: float) -> Tensor:
    """(from, to) interpolation weights. The zero-speed column is of another kind, and stays apart."""
    speeds = np.arange(grid.SPEED_BINS) - grid.STILL
    sources = (np.sign(speeds * factor) * np.maximum(np.abs(speeds / factor), 1)).clip(speeds[0], speeds[-1])
    return torch.from_numpy(np.maximum(1 - np.abs(speeds[:, None] - sources), 0).astype(np.float32))


def _disturb_angles(maps: Tensor, rng: np.random.Generator) -> None:
    faint_db, clear_db = ANGLES_FADE_IN_DB
    clarity = torch.maximum(maps[:, 2], maps[:, 3]).sub_(faint_db).div_(clear_db - faint_db).clamp_(0, 1)
    height_m, right = maps[:, 4], maps[:, 5]
    clarity *= bool(height_m[0].any() or height_m[-1].any())  # or the take has no angles to disturb
    tilt_m = math.radians(TILT_DEG * _signed(rng)) * torch.from_numpy(grid.RANGES_M)[:, None]
    height_m.mul_(1 + HEIGHT_STRETCH * _signed(rng)).addcmul_(
        clarity, tilt_m + HEIGHT_OFFSET_M * _signed(rng)
    )
    right.mul_(rng.choice([-1, 1])).add_(clarity, alpha=BEARING_OFFSET * _signed(rng))
    noise = ANGLE_NOISE * rng.random() ** 2
    for plane in (height_m, right):
        plane.addcmul_(clarity, _noise_like(plane, rng), value=noise)


def _disturb_levels(decibels: Tensor, rng: np.random.Generator) -> None:
    """Echoes get louder or softer, and the noise floor stays at 0 dB."""
    change_db = _noise_like(decibels[:, :1], rng) * (SPECKLE_DB * rng.random() ** 2) + GAIN_DB * _signed(rng)
    knots = np.linspace(0, grid.RANGE_BINS, 8)
    by_range_db = np.interp(np.arange(grid.RANGE_BINS), knots, rng.normal(0, RANGE_GAIN_DB * rng.random(), 8))
    change_db += torch.from_numpy(by_range_db).float()[:, None]
    echo = (decibels / CLEAR_OF_NOISE_DB).clamp_(max=1)
    decibels.addcmul_(echo, change_db).mul_(1 + CONTRAST * _signed(rng)).clamp_(min=0)
