"""What the front end knows of the bodies in the room at the end of one map."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes

BODY_HEIGHTS_M = (-0.6, 2.1)  # outside them an echo came by the floor or the ceiling
FLOOR_BAND_TOP_M = 0.4
NEAREST_BODY_M = 0.35
LEADING_SHARE = 0.2  # ghosts come later than the body, and are seldom five times as strong
BODY_BEFORE_BINS, BODY_BEHIND_BINS = 2, 3  # further behind, the floor's bounce pulls the height down
SPECKLE_OF_ROW, SPECKLE_OF_ALL = 0.2, 0.01
FAINTEST_DB = 8.0
MOVING_DB = 17.0
BREATH_SPEED_M_S = 0.2  # breathing leaks into the speeds below this

_SPEEDS = np.append(grid.SPEEDS_M_S, np.float32(0))  # the last column is the trunk's
_COLUMNS = np.arange(len(_SPEEDS))
_FAST = np.abs(_SPEEDS) > BREATH_SPEED_M_S
_STILL, _TRUNK = _COLUMNS == grid.STILL, _COLUMNS == grid.SPEED_BINS
# Sums over speed, for the body, the mover, the breath and the low breath; and the same of speed squared.
_KINDS = np.stack([~_STILL, _FAST, _TRUNK, _STILL], axis=1).astype(np.float32)
_KINDS_BY_SPEED2 = _KINDS * _SPEEDS[:, None] ** 2
_MOVING_AND_FAST = np.stack([~_STILL, _FAST], axis=1)[:-1].astype(np.float32)
_NEAREST = int(np.searchsorted(grid.RANGES_M, NEAREST_BODY_M))
_RANGES_M = grid.RANGES_M[_NEAREST:, None]
# Row n marks the ranges of a body whose echo begins at range n.
_BODY_SPANS = np.triu(np.tri(len(_RANGES_M), k=BODY_BEHIND_BINS - 1, dtype=np.float32), -BODY_BEFORE_BINS)


@dataclass(frozen=True)
class Echo:
    """A body-sized group of cells. Without angles it lies on the boresight and has no height."""

    level_db: float  # over the noise floor
    range_m: float
    x_m: float
    y_m: float
    height_m: float | None
    speed_m_s: float  # RMS along the line of sight

    def ground_distance_m(self, other: Echo) -> float:
        return math.hypot(self.x_m - other.x_m, self.y_m - other.y_m)


@dataclass(frozen=True)
class Track:
    t_s: float
    body: Echo | None = None  # the nearest strong echo of any kind
    mover: Echo | None = None  # the same, of what moves faster than a breath
    breath: Echo | None = None  # the same, of what breathes or sways
    low_breath: Echo | None = None  # the same, at floor level only: it shows beside a standing carer
    steady_db: float = 0.0  # water and the like, over the noise floor
    has_heights: bool = True
    reach_m: float = math.inf
    is_excused: bool = False  # somebody rightly lies in a bath or bed, and is given as seated

    @cached_property
    def moving(self) -> bool:
        """Somebody did more than breathe."""
        if self.mover is None:
            return False
        return self.mover.level_db >= max(MOVING_DB, self.breath.level_db - 20 if self.breath else 0)

    @property
    def range_m(self) -> float | None:
        return self.body.range_m if self.body else None

    @property
    def height_m(self) -> float | None:
        return self.body.height_m if self.body else None


def find_track(
    t_s: float, echoes: Echoes, positions_m: np.ndarray | None, reach_m: float = math.inf
) -> Track:
    has_heights = positions_m is not None
    weights, steady_db = _weights(echoes)
    if not weights.any():
        return Track(t_s, steady_db=steady_db, has_heights=has_heights, reach_m=reach_m)
    # (weight, then weight times range, speed², x, y and z; ranges; body, mover, breath and low breath)
    moments = np.zeros((6, len(weights), 4), np.float32)
    if positions_m is not None:
        positions_m = positions_m[:, _NEAREST:]
        weights *= (positions_m[2] > BODY_HEIGHTS_M[0]) & (positions_m[2] < BODY_HEIGHTS_M[1])
        weights[:, grid.STILL] *= positions_m[2, :, grid.STILL] < FLOOR_BAND_TOP_M
        moments[3:] = (weights * positions_m) @ _KINDS
    else:
        weights[:, grid.STILL] = 0
    moments[0] = weights @ _KINDS
    moments[1] = moments[0] * _RANGES_M
    moments[2] = weights @ _KINDS_BY_SPEED2
    leading = (moments[0] >= LEADING_SHARE * moments[0].max(axis=0)).argmax(axis=0)
    body, mover, breath, low_breath = (
        _echo(sums, has_heights) for sums in np.einsum("mrk,kr->km", moments, _BODY_SPANS[leading]).tolist()
    )
    return Track(t_s, body, mover, breath, low_breath, steady_db, has_heights, reach_m)


def _weights(echoes: Echoes) -> tuple[np.ndarray, float]:
    """The fresh cells that may be a body, and the level of the steady movers."""
    fresh = echoes.fresh[_NEAREST:]
    steady = np.maximum(echoes.steady[_NEAREST:] - 2, 0) @ _MOVING_AND_FAST
    water = float(steady[:, 1].sum())
    # What little of the water's speckle gets through is nothing beside the water itself.
    stands_out = fresh @ _MOVING_AND_FAST[:, :1] > SPECKLE_OF_ROW * steady[:, :1] + SPECKLE_OF_ALL * water
    weights = np.concatenate([fresh, echoes.trunk[_NEAREST:, None]], axis=1)
    return weights * (stands_out | _STILL | _TRUNK), 10 * math.log10(1 + water)


def _echo(sums: list[float], has_heights: bool) -> Echo | None:
    weight, range_m, speed2, x_m, y_m, z_m = sums
    if weight < 10 ** (FAINTEST_DB / 10):
        return None
    level_db, range_m, speed_m_s = 10 * math.log10(weight), range_m / weight, math.sqrt(speed2 / weight)
    if not has_heights:
        return Echo(level_db, range_m, 0.0, range_m, None, speed_m_s)
    return Echo(level_db, range_m, x_m / weight, y_m / weight, z_m / weight, speed_m_s)
