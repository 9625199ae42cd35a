"""Incidents: what is wrong, since when, and whether a carer has seen it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

PRIORITY = {
    "LYD": "high",
    "LONG_LIE": "high",
    "NO_MOVEMENT": "high",
    "CALL": "high",
    "LONG_STAY": "medium",
    "SENSOR_FAULT": "medium",
    "MOUNTING": "medium",
    "GTU": "low",
    "TEST": "low",
}
PRIORITY_RANK = {"low": 0, "medium": 1, "high": 2}
SOMEBODY_IS_DOWN = ("LYD", "NO_MOVEMENT")  # either calls a carer at once, so either catches a fall
RADAR_ALARMS = (*SOMEBODY_IS_DOWN, "LONG_STAY")  # the radar's word on a person, which can be false
SHADOWED = (*RADAR_ALARMS, "MOUNTING")
MAX_ENDED_INCIDENTS = 100
ASK_AGAIN_S = 300.0  # how often a high alarm that goes on needs a new answer


@dataclass
class Incident:
    """`active` and `acknowledged` are separate facts, and neither changes the other."""

    id: str
    type: str
    since_unix_s: float
    opened_s: float
    staged: bool
    evidence: dict[str, Any] = field(default_factory=dict)
    active: bool = True
    acknowledged: bool = False
    acknowledged_by: str | None = None
    body: int | None = None  # of a LYD: whose getting up ends it
    remind_s: float = 0.0  # of a high alarm: when it asks again
    shadow: bool = False  # it is staged by shadow mode, and not by a pause

    @property
    def is_settled(self) -> bool:
        """Over, and waiting for nobody."""
        return not self.active and (self.acknowledged or self.shadow)

    def acknowledge(self, by: str | None) -> None:
        self.acknowledged, self.acknowledged_by = True, by

    def demand_attention(self) -> None:
        self.acknowledged, self.acknowledged_by = False, None

    def snapshot(self, now_s: float) -> dict[str, Any]:
        return {**vars(self), "opened_s": self.opened_s - now_s, "remind_s": self.remind_s - now_s}

    @classmethod
    def restored(cls, saved: dict[str, Any], now_s: float) -> Incident:
        return cls(**{**saved, "opened_s": saved["opened_s"] + now_s, "remind_s": saved["remind_s"] + now_s})


class Alarm(NamedTuple):
    type: str
    incident: str
    staged: bool
    evidence: dict[str, Any]
    shadow: bool = False


def worth_listing(incidents: list[Incident]) -> list[Incident]:
    """All that are active, and those that ended unseen. Past the bound, the least and oldest go first."""
    ended = [each for each in incidents if not each.active and not each.is_settled]
    ended.sort(key=lambda each: (not each.staged, PRIORITY_RANK[PRIORITY[each.type]]))
    kept = {each.id for each in ended[-MAX_ENDED_INCIDENTS:]}
    return [each for each in incidents if each.active or each.id in kept]
