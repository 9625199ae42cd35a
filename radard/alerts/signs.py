"""Measures what the track shows of a descent. Each function looks back from `now_s`, and keeps no state."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Callable, Sequence

from radard.alerts.history import TRACKS_PER_S, TrackHistory, height_m, quantile, typical
from radard.dsp.track import Echo, Track

BODY_LENGTH_M = 1.7  # a fall takes the trunk no further than this
BESIDE_M = 0.8
LOOK_BACK_S = 14.0
LONGEST_DESCENT_S = 9.0
HIGHEST_LYING_M, HIGHEST_LANDING_M = 0.8, 0.7  # far above the truth, so that the weights decide
LEAST_TOP_M, LEAST_DROP_M = 0.55, 0.25
SEATED_UNDER_M, SEAT_BELOW_STANDING_M = 1.0, 0.3
DOG_M = 0.45
FAINTEST_LYING_DB = 11.0
LEAST_SEEN_SHARE = 0.3
LYING_S, LANDED_S = 11.0, 9.0
FADING_DB = 22.0


@dataclass(frozen=True)
class Signs:
    """The names of `values` are those of the weights in `odds`."""

    place: Echo
    standing_m: float
    values: dict[str, float]


def lying(tracks: TrackHistory, now_s: float, dwell_s: float = LYING_S) -> Signs | None:
    """The track was upright or seated, and has been low for `dwell_s`."""
    recent = tracks.between(now_s - dwell_s)
    bodies = [track.body for track in recent if track.body and track.body.level_db >= FAINTEST_LYING_DB]
    if len(bodies) < LEAST_SEEN_SHARE * dwell_s * TRACKS_PER_S:
        return None
    heights_m = [height_m(body) for body in bodies]
    if max(quantile(heights_m), quantile(heights_m[:7])) > HIGHEST_LYING_M:
        return None
    place = typical(bodies)
    before = tracks.between(now_s - dwell_s - LOOK_BACK_S, now_s - dwell_s + 1)
    descent = _descent(before, place, _steady_bodies(before))
    if descent is None:
        return None
    lows = [t.low_breath for t in recent if t.low_breath and t.low_breath.level_db > place.level_db - 6]
    values = {
        "high_m": quantile(heights_m, 0.8),
        "first_m": quantile(heights_m[-10:]),
        "low_breath_share": _count_near(lows, place) / len(recent),
        "wander_m": quantile([body.ground_distance_m(place) for body in bodies], 0.75),
    }
    return Signs(place, descent.standing_m, {**descent.values, **values})


def landed_beside(tracks: TrackHistory, now_s: float, dwell_s: float = LANDED_S) -> Signs | None:
    """A carer or a swinging door holds the track, but a mover went down beside it `dwell_s` ago."""
    landing = tracks.movers(now_s - dwell_s - 1.2, now_s - dwell_s)[:3]
    if len(landing) < 2 or not quantile([height_m(mover) for mover in landing]) < HIGHEST_LANDING_M:
        return None
    after = tracks.between(now_s - dwell_s + 0.6)
    bodies = [track.body for track in after if track.body]
    if len(bodies) < LEAST_SEEN_SHARE * dwell_s * TRACKS_PER_S or height_m(carer := typical(bodies)) < 0.5:
        return None
    place, before = typical(landing), tracks.between(now_s - dwell_s - LOOK_BACK_S, now_s - dwell_s)
    descent = _descent(before, place, _steady_movers(before))
    if descent is None:
        return None
    movers = [track.mover for track in after if track.mover and track.moving]
    values = {
        "carer_m": height_m(carer),
        "high_here_share": _count_near(bodies, place, lambda m: m > 0.6) / len(after),
        "low_breath_share": _count_near([t.low_breath for t in after if t.low_breath], place) / len(after),
        "rising_share": _count_near(movers, place, lambda m: m > 0.65) / len(after),
        "moving_share": len(movers) / len(after),
    }
    return Signs(place, descent.standing_m, {**descent.values, **values})


def dropping(tracks: TrackHistory, now_s: float) -> Signs | None:
    """The last of the track went down. It is an alarm only if nothing more is seen."""
    recent = tracks.between(now_s - 3)
    movers = [track.mover for track in recent if track.mover and track.moving]
    # Somebody who walks out of reach folds back at a false height, and fades.
    if len(movers) < 3 or any(t.body and t.body.range_m > t.reach_m - 0.35 for t in recent):
        return None
    loudest_db = max(mover.level_db for mover in movers)
    ending = [mover for mover in movers if mover.level_db > loudest_db - FADING_DB][:3]
    if not -0.2 < quantile([height_m(mover) for mover in ending]) < HIGHEST_LANDING_M:
        return None
    place, before = typical(ending), tracks.between(now_s - LOOK_BACK_S)
    return _descent(before, place, _steady_bodies(before))


def _descent(before: Sequence[Track], place: Echo, steady: Sequence[tuple[int, Echo]]) -> Signs | None:
    """How the body now at `place` came down. `steady` has echoes with their index in `before`."""
    floor_m = height_m(place)
    near = [(index, echo) for index, echo in steady if echo.ground_distance_m(place) < BODY_LENGTH_M]
    top_m = max((height_m(echo) for _, echo in near), default=-math.inf)
    if not (top_m >= LEAST_TOP_M and top_m >= floor_m + LEAST_DROP_M):  # also where there are no heights
        return None
    upright = [each for each in near if height_m(each[1]) >= max(floor_m + LEAST_DROP_M, top_m - 0.35)]
    began, start = upright[0]
    if began > LONGEST_DESCENT_S * TRACKS_PER_S:
        return None
    upright_m = quantile([height_m(echo) for _, echo in upright])
    earlier = [track.mover for track in before[began + 5 :] if track.mover and track.moving]
    # Somebody who has long been sitting has less far to fall.
    is_seated = upright_m < SEATED_UNDER_M and len(upright) >= 12 and not _has_walked(earlier)
    standing_m = upright_m + SEAT_BELOW_STANDING_M * is_seated
    way = [track.mover for track in before[: began + 8] if track.mover and track.moving]
    falling = [mover for mover in way if mover.ground_distance_m(place) < 1.3]
    heights_m = [height_m(mover) for mover in falling]
    values = {
        "top_m": top_m,
        "height_m": floor_m,
        "dimmed_db": quantile([echo.level_db for _, echo in upright]) - place.level_db,
        "standing_m": standing_m,
        "upright_s": 3 * len(upright) / TRACKS_PER_S,
        "descent_s": began / TRACKS_PER_S,
        "range_m": place.range_m,
        "shift_m": start.ground_distance_m(place),
        "fastest_m_s": quantile([mover.speed_m_s for mover in falling] or [0], 0.9),
        "between_s": sum(floor_m + 0.15 < each < upright_m - 0.2 for each in heights_m) / TRACKS_PER_S,
        "landing_s": sum(each < floor_m + 0.2 for each in heights_m) / TRACKS_PER_S,
        "dog_share": sum(height_m(mover) < DOG_M for mover in earlier) / max(len(earlier), 10),
    }
    return Signs(place, standing_m, values)


def _has_walked(movers: Sequence[Echo]) -> bool:
    return sum(mover.speed_m_s > 0.35 and height_m(mover) > DOG_M for mover in movers) > 2 * TRACKS_PER_S


def _steady_bodies(tracks: Sequence[Track]) -> list[tuple[int, Echo]]:
    return _middles([track.body for track in tracks], length=7, least=5)


def _steady_movers(tracks: Sequence[Track]) -> list[tuple[int, Echo]]:
    return _middles([track.mover if track.moving else None for track in tracks], length=3, least=2)


def _middles(echoes: Sequence[Echo | None], length: int, least: int) -> list[tuple[int, Echo]]:
    """From every third track on, the echo of middle height among the next few: a ghost seldom lasts."""
    middles = []
    for index in range(0, len(echoes), 3):
        some = sorted(filter(None, echoes[index : index + length]), key=height_m)
        if len(some) >= least:
            middles.append((index, some[(len(some) - 1) // 2]))
    return middles


def _count_near(echoes: Sequence[Echo], place: Echo, counts: Callable[[float], bool] = lambda _: True) -> int:
    """`counts` is asked of each height."""
    return sum(counts(height_m(echo)) and echo.ground_distance_m(place) < BESIDE_M for echo in echoes)
