"""The floor that the installer walked and lay on, as a convex outline."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from radard.decisions.calibration import WALL_BEYOND_M

_BEARINGS_RAD = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def outline_of(points_m: np.ndarray) -> list[tuple[float, float]]:
    """Anticlockwise. The floor under the sensor belongs to it, though nobody is seen there."""
    points_m = np.vstack([points_m, [[-0.1, WALL_BEYOND_M], [0.1, WALL_BEYOND_M], [0, WALL_BEYOND_M + 0.1]]])
    farthest = (points_m @ [np.cos(_BEARINGS_RAD), np.sin(_BEARINGS_RAD)]).argmax(axis=0)
    return list(dict.fromkeys(map(tuple, points_m[farthest].round(2).tolist())))


class Floor:
    def __init__(self, outline_m: Sequence[tuple[float, float]]) -> None:
        self._normals = np.array([np.cos(_BEARINGS_RAD), np.sin(_BEARINGS_RAD)])
        self._extents_m = (np.array(outline_m) @ self._normals).max(axis=0)

    def beyond_m(self, points_m: np.ndarray) -> np.ndarray:
        """How far points of (..., xy) lie outside the outline: negative inside."""
        return (points_m @ self._normals - self._extents_m).max(axis=-1)
