"""One thing that lasts across maps: a Kalman filter on its place, and what it has been seen to do."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import List, Literal, Optional, Tuple

from radard.dsp.grid import STEP_S
from radard.tracking.detections import Body, Detection, ground_distance_m
from radard.tracking.posture import Posture

TRAIL_STEPS = round(30 / STEP_S)
DRIFT_STEPS = round(20 / STEP_S)
NEVER_S = 1e6
Point = Tuple[float, float, float]


@dataclass(frozen=True)
class TrackParameters:
    spread_m: float = 0.145  # an echo wanders over a body by this much
    # A body goes nowhere without Doppler, so its uncertainty grows with the speed that is heard.
    travel_per_speed: float = 1.6
    creep_m: float = 0.03  # in a second, too slowly for that
    outshone_m: float = 0.25  # in a second, behind somebody else who moves
    stride_m: float = 0.15  # the spread of where a mover is next found, and more for `stride_s` of its speed
    stride_s: float = 0.3
    gate: float = 3.2  # standard deviations
    ghost_cost: float = 2.0
    level_spread_db: float = 7.0
    most_level_cost: float = 8.0
    own_db: float = -6.0  # against its upright level. A fainter echo is of a limb, a ghost or a pet.
    # Signs of life, besides moving. Cloth is rougher than a resting body, and fainter than a swaying one.
    smoothness: float = 0.87
    strong_db: float = -4.0
    roundness: float = 0.45  # a machine's echo keeps to a line
    life_s: float = 5.0
    walk_m: float = 0.3  # within `walk_s`: a shuffle
    walk_s: float = 1.4
    upright_m: float = 0.8
    floor_m: float = 0.3
    low_m: float = 0.6  # under any seat
    descent_m: float = 0.5  # of a fall, over which its level is averaged
    settles_s: float = 2.0  # of the other means


@dataclass
class Track:
    """Its times are durations, so a saved one needs no clock. Levels are against an adult who walks there."""

    id: int
    at_m: Point
    origin_m: Point
    range_m: float
    kind: Literal["unknown", "person", "pet"] = "unknown"
    ground_variance_m2: float = 0.1
    height_variance_m2: float = 0.1
    age_s: float = 0.0
    hidden_s: float = 0.0  # since it was heard, alive and surely no ghost
    still_s: float = NEVER_S  # since it did more than breathe
    moved_s: float = 0.0  # in all
    walked_ago_s: float = NEVER_S
    low_ago_s: float = NEVER_S
    heard_low_s: float = 0.0
    travelled_m: float = 0.0  # the farthest that it has moved from its origin
    top_m: float = 0.0
    standing_m: Optional[float] = None  # as it walks
    moving_db: Optional[float] = None
    upright_db: Optional[float] = None
    descent_db: float = 0.0  # of the echoes that last brought it down
    unheard_descent_s: float = 0.0  # on the way from upright to the floor
    descent_travel_m: float = 0.0
    upright_at_m: Optional[Point] = None
    still_db: Optional[float] = None
    smoothness: float = 0.0
    life: float = 0.0  # the share of the last seconds with a sign of it
    was_found: bool = False  # it was there when the watch began
    is_inside: bool = False
    posture: Posture = field(default_factory=Posture)
    trail: List[Optional[Point]] = field(default_factory=list)  # None where it was hidden
    drifts: List[float] = field(default_factory=list)

    @property
    def height_m(self) -> float:
        return self.at_m[2]

    @property
    def descent_against_own_db(self) -> float:
        return self.descent_db - (self.upright_db or 0.0)

    def distance_m(self, to_m: Point) -> float:
        """Along the floor."""
        return ground_distance_m(self.at_m, to_m)

    def predict(self, p: TrackParameters, is_outshone: bool) -> None:
        self.ground_variance_m2 += (p.outshone_m if is_outshone else p.creep_m) ** 2 * STEP_S
        self.height_variance_m2 += p.creep_m**2 * STEP_S
        self.age_s += STEP_S
        self.hidden_s += STEP_S
        self.still_s += STEP_S
        self.walked_ago_s += STEP_S
        self.low_ago_s += STEP_S

    def cost(self, body: Body, p: TrackParameters) -> float:
        """The squared distance in standard deviations, and doubts; infinite beyond the gate."""
        detection, speed_m_s = body[0], max(each.speed_m_s for each in body)
        stride_m = p.stride_m + p.stride_s * speed_m_s if speed_m_s or self.still_s < p.walk_s / 2 else 0.0
        blur_m2 = detection.spread_m**2 + (stride_m * self._ownness(detection, p)) ** 2
        cost = self.distance_m(detection.at_m) ** 2 / (self.ground_variance_m2 + p.spread_m**2 + blur_m2)
        cost += (self.height_m - detection.at_m[2]) ** 2 / (
            self.height_variance_m2 + p.spread_m**2 + blur_m2 / 2
        )
        if cost >= p.gate**2:
            return math.inf
        if speed_m_s and self.moving_db is not None:
            cost += min(((detection.excess_db - self.moving_db) / p.level_spread_db) ** 2, p.most_level_cost)
        return (
            cost
            + math.log(1 + self.ground_variance_m2 / p.spread_m**2)
            + p.ghost_cost * detection.may_be_ghost
        )

    def update(self, body: Body, p: TrackParameters) -> None:
        """Neither what may be a ghost, nor what is not alive, moves a body."""
        heard = [each for each in body if not each.may_be_ghost]
        is_alive = any(_is_alive(each, p) for each in heard)
        self.life += STEP_S / min(p.life_s, self.age_s + STEP_S) * (is_alive - self.life)
        heard = heard if is_alive or self.kind == "unknown" else []
        if heard:
            self._follow(heard, p)
        _append(self.trail, self.at_m if heard else None, TRAIL_STEPS)
        _append(self.drifts, sum(each.drift for each in heard), DRIFT_STEPS)

    def take_over(self, other: Track) -> None:
        """They are one body, and the other has it now."""
        if other.heard_low_s and not self.heard_low_s:
            self.unheard_descent_s += self.hidden_s
        self.at_m, self.range_m, self.hidden_s, self.life = (
            other.at_m,
            other.range_m,
            other.hidden_s,
            other.life,
        )
        self.still_s, self.walked_ago_s = other.still_s, min(self.walked_ago_s, other.walked_ago_s)
        self.heard_low_s, self.descent_db = other.heard_low_s, other.moving_db or self.descent_db
        self.is_inside |= other.is_inside

    def _follow(self, heard: Body, p: TrackParameters) -> None:
        step_m = p.travel_per_speed * max(each.speed_m_s for each in heard) * STEP_S
        self.ground_variance_m2 += step_m**2
        self.height_variance_m2 += (step_m * self._ownness(heard[0], p)) ** 2
        was_m, level_db, gain = self.height_m, heard[0].excess_db, STEP_S / p.settles_s
        for detection in heard:
            self._correct(detection, 10 ** ((detection.level_db - heard[0].level_db) / 20), p)
            if detection.is_moving:
                self.still_s, self.moved_s = 0.0, self.moved_s + STEP_S
                self.moving_db = _mean(self.moving_db, level_db, max(gain, STEP_S / self.moved_s))
            else:
                self.still_db = _mean(self.still_db, detection.excess_db, gain)
                self.smoothness += gain * (detection.smoothness - self.smoothness)
        self._note_descent(was_m, p)
        self.hidden_s, self.top_m = 0.0, max(self.top_m, min(was_m, self.height_m))
        if self.heard_low_s < p.walk_s:
            self.descent_db += min(max(was_m - self.height_m, 0) / p.descent_m, 1) * (
                level_db - self.descent_db
            )
        if self.height_m < p.low_m:
            self.heard_low_s, self.low_ago_s = self.heard_low_s + STEP_S, 0.0
        else:
            self.heard_low_s = 0.0
            if self.still_s == 0 and self.height_m > self.top_m - p.descent_m:
                self.upright_db = _mean(self.upright_db, level_db, gain)
        if self.still_s == 0:
            self._note_travel(p)

    def _correct(self, detection: Detection, share: float, p: TrackParameters) -> None:
        noise_m2 = (p.spread_m**2 + detection.spread_m**2) / share
        ground_gain = self.ground_variance_m2 / (self.ground_variance_m2 + noise_m2)
        height_gain = self.height_variance_m2 / (self.height_variance_m2 + noise_m2)
        (x_m, y_m, z_m), (to_x_m, to_y_m, to_z_m) = self.at_m, detection.at_m
        self.at_m = (
            _mean(x_m, to_x_m, ground_gain),
            _mean(y_m, to_y_m, ground_gain),
            _mean(z_m, to_z_m, height_gain),
        )
        self.range_m = _mean(self.range_m, detection.range_m, ground_gain)
        self.ground_variance_m2 *= 1 - ground_gain
        self.height_variance_m2 *= 1 - height_gain

    def _note_descent(self, was_m: float, p: TrackParameters) -> None:
        if self.height_m > min(p.upright_m, self.top_m - p.spread_m):
            self.upright_at_m, self.unheard_descent_s, self.descent_travel_m = self.at_m, 0.0, 0.0
        elif self.upright_at_m and was_m > p.floor_m:
            self.unheard_descent_s += self.hidden_s - STEP_S
            self.descent_travel_m = max(self.descent_travel_m, self.distance_m(self.upright_at_m))

    def _note_travel(self, p: TrackParameters) -> None:
        self.travelled_m = max(self.travelled_m, self.distance_m(self.origin_m))
        earlier_m = next(filter(None, self.trail[1 - round(p.walk_s / STEP_S) :]), self.at_m)
        if self.distance_m(earlier_m) >= p.walk_m:
            self.walked_ago_s = 0.0
            if self.standing_m is None or self.height_m > self.standing_m - 2 * p.spread_m:
                self.standing_m = _mean(self.standing_m, self.height_m, STEP_S / p.settles_s)

    def _ownness(self, detection: Detection, p: TrackParameters) -> float:
        if self.upright_db is None:
            return 1.0
        return min(10 ** ((detection.excess_db - self.upright_db - p.own_db) / 10), 1.0)


def _is_alive(detection: Detection, p: TrackParameters) -> bool:
    sways = detection.excess_db >= p.strong_db and detection.roundness >= p.roundness
    return detection.is_moving or sways or detection.smoothness >= p.smoothness


def _mean(mean: float | None, value: float, gain: float) -> float:
    return value if mean is None else mean + gain * (value - mean)


def _append(values: list, value: object, most: int) -> None:
    values.append(value)
    del values[:-most]
