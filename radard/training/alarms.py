"""Scores alarms and presence through the real pipeline."""

from __future__ import annotations

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from radard.config import Config
from radard.dsp.placement import Placement
from radard.labels import Prediction
from radard.model.bundle import Bundle, load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.radar.profile import RadarProfile
from radard.radar.recording import Recording
from radard.radar.source import Frame
from radard.sim.render import render
from radard.sim.scenes import Scene
from radard.training import alarm_scores as scores
from radard.training.alarm_scores import Heard, Verdict, false_lyd_times_s, judge, share
from radard.training.alarm_suite import SUITE, is_wet, suite_part
from radard.training.progress import with_progress

FOUND_WITHIN_S = 60.0
SETTLED_BY_S = 45.0  # in the scripts of somebody who keeps still


class _AlwaysOther(Classifier):
    """Leaves the track as the only witness."""

    def push(self, radar_map: np.ndarray, t_s: float, after_gap: bool = False) -> Prediction | None:
        return Prediction(t_s, {label: float(label == "OTHER") for label in self.bundle.manifest.labels})


def listen(
    frames: Iterable[Frame], profile: RadarProfile, placement: Placement, classifiers: Sequence[Classifier]
) -> list[Heard]:
    pipelines = [(Pipeline(Config(), profile, each, placement), Heard()) for each in classifiers]
    for frame in frames:
        for pipeline, heard in pipelines:
            for topic, payload in pipeline.on_frame(frame, frame.t_s):
                if topic == "alarm":
                    heard.alarms.append((frame.t_s, payload["type"]))
                elif topic == "presence":
                    heard.presence.append((frame.t_s, payload["present"]))
    return [heard for _, heard in pipelines]


def _hear(scene: Scene, classifiers: Sequence[Classifier]) -> list[Heard]:
    site = scene.site
    return listen(render(scene.visit, site, scene.water_s), site.profile, site.declared, classifiers)


def falls_caught(scenes: Iterable[Scene], bundle: Bundle) -> dict[str, Any]:
    caught = []
    for scene in scenes:
        (heard,) = _hear(scene, [Classifier(bundle)])
        caught += [judge(descent, heard).delay_s is not None for descent in scene.visit.descents]
    return share(caught)


class _Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, list[bool]] = defaultdict(list)
        self.delays_s: list[float] = []
        self.false_lyd = 0
        self.watched_s = 0.0

    def add_fall(self, verdict: Verdict, groups: Iterable[str] = (), witness: str = "") -> None:
        for name in ("", *(f": {group}" for group in groups)):
            self.outcomes[f"{witness}LYD within 15 s{name}"].append(verdict.delay_s is not None)
        if verdict.got_up is not None:
            self.outcomes[f"{witness}GTU within 10 s"].append(verdict.got_up)
        self.outcomes[f"{witness}GTU while still down"].append(verdict.early_gtu)
        self.outcomes[f"{witness}LYD twice for one descent"].append(verdict.repeats > 0)
        if verdict.delay_s is not None and not witness:
            self.delays_s.append(verdict.delay_s)

    def absorb(self, other: _Tally) -> None:
        for name, outcomes in other.outcomes.items():
            self.outcomes[name] += outcomes
        self.delays_s += other.delays_s
        self.false_lyd += other.false_lyd
        self.watched_s += other.watched_s

    def report(self, simulated: bool) -> dict[str, Any]:
        return {
            "simulated": simulated,
            "outcomes": {name: share(self.outcomes[name]) for name in sorted(self.outcomes)},
            "median_delay_s": round(median(self.delays_s), 1) if self.delays_s else None,
            "false_lyd": self.false_lyd,
            "false_lyd_hours": round(self.watched_s / 3600, 2),
        }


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
        (heard,) = listen(recording.frames(), recording.profile, mounted, [Classifier(bundle)])
        descents = scores.descents_in(recording.segments)
        for descent in descents:
            # A shorter stay on the floor is over before an alarm is due.
            stays = (descent.rising_s or recording.duration_s) >= descent.floor_s + scores.LYD_WITHIN_S
            verdict = judge(descent, heard)
            if descent.start_s >= start_s and (stays or verdict.delay_s is not None):
                tally.add_fall(verdict)
        tally.false_lyd += sum(t_s >= start_s for t_s in false_lyd_times_s(descents, heard))
        tally.watched_s += recording.duration_s - start_s
    return tally.report(any(recording.simulated for recording in recordings))


