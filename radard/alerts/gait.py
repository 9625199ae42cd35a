"""What a few seconds of movers, newest first, say of walking and sitting down."""

from __future__ import annotations

from radard.alerts.history import TRACKS_PER_S, height_m, is_one_body, typical
from radard.dsp.track import Echo

WALK_S, WALK_M = 4.0, 0.4
STRIDE_M_S = 0.33
SAT_DOWN_M, SITTING_TRACKS = 0.25, 12
NEAR_SEAT_M, FAINTER_THAN_SEATED_DB = 0.9, 10.0
CROSSING_M, FAINTER_THAN_ANYBODY_DB = 0.8, 16.0


def travels(movers: list[Echo], least_m: float = WALK_M) -> bool:
    """Water, fans and towels move as much as people do, but go nowhere."""
    if len(movers) < 0.6 * WALK_S * TRACKS_PER_S:
        return False
    first, last = _ends(movers)
    return first.ground_distance_m(last) >= least_m and is_one_body(movers)


def strides(movers: list[Echo]) -> bool:
    """A few steps, as from a basin by the door. A body that slumps does not keep this up."""
    brisk = sum(mover.speed_m_s >= STRIDE_M_S and not height_m(mover) < 0.7 for mover in movers)
    return brisk >= 8 and is_one_body(movers)


def leaves(seat: Echo, movers: list[Echo]) -> bool:
    """Whoever kept still at `seat` sets off from there, no fainter for it. Or somebody crosses the room."""
    if len(movers) < 7:
        return False
    first, last = _ends(movers)
    if first.ground_distance_m(seat) > NEAR_SEAT_M or first.level_db < seat.level_db - FAINTER_THAN_SEATED_DB:
        return first.level_db > seat.level_db - FAINTER_THAN_ANYBODY_DB and travels(movers, CROSSING_M)
    rose_m = height_m(last) - height_m(seat)
    steps_away = last.ground_distance_m(seat) > 0.5 and not rose_m < -0.2
    return ((rose_m > 0.35 or steps_away) and is_one_body(movers)) or travels(movers) or strides(movers)


def sinks(movers: list[Echo]) -> bool:
    """On the spot, as onto a seat."""
    if len(movers) < 9:
        return False
    first, last = _ends(movers[:SITTING_TRACKS])
    in_place = first.ground_distance_m(last) < 0.6 and last.level_db > first.level_db - 15
    return in_place and height_m(first) - height_m(last) >= SAT_DOWN_M


def _ends(movers: list[Echo]) -> tuple[Echo, Echo]:
    """Where they were at first, and at last."""
    third = len(movers) // 3
    return typical(movers[-third:]), typical(movers[:third])
