"""Brings the alerts' state of format 1, which knew of fallen bodies and no tracks, up to date."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from radard.sensor.placement import Placement
from radard.tracking.posture import Posture
from radard.tracking.track import Track
from radard.tracking.watch import KNOCKED, SavedWatch

SOMEWHERE = {"x_m": 0.0, "y_m": 1.5, "height_m": 0.8, "range_m": 1.6}
ANYWHERE_M2 = 1.0


def from_version_1(alerts: dict[str, Any]) -> dict[str, Any]:
    alerts = dict(alerts)
    falls, presence, site = (alerts.pop(key) for key in ("falls", "presence", "site"))
    check, last_id = site["check"], falls["bodies_so_far"] + 1
    tracks = [
        _person(each["body"], each["place"], 0.2, each["standing_m"], Posture(is_down=True))
        for each in falls["fallen"]
    ]
    if drop := falls["dropping"]:
        tracks.append(_person(last_id, drop["place"], 0.2, drop["standing_m"], Posture(is_backed=True)))
        tracks[-1].heard_low_s = 1.0
    elif not tracks and (falls["upright"] or presence["present"]):
        tracks.append(_person(last_id, falls["upright"], 0.8, 1.0, Posture(lain_s=site["lain_s"])))
        tracks[-1].hidden_s = 60.0 * presence["settled"]  # so that silence does not end it
    weighed = Placement(**check["weighed"])
    watch = SavedWatch(
        given=Placement(**check["given"]),
        start=replace(weighed, quarter_turns=(weighed.quarter_turns + check["roll"] // 2) % 4),
        was_knocked=check["doubt"] == KNOCKED,
        is_covered=check["covered"],
        scenery=check["scenery"],
        clutter=None,
        tracks=tracks,
        tracks_so_far=last_id,
    )
    return {**alerts, "closures": [], "watch": watch.model_dump(mode="json")}


def _person(
    body: int, place: dict[str, Any] | None, usual_m: float, standing_m: float, posture: Posture
) -> Track:
    known = place or {**SOMEWHERE, "height_m": None}
    at_m = known["x_m"], known["y_m"], usual_m if known["height_m"] is None else known["height_m"]
    track = Track(body, at_m, at_m, known["range_m"], "person", is_inside=True, posture=posture)
    track.top_m = track.standing_m = standing_m
    track.life, track.age_s = 1.0, 60.0
    if place is None:
        track.ground_variance_m2 = ANYWHERE_M2
    return track
