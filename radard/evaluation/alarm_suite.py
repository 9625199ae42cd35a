"""Plays a simulated installation through the daemon's pipeline, from raw frames to messages."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterable, NamedTuple

import numpy as np

from radard.config import Config
from radard.evaluation.alarm_scores import GTU_WITHIN_S, Heard
from radard.evaluation.day_truth import DayTruth
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.mqtt.messages import COMMAND
from radard.mqtt.topics import Message
from radard.pipeline import Pipeline
from radard.sim.echoes.render import render
from radard.sim.echoes.site import Site
from radard.sim.motion.capture import MotionLibrary
from radard.sim.scenes.day import Day
from radard.sim.scenes.installations import SETS, Installation, installation

NO_MOVEMENT_S = 30.0  # short enough to come within a visit, and within the empty room after it
ROUND_EVERY_S = 300.0


class Played(NamedTuple):
    installation: int
    truth: DayTruth
    heard: Heard


@lru_cache(maxsize=1)
def library_of(motion: Path, split: str) -> MotionLibrary:
    return MotionLibrary(motion, split)


def drawn_installation(set_name: str, number: int, motion: Path | None) -> Installation:
    return installation(set_name, number, library_of(motion, SETS[set_name].motion_split) if motion else None)


def config_of(site: Site, has_typed_room: bool) -> Config:
    """Typed walls are the box around the real ones, as the sensor looks."""
    keys: dict[str, Any] = {"alerts": {"no_movement_s": NO_MOVEMENT_S}}
    if has_typed_room:
        room = site.room
        corners_m = [
            (x_m, y_m, 0) for x_m in (room.left_m, room.right_m) for y_m in (room.near_m, room.depth_m)
        ]
        x_m, y_m, _ = site.plan_from_room() @ np.transpose(corners_m)
        keys["room"] = {"x_m": (x_m.min(), x_m.max()), "y_m": (y_m.min(), y_m.max())}
    return Config.model_validate(keys)


def tags_of(drawn: Installation) -> tuple[str, ...]:
    return (f"mounting:{drawn.household.mounting}", *["typed_room"] * drawn.has_typed_room)


def play(drawn: Installation, bundle: Bundle, visits: float = math.inf) -> list[Played]:
    """The daemon is restarted between the parts, and carries over what it saves."""
    site, saved, played = drawn.household.site, None, []
    for day, disturbance in drawn.parts():
        truth = DayTruth.of(day, disturbance, tags_of(drawn))
        if visits < len(truth.stays):
            truth.stays = truth.stays[: int(visits)]
            truth.duration_s = truth.stays[-1].ends_s
        pipeline = Pipeline(
            config_of(site, drawn.has_typed_room), site.profile, Classifier(bundle), site.declared
        )
        if saved:
            pipeline.restore(saved, 0.0)
        played.append(Played(drawn.number, truth, listen_to_day(pipeline, day, truth)))
        saved, visits = pipeline.snapshot(truth.duration_s), visits - len(truth.stays)
        if not visits:
            break
    return played


def listen_to_day(pipeline: Pipeline, day: Day, truth: DayTruth) -> Heard:
    frames = itertools.takewhile(lambda frame: frame.t_s < truth.duration_s, render(day.visit, day.site))
    return with_a_carer(
        pipeline, truth, ((frame.t_s, pipeline.on_frame(frame, frame.t_s)) for frame in frames)
    )


def with_a_carer(pipeline: Pipeline, truth: DayTruth, said: Iterable[tuple[float, list[Message]]]) -> Heard:
    """Who resolves whatever is open once a visit has been judged, so that it hides nothing of the next."""
    heard, rounds_s = Heard(), _rounds_s(truth)[::-1]
    for t_s, messages in said:
        heard.add(t_s, messages)
        if rounds_s and t_s >= rounds_s[-1]:
            rounds_s.pop()
            for incident in list(pipeline.alerts.incidents):
                resolve = COMMAND.validate_python({"command": "resolve", "incident": incident.id})
                heard.add(t_s, pipeline.on_command(resolve, t_s))
    return heard


def _rounds_s(truth: DayTruth) -> list[float]:
    rounds_s = []
    for stay, following in zip(truth.stays, [*truth.stays[1:], None]):
        next_s = following.enters_s if following else truth.duration_s
        judged_s = max(
            [stay.ends_s - 0.5, *((each.standing_s or 0) + GTU_WITHIN_S for each in stay.descents)]
        )
        rounds_s += np.arange(judged_s, max(next_s, judged_s + 0.1), ROUND_EVERY_S).tolist()
    return rounds_s
