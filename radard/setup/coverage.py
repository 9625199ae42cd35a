"""An estimate of how strongly a body lying anywhere on the floor would be seen."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from scipy.optimize import least_squares

from radard.decisions.calibration import WALL_BEYOND_M
from radard.sensor.placement import Placement
from radard.setup.detections import Detection
from radard.setup.floor import Floor
from radard.setup.mounting import MountingParameters

BLIND_DB, WEAK_DB = 12.0, 20.0
STEP_M = 0.04
SPREADING_DB_PER_DECADE = 30.0  # a body is no point
DEEPEST_LOSS_DB = 40.0
# What is assumed until the echoes say otherwise, with its spread.
BEAM_DEG, BEAM_SPREAD_DEG = 60.0, 15.0
BREATH_BELOW_WALK_DB, BREATH_SPREAD_DB = 12.0, 8.0
LEVEL_SPREAD_DB = 5.0
WALK_WORTH = 15.0  # independent measurements


def strength_of(level_db: float) -> str:
    return "blind" if level_db < BLIND_DB else "weak" if level_db < WEAK_DB else "seen"


class Coverage:
    """A beam pattern fitted to the walk and the lie-downs. It knows nothing of what stands in the way."""

    def __init__(
        self,
        placement: Placement,
        floor_m: Sequence[tuple[float, float]],
        walking: Sequence[Detection],
        lying: Sequence[Detection],
    ) -> None:
        self._placement = placement
        self.walked_m = np.array([echo.at_m[:2] for echo in walking])
        low_m, high_m = np.min(floor_m, axis=0) - WALL_BEYOND_M, np.max(floor_m, axis=0) + WALL_BEYOND_M
        self.x_m, self.y_m = np.meshgrid(*(np.arange(a, b + STEP_M, STEP_M) for a, b in zip(low_m, high_m)))
        points_m = np.stack([self.x_m, self.y_m, np.full_like(self.x_m, MountingParameters.lying_m)], axis=-1)
        beam_deg, breath_db = self._fit(walking, lying)
        # A chest lies no closer to a wall than half its width.
        is_floor = Floor(floor_m).beyond_m(points_m[..., :2]) <= WALL_BEYOND_M / 2
        self.level_db = np.where(is_floor, breath_db - self._loss_db(points_m, beam_deg), np.nan)

    @property
    def blind_share(self) -> float:
        return float((self.level_db < BLIND_DB).sum() / np.isfinite(self.level_db).sum())

    def _fit(self, walking: Sequence[Detection], lying: Sequence[Detection]) -> tuple[np.ndarray, float]:
        echoes = [*walking, *lying]
        points_m = np.array([echo.at_m for echo in echoes])
        levels_db = np.array([echo.level_db for echo in echoes])
        is_lying = np.arange(len(echoes)) >= len(walking)
        weights = np.where(is_lying, 1, np.sqrt(WALK_WORTH / len(walking))) / LEVEL_SPREAD_DB

        def residuals(values: np.ndarray) -> np.ndarray:
            beam_deg, (walk_db, below_db) = values[:2], values[2:]
            expected_db = walk_db - below_db * is_lying - self._loss_db(points_m, beam_deg)
            priors = [
                *(beam_deg - BEAM_DEG) / BEAM_SPREAD_DEG,
                (below_db - BREATH_BELOW_WALK_DB) / BREATH_SPREAD_DB,
            ]
            return np.concatenate([(levels_db - expected_db) * weights, priors])

        start = [BEAM_DEG, BEAM_DEG, levels_db.max(), BREATH_BELOW_WALK_DB]
        fitted = least_squares(residuals, start, bounds=([20, 20, -np.inf, -np.inf], np.inf)).x
        return fitted[:2], float(fitted[2] - fitted[3])

    def _loss_db(self, points_m: np.ndarray, beam_deg: np.ndarray) -> np.ndarray:
        """There and back, against a metre away on the boresight."""
        on_board_m = (points_m - [0, 0, self._placement.height_m]) @ self._placement.room_from_board()
        range_m = np.maximum(np.linalg.norm(on_board_m, axis=-1), 0.3)
        off_deg = np.degrees(np.arcsin((on_board_m[..., ::2] / range_m[..., None]).clip(-1, 1)))
        beam_db = np.minimum(24 * ((off_deg / beam_deg) ** 2).sum(axis=-1), DEEPEST_LOSS_DB)
        return beam_db + SPREADING_DB_PER_DECADE * np.log10(range_m)
