"""What the classifier adds to the track: it hastens an alarm, or raises one where heights settle nothing."""

from __future__ import annotations

from dataclasses import replace

from radard.alerts.descents import FOUND_S, SEATED_M, Sighting, plainly_lying, read_as_down
from radard.alerts.history import TRACKS_PER_S, LabelHistory, OddsHistory, TrackHistory, height_m, typical

LEAST_LIE_DOWN_S = 1.5
HASTENED_S, HASTENING_BELIEF = 5.0, 0.8
# What a sure FLOOR and each second of LYD add to the reader's odds, less what a crouch often gets of both.
FLOOR_ODDS, ODDS_PER_LIE_DOWN_S, CROUCH_ODDS, BACKED_S = 8.0, 2.0, 5.5, 7.2
COUNTED_LIE_DOWN_S = 3.0
SURE_LIE_DOWN_S, SURE_BELIEF = 2.0, 0.9
CAME_IN_WITHIN_S = 45.0
FLOOR_S, LIE_DOWN_WITHIN_S = 5.0, 17.0
TALLER_THAN_A_DOG_M = 0.8
FOUND_BELIEF, LOW_FOUND_BELIEF, SEEN_SHARE = 0.85, 0.5, 0.3
LEAST_WALK_S, UNDER_ANY_SEAT_M = 1.0, 0.5
# Without heights, a second of LYD scores 1 and a sure FLOOR scores as much as the longest LYD.
LONGEST_LIE_DOWN_S, BLIND_SCORE = 4.0, 4.8
QUIET_LABELS, QUIET_BELIEF = ("FLOOR", "REST", "OTHER", "EMPTY"), 0.6


def with_the_track(
    tracks: TrackHistory, odds: OddsHistory, labels: LabelHistory, now_s: float
) -> Sighting | None:
    """Where the classifier agrees, less time or lower odds will do."""
    lie_down_s = min(labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S), COUNTED_LIE_DOWN_S)
    floor = labels.belief(["FLOOR"], now_s - 4, now_s)
    backing_odds = FLOOR_ODDS * floor + ODDS_PER_LIE_DOWN_S * lie_down_s - CROUCH_ODDS
    if backing_odds <= 0:
        return None
    sighting = read_as_down(tracks, odds, now_s, backing_odds, BACKED_S)
    if sighting is None and floor >= HASTENING_BELIEF and lie_down_s >= LEAST_LIE_DOWN_S:
        sighting = plainly_lying(tracks, now_s, HASTENED_S)
    return sighting and replace(sighting, witness="track and classifier")


def despite_the_track(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    """A lie-down and then the floor, while water, a carer or a slumped trunk keeps the track high."""
    if labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S) < SURE_LIE_DOWN_S:
        return None
    if labels.belief(["FLOOR"], now_s - FLOOR_S, now_s) < SURE_BELIEF or _nobody_came_in(labels, now_s):
        return None
    if sum(height_m(body) > TALLER_THAN_A_DOG_M for body in tracks.bodies(now_s - 20)) < TRACKS_PER_S:
        return None
    recent = tracks.between(now_s - FLOOR_S - 1)
    places = [t.low_breath for t in recent if t.low_breath] or [t.body for t in recent if t.body]
    crowded = sum(t.body is not None and height_m(t.body) > SEATED_M for t in recent) > len(recent) / 2
    return Sighting("classifier", typical(places) if places else None, degraded=True, in_company=crowded)


def _nobody_came_in(labels: LabelHistory, now_s: float) -> bool:
    """A door that swings to rest in an empty room can pass for a lie-down."""
    start_s = now_s - CAME_IN_WITHIN_S
    empty_s = labels.seconds_of("EMPTY", start_s) - labels.seconds_of("EMPTY", now_s - LIE_DOWN_WITHIN_S)
    return empty_s > 5 and labels.seconds_of("WALK", start_s) < LEAST_WALK_S


def without_heights(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    """Lying still then looks much like sitting still, so the lie-down counts for most."""
    lie_down_s = min(labels.seconds_of("LYD", now_s - LIE_DOWN_WITHIN_S), LONGEST_LIE_DOWN_S)
    score = lie_down_s + LONGEST_LIE_DOWN_S * labels.belief(["FLOOR"], now_s - FLOOR_S, now_s)
    if score < BLIND_SCORE or labels.belief(QUIET_LABELS, now_s - FLOOR_S, now_s) < QUIET_BELIEF:
        return None
    bodies = tracks.bodies(now_s - FLOOR_S)
    return Sighting("classifier", typical(bodies) if bodies else None, degraded=True)


def found_on_the_floor(tracks: TrackHistory, labels: LabelHistory, now_s: float) -> Sighting | None:
    """Less belief will do for what has been too low for a seat all along, with nobody about."""
    since_s = now_s - FOUND_S
    bodies, belief = tracks.bodies(since_s), labels.belief(["FLOOR"], since_s, now_s)
    if not bodies or belief < LOW_FOUND_BELIEF:
        return None
    place = typical(bodies)
    if height_m(place) > TALLER_THAN_A_DOG_M:  # without a lie-down, stillness proves too little
        return None
    is_low = height_m(place) < UNDER_ANY_SEAT_M and len(bodies) >= SEEN_SHARE * FOUND_S * TRACKS_PER_S
    if belief < FOUND_BELIEF and not (is_low and labels.seconds_of("WALK", since_s) < LEAST_WALK_S):
        return None
    return Sighting("classifier", place, descent_seen=False, confirmed=False, degraded=True)
