"""One map's echoes by range alone: all that the room-state network and the backstop read.

They are in the board's own terms, so that they hold however it hangs.
"""

from __future__ import annotations

import numpy as np

from radard.dsp import grid
from radard.dsp.echoes import Echoes
from radard.sensor.placement import Placement

BAND_EDGES_M_S = (0.2, 0.55)  # breathing leaks into the speeds below the first
# Three bands of speed each way, slowest first; then all that is slower, and the part of that which breathes.
APPROACHING, RECEDING, SLOW, BREATH = slice(0, 3), slice(3, 6), 6, 7
BANDS = 8
# Rows, each from -1 to 1. SNR counts all that moves, and CLEAR leaves out what always does, such as water.
SNR, CLEAR, RIGHT, UP, COHERENCE = (slice(BANDS * row, BANDS * (row + 1)) for row in range(5))
SMOOTHNESS, DRIFT = 5 * BANDS, 5 * BANDS + 1  # of the slow echo: how like itself a frame later, and which way
SHAPE = (DRIFT + 1, grid.RANGE_BINS)
FULL_SCALE_DB = 80.0
CLUTTER_SAY = 0.05  # in the directions, against what stands clear of it

_band = np.digitize(np.abs(grid.SPEEDS_M_S), BAND_EDGES_M_S) + RECEDING.start * (grid.SPEEDS_M_S > 0)
_TO_BANDS = ((_band == np.arange(SLOW)[:, None]) & (grid.SPEEDS_M_S != 0)).astype(np.float32)
_COMPLEX_TO_BANDS = np.kron(_TO_BANDS.T, np.eye(2, dtype=np.float32))
# A row holds log(1 + SNR), and its sum of powers still has the noise in it: 1 for each cell.
_noise = np.concatenate([_TO_BANDS.sum(axis=1), [1, 0], np.zeros(SLOW), [1, 0]])
_ONE_LESS_NOISE = np.tile(1 - _noise[:, None], grid.RANGE_BINS).astype(np.float32)


def range_profiles(echoes: Echoes, placement: Placement) -> np.ndarray:
    """float32 of SHAPE. RIGHT and UP are sines along the board's axes; with antennas missing they are 0."""
    profiles, slow = np.zeros(SHAPE, np.float32), echoes.slow
    snr, clear, levels = profiles[SNR], profiles[CLEAR], profiles[: CLEAR.stop]
    _TO_BANDS.dot(echoes.mean_snr.T, out=snr[:SLOW])
    _TO_BANDS.dot(echoes.clutter_free.T, out=clear[:SLOW])
    snr[SLOW], clear[SLOW] = slow.mean_power, slow.sway
    snr[BREATH], clear[BREATH] = slow.breath, echoes.clutter_free[:, grid.STILL]
    levels += _ONE_LESS_NOISE
    np.log(np.maximum(levels, 1), out=levels)
    levels *= grid.DB_PER_LOG / FULL_SCALE_DB
    likeness = slow.lagged / (slow.mean_power + 1)
    profiles[SMOOTHNESS], profiles[DRIFT] = likeness.real, likeness.imag
    if echoes.cross is not None:
        _add_directions(profiles, echoes, placement)
    # Under numpy 1.24, `clip` takes several times as long.
    return np.minimum(np.maximum(profiles, -1, out=profiles), 1, out=profiles)


def _add_directions(profiles: np.ndarray, echoes: Echoes, placement: Placement) -> None:
    assert echoes.cross is not None and echoes.slow.sway_cross is not None
    slow, cross = echoes.slow, np.empty((2, BANDS, grid.RANGE_BINS), np.complex64)
    weights = echoes.clutter_free + CLUTTER_SAY * echoes.mean_snr
    weighted = echoes.cross * (weights / (echoes.mean_snr + 1e-6)).astype(np.complex64)
    cross[:, :SLOW] = (weighted.view(np.float32) @ _COMPLEX_TO_BANDS).view(np.complex64).transpose(0, 2, 1)
    cross[:, SLOW], cross[:, BREATH] = slow.sway_cross, echoes.cross[:, :, grid.STILL]
    profiles[RIGHT.start : UP.stop] = placement.sines(cross.reshape(2, -1)).reshape(2 * BANDS, -1)

    coherent = np.empty(cross.shape[1:], np.float32)  # the magnitude if the antennas agreed throughout
    coherent[:SLOW] = echoes.mean_noise * (_TO_BANDS.dot(weights.T) + 1e-6)
    coherent[SLOW] = slow.mean_power + 1e-6
    coherent[BREATH] = 2 * echoes.mean_noise * (slow.breath + slow.mean_power + 1)
    magnitudes = np.abs(cross)
    np.divide(magnitudes[0] + magnitudes[1], 2 * coherent, out=profiles[COHERENCE])


def as_for(profiles: np.ndarray, placement: Placement, earlier: Placement) -> np.ndarray:
    """Profiles that were worked out under the phase offsets of `earlier`."""
    profiles = profiles.copy()
    for rows, name in ((RIGHT, "right_phase_rad"), (UP, "up_phase_rad")):
        profiles[rows] = (
            profiles[rows] + (getattr(earlier, name) - getattr(placement, name)) / np.pi + 1
        ) % 2 - 1
    return profiles
