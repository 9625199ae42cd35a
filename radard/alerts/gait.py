"""What a few seconds of movers, newest first, say of walking and sitting down."""

from __future__ import annotations

from radard.alerts.history import TRACKS_PER_S, height_m, is_one_body, typical
from radard.dsp.track import Echo

WALK_S, WALK_M = 4.0, 0.4
STRIDE_M_S = 0.33
SAT_DOWN_M, SITTING_TRACKS = 0.25, 12


def travels(movers: list[Echo], least_m: float = WALK_M) -> bool:
    """Water, fans and towels move as much as people do, but go nowhere."""
    if len(movers) < 0.6 * WALK_S * TRACKS_PER_S:
        return False
    first, last = ends(movers)
    return first.ground_distance_m(last) >= least_m and is_one_body(movers)


def strides(movers: list[Echo]) -> bool:
    """A few steps, as from a basin by the door. A body that slumps does not keep this up."""
    brisk = sum(mover.speed_m_s >= STRIDE_M_S and not height_m(mover) < 0.7 for mover in movers)
    return brisk >= 8 and is_one_body(movers)


def sinks(movers: list[Echo]) -> bool:
    """On the spot, as onto a seat."""
    if len(movers) < 9:
        return False
    first, last = ends(movers[:SITTING_TRACKS])
    in_place = first.ground_distance_m(last) < 0.6 and last.level_db > first.level_db - 15
    return in_place and height_m(first) - height_m(last) >= SAT_DOWN_M


def ends(movers: list[Echo]) -> tuple[Echo, Echo]:
    """Where they were at first, and at last."""
    third = len(movers) // 3
    return typical(movers[-third:]), typical(movers[:third])
