"""Whether a track is a person, a pet or nobody. A flush or a pet starts at floor level; people do not."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from radard.dsp.grid import STEP_S
from radard.tracking.posture import Posture
from radard.tracking.track import DRIFT_STEPS, Track


@dataclass(frozen=True)
class KindParameters:
    tallest_pet_m: float = 0.62  # and under the trunk of somebody in a wheelchair
    surely_tall_m: float = 0.77
    tallest_seated_m: float = 1.0  # whoever stands sways, and is louder than a curtain
    entry_s: float = 0.8  # of moving, over `entry_m`: more than a door swings
    entry_m: float = 0.35
    fall_m: float = 0.45
    trot_m: float = 0.7  # within `trot_s`: nobody crawls so fast
    trot_s: float = 2.0
    # Levels against an adult who walks there.
    person_db: float = -5.5  # as it moves. A dog's is about -7, and a cat's -14.
    breath_db: float = -9.0
    found_db: float = -22.0  # where nothing watched it come, less will do
    stirs_s: float = 2.5
    found_alive_s: float = 10.0
    breath_smoothness: float = 0.82
    breaths_hz: tuple[float, float] = (0.11, 0.55)
    rhythm: float = 0.5


def recognise(track: Track, p: KindParameters) -> None:
    if track.kind == "person":
        # As a person leaves, their track can pass to a pet that comes in.
        has_fallen = (
            track.posture.is_down or track.posture.is_backed or track.descent_against_own_db >= p.person_db
        )
        if not has_fallen and _trots(track, p):
            track.kind, track.posture = "pet", Posture()
        elif (
            not (track.moved_s or track.posture.low_s)
            and track.life > 0.5
            and _rhythm_if_due(track, p) < p.rhythm / 2
        ):
            track.kind, track.was_found = "unknown", False  # it kept time by chance
    elif track.kind == "pet":
        if track.still_s == 0 and track.height_m >= p.surely_tall_m:
            track.kind = "person"
    elif _walks_in(track, p) or _falls(track, p):
        track.kind = "person"
    elif (
        _trots(track, p)
        and not track.was_found
        and (track.travelled_m > 2 * p.trot_m or not _is_strong(track, p))
    ):
        track.kind = "pet"
    elif _stirs(track, p) or _breathes(track, p):
        track.kind = "person"


def _is_strong(track: Track, p: KindParameters) -> bool:
    return track.moving_db is not None and track.moving_db >= p.person_db


def _walks_in(track: Track, p: KindParameters) -> bool:
    has_walked = track.walked_ago_s == 0 and track.moved_s >= p.entry_s and track.travelled_m >= p.entry_m
    return has_walked and track.height_m >= p.tallest_pet_m


def _falls(track: Track, p: KindParameters) -> bool:
    """Somebody who was out of sight until then."""
    has_dropped = track.top_m >= p.surely_tall_m and track.top_m - track.height_m >= p.fall_m
    return has_dropped and track.moved_s >= p.entry_s / 2 and track.descent_db >= p.person_db


def _trots(track: Track, p: KindParameters) -> bool:
    steps = round(p.trot_s / STEP_S)
    if track.still_s or len(track.trail) < steps:
        return False
    path = list(filter(None, track.trail[-steps:]))
    is_low = len(path) > steps / 2 and max(at_m[2] for at_m in path) < p.tallest_pet_m
    return is_low and track.distance_m(path[0]) >= p.trot_m


def _stirs(track: Track, p: KindParameters) -> bool:
    """Somebody who was there before the watch began, or who crawls in."""
    is_low = track.height_m < p.tallest_pet_m
    if track.moved_s >= p.stirs_s and _is_strong(track, p):
        return track.was_found or (is_low and track.walked_ago_s > p.stirs_s)
    is_alive = track.age_s >= p.found_alive_s and track.life > 0.5 and track.moved_s >= p.entry_s / 2
    return track.was_found and is_low and is_alive and (track.still_db or 0.0) >= p.found_db


def _breathes(track: Track, p: KindParameters) -> bool:
    """The backstop, which asks nothing of how it came there."""
    least_db = p.found_db if track.was_found and track.height_m < p.tallest_seated_m else p.breath_db
    is_strong = track.still_db is not None and track.still_db >= least_db
    return is_strong and track.smoothness >= p.breath_smoothness and _rhythm_if_due(track, p) >= p.rhythm


def _rhythm_if_due(track: Track, p: KindParameters) -> float:
    """The share of a chest's to and fro that keeps one rate: plants stir as smoothly, but out of time.

    It is worked out once a second, and is NaN otherwise.
    """
    if len(track.drifts) < DRIFT_STEPS or round(track.age_s / STEP_S) % round(1 / STEP_S):
        return np.nan
    power = np.abs(np.fft.rfft(np.array(track.drifts) - np.mean(track.drifts))) ** 2
    rates_hz = np.fft.rfftfreq(DRIFT_STEPS, STEP_S)
    in_band = (rates_hz > p.breaths_hz[0]) & (rates_hz < p.breaths_hz[1])
    return float(np.convolve(power, np.ones(3), "same")[in_band].max() / (power.sum() + 1e-9))
