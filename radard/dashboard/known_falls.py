"""A room's real falls, each counted once, however many alarms and reports it left."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

from radard.alerts.incidents import SOMEBODY_IS_DOWN
from radard.dashboard.incident import Incident

SAME_FALL_S = 900.0  # a carer seldom knows the minute
OFF_THE_FLOOR_M = 0.7  # of a trunk: above a sitter's on the floor, below a sitter's on the toilet


@dataclass
class KnownFall:
    incidents: list[Incident]  # in order
    needs_checking: bool = False  # it counts as missed, though an alarm came near that time

    @property
    def alarm(self) -> Incident | None:
        """The one that caught it. A carer's word that it was missed outweighs any."""
        if any(each.type == "MISSED_FALL" for each in self.incidents):
            return None
        return next((each for each in self.incidents if each.type in SOMEBODY_IS_DOWN), None)

    @property
    def time_to_alarm_s(self) -> float:
        """From when the sensor last saw the body off the floor. Infinite where the alarm does not show it."""
        evidence = self.alarm.evidence if self.alarm else {}
        trace = evidence.get("trace", ()) if evidence.get("descent_seen") else ()
        ago_s = min((-t_s for t_s, height_m in trace if (height_m or 0) > OFF_THE_FLOOR_M), default=0)
        return ago_s if ago_s > 0 else math.inf


def known_falls(incidents: Sequence[Incident]) -> list[KnownFall]:
    """Takes them in order. A fall that only the cord or a long stay brought to light was missed too."""
    falls: list[KnownFall] = []
    for incident in (each for each in incidents if each.outcome == "fall"):
        if not (falls and any(_are_near(incident, earlier) for earlier in falls[-1].incidents)):
            falls.append(KnownFall([]))
        falls[-1].incidents.append(incident)
    alarms = [each for each in incidents if each.type in SOMEBODY_IS_DOWN and each.outcome in (None, "fall")]
    for fall in falls:
        fall.needs_checking = fall.alarm is None and any(
            _are_near(alarm, each) for alarm in alarms for each in fall.incidents
        )
    return falls


def _are_near(one: Incident, other: Incident) -> bool:
    earlier, later = sorted((one, other), key=lambda each: each.raised_s)
    return later.raised_s - (earlier.ended_s or earlier.raised_s) <= SAME_FALL_S
