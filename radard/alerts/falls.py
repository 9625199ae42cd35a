"""Who is on the floor, and who is up again."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

from radard.alerts import descents, second_witness
from radard.alerts.descents import Sighting
from radard.alerts.fallen import SAME_PLACE_M, Fallen
from radard.alerts.history import TRACKS_PER_S, LabelHistory, OddsHistory, TrackHistory, height_m, typical
from radard.alerts.track_reader import Odds, track_reader, track_row
from radard.dsp.track import Echo, Track
from radard.labels import Prediction

SEARCH_EVERY_S = 3.0
JUST_NOW_S = 1.8
SPENT_ODDS = -3.0
LEAVING_ODDS, LEAVING_S = -6.0, 8.0
HISTORY_S = descents.LINGERING_S + descents.LOOK_BACK_S
SAME_DESCENT_S = 20.0
SURE_LIE_DOWN_S = 2.7
MOST_FALLEN = 8


@dataclass(frozen=True)
class Down:
    body: int
    evidence: dict[str, Any]


@dataclass(frozen=True)
class Up:
    body: int
    evidence: dict[str, Any]


class FallWatch:
    def __init__(self) -> None:
        self._bodies_so_far = 0
        self.forget()

    @property
    def down(self) -> bool:
        return bool(self._fallen)

    @property
    def descending(self) -> bool:
        """A descent was seen, and is waiting for the floor to confirm it."""
        return self._dropping is not None

    def forget(self) -> None:
        """From now on only fresh evidence counts."""
        self._tracks, self._labels = TrackHistory(HISTORY_S), LabelHistory(HISTORY_S)
        self._reader, self._odds = track_reader(), OddsHistory(HISTORY_S)
        self._reader_is_spent = False  # it still speaks of a descent that has been announced, or excused
        self._fallen: list[Fallen] = []
        self._dropping: Sighting | None = None
        self._dropped_s = self._searched_s = self._went_down_s = self._got_up_s = -math.inf

    def on_track(self, track: Track, now_s: float) -> list[Down | Up]:
        self._tracks.add(track, now_s)
        if (odds := self._reader.read(track_row(track))) is None:
            return []
        if track.has_heights:
            self._odds.add(Odds(*odds), now_s)
        if track.is_excused:
            self._reader_is_spent = True
        elif not self._fallen and not self._odds.mean(now_s - JUST_NOW_S, now_s).down > SPENT_ODDS:
            self._reader_is_spent = False
        events: list[Down | Up] = [*self._ups(now_s)]
        if track.has_heights and not self._fallen:
            self._follow_drop(now_s)
        sighting = self._sighting(track, now_s)
        if sighting and self._is_new(sighting, now_s):
            events.append(self._went_down(sighting, now_s))
        return events

    def on_prediction(self, prediction: Prediction, now_s: float) -> list[Down | Up]:
        self._labels.add(prediction, now_s)
        return []

    def on_tick(self, now_s: float) -> list[Down | Up]:
        """Silence after a descent is an alarm, whether the body or the sensor has gone quiet."""
        if self._dropping and now_s - self._dropped_s >= descents.VANISHED_S:
            return [self._went_down(self._dropping, now_s)]
        return []

    def _sighting(self, track: Track, now_s: float) -> Sighting | None:
        tracks, labels = self._tracks, self._labels
        odds = OddsHistory(0) if self._reader_is_spent else self._odds
        if track.has_heights:
            sighting = (
                descents.read_as_down(tracks, odds, now_s)
                or descents.plainly_lying(tracks, now_s)
                or descents.landed_beside(tracks, now_s)
                or second_witness.with_the_track(tracks, odds, labels, now_s)
                or second_witness.despite_the_track(tracks, labels, now_s)
            )
        else:
            sighting = second_witness.without_heights(tracks, labels, now_s)
        if sighting is None and not self._fallen and now_s - self._searched_s >= SEARCH_EVERY_S:
            self._searched_s = now_s
            return (
                (descents.lingering(tracks, odds, now_s) if now_s - self._got_up_s > HISTORY_S else None)
                or descents.found_lying(tracks, now_s)
                or second_witness.found_on_the_floor(tracks, labels, now_s)
            )
        return sighting

    def _follow_drop(self, now_s: float) -> None:
        seen = descents.plainly_dropping(self._tracks, now_s)
        seen_m = descents.height_in_sight_m(self._tracks, now_s)
        if seen is None and seen_m is not None and not self._reader_is_spent:
            seen = descents.read_as_down(self._tracks, self._odds, now_s, over_s=JUST_NOW_S)
        if seen:
            self._dropping, self._dropped_s = replace(seen, confirmed=False), now_s
        elif self._dropping and seen_m is not None:
            # While the body is in sight, its height decides. Only silence lets the wait run out.
            self._dropped_s = now_s
            if seen_m > descents.STILL_LOW_M:
                self._dropping = None
        elif self._dropping and self._was_a_leaving(now_s):
            self._dropping = None

    def _was_a_leaving(self, now_s: float) -> bool:
        """Somebody who walks out can fade into a low ghost. The reader must have seen the way there."""
        has_seen_it = not math.isnan(self._odds.mean(self._dropped_s - LEAVING_S, self._dropped_s).down)
        since_s = self._dropped_s + LEAVING_S
        return (
            has_seen_it and now_s >= since_s and self._odds.mean(self._dropped_s, since_s).down < LEAVING_ODDS
        )

    def _is_new(self, sighting: Sighting, now_s: float) -> bool:
        """When a visitor leaves, the track sinks back to a body that is known."""
        if not self._fallen:
            return now_s - self._got_up_s > (2 if sighting.descent_seen else descents.FOUND_S)
        if now_s - self._went_down_s < SAME_DESCENT_S or not any(fallen.visited for fallen in self._fallen):
            return False
        place = sighting.place
        elsewhere = place and all(
            f.place and f.place.ground_distance_m(place) > SAME_PLACE_M for f in self._fallen
        )
        seen_again = self._labels.seconds_of("LYD", now_s - 12) >= SURE_LIE_DOWN_S
        return bool(elsewhere or seen_again) and len(self._fallen) < MOST_FALLEN

    def _went_down(self, sighting: Sighting, now_s: float) -> Down:
        self._bodies_so_far += 1
        self._fallen.append(
            Fallen(self._bodies_so_far, sighting.place, sighting.standing_m, sighting.in_company)
        )
        self._dropping, self._went_down_s, self._reader_is_spent = None, now_s, True
        flags = {name: getattr(sighting, name) for name in ("descent_seen", "confirmed", "degraded")}
        return Down(
            self._bodies_so_far, {"witness": sighting.witness, **flags, **_whereabouts(sighting.place)}
        )

    def _ups(self, now_s: float) -> list[Up]:
        for fallen in reversed(self._fallen):
            if witness := fallen.has_got_up(self._tracks, self._odds, self._labels, now_s):
                self._fallen.remove(fallen)
                self._got_up_s = now_s
                for other in self._fallen:
                    other.visited = True
                bodies = self._tracks.bodies(now_s - 2)
                return [
                    Up(fallen.body, {"witness": witness, **_whereabouts(typical(bodies) if bodies else None)})
                ]
        return []

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {
            "bodies_so_far": self._bodies_so_far,
            "fallen": [fallen.snapshot() for fallen in self._fallen],
            "dropping": self._dropping and asdict(self._dropping),
            "upright": (upright := descents.last_upright(self._tracks, now_s)) and asdict(upright),
        }

    def restore(self, saved: dict[str, Any], now_s: float) -> None:
        self._bodies_so_far = saved["bodies_so_far"]
        self._fallen = [Fallen.restored(each) for each in saved["fallen"]]
        if saved["upright"] and not self._fallen:  # so that the floor after a restart is a descent
            # The last seconds are blank, or the body would seem to be up again after its drop.
            for back, body in zip(range(20, 0, -1), [Echo(**saved["upright"])] * 10 + [None] * 10):
                t_s = now_s - back / TRACKS_PER_S
                self.on_track(Track(t_s - now_s - 1, body, breath=body), t_s)
        if drop := saved["dropping"]:
            self._dropping, self._dropped_s = Sighting(**{**drop, "place": Echo(**drop["place"])}), now_s


def _whereabouts(place: Echo | None) -> dict[str, float | None]:
    if place is None:
        return {"range_m": None, "height_m": None}
    height = None if place.height_m is None else round(height_m(place), 2)
    return {"range_m": round(place.range_m, 2), "height_m": height}
