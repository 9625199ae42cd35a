"""Whether somebody is in the room. People leave by moving out, never by keeping still."""

from __future__ import annotations

import math
from typing import Any

from radard.alerts.history import TRACKS_PER_S, TrackHistory, height_m, is_one_body, typical
from radard.dsp.track import Echo, Track

LOOK_EVERY_S = 0.95
WALK_S, WALK_M = 4.0, 0.4
STRIDE_M_S = 0.33
FOUND_BREATHING_S = 14.0  # longer than a door swings in a draught
SETTLING_S = 4.0
SETTLES_WITHIN_S = 12.0
SAT_DOWN_M, SITTING_TRACKS = 0.25, 12
GONE_S = 15.0
FAINT_DB = 12.0
WET_DB = 25.0


class Presence:
    def __init__(self) -> None:
        self.present = False
        self.moving = False  # more than a breath, and more than a splash
        self._settled = False  # last seen staying put, so silence is not absence
        self._seat: Echo | None = None  # where that was
        self._tracks = TrackHistory(GONE_S)
        self._looked_s = self._alive_s = self._walked_s = -math.inf

    def on_track(self, track: Track, now_s: float, somebody_down: bool) -> None:
        if not self._tracks.add(track, now_s):
            return
        self.moving = False
        if track.moving:
            movers = self._tracks.movers(now_s - 1.15)
            self.moving = (
                len(movers) >= 5 and is_one_body(movers) if track.steady_db > WET_DB else len(movers) >= 2
            )
        if now_s - self._looked_s >= LOOK_EVERY_S:
            if now_s - self._looked_s > 2 * LOOK_EVERY_S:
                self._alive_s = now_s  # time unwatched is not silence
            self._looked_s = now_s
            self._look(now_s, somebody_down)

    def _look(self, now_s: float, somebody_down: bool) -> None:
        movers = self._tracks.movers(now_s - WALK_S)
        since_walking_s = now_s - self._walked_s
        if somebody_down:
            self.present, self._seat = True, None
            self._settled = True
        elif _travel(movers) or (self.present and (_strides(movers) or self._leaves_seat(movers))):
            self.present, self._settled, self._seat, self._walked_s = (
                True,
                _sinks(movers[:SITTING_TRACKS]),
                None,
                now_s,
            )
        elif since_walking_s > SETTLING_S and self._breathes(now_s, SETTLING_S) and self._breathes(now_s, 1):
            just_arrived = self.present and since_walking_s < SETTLES_WITHIN_S
            if just_arrived or self._breathes(now_s, FOUND_BREATHING_S):
                self.present = self._settled = True
                if len(movers) < TRACKS_PER_S or self._seat is None:
                    self._seat = typical(self._tracks.bodies(now_s - SETTLING_S))
        elif since_walking_s < SETTLES_WITHIN_S and _sinks(movers[:SITTING_TRACKS]):
            self._settled = True
        elif not self._stirs(now_s):
            self.present &= self._settled or now_s - self._alive_s < GONE_S
            return
        self._alive_s = now_s

    def _leaves_seat(self, movers: list[Echo]) -> bool:
        if self._seat is None or len(movers) < 7 or not is_one_body(movers):
            return False
        now = typical(movers[:5])
        rose_m = height_m(now) - height_m(self._seat)
        return rose_m > 0.35 or (now.ground_distance_m(self._seat) > 0.5 and not rose_m < -0.2)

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


def _ends(movers: list[Echo]) -> tuple[Echo, Echo]:
    """Where they were at first, and at last."""
    third = len(movers) // 3
    return typical(movers[-third:]), typical(movers[:third])


def _travel(movers: list[Echo]) -> bool:
    """Water, fans and towels move as much as people do, but go nowhere."""
    if len(movers) < 0.6 * WALK_S * TRACKS_PER_S:
        return False
    first, last = _ends(movers)
    return first.ground_distance_m(last) >= WALK_M and is_one_body(movers)


def _strides(movers: list[Echo]) -> bool:
    """A few steps, as from a basin by the door. A body that slumps does not keep this up."""
    return sum(m.speed_m_s >= STRIDE_M_S and not height_m(m) < 0.7 for m in movers) >= 8 and is_one_body(
        movers
    )


def _sinks(movers: list[Echo]) -> bool:
    if len(movers) < 9:
        return False
    first, last = _ends(movers)
    in_place = first.ground_distance_m(last) < 0.6 and last.level_db > first.level_db - 15
    return in_place and height_m(first) - height_m(last) >= SAT_DOWN_M
