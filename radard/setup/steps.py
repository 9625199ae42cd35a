"""The calibration routine. A recording of it is split by these times, so they are part of its format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from radard.config import Config
from radard.setup.routine import Step

PLACES = {
    "middle": "in the middle of the floor",
    "toilet": "beside the toilet",
    "shower": "in the shower, or beside the bath",
    "door": "just inside the door",
}
_STAND = "Stand there, and swing your arms"


@dataclass(frozen=True)
class SiteStep(Step):
    kind: str = "ready"  # or empty, outside, walk, left, right, ahead, sit, lie, zone
    place: str = ""

    @property
    def check_name(self) -> str:
        """Of the verdict on its place, if it has one."""
        names = {"sit": "seated", "lie": f"lying: {self.place}", "zone": f"zone: {self.place}"}
        return names.get(self.kind, "")


# Before a place is tried again, so that the front end has settled.
LEAD_IN = SiteStep("Walk about in the room", 12, "WALK", "walk")


def routine_steps(zones: Sequence[str] = ()) -> list[SiteStep]:
    """Five minutes, and a little more for each zone that is to be found."""
    steps = [
        SiteStep("Leave the room, with the door as it usually is, and keep away from it", 12),
        SiteStep("Stay away: the room must be empty", 30, "EMPTY", "empty"),
        SiteStep("Walk to and fro outside the door, without coming in", 12, "EMPTY", "outside"),
        SiteStep("Come in", 5),
        SiteStep("Walk round the room along its walls, into every corner", 30, "WALK", "walk"),
        SiteStep("Face the sensor, and go to the wall on YOUR left", 7),
        SiteStep(_STAND, 4, "OTHER", "left"),
        SiteStep("Face the sensor, and go to the wall on YOUR right", 6),
        SiteStep(_STAND, 4, "OTHER", "right"),
        SiteStep("Go to where the sensor points, about 1.5 m from it", 5),
        SiteStep(_STAND, 5, "OTHER", "ahead"),
        SiteStep("Sit down on the toilet", 11),
        SiteStep("Stay seated", 9, "REST", "sit", "toilet"),
    ]
    for place, where in PLACES.items():
        steps += _lying("lie", place, where)
    for zone in zones:
        steps += _lying("zone", zone, f"in the zone '{zone}'")
    return steps


def steps_for(config: Config) -> list[SiteStep]:
    return routine_steps([zone.name for zone in config.zones if zone.x_m is None])


def places_in(steps: Sequence[SiteStep]) -> dict[str, slice]:
    """By the name of its check, the steps of each place: getting down, staying, and getting up from lying."""
    return {
        step.check_name: slice(index - 1, index + (1 if step.kind == "sit" else 2))
        for index, step in enumerate(steps)
        if step.check_name
    }


def _lying(kind: str, place: str, where: str) -> list[SiteStep]:
    return [
        SiteStep(f"Lie down {where}", 16),
        SiteStep("Lie still", 15, "FLOOR", kind, place),
        SiteStep("Get up, and stand", 9),
    ]
