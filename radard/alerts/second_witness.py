"""What the classifier adds to the track: it hastens an alarm, or raises one where heights settle nothing."""

from __future__ import annotations

from dataclasses import replace

from radard.alerts.descents import FOUND_S, SEATED_M, Sighting, landed_beside, lying
from radard.alerts.history import TRACKS_PER_S, LabelHistory, TrackHistory, height_m, typical

HASTENED_S, HASTENING_BELIEF = 5.0, 0.7
LEAST_LIE_DOWN_S = 1.8
# The belief in FLOOR, and the seconds of LYD that must come before it. Either pair will do.
FLOOR_AFTER_LIE_DOWN = ((0.8, 1.5), (0.6, 2.7))
FLOOR_S, LIE_DOWN_WITHIN_S = 5.0, 17.0
TALLER_THAN_A_DOG_M = 0.8
FOUND_BELIEF = 0.85
# Without heights, a second of LYD scores 1 and a sure FLOOR scores as much as the longest LYD.
LONGEST_LIE_DOWN_S, BLIND_SCORE = 4.0, 4.8
QUIET_LABELS, QUIET_BELIEF = ("FLOOR", "REST", "OTHER", "EMPTY"), 0.6


def with_the_track(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    sighting = None
    on_the_floor = labels.belief(["FLOOR"], now_s - 3, now_s) >= HASTENING_BELIEF
    if on_the_floor and labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S) >= LEAST_LIE_DOWN_S:
        sighting = lying(tracks, now_s, -3, HASTENED_S)
    lie_down_s = labels.seconds_of("LYD", now_s - 9) - labels.seconds_of("GTU", now_s - 5)
    if sighting is None and lie_down_s >= LEAST_LIE_DOWN_S:
        sighting = landed_beside(tracks, now_s, -3)
    return sighting and replace(sighting, witness="track and classifier")


def despite_the_track(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    """A lie-down and then the floor, while water, a carer or a slumped trunk keeps the track high."""
    floor = labels.belief(["FLOOR"], now_s - FLOOR_S, now_s)
    if not any(
        floor >= least and labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S) >= lie_down_s
        for least, lie_down_s in FLOOR_AFTER_LIE_DOWN
    ):
        return None
    if sum(height_m(body) > TALLER_THAN_A_DOG_M for body in tracks.bodies(now_s - 20)) < TRACKS_PER_S:
        return None
    recent = tracks.between(now_s - FLOOR_S - 1)
    places = [t.low_breath for t in recent if t.low_breath] or [t.body for t in recent if t.body]
    crowded = sum(t.body is not None and height_m(t.body) > SEATED_M for t in recent) > len(recent) / 2
    return Sighting("classifier", typical(places) if places else None, degraded=True, in_company=crowded)


def without_heights(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    """Lying still then looks much like sitting still, so the lie-down counts for most."""
    lie_down_s = min(labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S), LONGEST_LIE_DOWN_S)
    score = lie_down_s + LONGEST_LIE_DOWN_S * labels.belief(["FLOOR"], now_s - FLOOR_S, now_s)
    if score < BLIND_SCORE or labels.belief(QUIET_LABELS, now_s - FLOOR_S, now_s) < QUIET_BELIEF:
        return None
    bodies = tracks.bodies(now_s - FLOOR_S)
    return Sighting("classifier", typical(bodies) if bodies else None, degraded=True)


def found_on_the_floor(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    bodies = tracks.bodies(now_s - FOUND_S)
    if not bodies or labels.belief(["FLOOR"], now_s - FOUND_S, now_s) < FOUND_BELIEF:
        return None
    return Sighting("classifier", typical(bodies), descent_seen=False, confirmed=False, degraded=True)
