"""Measures calibration and the mounting self-check on simulated sites, through the daemon's pipeline."""

from __future__ import annotations

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, Callable, Iterable, Iterator

import numpy as np

from benchmarks.figures import against, record
from radard.config import Config
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.sensor.placement import Placement
from radard.sensor.profile import DEFAULT_PROFILE
from radard.sensor.source import Frame
from radard.setup.assess import assess
from radard.setup.rehearsal import routine_scene
from radard.setup.routine import follow_routine
from radard.setup.steps import routine_steps
from radard.setup.survey import Survey
from radard.sim.echoes.render import render
from radard.sim.echoes.site import IN_VIEW_DB, Site
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.scenes.scene import Scene, make_scene

FIRST_PERSON = 200_000
ALARM_WITHIN_S = 15.0  # of reaching the floor
ANNOUNCED_WITHIN_S = 30.0  # of starting to go down
Row = dict  # of one site


class Watched:
    """A pipeline that lasts from one visit to the next. The time between them is a gap."""

    def __init__(self, site: Site, placement: Placement) -> None:
        self.pipeline = Pipeline(Config(), site.profile, Classifier(load_bundle(None)), placement)
        self.alarms: list[tuple[float, str]] = []
        self.heights_m: dict[float, float] = {}
        self._begins_s = self._now_s = 0.0

    def begin_visit(self) -> None:
        """A carer has dealt with whoever was left on the floor."""
        self.pipeline.watch.release(None)
        self.alarms, self.heights_m, self._begins_s = [], {}, self._now_s + 0.5

    def push(self, frame: Frame) -> None:
        self._now_s = self._begins_s + frame.t_s
        for topic, payload in self.pipeline.on_frame(replace(frame, t_s=self._now_s), self._now_s):
            if topic == "alarm":
                self.alarms.append((frame.t_s, payload["type"]))
            elif topic == "activity" and payload["height_m"] is not None:
                self.heights_m[frame.t_s] = payload["height_m"]

    def raised(self, kind: str, start_s: float = 0.0, end_s: float = np.inf) -> bool:
        return any(each == kind and start_s <= t_s <= end_s for t_s, each in self.alarms)

    def height_m(self, spans_s: Iterable[tuple[float, float]]) -> float:
        heights_m = [h for a, b in spans_s for t_s, h in self.heights_m.items() if a < t_s < b]
        return float(np.median(heights_m)) if len(heights_m) >= 5 else np.nan


def frames_of(scene: Scene, until_s: float = np.inf) -> Iterator[Frame]:
    for frame in render(scene.visit, scene.site, scene.water_s):
        if frame.t_s > until_s:
            return
        yield frame


def watch(scene: Scene, watchers: list[Watched], until_s: float = np.inf) -> None:
    for watcher in watchers:
        watcher.begin_visit()
    for frame in frames_of(scene, until_s):
        for watcher in watchers:
            watcher.push(frame)


def usual_site(person: int) -> Site:
    return make_scene("empty", 0, person, profile=DEFAULT_PROFILE).site


def fall_at(site: Site, person: int, seed: int, with_water: bool = False) -> tuple[Scene, bool]:
    """Also whether the place is in the sensor's view."""
    if with_water:
        site = replace(site, fixtures=tuple(sorted({*site.fixtures, "shower"})))
    scene = make_scene("fall:shower" if with_water else "fall", seed, person, site=site)
    return scene, site.movement_db(scene.visit.descents[0].position_m) >= IN_VIEW_DB


