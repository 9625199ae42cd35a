"""Sequences from freshly simulated scenes, each with its own person, room and mounting."""

from __future__ import annotations

import itertools
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence, Tuple

import numpy as np

from radard.common.progress import note, with_progress
from radard.dsp.front_end import FrontEnd
from radard.evaluation.sequences import TrainingSequence, labels_at, within
from radard.sensor.source import Frame
from radard.sim.motion.capture import MotionLibrary
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.person import draw_resident
from radard.sim.scenes.household import draw_household
from radard.sim.scenes.scene import NUISANCE_SCRIPTS, Scene, make_scene
from radard.sim.scenes.truth import poses_of
from radard.sim.source import SimulatedSource
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays, write_maps

# Script, its share of the scenes, and the seconds that are asked of it.
Mix = Sequence[Tuple[str, float, float]]
MIX: Mix = (
    ("balanced", 0.26, 120.0),
    ("daily", 0.06, 70.0),
    ("ordinary", 0.09, 45.0),
    ("bend", 0.07, 8.0),
    ("bend:all_fours", 0.07, 12.0),
    ("bend:from_toilet", 0.02, 10.0),
    ("hard", 0.05, 105.0),
    ("wheelchair", 0.01, 45.0),
    ("fall", 0.16, 30.0),
    ("fall:shower", 0.03, 30.0),
    ("fall:beside_carer", 0.04, 30.0),
    ("fall:visitor", 0.01, 30.0),
    ("fall:sit_up", 0.02, 30.0),
    ("fall:crawl", 0.01, 30.0),
    ("fall:dog", 0.02, 30.0),
    ("already_down", 0.02, 35.0),
    ("still", 0.01, 35.0),
    ("dog_asleep", 0.01, 45.0),
    ("dog", 0.01, 15.0),
    ("cat", 0.01, 15.0),
    ("plants", 0.01, 15.0),
    ("washer", 0.01, 15.0),
)
TRAINING_MIX: Mix = (
    *((script, 0.33 * share, duration_s) for script, share, duration_s in MIX),
    ("assorted", 0.6, 90.0),
    ("toilet", 0.02, 80.0),
    ("attended", 0.015, 25.0),
    ("pacing", 0.015, 25.0),
    ("empty", 0.02, 20.0),
)
ASSORTED: Mix = (("assorted", 1.0, 90.0),)


class SceneSet(NamedTuple):
    """People and seeds of different sets never meet, and neither do the performers of their capture."""

    first_person: int
    mix: Mix
    sources: tuple[str, ...] = ()  # of capture. With these, it plays them whole, and nothing else.


SETS = {
    "train": SceneSet(1_000, TRAINING_MIX),
    "validation": SceneSet(100_000, MIX),
    "test": SceneSet(200_000, MIX),
    "validation_source": SceneSet(300_000, ASSORTED, ("uiprmd",)),
    "test_sources": SceneSet(400_000, ASSORTED, ("accad", "ucla")),
}
HELD_OUT_SOURCES = tuple(source for each in SETS.values() for source in each.sources)
HOME_SHARE = 0.45  # of the scenes that are trained on: any mounting, and residents as in a care home
EMPTY_AFTER_S = 10.0  # more of an empty room teaches nothing
# A daemon may start while somebody is in the room, and then learns them as part of it.
LATE_START_SHARE, LATEST_START_S = 0.15, 16.0


def simulated_sequences(
    count: int, split: str, motion: Path | None, map_period_s: float, cache: Path, first: int = 0
) -> list[TrainingSequence]:
    """`count` scenes of a split, from its scene `first` on. Raw frames are never stored."""
    library = library_of(split, motion) if motion else None
    recipe = recipe_of(split, motion, map_period_s)
    people = [SETS[split].first_person + first + index for index in range(count)]
    paths = {person: cache / f"{digest(recipe, person)}.maps" for person in people}
    missing = {p: path for p, path in paths.items() if not (path.exists() and _index_of(path).exists())}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        done = pool.map(partial(_simulate, split, library, map_period_s), missing, missing.values())
        for number, _ in enumerate(with_progress(done, "Simulating", len(missing)), 1):
            if number % 50 == 0:
                note(f"Simulated {number}/{len(missing)} scenes")
    return [
        TrainingSequence(path.stem, str(person), path, **load_arrays(_index_of(path)))  # type: ignore[arg-type]
        for person, path in paths.items()
    ]


