"""Finds the placement under which the walker keeps one height and the lying body is on the floor."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np
from scipy.optimize import least_squares

from radard.dsp.placement import Placement
from radard.dsp.positions import FOLDS_WITHIN_REACH_M
from radard.site.sighting import Sighting
from radard.site.survey import Survey

LYING_M = 0.22
# For each kind of step: the height of its echo, that height's spread, and how many measurements it is worth.
POSTURES = {
    "walk": (1.08, 0.15, 16.0),
    "left": (1.08, 0.2, 1.0),
    "right": (1.08, 0.2, 1.0),
    "ahead": (1.08, 0.2, 1.0),
    "sit": (0.8, 0.2, 1.0),
    "lie": (LYING_M, 0.12, 4.0),
    "rise": (0.42, 0.2, 3.0),  # the first that is seen of getting up, where the lying was not
}
TRUNK_SPREAD_M = 0.2  # between installers, and with the part of them that the beam favours
HEIGHT_SPREAD_M = 0.05  # of a typed height; one that is far out is overruled
TILT_SPREAD_DEG = 20.0
PHASE_SPREAD_RAD = 0.3
AIM_SPREAD_M = 0.15
FEWEST_SIGHTINGS = 8
MOST_DEVIATIONS, FLOOR_DEVIATIONS = 3.0, 2.0  # where the floor is unlit, a ghost is all that is seen of it
WORST_COST = 32.0  # a routine that was followed costs about 10, and up to 30 where the floor is hardly lit
SURE_MARGIN = 7.0  # in log likelihood, over the next best turn
LEAST_SIDESTEP_M = 0.25


@dataclass(frozen=True)
class Fit:
    placement: Placement
    doubt: str | None  # why it can't be used
    knows_sides: bool = True


class _Sightings:
    def __init__(self, groups: Sequence[tuple[str, Sequence[Sighting]]], reach_m: float) -> None:
        rows = [(kind, len(group), sighting) for kind, group in groups for sighting in group]
        self.kinds = np.array([kind for kind, _, _ in rows])
        self.height_m, self.spread_m, worth = np.array([POSTURES[kind] for kind in self.kinds]).T
        self.weight = worth / [count for _, count, _ in rows]
        self._ranges_m = np.array([sighting.range_m for _, _, sighting in rows])
        self._phasors = np.array([sighting.phasors for _, _, sighting in rows]).T
        self._reach_m = reach_m

    def positions_m(self, placement: Placement) -> np.ndarray:
        """(xyz, sightings). Where echoes fold back, the reading that suits the posture better."""
        sensor_m = np.array([[0], [0], [placement.height_m]])
        direct = sensor_m + placement.directions(self._phasors) * self._ranges_m
        if self._reach_m >= FOLDS_WITHIN_REACH_M:
            return direct
        unfolded = sensor_m + placement.directions(self._phasors.conj()) * (
            2 * self._reach_m - self._ranges_m
        )
        is_better = np.abs(unfolded[2] - self.height_m) + 0.1 < np.abs(direct[2] - self.height_m)
        return np.where(is_better & (2 * self._ranges_m > self._reach_m), unfolded, direct)


def fit_placement(survey: Survey, declared: Placement) -> Fit:
    groups = _groups(survey)
    kinds = [kind for kind, _ in groups]
    if "walk" not in kinds:
        return Fit(declared, "nobody was seen walking")
    if "lie" not in kinds and "rise" not in kinds:
        return Fit(declared, "nobody was seen lying: hang the sensor lower, or tilt it further down")
    seen = _Sightings(groups, survey.profile.reach_m)
    by_turn = [
        _fit_turned(seen, replace(declared, quarter_turns=turns, mirrored=False)) for turns in range(4)
    ]
    (cost, placement), (next_cost, _) = sorted(by_turn, key=lambda fitted: fitted[0])[:2]

    x_m = seen.positions_m(placement)[0]
    if cost > WORST_COST or next_cost - cost < SURE_MARGIN:
        return Fit(
            declared, "no way up fits what was seen: follow the prompts, alone, and keep the water off"
        )
    left_m, right_m = (
        np.median(x_m[seen.kinds == side]) if side in kinds else 0.0 for side in ("left", "right")
    )
    knows_sides = abs(left_m - right_m) >= LEAST_SIDESTEP_M
    # Whoever faces the sensor has its right on their left.
    if left_m < right_m if knows_sides else declared.mirrored:
        placement = replace(placement, mirrored=True, quarter_turns=-placement.quarter_turns % 4)
    return Fit(placement, None, bool(knows_sides))


def _groups(survey: Survey) -> list[tuple[str, list[Sighting]]]:
    groups = []
    for kind in POSTURES:
        for step in survey.indices(kind):
            sightings = survey.sightings(step)
            if kind == "lie" and len(sightings) < FEWEST_SIGHTINGS:
                groups.append(("rise", survey.sightings(step + 1)[:FEWEST_SIGHTINGS]))
            else:
                groups.append((kind, sightings))
    return [(kind, sightings) for kind, sightings in groups if len(sightings) >= FEWEST_SIGHTINGS]


def _fit_turned(seen: _Sightings, declared: Placement) -> tuple[float, Placement]:
    """The cost is a negative log likelihood. Tilt and the upward phase nearly coincide: priors part them."""
    is_upright, is_ahead = seen.height_m > 1, seen.kinds == "ahead"
    limits = np.where(np.isin(seen.kinds, ["lie", "rise"]), FLOOR_DEVIATIONS, MOST_DEVIATIONS)

    def placement_of(values: np.ndarray) -> Placement:
        height_m, tilt_deg, right_rad, up_rad, _ = values.tolist()
        return replace(
            declared, height_m=height_m, tilt_deg=tilt_deg, right_phase_rad=right_rad, up_phase_rad=up_rad
        )

    def residuals(values: np.ndarray) -> np.ndarray:
        height_m, tilt_deg, right_rad, up_rad, taller_m = values
        x_m, _, z_m = seen.positions_m(placement_of(values))
        priors = [
            2 * _tolerant((height_m - declared.height_m) / HEIGHT_SPREAD_M / 2),
            (tilt_deg - declared.tilt_deg) / TILT_SPREAD_DEG,
            right_rad / PHASE_SPREAD_RAD,
            up_rad / PHASE_SPREAD_RAD,
            taller_m / TRUNK_SPREAD_M,
        ]
        heights = _tolerant((z_m - seen.height_m - taller_m * is_upright) / seen.spread_m, limits)
        aim = _tolerant(x_m[is_ahead] / AIM_SPREAD_M)
        return np.concatenate([heights * np.sqrt(seen.weight), aim * np.sqrt(seen.weight[is_ahead]), priors])

    # Placement computes in single precision, which the default step would drown in.
    def jacobian(values: np.ndarray) -> np.ndarray:
        here = residuals(values)
        return np.array([(residuals(values + step) - here) / step.sum() for step in np.diag(scales / 100)]).T

    scales = np.array([HEIGHT_SPREAD_M, TILT_SPREAD_DEG, PHASE_SPREAD_RAD, PHASE_SPREAD_RAD, TRUNK_SPREAD_M])
    starts = [
        np.array([declared.height_m + higher_m, tilt_deg, 0, 0, 0])
        for higher_m in (0, -0.4, 0.4, 0.8)
        for tilt_deg in range(-40, 81, 5)
    ]
    starts.sort(key=lambda start: float(np.sum(residuals(start) ** 2)))
    fits = [least_squares(residuals, start, jacobian, x_scale=scales, ftol=1e-4) for start in starts[:4]]
    best = min(fits, key=lambda fitted: fitted.cost)
    return best.cost, placement_of(np.round(best.x, 3))


def _tolerant(deviations: np.ndarray, limits: np.ndarray | float = MOST_DEVIATIONS) -> np.ndarray:
    """Residuals that level off, so that a ghost or a fixture pulls little."""
    return deviations / np.sqrt(1 + (deviations / limits) ** 2)
