"""Until walkers have shown which way up the board hangs, a fall under any turn that may be right counts."""

from __future__ import annotations

import math
from dataclasses import replace

from radard.sensor.placement import Placement
from radard.tracking.falls import Change
from radard.tracking.people import People
from radard.tracking.profiles import Profiles


class Rivals:
    """Tracks the room under each such turn, beside the one in use."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._by_turn: dict[int, People] = {}

    def step(self, profiles: Profiles, now_s: float) -> list[Change]:
        """After the people's own step."""
        people, learning = self._people, self._people.learning
        if people.falls.is_anybody_down:
            self.forget()
            return []
        if earlier := learning.suspected:
            learning.suspected = None
            people.turn_tracks(earlier)
        if winner := self._by_turn.get(learning.placement.quarter_turns):
            self._take_tracks(winner)
        running, self._by_turn = self._by_turn, {}
        for turns, placement in learning.rivals.items():
            rival = running.get(turns) or self._begin(placement)
            rival.places = people.places
            changes = rival.step(profiles, now_s)
            if not rival.falls.is_anybody_down:
                self._by_turn[turns] = rival
            elif rival.falls.unseen_body is None and learning.still_allows(turns):
                learning.suspected, ids = rival.learning.placement, self._take_tracks(rival)
                return [change._replace(body=ids[change.body]) for change in changes]
        return []

    def forget(self) -> None:
        self._by_turn = {}

    def _begin(self, placement: Placement) -> People:
        people, p = self._people, self._people.parameters
        loyal = replace(p.learning, mounting=replace(p.learning.mounting, turn_odds=math.inf))
        rival = People(placement, people.profile, replace(p, learning=loyal))
        rival.clutter.level, rival.falls.classifier = people.clutter.level.copy(), people.falls.classifier
        return rival

    def _take_tracks(self, rival: People) -> dict[int, int]:
        """Gives their new ids, by their old ones."""
        tracker = self._people.tracker
        ids = {track.id: tracker.new_id() for track in rival.tracker.tracks}
        tracker.tracks = [replace(track, id=ids[track.id]) for track in rival.tracker.tracks]
        return ids
