"""Scores alarms and presence through the real pipeline."""

from __future__ import annotations

import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, Iterable, Mapping, Sequence

from radard.common.progress import with_progress
from radard.config import Config
from radard.evaluation import alarm_scores as scores
from radard.evaluation.alarm_figures import EMPTY_RATE, figures
from radard.evaluation.alarm_scores import Heard, Verdict, false_lyd_times_s, judge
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
from radard.sim.scenes.installations import SETS, VISITS
from radard.sim.scenes.scene import Scene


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
        caught += [judge(descent, heard).delay_s is not None for descent in scene.visit.descents]
    return share(caught)


class _Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, list[bool]] = defaultdict(list)
        self.delays_s: list[float] = []
        self.missed: list[dict[str, Any]] = []
        self.false: list[dict[str, Any]] = []
        self.watched_s = 0.0

    def add_fall(self, verdict: Verdict) -> None:
        self.outcomes["LYD within 15 s"].append(verdict.delay_s is not None)
        if verdict.got_up is not None:
            self.outcomes["GTU within 10 s"].append(verdict.got_up)
        self.outcomes["GTU while still down"].append(verdict.early_gtu)
        self.outcomes["LYD twice for one descent"].append(verdict.repeats > 0)
        if verdict.delay_s is not None:
            self.delays_s.append(verdict.delay_s)

    def report(self, simulated: bool) -> dict[str, Any]:
        return {
            "simulated": simulated,
            "outcomes": {name: share(self.outcomes[name]) for name in sorted(self.outcomes)},
            "median_delay_s": round(median(self.delays_s), 1) if self.delays_s else None,
            "false_lyd": len(self.false),
            "missed": self.missed,
            "false": self.false,
            "false_lyd_hours": round(self.watched_s / 3600, 2),
        }


def _place(recording: object, t_s: float) -> dict[str, Any]:
    return {"recording": str(recording), "t": round(t_s, 1)}


def alarms_on_recordings(
    recordings: Sequence[Recording],
    placement: Placement,
    bundle: Bundle,
    since_s: Mapping[Path, float] | None = None,
) -> dict[str, Any]:
    """`since_s` gives, by folder, the time from which a recording counts."""
    tally = _Tally()
    for recording in with_progress(recordings, "Replaying for alarms"):
        start_s = (since_s or {}).get(recording.folder, 0.0)
        mounted = recording.placement or placement
        heard = listen(recording.frames(), recording.profile, mounted, bundle)
        descents = scores.descents_in(recording.segments)
        for descent in descents:
            # A shorter stay on the floor is over before an alarm is due.
            stays = (descent.rising_s or recording.duration_s) >= descent.floor_s + scores.LYD_WITHIN_S
            verdict = judge(descent, heard)
            if descent.start_s >= start_s and (stays or verdict.delay_s is not None):
                tally.add_fall(verdict)
                if verdict.delay_s is None:
                    tally.missed.append(_place(recording.folder, descent.floor_s))
        tally.false += [
            _place(recording.folder, t_s) for t_s in false_lyd_times_s(descents, heard) if t_s >= start_s
        ]
        tally.watched_s += recording.duration_s - start_s
    return tally.report(any(recording.simulated for recording in recordings))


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
        missed += [
            _place(name, each.floor_s) for each in truth.descents if judge(each, heard).delay_s is None
        ]
        false += [_place(name, t_s) for t_s in false_lyd_times_s(truth.descents, heard)]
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
    for key, words in (("missed", f"No LYD within {scores.LYD_WITHIN_S:g} s of"), ("false", "False LYD at")):
        lines += [f"  {words} {each['t']:g} s in {each['recording']}" for each in report.get(key, ())]
    return "\n".join(lines)
