"""Where somebody has settled, and which echoes are theirs and not a draught's."""

from __future__ import annotations

from radard.alerts import gait
from radard.alerts.history import TrackHistory, height_m, is_one_body, step_m
from radard.dsp.track import Echo

SHIFT_M, SHIFT_DB = 0.35, 3.0
TRUNK_M, TRUNK_DB = 0.5, 8.0
MOVES_WITHIN_S, LEAVES_WITHIN_S = 3.0, 6.0  # of the trunk's last echo
ARMS_REACH_M = 0.8
HANDS_DB, RESTING_HANDS_DB = 16.0, 10.0  # below the trunk
NEAR_M, STEP_M, RISING_DB = 0.9, 1.3, 10.0
CROSSING_M, ANYBODY_DB = 0.8, 16.0


class Seat:
    def __init__(self, trunk: Echo) -> None:
        self._trunk = trunk

    def follow(self, echo: Echo) -> None:
        """When a towel's or a door's echo comes to lead, nobody has moved there."""
        if echo.level_db > self._trunk.level_db - SHIFT_DB and step_m(echo, self._trunk) < SHIFT_M:
            self._trunk = echo

    def own_movers(
        self, movers: list[Echo], tracks: TrackHistory, now_s: float, is_resting: bool
    ) -> list[Echo]:
        """Hands never move while the trunk gives no echo, as when breathing has stopped."""
        if not movers or not self._has_stirred(tracks, now_s - MOVES_WITHIN_S):
            return []
        return self._near(movers, ARMS_REACH_M, RESTING_HANDS_DB if is_resting else HANDS_DB)

    def may_step_away(self, tracks: TrackHistory, now_s: float) -> bool:
        movers = self._near(tracks.movers(now_s - gait.WALK_S), STEP_M, RISING_DB)
        return bool(movers) and self._has_stirred(tracks, now_s - LEAVES_WITHIN_S)

    def is_left(self, movers: list[Echo], tracks: TrackHistory, now_s: float) -> bool:
        """Whoever kept still sets off from here, no fainter for it. Or somebody crosses the room."""
        if len(movers) < 7:
            return False
        trunk, (first, last) = self._trunk, gait.ends(movers)
        if not (
            self._near([first], NEAR_M, RISING_DB) and self._has_stirred(tracks, now_s - LEAVES_WITHIN_S)
        ):
            return first.level_db > trunk.level_db - ANYBODY_DB and gait.travels(movers, CROSSING_M)
        rose_m = height_m(last) - height_m(trunk)
        steps_away = last.ground_distance_m(trunk) > 0.5 and not rose_m < -0.2
        is_off = (rose_m > 0.35 or steps_away) and is_one_body(movers)
        return is_off or gait.travels(movers) or gait.strides(movers)

    def _near(self, echoes: list[Echo], within_m: float, fainter_db: float) -> list[Echo]:
        least_db = self._trunk.level_db - fainter_db
        return [e for e in echoes if e.level_db > least_db and step_m(e, self._trunk) < within_m]

    def _has_stirred(self, tracks: TrackHistory, since_s: float) -> bool:
        return len(self._near(tracks.bodies(since_s), TRUNK_M, TRUNK_DB)) >= 2
