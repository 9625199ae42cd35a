"""Notices a sensor that is turned, knocked or covered, and corrects a turn."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import asdict
from typing import Any

import numpy as np

from radard.alerts.history import TRACKS_PER_S
from radard.dsp.echoes import Echoes
from radard.dsp.placement import Placement
from radard.radar.profile import RadarProfile
from radard.site.scenery import LOOK_EVERY_S, Change, Picture, Scenery
from radard.site.sighting import BodyCells, Sighting, leading_body
from radard.site.turn_reader import turn_reader, turn_row
from radard.site.upright import UprightEvidence

JUDGE_EVERY_S = 0.95
# A ghost flickers, a fan is faster than any body, and at the reach's end echoes mix with their folds.
FOLLOWS_WITHIN_S, FOLLOWS_WITHIN_M = 0.5, 0.4
FASTEST_BODY_M_S = 1.2
SHORT_OF_REACH_M = 0.3
# Natural logs of odds. Short of these, it takes the turn reader to agree.
WRONG_ODDS, WRONG_BY_HEIGHTS_ODDS = 18.0, 4.0
READ_WRONG_ODDS, READ_STEPS = 10.5, 8
# How much the evidence adds to the reader's odds, and up to what: all of it, and heights alone.
SUPPORT = ((0.3, 15.0), (0.2, 8.0))
HIDDEN_BODY_ODDS = 3.0  # less is asked where a wrong mounting would be hiding somebody on the floor
FEWEST_SIGHTINGS = 20  # more than a swinging door gives, from its one place
SETTLED_S, SETTLED_M_S, SETTLED_BUT_FOR_MAPS = 5.0, 0.35, 2
SURE_ODDS = 5.0
SAME_TILT_DEG = 7.0
KNOCK_RAD = 0.5  # about 10 degrees
# To spare the CPU, it rests between sightings that tell nothing new.
CONFIRMED_ODDS, USUAL_HEIGHTS_M = 3.0, (0.7, 1.45)
REST_S = 0.95

COVERED = "the sensor is covered, or faces a wall: the room's echo has gone"
KNOCKED = "the sensor has been knocked or moved"
TURNED = "heights can't be right: the sensor seems to be askew, on its side or upside down"
TILTED = "heights can't be right: the sensor seems to be tilted otherwise than it was set up"


class SelfCheck:
    """`fault` says why heights can't be trusted. It always comes before a change of `placement`."""

    def __init__(self, placement: Placement, profile: RadarProfile, scenery: Picture | None = None) -> None:
        self.given = placement
        self.placement = placement
        self.scenery = Scenery(profile)
        self.scenery.remember(scenery)
        self._given_scenery, self._has_other_view = scenery, False
        self._reach_m = profile.reach_m
        self._evidence = self._new_evidence(placement, knocked=False)
        self._roll = 0
        self._doubt: str | None = None
        self._sightings: deque[tuple[float, Sighting]] = deque(maxlen=round(SETTLED_S * TRACKS_PER_S))
        self._glimpse: tuple[float, tuple[float, float, float]] | None = None
        self._odds = 0.0  # against the placement in use, as last judged
        self._read_afresh()
        self._judged_s = self._looked_s = self._rested_s = -math.inf

    @property
    def fault(self) -> str | None:
        return COVERED if self.scenery.is_covered else self._doubt

    @property
    def has_moved(self) -> bool:
        """Since it was set up."""
        return self._has_other_view or self.placement != self.given

    def on_map(self, echoes: Echoes, counts: np.ndarray, t_s: float) -> None:
        """Call it at the alerts' cadence. `counts` is the map's last frame, and `t_s` the source's time."""
        is_resting = 0 <= t_s - self._rested_s < REST_S
        is_open = self._doubt is None and self._odds > -CONFIRMED_ODDS
        body = leading_body(echoes) if is_open or not is_resting else None
        if not is_open:
            self._read_odds.clear()
        elif odds := self._reader.read(turn_row(body)):
            self._read_odds += odds
        if body and not is_resting:
            self._sight(body, t_s)
        unseen_s = abs(t_s - self._sightings[-1][0]) if self._sightings else math.inf
        if not 0 <= t_s - self._looked_s < LOOK_EVERY_S:
            self._looked_s = t_s
            if change := self.scenery.look(
                counts, echoes.noise_counts, sees_somebody=unseen_s < LOOK_EVERY_S
            ):
                self._start_again(change)
                return
        if unseen_s < 2 * SETTLED_S and not 0 <= t_s - self._judged_s < JUDGE_EVERY_S:
            self._judged_s = t_s
            self._judge(t_s)

    def snapshot(self) -> dict[str, Any]:
        picture = self.scenery.picture
        return {
            "given": asdict(self.given),
            "weighed": asdict(self._evidence.placement),
            "knocked": self._evidence.knocked,
            "evidence": self._evidence.log_likelihood.round(1).tolist(),
            "roll": self._roll,
            "doubt": self._doubt,
            "covered": self.scenery.is_covered,
            "scenery": picture and picture.model_dump(mode="json"),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """What was learnt against another placement no longer counts."""
        if saved["given"] != asdict(self.given):
            return
        self.scenery.remember(saved["scenery"] and Picture(**saved["scenery"]), saved["covered"])
        self._evidence = self._new_evidence(Placement(**saved["weighed"]), saved["knocked"])
        self._evidence.log_likelihood[:] = saved["evidence"]
        self._evidence.counted = FEWEST_SIGHTINGS if np.any(saved["evidence"]) else 0
        self._doubt = saved["doubt"]
        self._adopt(int(saved["roll"]))

    def _new_evidence(self, placement: Placement, knocked: bool) -> UprightEvidence:
        self._has_other_view = self.scenery.differs_from(self._given_scenery)
        is_proven = self._given_scenery is not None and not self._has_other_view and placement == self.given
        return UprightEvidence(placement, self._reach_m, knocked, is_proven)

    def _start_again(self, change: Change) -> None:
        """A new view may be new furniture, and only bodies can tell. One that slid up or down is a knock."""
        tilted = abs(change.shift_rad[1 - self.placement.quarter_turns % 2]) > KNOCK_RAD
        self._evidence = self._new_evidence(self.placement, knocked=tilted or self._doubt == KNOCKED)
        self._roll, self._odds = 0, 0.0
        self._doubt = KNOCKED if tilted else self._doubt
        self._sightings.clear()
        self._read_afresh()

    def _read_afresh(self) -> None:
        self._reader = turn_reader(self.placement, self._reach_m)
        self._read_odds: deque[float] = deque(maxlen=READ_STEPS)

    def _sight(self, body: BodyCells, t_s: float) -> None:
        sighting, before = body.sighting, self._glimpse
        at_m = self._evidence.place_of(sighting)
        self._glimpse = t_s, at_m
        if (
            before
            and t_s - before[0] < FOLLOWS_WITHIN_S
            and math.dist(at_m, before[1]) < FOLLOWS_WITHIN_M
            and sighting.speed_m_s <= FASTEST_BODY_M_S
            and sighting.range_m <= self._reach_m - SHORT_OF_REACH_M
        ):
            is_news = self._evidence.add(body, at_m)
            self._sightings.append((t_s, sighting))
            is_usual = USUAL_HEIGHTS_M[0] < self._evidence.height_m(self._roll, at_m) < USUAL_HEIGHTS_M[1]
            is_dull = not is_news or (is_usual and self._odds < -CONFIRMED_ODDS)
            if is_dull and self._odds < 0 and not self._doubt:
                self._rested_s = t_s

    def _judge(self, t_s: float) -> None:
        """Only a turn is corrected. The beam pulls echoes its own way, so bodies understate a wrong tilt."""
        if self._doubt is None and not self._is_wrong(t_s):
            return
        roll, tilt_deg = self._evidence.likeliest()
        if self._doubt is None:
            self._doubt = TILTED if roll == self._roll else TURNED  # which turn, it can't yet tell
        elif (
            roll % 2 == 0
            and abs(tilt_deg) <= SAME_TILT_DEG
            and self._evidence.odds_against(roll)[0] < -SURE_ODDS
        ):
            self._adopt(roll)
            self._doubt = None

    def _is_wrong(self, t_s: float) -> bool:
        odds, odds_by_heights = self._evidence.odds_against(self._roll)
        self._odds = odds
        if odds > WRONG_ODDS and odds_by_heights > WRONG_BY_HEIGHTS_ODDS:
            return True
        if self._evidence.counted < FEWEST_SIGHTINGS or odds < 0:
            return False
        support = sum(
            share * min(each, most) for each, (share, most) in zip((odds, odds_by_heights), SUPPORT)
        )
        short_by = READ_WRONG_ODDS - support - sum(self._read_odds) / READ_STEPS
        return short_by < 0 or (short_by < HIDDEN_BODY_ODDS and self._may_hide_somebody(t_s))

    def _may_hide_somebody(self, t_s: float) -> bool:
        """A body keeps still, where it would be on the floor under a likelier mounting."""
        recent = [sighting for seen_s, sighting in self._sightings if t_s - seen_s < SETTLED_S]
        if sum(sighting.speed_m_s > SETTLED_M_S for sighting in recent) > SETTLED_BUT_FOR_MAPS:
            return False
        latest = sorted((each for _, each in list(self._sightings)[-5:]), key=lambda each: each.range_m)
        return self._evidence.odds_of_lying_unseen(self._roll, latest[len(latest) // 2]) > 0

    def _adopt(self, roll: int) -> None:
        self._roll, self.placement = roll, self._evidence.placement_of(roll)
        self._read_afresh()
