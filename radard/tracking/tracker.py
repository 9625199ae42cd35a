"""Who is where. A person's track ends by leaving, and never by silence alone."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Callable

from radard.dsp.grid import STEP_S
from radard.tracking.assignment import best_pairs
from radard.tracking.detections import Body
from radard.tracking.kinds import KindParameters, recognise
from radard.tracking.track import DRIFT_STEPS, NEVER_S, Point, Track, TrackParameters


@dataclass(frozen=True)
class TrackerParameters:
    track: TrackParameters = field(default_factory=TrackParameters)
    kinds: KindParameters = field(default_factory=KindParameters)
    most_tracks: int = 12
    unclaimed_cost: float = 22.0
    apart_m: float = 0.5  # no two trunks are closer
    lost_s: float = (
        2.2  # hidden for so long, it is found again only at its own height, within `same_height_m`
    )
    same_height_m: float = 0.35
    # A track that begins where another was lost is the same body.
    lost_within_m: float = 1.8  # a fall's length
    reappears_s: float = 3.0  # as long as a slow descent can stay out of the beam
    rises_within_m: float = 1.3
    lost_db: float = -12.0
    found_within_s: float = 8.0  # of a start or a gap
    gap_spread_m: float = 0.5
    alive: float = 0.3  # shares of the last seconds with a sign of life
    gone: float = 0.08
    standing_m: float = 0.95  # nobody stays so high without a sign of life
    walked_out_s: float = 26.0
    pet_waits_s: float = 15.0  # to be heard again, once nobody outshines it


class Tracker:
    def __init__(self, parameters: TrackerParameters) -> None:
        self.tracks: list[Track] = []
        self.tracks_so_far = 0
        self.heard: dict[int, Body] = {}  # by track, in the last map
        self._parameters = parameters
        self._watched_s = self._deserted_s = 0.0
        self._walked_ago_s = NEVER_S  # of anybody: one who walks out behind another is not seen to

    @property
    def people(self) -> list[Track]:
        return [track for track in self.tracks if track.kind == "person"]

    def step(
        self, bodies: list[Body], may_begin: Callable[[Point], bool], may_be_down: Callable[[Track], bool]
    ) -> None:
        p = self._parameters
        mover_m = min((each.range_m for body in bodies for each in body if each.is_moving), default=math.inf)
        for track in self.tracks:
            track.predict(p.track, is_outshone=track.hidden_s > 0 and track.range_m > mover_m)
        for body in self._associate(bodies):
            if not body[0].may_be_ghost and may_begin(body[0].at_m):
                self._initiate(body)
        for track in self.tracks:
            track.update(self.heard.get(track.id, []), p.track)
            recognise(track, p.kinds)
        self._merge()
        people = self.people
        self._watched_s += STEP_S
        self._deserted_s = 0.0 if people else self._deserted_s + STEP_S
        self._walked_ago_s = min(
            [self._walked_ago_s + STEP_S, *(each.walked_ago_s for each in people if each.is_inside)]
        )
        self.tracks = [track for track in self.tracks if may_be_down(track) or not self._has_ended(track)]

    def on_gap(self) -> None:
        """Whoever was heard until then may have gone anywhere, even out."""
        p, self._watched_s = self._parameters, 0.0
        for track in self.tracks:
            if track.hidden_s < p.lost_s:
                track.ground_variance_m2 = track.height_variance_m2 = p.gap_spread_m**2
                self._walked_ago_s = 0.0

    def new_id(self) -> int:
        self.tracks_so_far += 1
        return self.tracks_so_far

    def remove(self, track: Track) -> None:
        self.tracks = [each for each in self.tracks if each is not track]

    def nearest_alive_m(self) -> float:
        """From there on, nothing may be learnt as clutter."""
        return min((track.range_m for track in self.tracks if self._may_be_alive(track)), default=math.inf)

    def _may_be_alive(self, track: Track) -> bool:
        is_alive = track.life >= self._parameters.alive
        is_untested = track.age_s <= DRIFT_STEPS * STEP_S + 1  # for a breath's rhythm
        if track.kind == "unknown":
            return (is_alive or track.was_found) and (
                is_untested or bool(track.heard_low_s and track.moved_s)
            )
        return is_alive

    def _associate(self, bodies: list[Body]) -> list[Body]:
        """Gives those that no track took."""
        most = self._parameters.unclaimed_cost
        gains = [[most - self._cost(track, body) for body in bodies] for track in self.tracks]
        self.heard = {self.tracks[row].id: bodies[column] for row, column in best_pairs(gains)}
        return [body for body in bodies if not any(body is taken for taken in self.heard.values())]

    def _cost(self, track: Track, body: Body) -> float:
        p = self._parameters
        is_lost = (
            track.kind != "unknown" and track.hidden_s >= p.lost_s and self._watched_s > p.found_within_s
        )
        if is_lost and abs(body[0].at_m[2] - track.height_m) > p.same_height_m:
            return math.inf
        return track.cost(body, p.track)

    def _initiate(self, body: Body) -> None:
        p, at_m = self._parameters, body[0].at_m
        is_crowded = any(
            each.id in self.heard and math.dist(each.at_m, at_m) < p.apart_m for each in self.tracks
        )
        if not is_crowded and len(self.tracks) < p.most_tracks:
            was_found = self._watched_s < p.found_within_s
            self.tracks.append(Track(self.new_id(), at_m, at_m, body[0].range_m, was_found=was_found))
            self.heard[self.tracks_so_far] = body

    def _merge(self) -> None:
        for lost in [each for each in self.people if each.hidden_s]:
            heard = (each for each in self.tracks if not each.hidden_s)
            if other := next((each for each in heard if self._is_the_same(lost, each)), None):
                lost.take_over(other)
                self.remove(other)

    def _is_the_same(self, lost: Track, other: Track) -> bool:
        p = self._parameters
        loudest_db = max(
            (each for each in (other.moving_db, other.still_db) if each is not None), default=-math.inf
        )
        has_roamed = other.kind == "pet" and (lost.posture.is_down or other.travelled_m > p.rises_within_m)
        if other.posture.is_down or has_roamed or loudest_db < p.lost_db:
            return False
        if lost.posture.is_down:
            is_rising = other.still_s == 0 and other.low_ago_s < p.lost_s and other.height_m > lost.height_m
            has_walked_in = (other.standing_m or 0.0) > p.kinds.surely_tall_m
            is_beside = lost.distance_m(other.at_m) < p.rises_within_m
            return lost.hidden_s >= p.lost_s / 2 and is_rising and is_beside and not has_walked_in
        is_in_its_stead = other.age_s < min(lost.hidden_s + p.lost_s, lost.age_s)
        is_in_its_stead &= lost.distance_m(other.origin_m) < p.lost_within_m
        if other.kind == "person":
            is_upright = other.height_m > p.kinds.tallest_pet_m
            return (is_in_its_stead and is_upright) or math.dist(lost.at_m, other.at_m) < p.apart_m
        stays = other.age_s >= p.lost_s and other.walked_ago_s > p.lost_s / 2 and other.life > 0.5
        return is_in_its_stead and stays and lost.hidden_s < other.age_s + p.reappears_s

    def _has_ended(self, track: Track) -> bool:
        p = self._parameters
        if track.kind == "unknown":
            return track.hidden_s >= p.lost_s and not (track.heard_low_s > p.lost_s and track.life >= p.alive)
        if track.life >= p.gone or not track.hidden_s or track.posture.is_down:
            return False
        if track.kind == "pet":
            has_walked_off = track.walked_ago_s - track.hidden_s < p.lost_s / 2
            return has_walked_off or min(track.hidden_s, self._deserted_s) > p.pet_waits_s
        is_released = track.posture.released_s is not None
        return (
            is_released
            or track.height_m >= p.standing_m
            or min(self._walked_ago_s, track.walked_ago_s) <= p.walked_out_s
        )
