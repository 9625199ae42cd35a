"""Why an alarm came, or didn't: the network's probabilities and the evidence, map by map."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict

from scipy.special import expit

from radard.decisions.backstop import WAIT_S
from radard.decisions.watch import RoomWatch
from radard.dsp.front_end import Observation
from radard.dsp.profiles import range_profiles

PROBABILITIES = {
    "present": "somebody is present",
    "down": "somebody is down",
    "company": "two people",
    "pet": "a pet",
}


class Reasons:
    """Each series has a value for each of `times_s`."""

    def __init__(self, watch: RoomWatch, has_angles: bool) -> None:
        self._watch, self._has_angles = watch, has_angles
        self.times_s, self.heights_m = array("d"), array("d")
        self.probabilities: dict[str, array] = defaultdict(lambda: array("d"))
        self.evidence: dict[str, array] = defaultdict(lambda: array("d"))
        self.alarms: list[tuple[float, str]] = []

    def note(self, observation: Observation) -> None:
        watch, t_s = self._watch, observation.t_s
        changes = watch.on_map(
            range_profiles(observation.echoes, watch.view.placement), t_s, self._has_angles
        )
        self.alarms += [(t_s, "LYD" if change.is_down else "GTU") for change in changes]
        if watch.state is None:
            return
        self.times_s.append(t_s)
        self.heights_m.append(watch.state.place_m[2] if watch.present and self._has_angles else math.nan)
        for flag, title in PROBABILITIES.items():
            self.probabilities[title].append(expit(getattr(watch.state, flag)))
        levels = {
            "down": 1.0 if watch.falls.bodies else watch.falls.down.level,
            "low for long": watch.falls.low.level,
            "up again": watch.falls.risen.level,
            "backstop": min(watch.backstop.lain_s / WAIT_S, 1.0),
        }
        for title, level in levels.items():
            self.evidence[title].append(level)
