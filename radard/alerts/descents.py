"""When the track alone says that somebody is down. Each function looks back from `now_s`."""

from __future__ import annotations

import math
from dataclasses import dataclass

from radard.alerts.history import TRACKS_PER_S, OddsHistory, TrackHistory, height_m, quantile, typical
from radard.dsp.track import MOVING_DB, Echo, Track

STANDING_M = 1.15  # a standing trunk's echo, for a body of middle height
SEATED_M = 0.62  # the least that counts as seated or upright
LOOK_BACK_S, LONGEST_DESCENT_S = 14.0, 9.0
FAINTEST_LYING_DB = 11.0
# The track reader's odds, as a mean over `READ_S`.
SURE_ODDS, READ_S = 2.3, 9.0
HIGH_TRACK_ODDS = 4.0  # more are asked for each metre that the track still is above the floor
HIGHEST_LYING_M = 0.8
# From standing or sitting to flat on the floor needs no reader, however the way down looked.
LYING_S, PLAINLY_LYING_M, PLAINLY_STILL_M = 11.0, 0.3, 0.4
PLAIN_DROP_M, HIGHEST_AFTER_A_DROP_M = 0.9, 0.42  # a wrong tilt shifts both ends of a drop
FAN_M_S = 0.4  # nobody on the floor keeps this up, even struggling
BODY_LENGTH_M = 1.7  # a fall takes the trunk no further than this
GHOST_DB = 22.0  # an echo this much fainter than the upright body has outlasted its leaving
# Nobody crouches this long, so far less is asked of a body that is still low.
LINGERING_S, LINGERING_M, LINGERING_ODDS = 45.0, 0.7, -4.0
VANISHED_S, FADING_DB, DROPS_WITHIN_M = 10.0, 15.0, 0.8
STILL_LOW_M = 0.45
BESIDE_M, BESIDE_DROP_M = 0.7, 0.6
BELOW_A_SEAT_M = 0.85  # sitting down beside a dog passes through the heights above this
FLOOR_BREATH_SHARE, SLUMP_M = 0.7, 0.55
LEGS_DB = 6.0  # the legs of somebody seated stir far less than their trunk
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
    upright = [body for body in tracks.bodies(now_s - LOOK_BACK_S) if height_m(body) >= SEATED_M]
    return typical(upright[:15]) if len(upright) >= 5 else None


def read_as_down(
    tracks: TrackHistory, odds: OddsHistory, now_s: float, other_odds: float = 0.0, over_s: float = READ_S
) -> Sighting | None:
    """The reader says whether, and the track where. `other_odds` is what another witness adds."""
    spare_odds = min(odds.mean(now_s - span_s, now_s).down for span_s in (over_s, over_s / 3))
    spare_odds += other_odds - SURE_ODDS
    if not spare_odds >= 0:
        return None
    bodies, lately = _clear_bodies(tracks, now_s - 5), tracks.bodies(now_s - 2 * LOOK_BACK_S)
    upright_m = [height_m(body) for body in lately if height_m(body) >= SEATED_M]
    now_m = quantile([height_m(body) for body in bodies] or [SEATED_M])
    if len(upright_m) < 3 or spare_odds < HIGH_TRACK_ODDS * (min(now_m, 1) - PLAINLY_LYING_M):
        return None
    standing_m, is_in_sight = quantile(upright_m, 0.7), height_in_sight_m(tracks, now_s) is not None
    if is_in_sight and now_m < HIGHEST_LYING_M:
        return Sighting("track", typical(bodies), standing_m)
    landing = [mover for mover in tracks.movers(now_s - LOOK_BACK_S) if height_m(mover) < SEATED_M]
    place = typical(landing[:5] or lately[:3])
    return Sighting("track", place, standing_m, confirmed=is_in_sight, in_company=is_in_sight)


def plainly_dropping(tracks: TrackHistory, now_s: float) -> Sighting | None:
    """The last of the track went down. It is an alarm only if nothing more is seen."""
    movers = tracks.movers(now_s - 4)
    if len(movers) < 5 or not quantile([height_m(mover) for mover in movers[:3]]) < STILL_LOW_M:
        return None
    place, (latest, *_) = typical(movers[:3]), tracks.between(now_s - 4)
    # Somebody who walks out fades, and at the reach's end folds back at a false height.
    has_faded = place.level_db < max(mover.level_db for mover in movers) - FADING_DB
    if has_faded or place.range_m > latest.reach_m - 0.35:
        return None
    way_m = [height_m(mover) for mover in movers if mover.ground_distance_m(place) < DROPS_WITHIN_M]
    standing_m = _height_before_m(tracks, place, now_s)
    has_dropped = _passed_between(way_m, height_m(place), standing_m)
    return Sighting("track", place, standing_m, confirmed=False) if has_dropped else None


def _passed_between(way_m: list[float], floor_m: float, standing_m: float) -> bool:
    """A body goes down through the heights between, where a track jumps to a dog or a ghost."""
    return sum(floor_m + 0.15 < each < standing_m - 0.2 for each in way_m) >= 3


