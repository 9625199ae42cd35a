"""How the track shows that somebody is down. Each sign looks back from `now_s`, and keeps no state."""

from __future__ import annotations

from dataclasses import dataclass

from radard.alerts.history import TRACKS_PER_S, TrackHistory, height_m, quantile, typical
from radard.dsp.track import Echo

STANDING_M = 1.15  # a standing trunk's echo, for a body of middle height
SEATED_M = 0.62  # the least that counts as seated or upright
LEAST_DROP_M = 0.35
BODY_LENGTH_M = 1.7  # a fall takes the trunk no further than this
LOOK_BACK_S = 14.0
# A wrong tilt or a short body shifts the standing height too, so part of that shift is taken out.
SHIFT_SHARE = 0.3
# Floor level, and how long it must last. Crouching comes close to the upper one, so that takes longer.
DWELLS = ((0.24, 7.0), (0.36, 10.0))
LANDING_M, EXPECTED_LANDING_M = 0.38, 0.5
CARER_M, BESIDE_S = 0.85, 5.0
VANISHED_S = 10.0
STILL_LOW_M = 0.45
FOUND_M, FOUND_S = 0.38, 40.0
CLEAR_DB, GHOST_DB = 15.0, 19.0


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


def upright_before(tracks: TrackHistory, end_s: float, place: Echo) -> float | None:
    """The height that the body now at `place` came down from, if it did."""
    heights_m = []
    for back_s in range(int(LOOK_BACK_S)):
        bodies = tracks.bodies(end_s - back_s - 1.4, end_s - back_s)
        if len(bodies) >= 5:
            middle = sorted(bodies, key=height_m)[len(bodies) // 2]
            if middle.ground_distance_m(place) <= BODY_LENGTH_M:
                heights_m.append(height_m(middle))
    heights_m = sorted(heights_m)[-3:]
    if not heights_m or heights_m[-1] < max(SEATED_M, height_m(place) + LEAST_DROP_M):
        return None
    return quantile([each for each in heights_m if each >= heights_m[-1] - 0.3])


def last_upright(tracks: TrackHistory, now_s: float) -> Echo | None:
    upright = [body for body in tracks.bodies(now_s - LOOK_BACK_S) if height_m(body) >= SEATED_M]
    return typical(upright[:15]) if len(upright) >= 5 else None


def lying_for(tracks: TrackHistory, now_s: float, dwell_s: float, top_m: float) -> Sighting | None:
    """The track came down to below `top_m`, and has stayed there."""
    recent = tracks.between(now_s - dwell_s)
    bodies = [track.body for track in recent if track.body]
    if not bodies or quantile([height_m(body) for body in bodies[:7]]) > top_m + 0.1:
        return None
    breathing = sum(track.breath is not None for track in recent) >= 0.3 * dwell_s * TRACKS_PER_S
    struggling = dwell_s >= 10 and len(bodies) >= 0.8 * dwell_s * TRACKS_PER_S
    if not breathing and not struggling:
        return None
    high_m = quantile([height_m(body) for body in bodies], 0.75)
    if high_m > top_m + 0.15:
        return None
    place = typical(bodies)
    # Somebody outside the beam shows only as a faint ghost, at any height.
    if place.level_db < GHOST_DB and sum(height_m(m) < 0.5 for m in tracks.movers(now_s - dwell_s - 5)) < 3:
        return None
    standing_m = upright_before(tracks, now_s - dwell_s, place)
    if standing_m is None or high_m - SHIFT_SHARE * (standing_m - STANDING_M) > top_m:
        return None
    return Sighting("track", place, standing_m)


def landed_beside(tracks: TrackHistory, now_s: float, is_expected: bool = False) -> Sighting | None:
    """A carer or a swinging door holds the track, but a mover went down beside it and has not come up.

    Less is asked where the classifier saw a lie-down too, so that the landing `is_expected`.
    """
    landed_s = now_s - BESIDE_S
    landing = tracks.movers(landed_s - 1.2, landed_s)[:3]
    if len(landing) < 3 or not height_m(place := typical(landing)) < (
        EXPECTED_LANDING_M if is_expected else LANDING_M
    ):
        return None
    falling = tracks.movers(landed_s - 5, landed_s)[3:]
    starts = (typical(falling[index : index + 3]) for index in range(len(falling) - 2))
    least_m = max(height_m(place) + 0.4, 0.7) if is_expected else max(height_m(place) + 0.6, 0.85)
    start = next((each for each in starts if height_m(each) > least_m), None)
    after = tracks.between(landed_s)
    breaths = [track.breath for track in after if track.breath]
    if start is None or start.ground_distance_m(place) > 1.2 or len(breaths) < len(after) / 2:
        return None
    carer = typical(breaths)
    rises = sum(height_m(m) > 0.7 and m.ground_distance_m(place) < 0.5 for m in tracks.movers(landed_s))
    if (
        rises >= 3
        or height_m(carer) < CARER_M
        or carer.ground_distance_m(place) < (0.3 if is_expected else 0.55)
    ):
        return None
    lows = [t.low_breath for t in after if t.low_breath and t.low_breath.ground_distance_m(place) < 0.8]
    body_sized = max(mover.level_db for mover in [*landing, *falling[:4]]) > carer.level_db - 14
    if is_expected or (body_sized and len(lows) >= 0.3 * len(after)):
        return Sighting("track", place, height_m(start), in_company=True)
    return None


def by_the_track(tracks: TrackHistory, now_s: float) -> Sighting | None:
    for top_m, dwell_s in DWELLS:
        if sighting := lying_for(tracks, now_s, dwell_s, top_m):
            return sighting
    return landed_beside(tracks, now_s)


def dropping(tracks: TrackHistory, now_s: float) -> Sighting | None:
    """The last of the track went down. It is an alarm only if nothing more is seen."""
    recent = tracks.between(now_s - 3)
    bodies = [track.body for track in recent if track.body and track.mover]
    # Somebody who walks out of reach folds back at a false height, and fades.
    if len(bodies) < 4 or any(t.body and t.body.range_m > t.reach_m - 0.35 for t in recent):
        return None
    loudest_db = max(body.level_db for body in bodies)
    ending = [body for body in bodies if body.level_db > max(loudest_db - 22, CLEAR_DB)][:3]
    if len(ending) < 3 or not -0.15 < height_m(last := typical(ending)) < 0.5:
        return None
    standing_m = upright_before(tracks, now_s - 1, last)
    if standing_m is None or standing_m - height_m(last) < 0.55:
        return None
    return Sighting("track", last, standing_m, confirmed=False)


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
