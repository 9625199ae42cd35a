"""The mounting, from a guided routine."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, replace

import numpy as np

from radard.sensor.placement import Placement
from radard.setup.mounting import (
    ANYHOW,
    LYING,
    TURNS,
    WALKING,
    MountingEstimate,
    MountingParameters,
    Sighting,
    places_m,
)
from radard.setup.survey import Survey

PARAMETERS = MountingParameters()
# For each kind of step: its posture, and how many sightings it gives.
POSTURES = {"walk": (WALKING, 60), "lie": (LYING, 12), "sit": (ANYHOW, 6)}
HEIGHT_ERRORS_M = (0.0, -0.6, -0.3, 0.3, 0.6, 0.9)
MISTYPED_LOG_ODDS = -4.0
FEWEST_SIGHTINGS = 8
SURE_LOG_ODDS = 5.0  # over the next best turn
WORST_MISFIT_SHARE = 0.3
LEAST_WALK_M = 0.6
LEAST_SIDESTEP_M = 0.25
AIM_TRUST = 0.7  # an installer finds the boresight a little better than the board's own offset does


@dataclass(frozen=True)
class Fit:
    placement: Placement
    doubt: str | None  # why it can't be used
    knows_sides: bool = True


def fit_placement(survey: Survey, typed: Placement) -> Fit:
    sightings = [
        each for kind, (posture, most) in POSTURES.items() for each in _seen(survey, kind, posture, most)
    ]
    walking = [each for each in sightings if each.posture == WALKING]
    if not walking:
        return Fit(typed, "nobody was seen walking")
    estimates = []
    for error_m in HEIGHT_ERRORS_M:
        if typed.height_m + error_m > 0.3:
            estimate = MountingEstimate(
                replace(typed, height_m=round(typed.height_m + error_m, 2)), PARAMETERS
            )
            estimate.add(sightings)
            estimates.append(estimate)
    evidence = np.array([[each.log_evidence(turns) for turns in range(TURNS)] for each in estimates])
    evidence[1:] += MISTYPED_LOG_ODDS
    best = estimates[int(evidence.max(axis=1).argmax())]
    second, first = np.sort(evidence.max(axis=0))[-2:]
    has_walked = np.ptp(places_m(best.placement, walking)[:2], axis=1).max() >= LEAST_WALK_M
    lying = [each for each in sightings if each.posture == LYING]
    has_lain = not lying or np.quantile(places_m(best.placement, lying)[2], 0.25) < 2 * PARAMETERS.lying_m
    if (
        first - second < SURE_LOG_ODDS
        or best.misfit_share() > WORST_MISFIT_SHARE
        or not (has_walked and has_lain)
    ):
        return Fit(typed, "no way up fits what was seen: follow the prompts, alone, and keep the water off")
    return _with_sides(survey, _aimed(survey, best.placement))


def _seen(survey: Survey, kind: str, posture: int, most: int) -> list[Sighting]:
    """Evenly through each step of that kind in which somebody was seen."""
    sightings = []
    for step in survey.indices(kind):
        seen = [each for each in survey.leading(step) if each.is_moving or posture != WALKING]
        if len(seen) >= FEWEST_SIGHTINGS:
            sightings += [
                Sighting.of(seen[at], posture) for at in np.linspace(0, len(seen) - 1, most).astype(int)
            ]
    return sightings


def _aimed(survey: Survey, placement: Placement) -> Placement:
    """Somebody who stands where the board points shows the offset of its level pair of antennas."""
    axis, ahead = placement.quarter_turns % 2, _seen(survey, "ahead", ANYHOW, FEWEST_SIGHTINGS)
    name = ("right_phase_rad", "up_phase_rad")[axis]
    offset_rad = getattr(placement, name)
    mean = sum(cmath.exp(1j * ((each.right_rad, each.up_rad)[axis] - offset_rad)) for each in ahead)
    return replace(placement, **{name: round(offset_rad + AIM_TRUST * cmath.phase(mean), 2)})


def _with_sides(survey: Survey, placement: Placement) -> Fit:
    """Whoever faces the sensor has its right on their left."""
    sides = [_seen(survey, side, ANYHOW, FEWEST_SIGHTINGS) for side in ("left", "right")]
    left_m, right_m = (np.median(places_m(placement, seen)[0]) if seen else 0.0 for seen in sides)
    knows_sides = bool(abs(left_m - right_m) >= LEAST_SIDESTEP_M)
    if knows_sides and left_m < right_m:
        placement = replace(
            placement, mirrored=not placement.mirrored, quarter_turns=-placement.quarter_turns % TURNS
        )
    return Fit(placement, None, knows_sides)
