"""Makes one run of maps look as if another sensor, mounting or body had made it."""

from __future__ import annotations

import math

import numpy as np
import torch
from torch import Tensor

from radard.dsp import grid
from radard.dsp.maps import ANGLES_FADE_IN_DB

GAIN_DB = 5.0
CONTRAST = 0.12
SPECKLE_DB = 2.0
CLEAR_OF_NOISE_DB = 10.0
RANGE_SHIFT_BINS = 3
SPEED_STRETCH = 0.12
HEIGHT_OFFSET_M = 0.07
HEIGHT_STRETCH = 0.1
TILT_DEG = 2.0
BEARING_OFFSET = 0.2
ANGLE_NOISE = 0.12  # in metres of height, and in sine of the bearing
WITHOUT_ANGLES_SHARE = 0.12
ONE_ANTENNA_SHARE = 0.3  # of the runs without angles

_NOISE_POOL = torch.from_numpy(np.random.default_rng(0).standard_normal(1 << 20, np.float32))


def augment(run: np.ndarray, rng: np.random.Generator) -> Tensor:
    """(maps, *MAP_SHAPE) float16 to float32. All maps of a run change alike, as at one site."""
    shift = rng.integers(-RANGE_SHIFT_BINS, RANGE_SHIFT_BINS + 1)
    rows = (np.arange(grid.RANGE_BINS) + shift).clip(0, grid.RANGE_BINS - 1)
    maps = torch.from_numpy(run.take(rows, axis=2)).float() @ _speed_stretch(1 + SPEED_STRETCH * _signed(rng))
    if rng.random() < WITHOUT_ANGLES_SHARE:
        maps[:, 4:] = 0
        if rng.random() < ONE_ANTENNA_SHARE:
            maps[:, :2] = maps[:, 2:3]
    elif maps[:, 4].any():
        _disturb_angles(maps, rng)
    _disturb_levels(maps[:, :4], rng)
    return maps


def _signed(rng: np.random.Generator) -> float:
    return rng.uniform(-1, 1)


def _noise_like(plane: Tensor, rng: np.random.Generator) -> Tensor:
    """Cut from a pool, since drawing it afresh would cost more than the network."""
    start = rng.integers(len(_NOISE_POOL) - plane.numel() + 1)
    return _NOISE_POOL[start : start + plane.numel()].view(plane.shape)


def _speed_stretch(factor: float) -> Tensor:
    """(from, to) interpolation weights. The zero-speed column is of another kind, and stays apart."""
    speeds = np.arange(grid.SPEED_BINS) - grid.STILL
    sources = (np.sign(speeds) * np.maximum(np.abs(speeds) / factor, 1)).clip(speeds[0], speeds[-1])
    return torch.from_numpy(np.maximum(1 - np.abs(speeds[:, None] - sources), 0).astype(np.float32))


def _disturb_angles(maps: Tensor, rng: np.random.Generator) -> None:
    faint_db, clear_db = ANGLES_FADE_IN_DB
    clarity = torch.maximum(maps[:, 2], maps[:, 3]).sub_(faint_db).div_(clear_db - faint_db).clamp_(0, 1)
    height_m, right = maps[:, 4], maps[:, 5]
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
    echo = (decibels / CLEAR_OF_NOISE_DB).clamp_(max=1)
    decibels.addcmul_(echo, change_db).mul_(1 + CONTRAST * _signed(rng)).clamp_(min=0)
