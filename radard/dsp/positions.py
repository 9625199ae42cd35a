"""Where in the room each cell's echo comes from."""

from __future__ import annotations

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes
from radard.dsp.placement import Placement

FOLDS_WITHIN_REACH_M = 4.0  # with more reach than this, no bathroom holds an echo that folds back
TOO_TALL_M = 1.75  # a head reaches higher, but never outshines its trunk
_CELL_RANGES_M = np.repeat(grid.RANGES_M, grid.SPEED_BINS + 1)


def cell_positions_m(echoes: Echoes, placement: Placement, reach_m: float) -> np.ndarray | None:
    """(xyz, RANGE_BINS, SPEED_BINS + 1), the last column being the trunk's. None with antennas missing."""
    if echoes.cross is None or echoes.trunk_cross is None:
        return None
    cross = np.concatenate([echoes.cross, echoes.trunk_cross[..., None]], axis=2).reshape(2, -1)
    positions = placement.directions(cross) * _CELL_RANGES_M
    positions[2] += placement.height_m
    if reach_m < FOLDS_WITHIN_REACH_M:
        # An echo from beyond the reach folds back with its phases reversed, so the floor reads as tall.
        tall = np.flatnonzero(positions[2] > TOO_TALL_M)
        unfolded = placement.directions(cross[:, tall].conj()) * (2 * reach_m - _CELL_RANGES_M[tall])
        unfolded[2] += placement.height_m
        positions[:, tall] = unfolded
    return positions.reshape(3, grid.RANGE_BINS, -1)
