"""What the front end knows of the bodies in the room at the end of one map."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes

BODY_HEIGHTS_M = (-0.6, 2.1)  # outside them an echo came by the floor or the ceiling
FLOOR_BAND_TOP_M = 0.4
NEAREST_BODY_M = 0.3
LEADING_SHARE = 0.2  # ghosts come later than the body, and are seldom five times as strong
BODY_BEFORE_BINS, BODY_BEHIND_BINS = 2, 3  # further behind, the floor's bounce pulls the height down
SPECKLE_OF_ROW, SPECKLE_OF_ALL = 0.2, 0.01
FAINTEST_DB = 8.0
MOVING_DB = 17.0
BREATH_SPEED_M_S = 0.2  # breathing leaks into the speeds below this

_SPEEDS = grid.SPEEDS_M_S
# Sums over speed: of everything, of what moves, of what moves faster than a breath, and of breathing.
_KINDS = np.stack(
    [np.ones_like(_SPEEDS), _SPEEDS != 0, np.abs(_SPEEDS) > BREATH_SPEED_M_S, _SPEEDS == 0], axis=1
).astype(np.float32)
_FAR_ENOUGH = (grid.RANGES_M >= NEAREST_BODY_M + 0.05).astype(np.float32)[:, None]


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

    @property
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
    steady = np.maximum(echoes.steady - 2, 0) @ _KINDS[:, 1:3] * _FAR_ENOUGH
    water = float(steady[:, 1].sum())
    steady_db = 10 * math.log10(1 + water)
    # What little of the water's speckle gets through is nothing beside the water itself.
    stands_out = echoes.fresh @ _KINDS[:, 1:2] > SPECKLE_OF_ROW * steady[:, :1] + SPECKLE_OF_ALL * water
    weights = echoes.fresh * ((stands_out | (_SPEEDS == 0)) * _FAR_ENOUGH)
    # Rows: weight, then weight times range, speed², x, y and z.
    moments = np.zeros((6, *weights.shape), np.float32)
    if positions_m is not None:
        weights *= (positions_m[2] > BODY_HEIGHTS_M[0]) & (positions_m[2] < BODY_HEIGHTS_M[1])
        np.multiply(weights, positions_m, out=moments[3:])
    moments[0] = weights
    np.multiply(weights, grid.RANGES_M[:, None], out=moments[1])
    np.multiply(weights, _SPEEDS * _SPEEDS, out=moments[2])
    by_range = moments @ _KINDS
    has_heights = positions_m is not None
    body, mover, breath = (_leading_echo(by_range[..., kind], has_heights) for kind in (0, 2, 3))
    low_breath = None
    if positions_m is not None and breath is not None:
        is_low = positions_m[2, :, grid.STILL] < FLOOR_BAND_TOP_M
        low_breath = _leading_echo(by_range[..., 3] * is_low, has_heights)
    return Track(t_s, body, mover, breath, low_breath, steady_db, has_heights, reach_m)


def _leading_echo(moments: np.ndarray, has_heights: bool) -> Echo | None:
    """`moments` is (6, RANGE_BINS)."""
    strength = moments[0]
    peak = strength.max()
    if peak <= 0:
        return None
    first = int((strength >= LEADING_SHARE * peak).argmax())
    total, *sums = (
        moments[:, max(first - BODY_BEFORE_BINS, 0) : first + BODY_BEHIND_BINS].sum(axis=1).tolist()
    )
    level_db = 10 * math.log10(total)
    if level_db < FAINTEST_DB:
        return None
    range_m, speed2, x_m, y_m, z_m = (value / total for value in sums)
    if not has_heights:
        return Echo(level_db, range_m, 0.0, range_m, None, math.sqrt(speed2))
    return Echo(level_db, range_m, x_m, y_m, z_m, math.sqrt(speed2))
