"""One map's way from echoes to people: clutter, detections, tracks, posture."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.tracking.clutter import ClutterMap, ClutterParameters
from radard.tracking.detections import Detection, DetectionParameters, by_body, find_detections, locate
from radard.tracking.falls import Change, FallParameters, Falls
from radard.tracking.learning import Learning, LearningParameters
from radard.tracking.places import Places
from radard.tracking.profiles import Profiles
from radard.tracking.track import Point, Track
from radard.tracking.tracker import Tracker, TrackerParameters


@dataclass(frozen=True)
class Parameters:
    clutter: ClutterParameters = field(default_factory=ClutterParameters)
    detections: DetectionParameters = field(default_factory=DetectionParameters)
    tracker: TrackerParameters = field(default_factory=TrackerParameters)
    falls: FallParameters = field(default_factory=FallParameters)
    learning: LearningParameters = field(default_factory=LearningParameters)
    confirm_s: float = 0.0
    recheck_s: float = 60.0
    inside_db: float = -3.0  # where nobody has walked yet, only so strong an echo is not behind a wall
    first_inside_db: float = -9.0  # before there is an outline
    moving_db: float = -20.0  # a hand. Fainter movers beside a body are cloth.


class People:
    def __init__(self, placement: Placement, profile: RadarProfile, parameters: Parameters) -> None:
        self.parameters, self.profile = parameters, profile
        self.places = Places()
        self.clutter = ClutterMap(parameters.clutter)
        self.tracker = Tracker(parameters.tracker)
        self.falls = Falls(self.tracker, parameters.falls, parameters.confirm_s, parameters.recheck_s)
        self.learning = Learning(placement, parameters.learning)
        self.detections: list[Detection] = []
        self.moving = False  # somebody inside does more than breathe
        self._moved = False

    @property
    def inside(self) -> list[Track]:
        return [track for track in self.tracker.people if track.is_inside]

    @property
    def present(self) -> bool:
        return bool(self.inside) or self.falls.is_anybody_down

    @property
    def is_in_bed(self) -> bool:
        inside = self.inside
        return bool(inside) and all(
            each.posture.lain_s and not each.posture.is_down and self.places.zone_at(*each.at_m[:2], "bed")
            for each in inside
        )

    def whereabouts(self, has_heights: bool) -> dict[str, float | None]:
        """Of the person who was heard last. With nobody, or one lost on the move, of a clear echo."""
        inside, lost_s = self.inside, self.parameters.falls.hidden_s / 2
        known = [each for each in inside if each.hidden_s < lost_s or each.still_s > each.hidden_s + lost_s]
        found = [(each.hidden_s, each.range_m, each.height_m) for each in known]
        if not known:
            found = [(0.0, each.range_m, each.at_m[2]) for each in self.detections if not each.may_be_ghost]
        _, range_m, height_m = min(found, default=(None, None, None))
        return {"range_m": range_m, "height_m": height_m if has_heights else None}

    def step(
        self, profiles: Profiles, now_s: float, has_angles: bool = True, trusts_heights: bool = True
    ) -> list[Change]:
        p, tracker, placement = self.parameters, self.tracker, self.learning.placement
        self.detections = find_detections(
            profiles, self.clutter.taken_from(profiles), p.detections, self.profile.range_bin_m
        )
        self._place(self.detections, has_angles)
        tracker.step(by_body(self.detections, p.detections), self._may_begin, self.falls.may_be_down)
        self.clutter.learn(profiles, tracker.nearest_alive_m())
        for track in tracker.tracks:
            track.is_inside = track.is_inside or self._is_inside(track)
        if has_angles:
            self.learning.step(tracker)
            if self.learning.placement.quarter_turns != placement.quarter_turns:
                self.turn_tracks(placement)
        heard = (
            each for track in self.inside if not track.still_s for each in tracker.heard.get(track.id, [])
        )
        moves = any(each.is_moving and each.excess_db >= p.moving_db for each in heard)
        self.moving, self._moved = moves and self._moved, moves
        return self.falls.step(self.places, has_angles and trusts_heights, now_s)

    def turn_tracks(self, earlier: Placement) -> None:
        """To where they are under the placement now. Whoever has walked was upright then."""
        placement = self.learning.placement
        turn = placement.room_from_board() @ earlier.room_from_board().T
        for track in self.tracker.tracks:
            x_m, y_m, z_m = (turn @ np.subtract(track.at_m, (0, 0, earlier.height_m))).tolist()
            track.at_m = track.origin_m = x_m, y_m, z_m + placement.height_m
            if placement.quarter_turns == earlier.quarter_turns:
                continue
            track.trail.clear()
            if track.standing_m is not None and (track.moving_db or 0.0) >= self.parameters.first_inside_db:
                track.kind = "person"
                track.top_m = track.standing_m = self.parameters.learning.mounting.trunk_m

    def _place(self, detections: list[Detection], has_angles: bool) -> None:
        """Without angles, each lies straight ahead and upright."""
        placement = self.learning.placement
        if has_angles and detections:
            locate(detections, placement, self.profile.reach_m)
        for each in detections:
            if not has_angles:
                each.phases_rad = placement.right_phase_rad, placement.up_phase_rad
                each.at_m = 0.0, each.range_m, self.parameters.tracker.kinds.surely_tall_m
            each.excess_db = self.learning.walkers.excess_db(each)

    def _may_begin(self, at_m: Point) -> bool:
        return self.places.zone_at(*at_m[:2], "ignore") is None

    def _is_inside(self, track: Track) -> bool:
        p, walkers, (x_m, y_m, _) = self.parameters, self.learning.walkers, track.at_m
        if self.places.room:
            return self.places.room.holds(x_m, y_m, p.learning.walkers.wall_m / 2)
        level_db = track.moving_db if track.moving_db is not None else -math.inf
        if walkers.outline is None:
            return level_db >= p.first_inside_db or (track.was_found and track.kind == "person")
        return walkers.come_to(x_m, y_m) or (
            level_db >= p.inside_db and track.moved_s >= p.tracker.kinds.entry_s
        )