def plainly_lying(tracks: TrackHistory, now_s: float, dwell_s: float = LYING_S) -> Sighting | None:
    bodies = _clear_bodies(tracks, now_s - dwell_s)
    if len(bodies) < 0.6 * dwell_s * TRACKS_PER_S:
        return None
    heights_m = [height_m(body) for body in bodies]
    high_m = max(quantile(heights_m, 0.8), quantile(heights_m[:5]))
    if not high_m < HIGHEST_AFTER_A_DROP_M:
        return None
    place = typical(bodies)
    if quantile([body.ground_distance_m(place) for body in bodies], 0.75) >= PLAINLY_STILL_M:
        return None
    standing_m = _height_before_m(tracks, place, now_s - dwell_s)
    if _is_a_fan(place):
        return None
    if standing_m - high_m >= PLAIN_DROP_M or (high_m < PLAINLY_LYING_M and standing_m >= SEATED_M):
        return Sighting("track", place, standing_m)
    return None


def landed_beside(tracks: TrackHistory, now_s: float) -> Sighting | None:
    """A carer holds the track, but a mover plainly dropped beside them, and still breathes down there."""
    landed_s = now_s - LYING_S
    landing = tracks.movers(landed_s - 1.2, landed_s)[:3]
    if len(landing) < 2 or not max(map(height_m, landing)) < HIGHEST_AFTER_A_DROP_M:
        return None
    place, after = typical(landing), tracks.between(landed_s)
    way = tracks.movers(landed_s - 5, landed_s)
    way_m = [height_m(mover) for mover in way if mover.ground_distance_m(place) < DROPS_WITHIN_M]
    if len(way_m) < 5 or not (standing_m := quantile(way_m, 0.8)) - height_m(place) >= BESIDE_DROP_M:
        return None
    if not _passed_between(way_m, height_m(place), min(standing_m, height_m(place) + BELOW_A_SEAT_M)):
        return None
    carers = [track.body for track in after if track.body and height_m(track.body) >= SEATED_M]
    if len(carers) < len(after) / 2:
        return None
    # Whoever has merely stooped is upright on that same spot.
    if quantile([carer.ground_distance_m(place) for carer in carers], 0.1) < BESIDE_M:
        return None
    if _floor_breath_s(after, place, place.level_db - FADING_DB) < FLOOR_BREATH_SHARE * LYING_S:
        return None
    return Sighting("track", place, standing_m, in_company=True)


def _floor_breath_s(tracks: list[Track], place: Echo, least_db: float) -> float:
    lows = [track.low_breath for track in tracks if track.low_breath]
    near = [low for low in lows if low.level_db > least_db and low.ground_distance_m(place) < BESIDE_M]
    return len(near) / TRACKS_PER_S


def _is_a_fan(place: Echo) -> bool:
    return place.speed_m_s > FAN_M_S


def _height_before_m(tracks: TrackHistory, place: Echo, low_since_s: float) -> float:
    """Of the body that came to rest at `place`. Not a number, unless one was upright or seated near there."""
    before = tracks.bodies(low_since_s - LONGEST_DESCENT_S, low_since_s + 1)
    before = [body for body in before if body.level_db >= MOVING_DB]
    near = [b for b in before if height_m(b) >= SEATED_M and b.ground_distance_m(place) < BODY_LENGTH_M]
    if len(near) < 5 or quantile([body.level_db for body in near], 0.7) - place.level_db >= GHOST_DB:
        return math.nan
    return quantile([height_m(body) for body in near], 0.7)


def lingering(tracks: TrackHistory, odds: OddsHistory, now_s: float) -> Sighting | None:
    """The body sank and has not risen. Either the reader was in doubt, or it breathes at floor level."""
    went_down_s = now_s - LINGERING_S
    thirds = [_clear_bodies(tracks, t_s - 15, t_s) for t_s in (now_s, now_s - 15, now_s - 30)]
    if min(map(len, thirds)) < 5 * TRACKS_PER_S:
        return None
    place = typical(thirds[0])
    high_m = max(quantile([height_m(body) for body in bodies], 0.85) for bodies in (*thirds, thirds[0][:10]))
    standing_m = _height_before_m(tracks, place, went_down_s)
    is_down = high_m < min(height_m(place) + 0.2, LINGERING_M, standing_m - 0.2) and standing_m >= SEATED_M
    if not is_down or _is_a_fan(place):
        return None
    was_doubted = odds.mean(went_down_s, went_down_s + 10).down >= LINGERING_ODDS
    breathes_low_s = _floor_breath_s(tracks.between(went_down_s), place, place.level_db - LEGS_DB)
    has_slumped = high_m < min(SEATED_M, standing_m - SLUMP_M)
    is_plain = has_slumped and breathes_low_s >= FLOOR_BREATH_SHARE * LINGERING_S
    return Sighting("track", place, standing_m) if was_doubted or is_plain else None


def height_in_sight_m(tracks: TrackHistory, now_s: float) -> float | None:
    bodies = _clear_bodies(tracks, now_s - 2)
    return quantile([height_m(body) for body in bodies]) if len(bodies) >= 5 else None


def _clear_bodies(tracks: TrackHistory, *span_s: float) -> list[Echo]:
    return [body for body in tracks.bodies(*span_s) if body.level_db >= FAINTEST_LYING_DB]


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
    at_first = [track.body for track in recent[-8 * TRACKS_PER_S :] if track.body]
    if not at_first or height_m(typical(at_first)) > 0.55:  # half a minute may be a crouch
        return None
    return Sighting("track", place, descent_seen=False, confirmed=False)
