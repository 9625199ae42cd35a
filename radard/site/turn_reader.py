"""What the turn reader is shown: each map's leading body, as the placement in use would have it.

It gives the odds that this placement is a quarter or half turn out, or tilted far otherwise.
"""

from __future__ import annotations

import cmath
from functools import partial

import numpy as np

from radard.alerts.reader import LAG_ROWS, Reader, shipped_weights
from radard.dsp.placement import Placement
from radard.site.sighting import BodyCells

LEVEL, RANGE, RIGHT_PHASE, UP_PHASE, SPEED, RECEDES_RIGHT, RECEDES_UP = range(7)
FEATURES = 16


def turn_reader(placement: Placement, reach_m: float) -> Reader:
    return Reader(shipped_weights("turn"), partial(turn_features, placement, reach_m))


def turn_row(body: BodyCells | None) -> list[float]:
    """All zeros where there is no body."""
    if body is None:
        return [0.0] * 7
    seen = body.sighting
    return [seen.level_db, seen.range_m, *map(cmath.phase, seen.phasors), seen.speed_m_s, *body.receding()]


def turn_features(placement: Placement, reach_m: float, rows: np.ndarray) -> np.ndarray:
    """(LAG_ROWS + n, fields) to (n, FEATURES), each of a size of about 1."""
    fields = rows.T
    is_seen = fields[LEVEL] > 0
    places_m = fields[RANGE] * placement.directions(np.exp(1j * fields[[RIGHT_PHASE, UP_PHASE]]))
    places_m[2] += placement.height_m
    level_board = Placement(quarter_turns=placement.quarter_turns, mirrored=placement.mirrored)
    receding = level_board.room_from_board()[::2, ::2] @ fields[[RECEDES_RIGHT, RECEDES_UP], LAG_ROWS:]
    level_db, range_m, _, _, speed_m_s, _, _ = fields[:, LAG_ROWS:]
    x_m, y_m, z_m = now_m = places_m[:, LAG_ROWS:]
    steps = [
        3 * (now_m - places_m[:, then]).clip(-1, 1) * is_seen[then]
        for then in (np.s_[LAG_ROWS - 1 : -1], np.s_[:-LAG_ROWS])
    ]
    features = [
        np.ones_like(x_m),
        (level_db - 35) / 10,
        range_m - 2,
        (reach_m - range_m).clip(0, 1),  # at the reach's end, echoes mix with their folds
        3 * speed_m_s,
        x_m,
        y_m - 2,
        2 * (z_m - 0.8).clip(-2, 2),
    ]
    return (np.vstack([*features, 2 * receding, *steps]) * is_seen[LAG_ROWS:]).T.astype(np.float32)
