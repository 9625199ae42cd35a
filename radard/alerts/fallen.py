"""One body on the floor, and telling its getting up from a visitor's coming and going."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from radard.alerts.descents import LYING_S, STANDING_M
from radard.alerts.history import LabelHistory, OddsHistory, TrackHistory, height_m, quantile, typical
from radard.dsp.track import Echo

UPRIGHT_LABELS = ("WALK", "OTHER", "DRESS", "FACE", "HAIR", "TEETH", "SIT", "STAND", "REST")
LYING_M = 0.2
UP_FOR_S, DOUBTED_UP_FOR_S, DENIED_UP_FOR_S, RISING_BELIEF = 4.0, 7.0, 30.0, 0.5
OFF_THE_FLOOR_M = 0.4
# The track reader's odds of a rise, as a mean over `READ_S`.
SURE_ODDS, BACKED_ODDS, DOUBTING_ODDS, LEAST_ODDS, READ_S = 3.0, 1.0, 1.0, -2.0, 5.4
VISITED_ODDS = 0.5  # more are asked while somebody else is there
# Seconds of GTU, and then the belief in being upright.
BACKED_RISE, UNAIDED_RISE = (2.0, 0.6), (3.0, 0.75)
FAINTER_DB = 10.0  # than the lying body: no upright one is so faint
VISITOR_GONE_S = 8.0
SAME_PLACE_M = 0.8


@dataclass
class Fallen:
    body: int
    place: Echo | None
    standing_m: float = STANDING_M
    visited: bool = False  # somebody else is upright, so an upright echo says nothing of this body
    risen_s: float | None = None  # since when the echo has been upright

    def has_got_up(
        self, tracks: TrackHistory, odds: OddsHistory, labels: LabelHistory, now_s: float
    ) -> str | None:
        """Follows the body. Gives the witness, once it is up."""
        recent = tracks.between(now_s - 1.5)
        if not (recent and recent[0].has_heights):
            return "classifier" if _rose(labels, now_s, *UNAIDED_RISE) else None
        self._follow(tracks, now_s)
        risen_odds = odds.mean(now_s - READ_S, now_s).risen
        # The classifier and the reader may hold back a body that plainly stands, but can't stop it.
        still_rising = labels.belief(("FLOOR", "GTU"), now_s - 2, now_s) >= RISING_BELIEF
        for_s = DOUBTED_UP_FOR_S if still_rising or risen_odds < DOUBTING_ODDS else UP_FOR_S
        for_s = DENIED_UP_FOR_S if risen_odds < LEAST_ODDS else for_s
        if not self.visited and self._stands(tracks, now_s, for_s):
            return "track"
        heights_m = [height_m(body) for body in tracks.bodies(now_s - UP_FOR_S)]
        is_high = len(heights_m) >= 6 and quantile(heights_m) >= self._lying_m + OFF_THE_FLOOR_M
        risen_odds -= VISITED_ODDS * self.visited
        if is_high and risen_odds >= SURE_ODDS:
            return "track"
        if is_high and risen_odds >= BACKED_ODDS and _rose(labels, now_s, *BACKED_RISE):
            return "track and classifier"
        return "classifier" if risen_odds >= LEAST_ODDS and _rose(labels, now_s, *UNAIDED_RISE) else None

    @property
    def _lying_m(self) -> float:
        return LYING_M if self.place is None or self.place.height_m is None else self.place.height_m

    @property
    def _upright_m(self) -> float:
        """Above sitting on the floor or being on all fours."""
        return self._lying_m + 0.7 * min(max(self.standing_m - self._lying_m, 0.75), 1.05)

    def _follow(self, tracks: TrackHistory, now_s: float) -> None:
        bodies = tracks.bodies(now_s - 1.5)
        if len(bodies) < 5:
            return
        now = typical(bodies)
        if self.place and now.level_db < self.place.level_db - FAINTER_DB:
            return
        if height_m(now) >= self._upright_m:
            if self.risen_s is None:
                self.risen_s = now_s
                self.visited = self.visited or not self._rose_here(tracks, now_s, now)
        elif height_m(now) < self._lying_m + 0.3:
            self.risen_s = None
            if self.visited:
                # Lying elsewhere may be the visitor, whose own fall takes longer to be sure of.
                elsewhere = self.place and now.ground_distance_m(self.place) > SAME_PLACE_M
                self.visited = not self._lies_alone(
                    tracks, now_s, LYING_S + 3 if elsewhere else VISITOR_GONE_S
                )
            elif self.place is None or self._lies_alone(tracks, now_s):
                self.place = typical(tracks.bodies(now_s - VISITOR_GONE_S))  # it may have crawled

    def _rose_here(self, tracks: TrackHistory, now_s: float, now: Echo) -> bool:
        """A body rises through the heights between, where it lay. A visitor arrives upright."""
        before = [t.body for t in tracks.between(now_s - 6, now_s - 0.5) if t.body and t.mover]
        on_the_way = [b for b in before if height_m(b) < self._upright_m and b.ground_distance_m(now) < 1.0]
        between = [b for b in on_the_way if height_m(b) > self._lying_m + 0.2]
        near = self.place is None or now.ground_distance_m(self.place) < 1.5
        if len(between) >= (3 if near else 6):
            return True
        # Water can hide the rise. Then the breathing on the floor has just ended, where the body stands.
        breathed, breathes = (
            sum(
                t.breath is not None and height_m(t.breath) < self._lying_m + 0.2
                for t in tracks.between(*span_s)
            )
            for span_s in ((now_s - 22, now_s - 5), (now_s - 5, now_s))
        )
        beside = self.place is not None and now.ground_distance_m(self.place) < 1.1
        return beside and breathed >= 15 and breathes == 0

    def _lies_alone(self, tracks: TrackHistory, now_s: float, for_s: float = VISITOR_GONE_S) -> bool:
        recent = tracks.between(now_s - for_s)
        heights_m = [height_m(t.body) for t in recent if t.body]
        low = sum(each < self._lying_m + 0.15 for each in heights_m)
        return len(heights_m) >= 10 and low >= 0.8 * len(heights_m)

    def _stands(self, tracks: TrackHistory, now_s: float, for_s: float) -> bool:
        if self.risen_s is None or now_s - self.risen_s < for_s:
            return False
        heights_m = [height_m(body) for body in tracks.bodies(now_s - UP_FOR_S - 2)]
        upright = sum(each >= self._upright_m for each in heights_m)
        return upright >= max(6, 0.45 * len(heights_m)) and quantile(heights_m[:5]) >= self._upright_m - 0.2

    def snapshot(self) -> dict[str, Any]:
        return {**asdict(self), "risen_s": None}

    @staticmethod
    def restored(saved: dict[str, Any]) -> Fallen:
        return Fallen(**{**saved, "place": saved["place"] and Echo(**saved["place"])})


def _rose(labels: LabelHistory, now_s: float, rising_s: float, belief: float) -> bool:
    is_upright = labels.belief(UPRIGHT_LABELS, now_s - UP_FOR_S, now_s) >= belief
    return is_upright and labels.seconds_of("GTU", now_s - 14) >= rising_s
