"""Where in the room an echo comes from."""

from __future__ import annotations

import numpy as np

from radard.sensor.placement import Placement

FOLDS_WITHIN_REACH_M = 4.0  # with more reach than this, no bathroom holds an echo that folds back
BODY_HEIGHTS_M = (-0.1, 1.75)  # a head reaches higher, but never outshines its trunk


def positions_m(placement: Placement, cross: np.ndarray, ranges_m: np.ndarray, reach_m: float) -> np.ndarray:
    """(xyz, n), from (2, n) products RX1·conj(RX3) and RX2·conj(RX3)."""
    positions = placement.directions(cross) * ranges_m
    positions[2] += placement.height_m
    if reach_m < FOLDS_WITHIN_REACH_M:
        # An echo from beyond the reach folds back with its phases reversed, and reads where no body is.
        odd = np.flatnonzero(_beyond_a_body_m(positions[2]))
        unfolded = placement.directions(cross[:, odd].conj()) * (2 * reach_m - ranges_m[odd])
        unfolded[2] += placement.height_m
        is_likelier = _beyond_a_body_m(unfolded[2]) < _beyond_a_body_m(positions[2, odd])
        positions[:, odd[is_likelier]] = unfolded[:, is_likelier]
    return positions


def _beyond_a_body_m(heights_m: np.ndarray) -> np.ndarray:
    return np.abs(heights_m - heights_m.clip(*BODY_HEIGHTS_M))
