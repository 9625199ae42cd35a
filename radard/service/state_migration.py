"""Brings the saved state of earlier releases up to date. Who is present, and who is down, carry over."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from radard.decisions.backstop import SILENCE_S, Backstop
from radard.decisions.falls import Falls
from radard.decisions.mounting import Mounting
from radard.decisions.presence import Presence
from radard.decisions.view import KNOCKED
from radard.decisions.watch import SavedWatch
from radard.sensor.placement import Placement

LONG_SILENT_S = 10.0


def from_version_1(alerts: dict[str, Any]) -> dict[str, Any]:
    """It knew of fallen bodies, and of one person who was upright or dropping."""
    alerts = dict(alerts)
    falls, presence, site = (alerts.pop(key) for key in ("falls", "presence", "site"))
    check, weighed = site["check"], Placement(**site["check"]["weighed"])
    learnt = replace(weighed, quarter_turns=(weighed.quarter_turns + check["roll"] // 2) % 4)
    watch = SavedWatch(
        mounting=Mounting(Placement(**check["given"]), learnt),
        was_knocked=check["doubt"] == KNOCKED,
        is_covered=check["covered"],
        scenery=check["scenery"],
        presence=Presence(bool(presence["present"] or falls["upright"] or falls["dropping"])),
        falls=_falls([each["body"] for each in falls["fallen"]], falls["bodies_so_far"], site["lain_s"]),
        backstop=_backstop(was_silent=presence["settled"]),
    )
    return {**alerts, "closures": [], "watch": watch.model_dump(mode="json")}


def from_version_2(alerts: dict[str, Any]) -> dict[str, Any]:
    """It knew of tracks. What they had taught of the mounting is learnt again."""
    old = alerts["watch"]
    people = [each for each in old["tracks"] if each["kind"] == "person"]
    down = [each["id"] for each in people if each["posture"]["is_down"]]
    down += [old["unseen_body"]] if old["unseen_body"] is not None else []
    lain_s = max((each["posture"]["lain_s"] for each in people), default=0.0)
    watch = SavedWatch(
        mounting=Mounting(Placement(**old["given"]), Placement(**(old["suspected"] or old["start"]))),
        was_knocked=old["was_knocked"] and not old["sightings"],
        is_covered=old["is_covered"],
        scenery=old["scenery"],
        presence=Presence(bool(down) or any(each["is_inside"] for each in people)),
        falls=_falls(down, old["tracks_so_far"], lain_s),
        backstop=_backstop(was_silent=any(each["hidden_s"] > LONG_SILENT_S for each in people)),
    )
    return {**alerts, "watch": watch.model_dump(mode="json")}


def _falls(down: list[int], bodies_so_far: int, lain_s: float) -> Falls:
    return Falls(down[-1:], down[:-1], max([bodies_so_far, *down]), lain_s=lain_s * (not down))


def _backstop(was_silent: bool) -> Backstop:
    """Somebody who was silent already can't have left unseen, so that their silence ends nothing."""
    return Backstop(silent_s=SILENCE_S / 2 * was_silent)
