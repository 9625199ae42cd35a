"""How the board hangs. A walker's trunk keeps its height across the room, with its legs below it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace
from typing import Iterable, NamedTuple, Sequence

import numpy as np

from radard.sensor.placement import Placement
from radard.setup.detections import Detection

WALKING, ANYHOW, LYING = 0, 1, 2
TURNS = 4
TILT_ERRORS_DEG = np.arange(-60, 61, 2.5, dtype=np.float32)
OFFSET_ERRORS_RAD = np.linspace(-0.6, 0.6, 7)
STATURE_SIGMAS = np.linspace(-2, 2, 5, dtype=np.float32)


class Sighting(NamedTuple):
    """A body as the board saw it, which holds whichever way is up."""

    posture: int
    range_m: float
    right_rad: float
    up_rad: float
    level_db: float
    trailing_right_rad: float = 0.0
    trailing_up_rad: float = 0.0

    @classmethod
    def of(cls, seen: Detection, posture: int) -> Sighting:
        return cls(
            posture,
            *(round(each, 2) for each in (seen.range_m, *seen.phases_rad, seen.level_db, *seen.trailing_rad)),
        )


@dataclass(frozen=True)
class MountingParameters:
    trunk_m: float = 1.17  # where a walker's echo comes from, seen from 1.45 m
    trunk_per_height: float = 0.17  # the nearest part of a body leads, so a higher board sees a higher one
    stature_m: float = 0.09  # how that differs between people
    walking_spread_m: float = 0.15
    lying_m: float = 0.23
    lying_spread_m: float = 0.1
    highest_m: float = 1.45  # of any posture
    lowest_walker_m: float = 0.6  # an echo under it is of legs, or of the floor's bounce
    stray_share: float = 0.04  # ghosts and mixtures
    trailing_rad: float = (
        0.25  # legs, and the floor's bounce, come later than the trunk and from so far below it
    )
    trailing_spread_rad: float = 0.28
    worth: float = 0.3  # of one sighting, in independent measurements
    tilt_deg: float = 30.0  # the error of a tilt that was guessed
    offset_rad: float = 0.3  # between boards

    def trunk_m_from(self, board_m: float) -> float:
        return self.trunk_m + self.trunk_per_height * (board_m - 1.45)


class MountingEstimate:
    """A posterior over turn, tilt, the upward phase offset and the installer's stature, on a grid."""

    def __init__(self, given: Placement, parameters: MountingParameters) -> None:
        self.given = self.placement = given
        self.sightings: dict[int, list[Sighting]] = {each: [] for each in (WALKING, ANYHOW, LYING)}
        self._parameters = parameters
        self._boards = [
            _with_offset(replace(given, quarter_turns=turns, tilt_deg=0.0), error_rad)
            for turns, error_rad in itertools.product(range(TURNS), OFFSET_ERRORS_RAD.tolist())
        ]
        self._trunks_m = parameters.trunk_m_from(given.height_m) + parameters.stature_m * STATURE_SIGMAS
        self._log_posterior = self._log_prior()

    def add(self, sightings: Iterable[Sighting]) -> None:
        for posture, group in itertools.groupby(sorted(sightings, key=_posture), _posture):
            new = list(group)
            self.sightings[posture] += new
            self._log_posterior += self._parameters.worth * self._log_likelihoods(posture, new).sum(axis=-1)
        self._conclude()

    def log_evidence(self, turns: int) -> float:
        """How well that turn explains the sightings."""
        return float(np.logaddexp.reduce(self._log_posterior[turns], axis=None))

    def misfit_share(self) -> float:
        """Of the walkers, under the placement found: those at neither a trunk's height nor the legs'."""
        parameters, heights_m = self._parameters, places_m(self.placement, self.sightings[WALKING])[2]
        is_fit = np.abs(heights_m - self._trunks_m[:, None]).min(axis=0) < parameters.walking_spread_m
        return float(np.mean(~is_fit & ((heights_m < 0) | (heights_m > parameters.lowest_walker_m))))

    def _log_prior(self) -> np.ndarray:
        """(turn, offset, tilt, stature)"""
        p = self._parameters
        factors = (
            np.ones(TURNS),
            _normal(OFFSET_ERRORS_RAD, p.offset_rad),
            _normal(TILT_ERRORS_DEG, p.tilt_deg),
            _normal(STATURE_SIGMAS, 1),
        )
        return np.log(np.einsum("a,b,c,d->abcd", *factors))

    def _log_likelihoods(self, posture: int, sightings: Sequence[Sighting]) -> np.ndarray:
        """(turn, offset, tilt, stature or 1, sighting)"""
        p = self._parameters
        cross, ranges_m = _as_arrays(sightings)
        untilted_m = np.array([board.directions(cross) for board in self._boards]) * ranges_m
        ahead_m, up_m = (untilted_m[:, axis].reshape(TURNS, -1, 1, 1, len(sightings)) for axis in (1, 2))
        tilts_rad = np.radians(self.given.tilt_deg + TILT_ERRORS_DEG)[:, None, None]
        heights_m = self.given.height_m + up_m * np.cos(tilts_rad) - ahead_m * np.sin(tilts_rad)
        if posture == WALKING:
            density = _normal(heights_m - self._trunks_m[:, None], p.walking_spread_m)
        elif posture == LYING:
            density = _normal(heights_m - p.lying_m, p.lying_spread_m)
        else:
            density = _normal(
                heights_m - heights_m.clip(p.lying_m - p.lying_spread_m, p.highest_m), p.walking_spread_m
            )
        return np.log(density + p.stray_share) + (posture == WALKING) * self._log_legs_below(sightings)

    def _log_legs_below(self, sightings: Sequence[Sighting]) -> np.ndarray:
        p, most_rad = self._parameters, 2 * self._parameters.trailing_spread_rad
        trailing_rad = np.array([each[-2:] for each in sightings], np.float32).T.clip(-most_rad, most_rad)
        ups = np.array([board.room_from_board()[2, ::2] for board in self._boards[:: len(OFFSET_ERRORS_RAD)]])
        return (ups @ trailing_rad * (-p.trailing_rad / p.trailing_spread_rad**2))[:, None, None, None]

    def _conclude(self) -> None:
        posterior = np.exp(self._log_posterior - self._log_posterior.max()).sum(axis=3)
        by_turn = posterior.sum(axis=(1, 2))
        turns = int(by_turn.argmax())
        posterior = posterior[turns] / by_turn[turns]
        tilt_deg = self.given.tilt_deg + float(posterior.sum(axis=0) @ TILT_ERRORS_DEG)
        turned = replace(self.given, quarter_turns=turns, tilt_deg=round(tilt_deg, 1))
        self.placement = _with_offset(turned, float(posterior.sum(axis=1) @ OFFSET_ERRORS_RAD))


def places_m(placement: Placement, sightings: Sequence[Sighting]) -> np.ndarray:
    """(xyz, sightings)"""
    cross, ranges_m = _as_arrays(sightings)
    return placement.directions(cross) * ranges_m + np.array([[0], [0], [placement.height_m]])


def _as_arrays(sightings: Sequence[Sighting]) -> tuple[np.ndarray, np.ndarray]:
    columns = np.array(sightings, np.float32).reshape(-1, len(Sighting._fields)).T
    return np.exp(1j * columns[2:4]), columns[1]


def _with_offset(placement: Placement, error_rad: float) -> Placement:
    """Only the pair of antennas that stands upright bears on heights."""
    name = "right_phase_rad" if placement.quarter_turns % 2 else "up_phase_rad"
    return replace(placement, **{name: round(getattr(placement, name) + error_rad, 2)})


def _normal(errors: np.ndarray, spread: float) -> np.ndarray:
    return np.exp(np.square(errors) * (-0.5 / spread**2)) / spread * 0.4


def _posture(sighting: Sighting) -> int:
    return sighting.posture
