"""Who has gone down, and who is up again. A fall is a tracked person, standing or seated, going down."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from radard.dsp.grid import STEP_S
from radard.tracking.classifier_evidence import ClassifierEvidence, ClassifierParameters
from radard.tracking.places import Places
from radard.tracking.posture import Posture, PostureParameters
from radard.tracking.track import Track
from radard.tracking.tracker import Tracker

TRACE_POINTS = (20, 50)  # the least and the most


@dataclass(frozen=True)
class FallParameters:
    posture: PostureParameters = field(default_factory=PostureParameters)
    classifier: ClassifierParameters = field(default_factory=ClassifierParameters)
    descent_m: float = 0.3  # from seated or upright
    upright_m: float = 0.62
    flat_m: float = 0.33  # under any mattress
    tallest_m: float = 1.25  # of a walker's trunk
    own_share: float = 0.6
    found_wait_s: float = 50.0  # with no descent seen, from when it was first heard
    # Each doubt multiplies the wait: a lost echo, a faint descent, the classifier's denial.
    # The classifier's backing divides it.
    doubt: float = 2.4
    hidden_s: float = 1.0
    own_db: float = -7.0
    fall_length_m: float = 1.3
    denies: float = 0.5
    backs: float = 0.45
    # After a patchy descent, what is no stronger than a dog, in a room that looks empty, is another body.
    resting_db: float = -3.0
    nobody: float = 0.2
    sunk_m: float = 0.5  # lost below it, after `sunk_s` there
    sunk_s: float = 0.7
    same_body_m: float = 1.3  # along somebody who lies
    # The classifier alone, where no track can say whether it is right.
    sure: float = 0.8
    alone_s: float = 3.0
    seen_bending_m: float = 0.9
    seen_bending_s: float = 5.0  # a shallow breath goes unheard so long


class Change(NamedTuple):
    body: int
    is_down: bool
    evidence: dict[str, Any]


class Falls:
    def __init__(
        self, tracker: Tracker, parameters: FallParameters, confirm_s: float, recheck_s: float
    ) -> None:
        self.classifier = ClassifierEvidence(parameters.classifier)
        self.unseen_body: int | None = None  # down by the classifier's word, with no track
        self._tracker, self._parameters = tracker, parameters
        self._confirm_s, self._recheck_s = confirm_s, recheck_s
        self._unexplained_s = 0.0
        self._released_s = math.inf
        self._has_classifier = False

    @property
    def is_anybody_down(self) -> bool:
        return self.unseen_body is not None or any(each.posture.is_down for each in self._tracker.people)

    def step(self, places: Places, has_heights: bool, now_s: float) -> list[Change]:
        self._has_classifier = self.classifier.is_current(now_s)
        if self._has_classifier and has_heights:
            self._heed_the_floor()
        people = self._tracker.people
        changes = [self._judge(track, places) for track in people] if has_heights else []
        return list(filter(None, [*changes, self._ask_the_classifier(people, places, has_heights)]))

    def on_silence(self, places: Places, step_s: float) -> list[Change]:
        """The frames have stopped. Whoever was low stays so."""
        people = self._tracker.people
        low = [each for each in people if each.height_m <= self._parameters.sunk_m and each.heard_low_s]
        self._has_classifier = False
        return list(filter(None, (self._judge(track, places, step_s, is_blind=True) for track in low)))

    def release(self, body: int | None) -> None:
        """A carer says that it is over. A body that still lies there is found again after `recheck_s`."""
        for track in self._tracker.people:
            if track.posture.is_down and body in (track.id, None):
                track.posture, track.top_m = Posture(released_s=0.0), 0.0
        if body in (self.unseen_body, None):
            self.unseen_body, self._released_s = None, 0.0
        self.classifier.forget()

    def may_be_down(self, track: Track) -> bool:
        """Then its silence is no sign that it has left."""
        is_suspect = self._has_classifier and self.classifier.going_down >= self._parameters.backs
        return self.has_sunk(track) or (is_suspect and track.kind == "person")

    def has_sunk(self, track: Track) -> bool:
        """It went down before it was lost."""
        p = self._parameters
        if track.kind != "person" or self._own_height_m(track) > p.sunk_m or not self._has_descended(track):
            return False
        return track.posture.is_backed or (
            track.heard_low_s >= p.sunk_s and track.descent_against_own_db >= p.own_db
        )

    def _own_height_m(self, track: Track) -> float:
        """A body that reads taller than people are, as it walks, reads too high on the floor too."""
        p = self._parameters
        return track.height_m - p.own_share * min(
            max((track.standing_m or 0.0) - p.tallest_m, 0.0), p.descent_m
        )

    def _heed_the_floor(self) -> None:
        """Where the classifier sees somebody down and no person is low, what lives there is that person."""
        p, said, tracks = self._parameters, self.classifier, self._tracker.tracks
        saw_it_fall = said.down >= p.backs
        if self.is_anybody_down or not (saw_it_fall or said.floor_s >= p.found_wait_s / 2):
            return
        low = [each for each in tracks if each.height_m <= p.sunk_m and each.heard_low_s >= p.alone_s]
        if low and all(each.kind == "unknown" for each in low):
            body = max(low, key=lambda each: each.heard_low_s)
            body.kind, body.age_s = "person", max(body.age_s, said.floor_s)
            body.top_m = max(body.top_m, saw_it_fall * p.posture.risen_m[0])

    def _has_descended(self, track: Track) -> bool:
        p = self._parameters
        return track.top_m > p.upright_m and track.top_m - track.height_m >= p.descent_m

    def _judge(
        self, track: Track, places: Places, step_s: float = STEP_S, is_blind: bool = False
    ) -> Change | None:
        p, posture = self._parameters, track.posture
        if posture.is_down:
            if not (track.hidden_s or is_blind):
                haste = p.doubt if self._has_classifier and self.classifier.risen >= p.backs else 1.0
                posture.weigh_rising(track.height_m, track.standing_m, haste * step_s, p.posture)
            if posture.up_evidence < 1:
                return None
            track.posture = Posture()
            self.classifier.forget()
            return Change(track.id, False, {"witness": "track", **whereabouts(track)})
        is_heard = track.hidden_s < p.hidden_s and not is_blind
        if posture.released_s is not None:
            posture.released_s = None if track.top_m > p.posture.risen_m[0] else posture.released_s + step_s
        if self._is_excused(track, places, step_s):
            posture.drain(step_s, p.posture)
            return None
        posture.is_backed |= (
            self._own_height_m(track) <= p.sunk_m and self._has_classifier and self.classifier.down >= p.backs
        )
        if is_heard or is_blind or self.has_sunk(track):
            posture.weigh(self._own_height_m(track), step_s, self._doubt(track, is_heard), p.posture)
        if (
            posture.down_evidence < 1
            or posture.low_s < self._confirm_s
            or not self._has_waited(track, is_heard)
        ):
            return None
        if self._is_mistaken(track):
            track.kind, track.posture, track.top_m, track.moved_s = "unknown", Posture(), 0.0, 0.0
            return None
        return self._go_down(track, is_heard)

    def _is_excused(self, track: Track, places: Places, step_s: float) -> bool:
        """Lying in a bath or on a bed, for as long as people do; or beyond the wall."""
        p, posture = self._parameters, track.posture
        is_flat = track.height_m <= p.flat_m
        zone = places.zone_at(*track.at_m[:2], "bath") or (
            not is_flat and places.zone_at(*track.at_m[:2], "bed")
        )
        if zone and track.height_m < p.posture.risen_m[0]:
            posture.lain_s += step_s
            if posture.lain_s >= zone.longest_lying_s:
                posture.down_evidence, posture.low_s = 1.0, posture.lain_s
            return posture.lain_s < zone.longest_lying_s
        if track.height_m >= p.posture.risen_m[0]:
            posture.lain_s = 0.0
        return not track.is_inside and (places.room is not None or not is_flat)

    def _doubt(self, track: Track, is_heard: bool) -> float:
        p, is_denied = self._parameters, self._is_denied(track)
        if is_denied and self._own_height_m(track) > p.flat_m:
            return math.inf  # as on all fours: the longest wait
        is_faint = track.descent_against_own_db < p.own_db and not track.posture.is_backed
        return p.doubt ** (is_denied + is_faint + (not is_heard) - track.posture.is_backed)

    def _is_denied(self, track: Track) -> bool:
        is_unbacked = self._has_classifier and not track.posture.is_backed
        return is_unbacked and self.classifier.lying < self._parameters.denies

    def _is_patchy(self, track: Track) -> bool:
        """Of the descent: too faint, too far or too broken to be one body's."""
        p = self._parameters
        is_whole = track.unheard_descent_s < p.hidden_s and track.descent_travel_m < p.fall_length_m
        return not track.posture.is_backed and (track.descent_against_own_db < p.own_db or not is_whole)

    def _is_mistaken(self, track: Track) -> bool:
        """It takes the classifier's word that nobody is there: a wrong label for somebody loses no fall."""
        p = self._parameters
        looks_empty = self._has_classifier and self.classifier.nobody >= p.nobody
        is_faint = (track.still_db or 0.0) < p.resting_db
        return looks_empty and is_faint and self._has_descended(track) and self._is_patchy(track)

    def _has_waited(self, track: Track, is_heard: bool) -> bool:
        released_s = track.posture.released_s
        if self._has_descended(track):
            return True
        if released_s is not None:
            return is_heard and released_s >= self._recheck_s
        return track.age_s >= self._parameters.found_wait_s

    def _go_down(self, track: Track, is_heard: bool) -> Change | None:
        """One body raises one alarm."""
        for other in self._tracker.people:
            if other.posture.is_down and other.distance_m(track.at_m) < self._parameters.same_body_m:
                other.take_over(track)
                self._tracker.remove(track)
                return None
        track.posture.is_down, track.posture.released_s = True, None
        if self.unseen_body is not None:
            track.id, self.unseen_body = self.unseen_body, None
            return None
        descent_seen = self._has_descended(track)
        witness = "track and classifier" if track.posture.is_backed else "track"
        flags = {"confirmed": is_heard and descent_seen, "descent_seen": descent_seen, "degraded": False}
        return Change(
            track.id, True, {"witness": witness, **flags, **whereabouts(track), "trace": _trace(track)}
        )

    def _ask_the_classifier(self, people: list[Track], places: Places, has_heights: bool) -> Change | None:
        p, said = self._parameters, self.classifier
        self._released_s += STEP_S
        if not self._has_classifier:
            return None
        if self.is_anybody_down:
            self._unexplained_s = 0.0
            return self._up_by_the_classifier(people, has_heights) if said.risen >= p.sure else None
        inside = [each for each in people if each.is_inside]
        is_explained = has_heights and any(
            self.has_sunk(each)
            or each.posture.lain_s
            or (each.hidden_s < p.seen_bending_s and each.height_m < p.seen_bending_m)
            for each in people
        )
        is_found = not has_heights and said.floor_s >= p.found_wait_s and self._released_s >= self._recheck_s
        holds = bool(inside) and (said.down >= p.sure or is_found) and not is_explained
        self._unexplained_s = max(self._unexplained_s + (STEP_S if holds else -STEP_S), 0.0)
        if self._unexplained_s < max(p.alone_s, self._confirm_s - p.classifier.after_s):
            return None
        self.unseen_body, track = self._tracker.new_id(), max(inside, key=lambda each: each.hidden_s)
        flags = {"confirmed": not is_found, "descent_seen": not is_found, "degraded": True}
        where = {**whereabouts(track), "trace": _trace(track)} if has_heights else {"range_m": track.range_m}
        return Change(self.unseen_body, True, {"witness": "classifier", **flags, **where, "height_m": None})

    def _up_by_the_classifier(self, people: list[Track], has_heights: bool) -> Change | None:
        """Only of a body that no track can see."""
        body, self.unseen_body = self.unseen_body, None
        if body is None:
            down = next(each for each in people if each.posture.is_down)
            if has_heights and down.hidden_s < self._parameters.classifier.after_s:
                return None
            body, down.posture, down.top_m = down.id, Posture(released_s=0.0), 0.0
        self.classifier.forget()
        return Change(body, False, {"witness": "classifier"})


def whereabouts(track: Track) -> dict[str, float]:
    return dict(zip(("x_m", "y_m", "height_m", "range_m"), (*track.at_m, track.range_m)))


def _trace(track: Track) -> list[tuple[float, float | None]]:
    """Seconds before now, and heights."""
    trail = [*track.trail[::-1], *[None] * (TRACE_POINTS[0] - len(track.trail))]
    steps = math.ceil(len(trail) / TRACE_POINTS[1])
    points = (
        (back, next(filter(None, trail[back : back + steps]), None)) for back in range(0, len(trail), steps)
    )
    return [(-back * STEP_S, at_m and at_m[2]) for back, at_m in points][::-1]
