"""Makes runs of maps look as if other sensors, mountings, rooms or bodies had made them."""

from __future__ import annotations

import math

import numpy as np
import torch
from torch import Tensor

from radard.dsp import grid
from radard.dsp.maps import ANGLES_FADE_IN_DB
from radard.training.device import DEVICE, FAST_FLOAT, on_device

GAIN_DB = 5.0
CONTRAST = 0.12
SPECKLE_DB = 2.0
CLEAR_OF_NOISE_DB = 10.0
RANGE_GAIN_DB, RANGE_KNOTS = 7.0, 8
STILL_GAIN_DB = 6.0  # people breathe and sway by very different amounts
RANGE_SHIFT_BINS = (-4, 7)
HEIGHT_OFFSET_M = 0.07
HEIGHT_STRETCH = 0.1
TILT_DEG = 2.0
BEARING_OFFSET = 0.2
ANGLE_NOISE = 0.12  # in metres of height, and in sine of the bearing
WITHOUT_ANGLES_SHARE, ONE_ANTENNA_SHARE = 0.14, 0.04
GHOST_SHARE = 0.3
GHOST_BEHIND_BINS, GHOST_FAINTER_DB, GHOST_HEIGHTS_M = (2, 18), (7, 25), (-1.2, 0.5)
DICE = 32  # random numbers that make one augmentation

_NOISE_POOL = on_device(np.random.default_rng(0).standard_normal(1 << 20, np.float32))
_RANGES_M = on_device(grid.RANGES_M)[:, None]
_IS_STILL = on_device(np.arange(grid.SPEED_BINS) == grid.STILL)
_KNOTS_APART = np.linspace(0, RANGE_KNOTS - 1, grid.RANGE_BINS) - np.arange(RANGE_KNOTS)[:, None]
_KNOT_WEIGHTS = on_device(np.maximum(1 - np.abs(_KNOTS_APART), 0).astype(np.float32))


class _Dice:
    """Deals one number to each run, shaped to go with (runs, maps, channels, ranges, speeds)."""

    def __init__(self, uniform: np.ndarray) -> None:
        self._columns = iter(on_device(uniform.T.astype(np.float32))[:, :, None, None, None, None])

    def share(self) -> Tensor:
        return next(self._columns)

    def between(self, low: float, high: float) -> Tensor:
        return low + (high - low) * self.share()

    def within(self, limit: float) -> Tensor:
        return self.between(-limit, limit)

    def noise(self, like: Tensor) -> Tensor:
        """Cut from a pool, since drawing it afresh would cost a CPU more than the network."""
        cuts = _NOISE_POOL.unfold(0, like[0].numel(), 1)
        return cuts[self.between(0, len(cuts) - 1).long().flatten()].view(like.shape)


def augmented(stored: Tensor, speed_factors: np.ndarray, uniform: np.ndarray) -> Tensor:
    """Of (runs, maps, *MAP_SHAPE). `uniform` is (runs, DICE): equal rows change alike, as at one site."""
    dice = _Dice(uniform)
    moved = _further(stored, dice.between(*RANGE_SHIFT_BINS).floor()).to(FAST_FLOAT)
    maps = (moved.flatten(1, 3) @ _speed_stretch(speed_factors).to(FAST_FLOAT)).view(moved.shape).float()
    decibels, angles = maps[:, :, :4], maps[:, :, 4:]
    has_angles = angles[:, [0, -1]].flatten(1).any(1)[:, None, None, None, None]
    _add_ghost(maps, dice)
    _disturb_angles(maps, dice)
    antennas = dice.share()
    angles *= has_angles & (antennas >= WITHOUT_ANGLES_SHARE)
    decibels[:, :, :2].lerp_(decibels[:, :, 2:3], (antennas < ONE_ANTENNA_SHARE).float())
    _disturb_levels(decibels, dice)
    return maps.to(FAST_FLOAT)


