"""Plays a simulated installation's visits, one after another, through one pipeline."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

from radard.config import Config
from radard.config.alerts import AlertsConfig
from radard.evaluation.alarm_scores import Heard, VisitTruth
from radard.evaluation.spectra_cache import load_visit, store_visit
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.mqtt.messages import COMMAND
from radard.mqtt.topics import Message
from radard.pipeline import Pipeline
from radard.sim.echoes.render import render
from radard.sim.motion.capture import MotionLibrary
from radard.sim.scenes.installations import VISITS, Installation, installation
from radard.sim.scenes.scene import Scene

INSTALLATIONS = 110
PLAYED = VISITS + 1  # the last is a long one
STILL_EVERY, STILL_S = 4, 90.0
# Short enough to come within a visit, and within the empty room after it.
CONFIG = Config(alerts=AlertsConfig.model_validate({"no_movement_s": 30}))
UNWATCHED_S = 20.0


class Played(NamedTuple):
    installation: int
    visit: int
    truth: VisitTruth
    heard: Heard


@lru_cache(maxsize=1)
def _library(motion: Path, split: str) -> MotionLibrary:
    return MotionLibrary(motion, split)


def drawn_installation(split: str, number: int, motion: Path | None) -> Installation:
    return installation(split, number, _library(motion, split) if motion else None)


def scene_of(drawn: Installation, visit: int) -> Scene:
    if visit < VISITS:
        return drawn.scene(visit)
    return drawn.long_scene("held_bend") if drawn.number % STILL_EVERY else drawn.long_scene("still", STILL_S)


def cached_visit(drawn: Installation, visit: int, cache: Path) -> Path:
    path = cache / f"{drawn.split}-{drawn.number}-{visit}.npz"
    if not path.exists():
        store_visit(path, scene_of(drawn, visit))
    return path


def play(
    drawn: Installation, bundle: Bundle, cache: Path | None = None, visits: int = PLAYED
) -> list[Played]:
    """Only height and tilt are typed in. With a `cache`, the frames' own checks are left out."""
    pipeline = Pipeline(CONFIG, drawn.site.profile, Classifier(bundle), drawn.site.declared)
    played, start_s = [], 0.0
    for visit in range(visits):
        # Somebody who is there from the first frame came in while nothing watched.
        is_found = visit < VISITS and drawn.fall_kinds[visit] == "found_down"
        start_s += UNWATCHED_S * is_found
        if cache:
            truth, messages = _from_cache(pipeline, cached_visit(drawn, visit, cache), start_s, is_found)
        else:
            truth, messages = _from_frames(pipeline, scene_of(drawn, visit), start_s)
        heard = Heard(presence=[(0.0, pipeline.present)])
        for t_s, said in messages:
            heard.add(t_s, said)
        played.append(Played(drawn.number, visit, truth, heard))
        start_s += truth.duration_s
        for incident in list(pipeline.alerts.incidents):
            pipeline.on_command(
                COMMAND.validate_python({"command": "resolve", "incident": incident.id}), start_s
            )
    return played


Said = Iterator["tuple[float, Iterable[Message]]"]


def _from_cache(pipeline: Pipeline, path: Path, start_s: float, after_gap: bool) -> tuple[VisitTruth, Said]:
    truth, maps = load_visit(path)

    def said() -> Said:
        for index, pooled in enumerate(maps):
            (t_s,) = pooled.ends_s
            pooled = replace(pooled, ends_s=(start_s + t_s,), after_gap=after_gap and index == 0)
            yield t_s, pipeline.on_pooled(pooled, start_s + t_s)

    return truth, said()


def _from_frames(pipeline: Pipeline, scene: Scene, start_s: float) -> tuple[VisitTruth, Said]:
    said = (
        (frame.t_s, pipeline.on_frame(replace(frame, t_s=start_s + frame.t_s), start_s + frame.t_s))
        for frame in render(scene.visit, scene.site, scene.water_s)
    )
    return VisitTruth.of(scene), said
