"""When the track alone says that somebody is down. Each function looks back from `now_s`."""

from __future__ import annotations

from dataclasses import dataclass

from radard.alerts import odds, signs
from radard.alerts.history import TRACKS_PER_S, TrackHistory, height_m, quantile, typical
from radard.dsp.track import Echo

STANDING_M = 1.15  # a standing trunk's echo, for a body of middle height
SEATED_M = 0.62  # the least that counts as seated or upright
SURE_ODDS, BESIDE_ODDS, DROPPED_ODDS = 1.0, 2.0, 2.5
# From standing or sitting to flat on the floor needs no weighing, however the way down looked.
PLAINLY_UPRIGHT_M, PLAINLY_LYING_M, PLAINLY_STILL_M = 0.9, 0.3, 0.4
# Nobody crouches this long, so far less is asked of a body that is still low.
LINGERING_S, LINGERING_M, LINGERING_ODDS = 45.0, 0.7, -2.0
GHOST_DB = 22.0  # an echo this much fainter than the upright body has outlasted its leaving
VANISHED_S = 10.0
STILL_LOW_M = 0.45
FOUND_M, FOUND_S = 0.42, 50.0


@dataclass(frozen=True)
class Sighting:
    """Somebody on the floor."""

    witness: str
    place: Echo | None
    standing_m: float = STANDING_M  # as this body read before it went down
    descent_seen: bool = True
    confirmed: bool = True
    degraded: bool = False
    in_company: bool = False


def last_upright(tracks: TrackHistory, now_s: float) -> Echo | None:
    upright = [body for body in tracks.bodies(now_s - signs.LOOK_BACK_S) if height_m(body) >= SEATED_M]
    return typical(upright[:15]) if len(upright) >= 5 else None


def lying(
    tracks: TrackHistory, now_s: float, least_odds: float = SURE_ODDS, dwell_s: float = signs.LYING_S
) -> Sighting | None:
    seen = signs.lying(tracks, now_s, dwell_s)
    if seen is None or not (_is_plain(seen.values) or odds.LYING.odds(seen.values) >= least_odds):
        return None
    return Sighting("track", seen.place, seen.standing_m)


def _is_plain(values: dict[str, float]) -> bool:
    is_flat = values["high_m"] < PLAINLY_LYING_M and values["wander_m"] < PLAINLY_STILL_M
    is_same_body = values["dimmed_db"] < GHOST_DB
    return is_flat and is_same_body and max(values["top_m"], values["standing_m"]) > PLAINLY_UPRIGHT_M


def landed_beside(tracks: TrackHistory, now_s: float, least_odds: float = BESIDE_ODDS) -> Sighting | None:
    seen = signs.landed_beside(tracks, now_s)
    if seen is None or odds.LANDED_BESIDE.odds(seen.values) < least_odds:
        return None
    return Sighting("track", seen.place, seen.standing_m, in_company=True)


def lingering(tracks: TrackHistory, now_s: float) -> Sighting | None:
    seen = signs.lying(tracks, now_s, LINGERING_S)
    if seen is None:
        return None
    if max(seen.values["first_m"], seen.values["high_m"]) > min(height_m(seen.place) + 0.2, LINGERING_M):
        return None
    is_down = odds.LYING.odds(seen.values) >= LINGERING_ODDS
    return Sighting("track", seen.place, seen.standing_m) if is_down else None


def dropped(seen: signs.Signs) -> Sighting | None:
    if odds.DROPPING.odds(seen.values) < DROPPED_ODDS:
        return None
    return Sighting("track", seen.place, seen.standing_m, confirmed=False)


def height_in_sight_m(tracks: TrackHistory, now_s: float) -> float | None:
    bodies = [body for body in tracks.bodies(now_s - 2) if body.level_db >= signs.FAINTEST_LYING_DB]
    return quantile([height_m(body) for body in bodies]) if len(bodies) >= 5 else None


def found_lying(tracks: TrackHistory, now_s: float) -> Sighting | None:
    """Something has breathed at floor level for a long time, though no descent was seen."""
    recent = tracks.between(now_s - FOUND_S)
    bodies = [track.body for track in recent if track.body]
    if len(recent) < 0.95 * FOUND_S * TRACKS_PER_S or not bodies:
        return None
    breaths = [track.breath for track in recent if track.breath and track.has_heights]
    if len(breaths) < 0.5 * len(recent):
        return None
    place = typical(breaths)
    stays = sum(height_m(b) < 0.55 and b.ground_distance_m(place) < 0.7 for b in bodies) >= 0.75 * len(bodies)
    if height_m(place) > FOUND_M or not stays or height_m(typical(bodies[:15])) > 0.5:
        return None
    return Sighting("track", place, descent_seen=False, confirmed=False)
