"""Weighs every way in which the sensor might hang against the bodies that it has seen.

Each way implies a height for each sighting. Under the right one, bodies keep to a posture's heights
as they move about, and a standing one has its legs below it and farther off than its trunk. A hidden
Markov model over postures sums that up. A dog or a fallen person is no evidence against the truth,
because every posture is as good as another.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from radard.dsp.placement import Placement
from radard.dsp.positions import FOLDS_WITHIN_REACH_M
from radard.site.sighting import BodyCells, Sighting

ROLLS = 8  # eighths of a turn: the odd ones are a sensor that hangs askew
TILT_STEPS_DEG = np.arange(-48, 49, 4)
TILT_TOLERANCE_DEG = 12
USUAL_TILT_ERROR_DEG = 5.0
# Natural logs of prior odds against the mounting as declared.
TURNED_ODDS, ASKEW_ODDS, TILTED_ODDS = -1.0, -8.0, -5.0
KNOCKED_ODDS = -1.0
PROVEN_ODDS = -8.0  # against a calibration, while the view is the one that it saw
MOST_EVIDENCE = 30.0  # so that a turn that the scenery missed still comes out

# Upright, seated or bent, on the floor.
LOWEST_M = np.array([0.9, 0.55, 0.05])[:, None, None]
HIGHEST_M = np.array([1.25, 0.9, 0.35])[:, None, None]
HEIGHT_ERROR_M = 0.17
RECEDES_UPWARD = np.array([-0.42, -0.3, 0.1])[:, None]
RECEDING_SPREAD = 0.3
STRAY_SHARE = 0.01  # of sightings, which are ghosts or things and fit no posture
POSTURE_CHANGES = np.array([[0.94, 0.05, 0.01], [0.05, 0.9, 0.05], [0.01, 0.05, 0.94]])
LYING_BAND_M = (-0.1, 0.5)
LYING_ANYWAY_ODDS = -8.0  # for a body that the fall watch sees on the floor as it is

# Whatever stays in one place, such as a towel, counts a few times only.
PLACE_RADIUS_M = 0.3
SIGHTINGS_PER_PLACE = 12
REMEMBERED_SIGHTINGS = 128


class UprightEvidence:
    """Rolls and tilts count from `placement`. Odds are of a roll at about that placement's tilt."""

    def __init__(
        self, placement: Placement, reach_m: float, knocked: bool = False, proven: bool = False
    ) -> None:
        self.placement, self.knocked, self._reach_m = placement, knocked, reach_m
        rolls_rad = 2 * np.pi * (np.arange(ROLLS) / ROLLS + placement.quarter_turns / 4)
        self._up_on_board = np.array(
            [np.sin(rolls_rad) * (-1 if placement.mirrored else 1), np.cos(rolls_rad)]
        )
        tilts_rad = np.radians(placement.tilt_deg + TILT_STEPS_DEG)
        right, up = self._up_on_board[..., None] * np.cos(tilts_rad)
        self._vertical = np.stack([right, np.broadcast_to(-np.sin(tilts_rad), up.shape), up], axis=-1)
        tilted = np.logaddexp(
            -0.5 * (TILT_STEPS_DEG / USUAL_TILT_ERROR_DEG) ** 2, KNOCKED_ODDS if knocked else TILTED_ODDS
        )
        self._prior = np.array([0, *[ASKEW_ODDS, TURNED_ODDS] * 3, ASKEW_ODDS])[:, None] + tilted
        if proven:
            self._prior[~_near(0)] += PROVEN_ODDS
        # (2, ROLLS, tilts): by heights and shapes, and by heights alone.
        self.log_likelihood = np.zeros((2, *self._prior.shape))
        self._postures = np.full((3, *self.log_likelihood.shape), 1 / 3)
        self._places_m = np.full((3, REMEMBERED_SIGHTINGS), 99.0)
        self.counted = 0

    def place_of(self, sighting: Sighting, folded: bool = False) -> tuple[float, float, float]:
        """Along the board's right, boresight and up. A folded echo came from beyond the reach."""
        offsets_rad = self.placement.right_phase_rad, self.placement.up_phase_rad
        sign, range_m = (-1, 2 * self._reach_m - sighting.range_m) if folded else (1, sighting.range_m)
        right, up = (
            math.remainder((sign * cmath.phase(phasor) - offset_rad) / math.pi, 2)
            for phasor, offset_rad in zip(sighting.phasors, offsets_rad)
        )
        return range_m * right, range_m * math.sqrt(max(1 - right * right - up * up, 0)), range_m * up

    def height_m(self, roll: int, place_m: tuple[float, float, float]) -> float:
        return self.placement.height_m + float(self._vertical[roll, len(TILT_STEPS_DEG) // 2] @ place_m)

    def add(self, body: BodyCells, place_m: tuple[float, float, float]) -> bool:
        """Whether the place was new enough to count."""
        at_m = np.array(place_m)
        apart_m = self._places_m - at_m[:, None]
        seen_here = np.count_nonzero((apart_m * apart_m).sum(axis=0) < PLACE_RADIUS_M**2)
        if seen_here >= SIGHTINGS_PER_PLACE:
            return False
        self._places_m[:, self.counted % REMEMBERED_SIGHTINGS] = at_m
        self.counted += 1

        heights_m = self._heights_m(body.sighting)[:, None]
        beyond_m = np.maximum(np.maximum(LOWEST_M - heights_m, heights_m - HIGHEST_M), 0).min(axis=0)
        fit = np.exp(beyond_m * beyond_m / (-2 * HEIGHT_ERROR_M**2))[:, None] * self._shape_fit(body)
        postures = (POSTURE_CHANGES @ self._postures.reshape(3, -1)).reshape(fit.shape)
        postures *= (fit + STRAY_SHARE) ** (1 / (1 + seen_here))
        total = postures.sum(axis=0)
        self._postures = postures / total
        summed = self.log_likelihood + np.log(total)
        self.log_likelihood = np.maximum(summed - summed.max(axis=(1, 2), keepdims=True), -MOST_EVIDENCE)
        return True

    def likeliest(self) -> tuple[int, float]:
        """A roll, and how much further down the sensor seems to be tilted."""
        chances = np.exp(self._prior + self.log_likelihood[0])
        roll = int(chances.sum(axis=1).argmax())
        return roll, float(np.average(TILT_STEPS_DEG, weights=chances[roll]))

    def odds_against(self, roll: int) -> tuple[float, float]:
        """Natural logs: by all the evidence, and by heights alone."""
        chances, near = np.exp(self._prior + self.log_likelihood), _near(roll)
        by_all, by_heights = np.log(chances[:, ~near].sum(axis=1) / chances[:, near].sum(axis=1)).tolist()
        return by_all, by_heights

    def odds_of_lying_unseen(self, roll: int, sighting: Sighting) -> float:
        """The log odds that `roll` is wrong and this body is on the floor."""
        chances, near = np.exp(self._prior + self.log_likelihood[0]), _near(roll)
        heights_m = self._heights_m(sighting)
        is_lying = ((heights_m > LYING_BAND_M[0]) & (heights_m < LYING_BAND_M[1])).any(axis=0)
        odds = math.log(chances[is_lying & ~near].sum() / chances[near].sum() + 1e-300)
        read_m = self.height_m(roll, self.place_of(sighting))
        return odds + (LYING_ANYWAY_ODDS if LYING_BAND_M[0] - 0.3 < read_m < LYING_BAND_M[1] else 0)

    def placement_of(self, roll: int) -> Placement:
        return replace(self.placement, quarter_turns=(self.placement.quarter_turns + roll // 2) % 4)

    def _heights_m(self, sighting: Sighting) -> np.ndarray:
        """(readings, ROLLS, tilts). There is a second reading where the echo may have folded back."""
        may_fold = self._reach_m < min(FOLDS_WITHIN_REACH_M, 2 * sighting.range_m)
        places_m = [self.place_of(sighting, folded) for folded in (False, True)[: 1 + may_fold]]
        return self.placement.height_m + np.array([self._vertical @ at_m for at_m in places_m])

    def _shape_fit(self, body: BodyCells) -> np.ndarray:
        """(postures, 2, ROLLS, 1), with 1 for the best and for the count that leaves shapes out."""
        rightward, upward = body.receding()
        along = rightward * self._up_on_board[0] + upward * self._up_on_board[1]
        log_fit = RECEDES_UPWARD * (along - RECEDES_UPWARD / 2) / RECEDING_SPREAD**2
        fit = np.ones((3, 2, ROLLS, 1))
        fit[:, 0, :, 0] = np.exp(log_fit - log_fit.max())
        return fit


def _near(roll: int) -> np.ndarray:
    return (np.arange(ROLLS) == roll)[:, None] & (abs(TILT_STEPS_DEG) <= TILT_TOLERANCE_DEG)
