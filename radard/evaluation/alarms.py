"""Scores alarms and presence through the real pipeline."""

from __future__ import annotations

import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Iterable, NamedTuple, Sequence

from radard.common.progress import with_progress
from radard.config import Config
from radard.evaluation import alarm_outcomes as names
from radard.evaluation.alarm_figures import EMPTY_RATE, figures, median_delay_s, shares
from radard.evaluation.alarm_scores import Heard, descents_in, false_lyd_times_s
from radard.evaluation.alarm_suite import Played, drawn_installation, play
from radard.evaluation.intervals import share
from radard.model.bundle import Bundle, load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.recordings.recording import Recording
from radard.sensor.placement import Placement
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame
from radard.sim.echoes.render import render
from radard.sim.motion.visit import Descent
from radard.sim.scenes.installations import SETS, VISITS
from radard.sim.scenes.scene import Scene

# The JSON for recordings has its own names for these outcomes, which scripts read.
_NAMES_FOR_RECORDINGS = {names.EARLY_GTU: "GTU while still down", names.TWICE: "LYD twice for one descent"}


class Replayed(NamedTuple):
    name: str
    duration_s: float
    descents: Sequence[Descent]
    heard: Heard


def listen(frames: Iterable[Frame], profile: RadarProfile, placement: Placement, bundle: Bundle) -> Heard:
    pipeline, heard = Pipeline(Config(), profile, Classifier(bundle), placement), Heard()
    for frame in frames:
        heard.add(frame.t_s, pipeline.on_frame(frame, frame.t_s))
    return heard


def falls_caught(scenes: Iterable[Scene], bundle: Bundle) -> dict[str, Any]:
    caught = []
    for scene in scenes:
        site = scene.site
        heard = listen(render(scene.visit, site, scene.water_s), site.profile, site.declared, bundle)
        caught += [names.is_prompt(descent, heard) for descent in scene.visit.descents]
    return share(caught)


def alarms_on_recordings(
    recordings: Sequence[Recording], placement: Placement, bundle: Bundle
) -> dict[str, Any]:
    replayed = []
    for each in with_progress(recordings, "Replaying for alarms"):
        heard = listen(each.frames(), each.profile, each.placement or placement, bundle)
        replayed.append(Replayed(str(each.folder), each.duration_s, descents_in(each.segments), heard))
    return {"simulated": any(each.simulated for each in recordings), **figures_of_recordings(replayed)}


def figures_of_recordings(replayed: Sequence[Replayed]) -> dict[str, Any]:
    falls = [(room, fall, each.heard) for room, each in enumerate(replayed) for fall in _due_to_alarm(each)]
    missed = [place for each in replayed for place in _missed(each.name, _due_to_alarm(each), each.heard)]
    false = [place for each in replayed for place in _false(each.name, each.descents, each.heard)]
    return {
        "outcomes": shares(
            (_NAMES_FOR_RECORDINGS.get(name, name), outcome, room)
            for room, fall, heard in falls
            for name, outcome in names.of_a_descent(fall, heard)
        ),
        "median_delay_s": median_delay_s([names.delay_s(fall, heard) for _, fall, heard in falls]),
        "false_lyd": len(false),
        "missed": missed,
        "false": false,
        "false_lyd_hours": round(sum(each.duration_s for each in replayed) / 3600, 2),
    }


def _due_to_alarm(replayed: Replayed) -> list[Descent]:
    """A short stay on the floor is over before an alarm is due, so it counts only if one came."""
    return [
        each
        for each in replayed.descents
        if (each.rising_s or replayed.duration_s) >= each.floor_s + names.PROMPT_S
        or names.is_prompt(each, replayed.heard)
    ]


def _missed(name: str, descents: Sequence[Descent], heard: Heard) -> list[dict[str, Any]]:
    return [_place(name, each.floor_s) for each in descents if not names.is_prompt(each, heard)]


def _false(name: str, descents: Sequence[Descent], heard: Heard) -> list[dict[str, Any]]:
    return [_place(name, t_s) for t_s in false_lyd_times_s(descents, heard)]


def _place(name: str, t_s: float) -> dict[str, Any]:
    return {"recording": name, "t": round(t_s, 1)}


def alarms_on_suite(bundle: Bundle, split: str, motion: Path | None, portion: float = 1.0) -> dict[str, Any]:
    """The benchmark's first installations, or the first visits of one."""
    set_name = "test" if split == "test" else "development"
    wanted = portion * SETS[set_name].installations
    numbers, visits = range(math.ceil(wanted)), math.ceil(wanted * VISITS) if wanted < 1 else math.inf
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        parts = pool.map(partial(_play, bundle.folder, set_name, motion, visits), numbers)
        played = [each for _ in with_progress(numbers, "Simulating for alarms") for each in next(parts)]
    missed, false = [], []
    for day, (number, truth, heard) in enumerate(played, 1):
        name = f"day {day}, of installation {number}"
        missed += _missed(name, truth.descents, heard)
        false += _false(name, truth.descents, heard)
    return {**figures(played), "missed": missed, "false": false}


def _play(
    bundle_folder: Path, set_name: str, motion: Path | None, visits: float, number: int
) -> list[Played]:
    return play(drawn_installation(set_name, number, motion), load_bundle(bundle_folder), visits)


def describe_alarms(report: dict[str, Any]) -> str:
    lines = [f"Alarms{' (simulated)' if report['simulated'] else ''}, with 95% intervals:"]
    for name, outcome in report["outcomes"].items():
        (low, high), count, total = outcome["interval_95"], outcome["count"], outcome["of"]
        lines.append(f"  {name:62} {count:4}/{total:<4} {count / total:6.1%}  [{low:.1%}, {high:.1%}]")
    if report["median_delay_s"] is not None:
        lines.append(f"  Median time from the floor to LYD: {report['median_delay_s']} s")
    lines.append(f"  False LYD: {report['false_lyd']} in {report['false_lyd_hours']} hours")
    if empty := report.get("rates", {}).get(EMPTY_RATE):
        lines.append(f"  False LYD in the empty room: {empty['count']} in {empty['hours']} hours")
    for key, words in (("missed", f"No LYD within {names.PROMPT_S:g} s of"), ("false", "False LYD at")):
        lines += [f"  {words} {each['t']:g} s in {each['recording']}" for each in report.get(key, ())]
    return "\n".join(lines)