def calibrated(person: int) -> Row:
    """Any turn and sign, a tilt within 30 degrees, phase errors to 0.5 rad. Only the height is typed."""
    rng, site = np.random.default_rng(person), usual_site(person)
    tilt_deg, right_rad, up_rad = (rng.uniform(-1, 1, 3) * [30, 0.5, 0.5]).tolist()
    truth = Placement(
        site.placement.height_m,
        tilt_deg,
        person % 4,
        person % 8 >= 4,
        right_rad + Placement.right_phase_rad,
        up_rad + Placement.up_phase_rad,
    )
    typed = Placement(site.declared.height_m)
    site = replace(site, placement=truth, declared=typed)
    steps = routine_steps()
    survey = Survey(steps, site.profile)
    for moment in follow_routine(steps, frames_of(routine_scene(0, person, site=site))):
        survey.add(moment)
    assessment = assess(survey, Config(), None, typed)
    found = assessment.calibration.placement if assessment.calibration else None
    row: Row = {"tilt_deg": tilt_deg, "stored": found is not None, "falls": []}
    row["passed"] = all(check.passed for check in assessment.checks)
    row["right"] = bool(
        found and (found.quarter_turns, found.mirrored) == (truth.quarter_turns, truth.mirrored)
    )
    errors_m: dict[str, list[float]] = {"walking": [], "lying": [], "walking_trunk": [], "lying_trunk": []}
    for seed in range(3):
        scene, in_view = fall_at(site, person + 50_000, seed, with_water=seed == 2)
        descent, joints_m = scene.visit.descents[0], scene.visit.actors[0].joints_m
        ours, ideal = Watched(site, typed), Watched(site, truth)
        ours.pipeline.use_calibration(assessment.calibration)
        watch(scene, [ours, ideal], descent.floor_s + ALARM_WITHIN_S)
        caught, ideally = (each.raised("LYD", descent.start_s) for each in (ours, ideal))
        row["falls"].append({"in_view": in_view, "caught": caught, "ideally": ideally})
        row["mounting"] = row.get("mounting", False) or ours.raised("MOUNTING")
        walks_s = [(s.start_s, s.end_s) for s in scene.visit.segments if s.label == "WALK"]
        for name, spans_s in (("walking", walks_s), ("lying", [(descent.floor_s + 2, descent.floor_s + 15)])):
            samples = np.concatenate([np.arange(a * RATE_HZ, b * RATE_HZ, dtype=int) for a, b in spans_s])
            trunk_m = np.median(joints_m[samples][:, [JOINT["pelvis"], JOINT["chest"]], 2].mean(axis=1))
            errors_m[name].append(ours.height_m(spans_s) - ideal.height_m(spans_s))
            errors_m[f"{name}_trunk"].append(ours.height_m(spans_s) - float(trunk_m))
    seen_m = {name: [each for each in errors if np.isfinite(each)] for name, errors in errors_m.items()}
    return {
        **row,
        "errors_m": {name: float(np.median(each)) for name, each in seen_m.items() if each and found},
    }


def lie_downs(site: Site, watched: Watched, person: int) -> Row:
    """The first, and two later ones."""
    falls = []
    for seed in range(3):
        scene, in_view = fall_at(site, person, seed)
        descent = scene.visit.descents[0]
        watch(scene, [watched], np.inf if seed == 0 else descent.floor_s + ALARM_WITHIN_S)
        end_s = descent.start_s + ANNOUNCED_WITHIN_S if seed == 0 else descent.floor_s + ALARM_WITHIN_S
        caught = watched.raised("LYD", descent.start_s, end_s)
        falls.append(
            {"in_view": in_view, "caught": caught or (seed == 0 and watched.raised("MOUNTING", 0, end_s))}
        )
    turns = watched.pipeline.watch.view.placement.quarter_turns
    return {"falls": falls, "corrected": turns == site.placement.quarter_turns}


def learnt(person: int) -> Row:
    """How far off heights are after ten ordinary visits, at a trunk's height and on the floor."""
    rng, site = np.random.default_rng(person), usual_site(person)
    truth = replace(site.placement, quarter_turns=person % 4, tilt_deg=rng.uniform(0, 40))
    site = replace(site, placement=truth, declared=Placement(site.declared.height_m))
    watched = Watched(site, site.declared)
    for seed in range(10):
        watch(make_scene("ordinary", seed, person, site=site), [watched])
    places_m = np.array([(0, y_m, z_m) for y_m in (1.0, 2.0, site.room.depth_m) for z_m in (0.2, 1.1)])
    offsets_m = places_m - site.sensor_m
    ranges_m = np.linalg.norm(offsets_m, axis=1)
    sines = (offsets_m @ truth.room_from_board()).T[::2] / ranges_m
    cross = np.exp(1j * (np.pi * sines + [[truth.right_phase_rad], [truth.up_phase_rad]]))
    found = watched.pipeline.watch.view.placement
    errors_m = found.height_m + found.directions(cross)[2] * ranges_m - places_m[:, 2]
    return {"turn": found.quarter_turns == truth.quarter_turns, "error_m": float(np.abs(errors_m).max())}