def _further(maps: Tensor, bins: Tensor) -> Tensor:
    """The first or last range fills what is left free."""
    ranges = (torch.arange(grid.RANGE_BINS, device=DEVICE) - bins.view(-1, 1)).clamp(0, grid.RANGE_BINS - 1)
    planes = maps.shape[:3].numel()
    rows = (
        grid.RANGE_BINS * torch.arange(planes, device=DEVICE).view(len(maps), -1, 1) + ranges.long()[:, None]
    )
    return torch.nn.functional.embedding(rows, maps.reshape(-1, grid.SPEED_BINS)).view(maps.shape)


def _speed_stretch(factors: np.ndarray) -> Tensor:
    """(runs, from, to) interpolation weights. The zero-speed column is of another kind, and stays apart."""
    speeds, factors = np.arange(grid.SPEED_BINS, dtype=np.float32) - grid.STILL, factors[:, None, None]
    sources = (np.sign(speeds * factors) * np.maximum(np.abs(speeds / factors), 1)).clip(
        speeds[0], speeds[-1]
    )
    return (1 - (on_device(speeds)[:, None] - on_device(sources.astype(np.float32))).abs()).relu()


def _clarity(maps: Tensor) -> Tensor:
    faint_db, clear_db = ANGLES_FADE_IN_DB
    strongest_db = torch.maximum(maps[:, :, 2:3], maps[:, :, 3:4])
    return strongest_db.sub_(faint_db).div_(clear_db - faint_db).clamp_(0, 1)


def _add_ghost(maps: Tensor, dice: _Dice) -> None:
    """One more bounce than the room had: the same movement, later, fainter and from elsewhere."""
    ghost = _further(maps, dice.between(*GHOST_BEHIND_BINS).floor())
    fainter_db = torch.where(dice.share() < GHOST_SHARE, dice.between(*GHOST_FAINTER_DB), math.inf)
    ghost[:, :, :4].sub_(fainter_db)
    leads = (ghost[:, :, 2:3] > maps[:, :, 2:3]).float()
    ghost[:, :, 4:5].add_(dice.between(*GHOST_HEIGHTS_M))
    ghost[:, :, 5:6].add_(dice.within(0.7)).clamp_(-1, 1)
    maps[:, :, 4:].lerp_(ghost[:, :, 4:].mul_(_clarity(ghost)), leads)
    maps[:, :, :4].clamp_(min=ghost[:, :, :4])


def _disturb_angles(maps: Tensor, dice: _Dice) -> None:
    clarity, height_m, right = _clarity(maps), maps[:, :, 4:5], maps[:, :, 5:6]
    shift_m = dice.within(math.radians(TILT_DEG)) * _RANGES_M + dice.within(HEIGHT_OFFSET_M)
    height_m.mul_(1 + dice.within(HEIGHT_STRETCH)).addcmul_(clarity, shift_m)
    right.mul_(dice.within(1).sign()).addcmul_(clarity, dice.within(BEARING_OFFSET))
    clarity *= ANGLE_NOISE * dice.share() ** 2
    for plane in (height_m, right):
        plane.addcmul_(clarity, dice.noise(plane))


def _disturb_levels(decibels: Tensor, dice: _Dice) -> None:
    """Echoes get louder or softer, and the noise floor stays at 0 dB."""
    knots_db = torch.cat([dice.within(RANGE_GAIN_DB) for _ in range(RANGE_KNOTS)], 4) * dice.share()
    gain_db = (knots_db @ _KNOT_WEIGHTS).mT + dice.within(GAIN_DB) + dice.within(STILL_GAIN_DB) * _IS_STILL
    change_db = torch.addcmul(gain_db, dice.noise(decibels[:, :, :1]), SPECKLE_DB * dice.share() ** 2)
    echo = (decibels / CLEAR_OF_NOISE_DB).clamp_(max=1)
    decibels.addcmul_(echo, change_db).mul_(1 + dice.within(CONTRAST)).clamp_(min=0)
