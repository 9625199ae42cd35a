"""Whether somebody is in the room. People leave by moving out, never by keeping still."""

from __future__ import annotations

import math
from typing import Any

from radard.alerts import gait
from radard.alerts.background import Background
from radard.alerts.history import TRACKS_PER_S, LabelHistory, TrackHistory, is_one_body, typical
from radard.alerts.seat import Seat
from radard.dsp.track import Echo, Track
from radard.labels import Prediction

LOOK_EVERY_S = 0.95
# Nobody appears in a watched room without walking in, so there a breath must outlast any swing of a door.
FOUND_BREATHING_S, APPEARED_BREATHING_S = 14.0, 24.0
SETTLING_S, SETTLES_WITHIN_S = 4.0, 12.0
GONE_S = 15.0
FAINT_DB, WET_DB = 12.0, 25.0
# A walk and then this belief in an empty room is a leaving, whatever swings in the draught.
EMPTY_BELIEF, EMPTY_S, EMPTY_WITHIN_S = 0.7, 10.0, 28.0
WALKING_BELIEF, RESTING_BELIEF = 0.4, 0.7


class Presence:
    def __init__(self) -> None:
        self.present = False
        self.moving = False  # more than a breath, and more than a splash or a draught
        self._settled = False  # last seen staying put, so silence is not absence
        self._seat: Seat | None = None  # where that was
        self._background = Background()
        self._seen_leaving = False
        self._tracks, self._labels = TrackHistory(APPEARED_BREATHING_S), LabelHistory(EMPTY_WITHIN_S)
        self._looked_s = self._watched_s = self._alive_s = self._walked_s = self._said_walk_s = -math.inf

    def on_prediction(self, prediction: Prediction, now_s: float) -> None:
        self._labels.add(prediction, now_s)
        says_walk = prediction.probabilities.get("WALK", 0.0) >= WALKING_BELIEF
        if says_walk and (self._seat is None or self._seat.may_step_away(self._tracks, now_s)):
            self._said_walk_s = now_s  # a step or two from beside the door is too short for the track

    def on_track(self, track: Track, now_s: float, somebody_down: bool) -> None:
        self._background.watch(track, self.present)
        track = self._background.taken_from(track)
        self._tracks.add(track, now_s)
        self.moving = track.moving and self._moves(track, now_s)
        if now_s - self._looked_s < LOOK_EVERY_S:
            return
        if now_s - self._looked_s > 2 * LOOK_EVERY_S:
            self._alive_s = self._watched_s = now_s  # time unwatched is not silence
        self._looked_s = now_s
        if somebody_down:
            self.present, self._settled, self._seat, self._seen_leaving = True, True, None, False
        else:
            self._look(now_s)

    def _moves(self, track: Track, now_s: float) -> bool:
        movers = self._tracks.movers(now_s - 1.15)
        if self._seat:
            is_resting = self._labels.belief(["REST", "EMPTY"], now_s - SETTLING_S, now_s) >= RESTING_BELIEF
            movers = self._seat.own_movers(movers, self._tracks, now_s, is_resting)
        return len(movers) >= 5 and is_one_body(movers) if track.steady_db > WET_DB else len(movers) >= 2

    def _look(self, now_s: float) -> None:
        movers = self._tracks.movers(now_s - gait.WALK_S)
        if self._walks(movers, now_s):
            if not self.present:
                self._background.on_arrival(gait.ends(movers)[0])
            self.present, self._settled, self._seat = True, gait.sinks(movers), None
            self._walked_s = self._alive_s = now_s
            self._seen_leaving = False
        elif self._has_left(now_s):
            self.present, self._settled, self._seat, self._seen_leaving = False, False, None, True
        elif self._stays(now_s):
            self.present = self._settled = True
            recent = self._tracks.between(now_s - SETTLING_S)
            trunk = typical([track.body or track.breath for track in recent if track.breath])
            if self._seat is None:
                self._seat = Seat(trunk)
            elif len(movers) < TRACKS_PER_S:
                self._seat.follow(trunk)
        elif now_s - self._walked_s < SETTLES_WITHIN_S and gait.sinks(movers):
            self._settled = True
        elif self._stirs(now_s):
            self._alive_s = now_s
        elif not self._settled and now_s - self._alive_s >= GONE_S:
            self.present = False

    def _walks(self, movers: list[Echo], now_s: float) -> bool:
        if self._seat is None:
            # A fan strides on the spot too.
            may_stride = (
                self.present and self._labels.belief(["EMPTY"], now_s - gait.WALK_S, now_s) < EMPTY_BELIEF
            )
            return gait.travels(movers) or (may_stride and gait.strides(movers))
        return self._seat.is_left(movers, self._tracks, now_s)

    def _has_left(self, now_s: float) -> bool:
        walked_s = max(self._walked_s, self._said_walk_s)
        if not self._seen_leaving and not EMPTY_S < now_s - walked_s < EMPTY_WITHIN_S:
            return False
        is_empty = self._labels.belief(["EMPTY"], now_s - EMPTY_S, now_s) >= EMPTY_BELIEF
        if self._seen_leaving:
            return is_empty or not self._stays(now_s)
        went_down_s = sum(self._labels.seconds_of(label, walked_s) for label in ("SIT", "REST", "LYD"))
        return is_empty and went_down_s < 2

    def _stays(self, now_s: float) -> bool:
        since_walking_s = now_s - self._walked_s
        if since_walking_s <= SETTLING_S or not self._breathes(now_s, 1):
            return False
        just_arrived = self.present and since_walking_s < SETTLES_WITHIN_S
        has_appeared = not self.present and now_s - self._watched_s > APPEARED_BREATHING_S
        needed_s = APPEARED_BREATHING_S if has_appeared else FOUND_BREATHING_S
        return self._breathes(now_s, SETTLING_S) and (just_arrived or self._breathes(now_s, needed_s))

    def _breathes(self, now_s: float, duration_s: float) -> bool:
        breaths = [track.breath for track in self._tracks.between(now_s - duration_s) if track.breath]
        return sum(breath.level_db >= FAINT_DB for breath in breaths) >= 0.75 * duration_s * TRACKS_PER_S

    def _stirs(self, now_s: float) -> bool:
        bodies = [body for body in self._tracks.bodies(now_s - 4) if body.level_db >= FAINT_DB]
        return len(bodies) >= 13 and is_one_body(bodies)

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {"present": self.present, "settled": self._settled}

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self.present, self._settled = saved["present"], saved["settled"]