def report_learnt(rows: list[Row]) -> Iterator[str]:
    errors_m = np.array([row["error_m"] for row in rows])
    yield f"the turn is right: {share(row['turn'] for row in rows)}"
    within = f"{share(errors_m <= 0.15)}, median {np.median(errors_m):.2f} m, worst {errors_m.max():.2f} m"
    yield f"heights within 0.15 m, out to the far wall: {against(within, 'all', errors_m.max() <= 0.15)}"


def turned(person: int) -> Row:
    site = usual_site(person)
    site = replace(site, placement=replace(site.placement, quarter_turns=1 + person % 3))
    return lie_downs(site, Watched(site, site.declared), person)


def knocked(person: int) -> Row:
    """By 20 to 40 degrees up or down, while the daemon runs."""
    site = usual_site(person)
    watched = Watched(site, site.declared)
    watch(routine_scene(0, person, site=site), [watched], until_s=10)  # an empty room
    knock_deg = np.random.default_rng(person).uniform(20, 40) * (-1) ** person
    site = replace(site, placement=replace(site.placement, tilt_deg=site.placement.tilt_deg + knock_deg))
    return lie_downs(site, watched, person)


def share(values: Iterable[Any]) -> str:
    values = list(values)
    return f"{sum(values)}/{len(values)} ({sum(values) / max(len(values), 1):.0%})"


def report_calibrated(rows: list[Row]) -> Iterator[str]:
    yield f"calibration stored: {share(row['stored'] for row in rows)}"
    yield f"right turn and sign: {share(row['right'] for row in rows)}"
    yield f"passed in every place: {share(row['passed'] for row in rows)}"
    yield f"MOUNTING after calibration: {share(row['mounting'] for row in rows if row['stored'])}"
    for name in ("walking", "lying", "walking_trunk", "lying_trunk"):
        errors_m = np.abs([row["errors_m"][name] for row in rows if name in row["errors_m"]])
        against = "the trunk's true height" if "trunk" in name else "that under the true mounting"
        yield (
            f"{name.split('_')[0]} height within 0.15 m of {against}: {share(errors_m <= 0.15)}, "
            f"median {np.median(errors_m):.2f} m, worst {errors_m.max():.2f} m"
        )
    groups: dict[str, Callable[[Row, Row], bool]] = {
        "all": lambda row, fall: True,
        "in view": lambda row, fall: fall["in_view"],
        "sites that passed": lambda row, fall: row["passed"],
    }
    for name, belongs in groups.items():
        falls = [fall for row in rows for fall in row["falls"] if belongs(row, fall)]
        caught, ideally = (share(fall[key] for fall in falls) for key in ("caught", "ideally"))
        yield f"LYD, {name}: {caught}; given the true mounting: {ideally}"


def report_lie_downs(rows: list[Row]) -> Iterator[str]:
    for name, which in (
        ("first ends in LYD or MOUNTING", slice(1)),
        ("later ones end in LYD", slice(1, None)),
    ):
        falls = [fall for row in rows for fall in row["falls"][which]]
        in_view = share(fall["caught"] for fall in falls if fall["in_view"])
        yield f"{name}: {share(fall['caught'] for fall in falls)}; in view: {in_view}"
    yield f"the turn is right in the end: {share(row['corrected'] for row in rows)}"


PARTS = {
    "learnt": (learnt, 24, report_learnt),
    "calibrated": (calibrated, 32, report_calibrated),
    "turned": (turned, 21, report_lie_downs),
    "knocked": (knocked, 10, report_lie_downs),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="print this part, and record nothing")
    parser.add_argument("--first-person", type=int, default=FIRST_PERSON, help="tune on 100000")
    options, figures = parser.parse_args(), {}
    with ProcessPoolExecutor() as pool:
        for index, (name, (measure, sites, report)) in enumerate(PARTS.items()):
            if options.only in (None, name):
                first = options.first_person + 1000 * index
                lines = report(list(pool.map(measure, range(first, first + sites))))
                figures.update(f"{name.capitalize()}, {line}".split(": ", 1) for line in lines)
    if options.only or options.first_person != FIRST_PERSON:
        print(*figures.items(), sep="\n")
    else:
        record("commissioning", figures)


if __name__ == "__main__":
    main()
