"""What the tracks teach of the board and the room, as people use it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Iterable

from radard.sensor.placement import Placement
from radard.tracking.mounting import ANYHOW, WALKING, MountingEstimate, MountingParameters, Sighting
from radard.tracking.tracker import Tracker
from radard.tracking.walkers import WalkerParameters, Walkers


@dataclass(frozen=True)
class LearningParameters:
    mounting: MountingParameters = field(default_factory=MountingParameters)
    walkers: WalkerParameters = field(default_factory=WalkerParameters)
    clear_db: float = 20.0  # over the noise, for a direction to be worth keeping
    walked_m: float = 0.5
    walking_every: int = 2  # maps
    anyhow_every: int = 10
    first_batch: int = 12  # sightings: one walk across a room is one measurement, however many maps it fills
    batch: int = 6  # or a tenth of those that there are
    settled_sightings: int = 30
    askew_share: float = 0.5  # of three times as many
    calibrated_tilt_deg: float = 10.0  # walkers alone overrule a calibration only beyond it


class Learning:
    def __init__(self, given: Placement, parameters: LearningParameters, is_calibrated: bool = False) -> None:
        self._parameters, self._is_calibrated = parameters, is_calibrated
        self._typed, self._steps = given, 0
        self.suspected: Placement | None = None  # a rival, in use while somebody lies on its floor
        self.start_afresh(given, was_knocked=False)

    @property
    def placement(self) -> Placement:
        return self.suspected or self.believed

    @property
    def believed(self) -> Placement:
        given, found = self.estimate.given, self.estimate.placement
        is_near = abs(found.tilt_deg - given.tilt_deg) < self._parameters.calibrated_tilt_deg
        return (
            given if self._is_calibrated and is_near and found.quarter_turns == given.quarter_turns else found
        )

    @property
    def is_settled(self) -> bool:
        return len(self.estimate.sightings[WALKING]) >= self._parameters.settled_sightings

    @property
    def rivals(self) -> dict[int, Placement]:
        """Only for a turn that was merely typed. New furniture restarts the estimate, but turns no board."""
        given = self.estimate.given
        is_untried = given == self._typed and not self._is_calibrated
        return {turns: replace(given, quarter_turns=turns) for turns in self.estimate.rivals if is_untried}

    def start_afresh(self, given: Placement, was_knocked: bool) -> None:
        p = self._parameters
        self.was_knocked, self.is_askew = was_knocked, False
        self._is_calibrated &= not was_knocked
        self.estimate = MountingEstimate(
            given, replace(p.mounting, guessed_share=1.0) if was_knocked else p.mounting
        )
        self.walkers = Walkers(given, (), p.walkers)
        self._batch: list[Sighting] = []

    def step(self, tracker: Tracker) -> None:
        """Under a wrong turn a walker may pass for anything, so the kind of track does not count."""
        p = self._parameters
        self._steps += 1
        if self._steps % p.walking_every:
            return
        for track in tracker.tracks:
            body = tracker.heard.get(track.id, [])
            clear = [each for each in body if each.level_db >= p.clear_db and not each.may_be_ghost]
            if not (clear and track.is_inside and track.travelled_m >= p.walked_m):
                continue
            seen, is_walking = max(clear, key=lambda each: each.is_moving), track.walked_ago_s == 0
            is_busy = track.kind == "person" and track.still_s < 5 and self._steps % p.anyhow_every == 0
            if is_walking or is_busy:
                posture = WALKING if is_walking else ANYHOW
                self._batch.append(Sighting.of(seen, posture))
        known = len(self.estimate.sightings[WALKING])
        if len(self._batch) >= (max(p.batch, known // 10) if known else p.first_batch):
            self._add_batch()

    def still_allows(self, turns: int) -> bool:
        """By all that has been seen until now."""
        self._add_batch()
        return turns in self.rivals or turns == self.placement.quarter_turns

    def _add_batch(self) -> None:
        self.add(self._batch)
        self._batch = []

    def add(self, sightings: Iterable[Sighting]) -> None:
        p = self._parameters
        self.estimate.add(sightings)
        walking = self.estimate.sightings[WALKING]
        self.walkers = Walkers(self.placement, walking, p.walkers)
        self.is_askew = (
            len(walking) >= 3 * p.settled_sightings and self.estimate.misfit_share() > p.askew_share
        )
