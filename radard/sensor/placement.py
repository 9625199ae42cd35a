"""How the sensor hangs on the wall, and the turn from antenna phases to room directions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

_QUARTER_TURN_COS_SIN = ((1, 0), (0, 1), (-1, 0), (0, -1))
BOARD_FIELDS = {"mirrored", "right_phase_rad", "up_phase_rad"}  # the rest say how it hangs


@dataclass(frozen=True)
class Placement:
    """Room axes: x to the sensor's right, y away from its wall, z up from the floor below it.

    The defaults are a real board with its cable at the top, and Infineon's own phase corrections.
    """

    height_m: float = 1.27
    tilt_deg: float = 0.0  # positive is downward
    quarter_turns: int = 0  # clockwise as seen from the room: the cable is at the top, right, bottom or left
    mirrored: bool = True  # RX1 against RX3 grows to the left, which no turn can explain
    right_phase_rad: float = -0.44  # what RX1 against RX3 reads on the boresight
    up_phase_rad: float = -1.28  # what RX2 against RX3 reads there

    def room_from_board(self) -> np.ndarray:
        """(3, 3): turns the board's (right, boresight, up) into the room's (x, y, z)."""
        cos, sin = _QUARTER_TURN_COS_SIN[self.quarter_turns % 4]
        turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        cos_tilt, sin_tilt = math.cos(math.radians(self.tilt_deg)), math.sin(math.radians(self.tilt_deg))
        tilt = np.array([[1, 0, 0], [0, cos_tilt, sin_tilt], [0, -sin_tilt, cos_tilt]])
        return (tilt @ turn @ np.diag([-1 if self.mirrored else 1, 1, 1])).astype(np.float32)

    def sines(self, cross: np.ndarray) -> np.ndarray:
        """(2, n) along the board's right and up, from (2, n) products RX1·conj(RX3) and RX2·conj(RX3)."""
        cross = cross * _constants(self)[0]
        # Three times as fast when contiguous.
        return np.arctan2(cross.imag.copy(), cross.real.copy()) * (1 / np.pi)

    def directions(self, cross: np.ndarray) -> np.ndarray:
        """(3, n) unit vectors in the room, from the same."""
        return self.directions_of(self.sines(cross))

    def directions_of(self, sines: np.ndarray) -> np.ndarray:
        board = np.empty((3, sines.shape[1]), np.float32)
        board[::2] = sines
        np.sqrt(np.maximum(1 - np.einsum("in,in->n", sines, sines), 0), out=board[1])
        return _constants(self)[1] @ board


@lru_cache(maxsize=64)
def _constants(placement: Placement) -> tuple[np.ndarray, np.ndarray]:
    offsets_rad = np.array([[placement.right_phase_rad], [placement.up_phase_rad]])
    return np.exp(-1j * offsets_rad).astype(np.complex64), placement.room_from_board()
