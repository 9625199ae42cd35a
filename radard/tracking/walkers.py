"""What the people who walk here have shown: how strong an adult's echo is, and where they come and go."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

import numpy as np

from radard.sensor.placement import Placement
from radard.tracking.detections import Detection
from radard.tracking.mounting import Sighting, places_m
from radard.tracking.places import Area

_BEARINGS_RAD = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_NORMALS = np.array([np.cos(_BEARINGS_RAD), np.sin(_BEARINGS_RAD)])


@dataclass(frozen=True)
class WalkerParameters:
    # Until walkers say otherwise, and how many sightings that is worth.
    adult_db: float = 52.0  # at a metre, on the boresight
    beam_db_per_rad2: float = 30.0  # there and back, in the narrow plane
    prior_sightings: float = 2.0
    wide_plane_share: float = 0.33  # of that loss, by the data sheet
    skirt_rad2: float = 0.8  # further off the axis, a real antenna loses little more
    spreading_db: float = 30.0  # for ten times the range: a body is no point
    faint_db: float = -5.0  # behind a wall, or a pet
    least_sightings: int = 60  # for an outline
    stray_share: float = 0.02
    wall_m: float = 0.3  # beyond the middle of a body that walks along it


class Walkers:
    def __init__(
        self, placement: Placement, sightings: Sequence[Sighting], parameters: WalkerParameters
    ) -> None:
        self._placement, self._parameters = placement, parameters
        self._adult_db, self._beam_db = parameters.adult_db, parameters.beam_db_per_rad2
        self._extents_m: np.ndarray | None = None
        if not sightings:
            return
        off_rad2 = np.array([self._off_axis_rad2((each.right_rad, each.up_rad)) for each in sightings])
        levels_db = np.array([self._at_a_metre_db(each.level_db, each.range_m) for each in sightings])
        is_clear = np.ones(len(sightings), bool)
        for _ in range(2):
            self._fit(off_rad2[is_clear], levels_db[is_clear])
            is_clear = levels_db >= self._adult_db - self._beam_db * off_rad2 + parameters.faint_db
        if is_clear.sum() >= parameters.least_sightings:
            reaches_m = places_m(placement, sightings)[:2, is_clear].T @ _NORMALS
            self._extents_m = np.quantile(reaches_m, 1 - parameters.stray_share, axis=0) + parameters.wall_m

    @property
    def outline(self) -> Area | None:
        if self._extents_m is None:
            return None
        right, far, left, near = self._extents_m[:: len(_BEARINGS_RAD) // 4].round(2).tolist()
        return Area((min(-left, 0.0), max(right, 0.0)), (0.0, max(far, -near)))

    def excess_db(self, detection: Detection) -> float:
        """Against an adult who walks there."""
        expected_db = self._adult_db - self._beam_db * self._off_axis_rad2(detection.phases_rad)
        return self._at_a_metre_db(detection.level_db, detection.range_m) - expected_db

    def come_to(self, x_m: float, y_m: float) -> bool:
        return self._extents_m is None or bool(
            (x_m * _NORMALS[0] + y_m * _NORMALS[1] <= self._extents_m).all()
        )

    def _fit(self, off_rad2: np.ndarray, levels_db: np.ndarray) -> None:
        p = self._parameters
        rows, prior = (
            np.stack([np.ones_like(off_rad2), -off_rad2], axis=1),
            p.prior_sightings * np.diag([1, 0.1]),
        )
        fitted = np.linalg.solve(
            rows.T @ rows + prior, rows.T @ levels_db + prior @ [p.adult_db, p.beam_db_per_rad2]
        )
        self._adult_db, self._beam_db = fitted.tolist()

    def _at_a_metre_db(self, level_db: float, range_m: float) -> float:
        return level_db + self._parameters.spreading_db * math.log10(range_m)

    def _off_axis_rad2(self, phases_rad: tuple[float, float]) -> float:
        offsets_rad = self._placement.right_phase_rad, self._placement.up_phase_rad
        narrow, wide = (
            math.asin(math.remainder(a - b, math.tau) / math.pi) for a, b in zip(phases_rad, offsets_rad)
        )
        return min(narrow**2 + self._parameters.wide_plane_share * wide**2, self._parameters.skirt_rad2)