def alarms_on_suite(bundle: Bundle, split: str, motion: Path | None, portion: float = 1.0) -> dict[str, Any]:
    tally, score_part = _Tally(), partial(_score_part, bundle.folder, split, motion, portion)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        parts = pool.map(score_part, range(len(SUITE)))
        for _ in with_progress(SUITE, "Simulating for alarms"):
            tally.absorb(next(parts))
    return tally.report(simulated=True)


def _score_part(bundle_folder: Path, split: str, motion: Path | None, portion: float, index: int) -> _Tally:
    tally, bundle, script = _Tally(), load_bundle(bundle_folder), SUITE[index][0]
    for scene in suite_part(index, split, motion, portion):
        alone = [_AlwaysOther(bundle)] if scene.visit.descents and not is_wet(scene) else []
        heard, *by_the_track = _hear(scene, [Classifier(bundle), *alone])
        for descent in scene.visit.descents:
            room = "under running water" if is_wet(scene) else "dry room"
            origin = "captured motion" if descent.captured else "generated motion"
            tally.add_fall(judge(descent, heard), [room, origin, f"kind {script.partition(':')[2]}"])
            for each in by_the_track:
                tally.add_fall(judge(descent, each), witness="Track alone, dry room: ")
        if script == "hard":
            tally.false_lyd += len(heard.times_s("LYD"))
            tally.watched_s += scene.visit.duration_s
        for name, outcome in _other_outcomes(script, scene, heard).items():
            tally.outcomes[name].append(outcome)
    return tally


def _other_outcomes(script: str, scene: Scene, heard: Heard) -> dict[str, bool]:
    visit, end_s = scene.visit, scene.visit.duration_s
    outcomes = {"MOUNTING on a rightly mounted sensor": bool(heard.times_s("MOUNTING"))}
    if visit.descents:
        outcomes["False LYD before or after a fall"] = bool(false_lyd_times_s(visit.descents, heard))
    elif script == "hard":
        draught = {"door", "towel"} & set(scene.site.fixtures)
        name = f"Presence ends within 30 s of leaving{': a door or towel swings' if draught else ''}"
        outcomes[name] = heard.stays(False, visit.occupied_s[-1][1] + scores.ABSENT_WITHIN_S, end_s)
    elif script == "already_down":
        outcomes["Down from the start: LYD within 60 s"] = bool(heard.times_s("LYD", end_s=FOUND_WITHIN_S))
    elif script == "dog_asleep":
        outcomes["A dog asleep raises LYD"] = bool(heard.times_s("LYD"))
    elif script.startswith("still"):
        who = "breathing stops" if script.endswith("apnoea") else "only breathing"
        outcomes[f"NO_MOVEMENT: {who}"] = bool(heard.times_s("NO_MOVEMENT"))
        outcomes[f"Present throughout: {who}"] = heard.stays(True, SETTLED_BY_S, end_s)
    elif script == "long_stay":
        outcomes["LONG_STAY"] = bool(heard.times_s("LONG_STAY"))
    elif script == "empty":
        outcomes["An empty room is never present"] = heard.stays(False, 0, end_s)
    return outcomes


def describe_alarms(report: dict[str, Any]) -> str:
    lines = [f"Alarms{' (simulated)' if report['simulated'] else ''}, with 95% intervals:"]
    for name, outcome in report["outcomes"].items():
        (low, high), count, total = outcome["interval_95"], outcome["count"], outcome["of"]
        lines.append(f"  {name:62} {count:4}/{total:<4} {count / total:6.1%}  [{low:.1%}, {high:.1%}]")
    if report["median_delay_s"] is not None:
        lines.append(f"  Median time from the floor to LYD: {report['median_delay_s']} s")
    lines.append(f"  False LYD: {report['false_lyd']} in {report['false_lyd_hours']} hours")
    return "\n".join(lines)