def library_of(split: str, motion: Path | None) -> MotionLibrary:
    if SETS[split].sources:
        return MotionLibrary(motion, "test").only(SETS[split].sources)
    return MotionLibrary(motion, split).without(HELD_OUT_SOURCES if split == "train" else ())


def recipe_of(split: str, motion: Path | None, map_period_s: float = 0.2) -> str:
    """Changes with anything that a split's scenes are made from."""
    pieces = library_of(split, motion).pieces
    clips = [(piece, (motion / piece.clip).stat().st_size) for piece in pieces] if motion else []
    return digest(SETS[split], clips, map_period_s, digest_of_code("sim"), digest_of_code("dsp"))


def _index_of(maps_path: Path) -> Path:
    return maps_path.with_suffix(".npz")


def scene_and_frames(
    split: str, library: MotionLibrary | None, person: int
) -> tuple[str, Scene, Iterator[Frame]]:
    """A person's script, their scene, and what a daemon gets to see of it."""
    rng, mix = np.random.default_rng(person), SETS[split].mix
    script, _, duration_s = mix[rng.choice(len(mix), p=[share for _, share, _ in mix])]
    start_s, end_s = rng.uniform(0, LATEST_START_S) * (rng.random() < LATE_START_SHARE), math.inf
    act = partial(make_scene, script, person, person, library=library, duration_s=duration_s)
    if split != "train":
        scene = act()
    elif script in NUISANCE_SCRIPTS:
        scene = act(conditions="wide")
    else:
        home = draw_household(rng, "wide_home") if rng.random() < HOME_SHARE else None
        scene = act(site=home.site, resident=draw_resident(person, True)) if home else act(conditions="wide")
        end_s = max((left_s for _, left_s in scene.visit.occupied_s), default=math.inf) + EMPTY_AFTER_S
    frames = itertools.takewhile(lambda frame: frame.t_s < end_s, iter(SimulatedSource(scene).read, None))
    return script, scene, itertools.dropwhile(lambda frame: frame.t_s < start_s, frames)


def _simulate(
    split: str, library: MotionLibrary | None, map_period_s: float, person: int, maps_path: Path
) -> None:
    _, scene, frames = scene_and_frames(split, library, person)
    front_end = FrontEnd(scene.site.profile, scene.site.declared, map_period_s)
    times_s = write_maps(maps_path, frames, front_end)["times_s"]
    middles_s = times_s - map_period_s / 2
    index = {
        "times_s": times_s,
        "labels": labels_at(middles_s, scene.visit.segments),
        "performers": _performers(scene, middles_s),
        "in_view": _in_view(scene, middles_s),
    }
    if scene.visit.actors and scene.visit.actors[0].kind == "person":
        index["poses"] = poses_of(scene.visit.actors[0], middles_s)
    save_arrays(_index_of(maps_path), index)


def _performers(scene: Scene, times_s: np.ndarray) -> np.ndarray:
    performers = np.full(len(times_s), "", object)
    for performer, *span_s in scene.visit.captured_s:
        performers[within(times_s, [span_s])] = performer
    return performers.astype(str)


def _in_view(scene: Scene, times_s: np.ndarray) -> np.ndarray:
    """True also while the room is empty."""
    in_view = ~within(times_s, scene.visit.occupied_s)
    for row in np.flatnonzero(~in_view):
        chest_m = scene.visit.actors[0].joints_m[int(times_s[row] * RATE_HZ), JOINT["chest"]]
        in_view[row] = scene.site.has_in_view(tuple(chest_m))
    return in_view
