"""Sequences from freshly simulated scenes, each with its own person, room and mounting."""

from __future__ import annotations

import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Iterator, Sequence, Tuple

import numpy as np

from radard.common.progress import note, with_progress
from radard.dsp.front_end import FrontEnd
from radard.evaluation.sequences import TrainingSequence, labels_at, within
from radard.sensor.source import Frame
from radard.sim.motion.capture import MotionLibrary
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.scenes.scene import Scene, make_scene
from radard.sim.source import SimulatedSource
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays, write_maps

# People and seeds of different splits never meet, and neither do their motion-capture subjects.
FIRST_PERSON = {"train": 1_000, "validation": 100_000, "test": 200_000}
CONDITIONS = {"train": "wide", "validation": "nominal", "test": "nominal"}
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
# Long sittings, chores, and rooms where only an animal or a thing moves, are otherwise too few to learn from.
TRAINING_MIX: Mix = (
    *((script, 0.8 * share, duration_s) for script, share, duration_s in MIX),
    ("toilet", 0.14, 80.0),
    ("dog_asleep", 0.02, 35.0),
    ("dog", 0.01, 10.0),
    ("empty", 0.03, 25.0),
)
MIXES = {"train": TRAINING_MIX, "validation": MIX, "test": MIX}
# A daemon may start while somebody is in the room, and then learns them as part of it.
LATE_START_SHARE, LATEST_START_S = 0.15, 16.0


def simulated_sequences(
    count: int, split: str, motion: Path | None, map_period_s: float, cache: Path
) -> list[TrainingSequence]:
    """The first `count` scenes of a split. Raw frames are never stored."""
    library = MotionLibrary(motion, split) if motion else None
    recipe = recipe_of(split, motion, map_period_s)
    people = range(FIRST_PERSON[split], FIRST_PERSON[split] + count)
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


def recipe_of(split: str, motion: Path | None, map_period_s: float = 0.2) -> str:
    """Changes with anything that a split's scenes are made from."""
    pieces = MotionLibrary(motion, split).pieces
    clips = [(piece, (motion / piece.clip).stat().st_size) for piece in pieces] if motion else []
    return digest(
        MIXES[split], CONDITIONS[split], clips, map_period_s, digest_of_code("sim"), digest_of_code("dsp")
    )


def _index_of(maps_path: Path) -> Path:
    return maps_path.with_suffix(".npz")


def scene_and_frames(
    split: str, library: MotionLibrary | None, person: int
) -> tuple[str, Scene, Iterator[Frame]]:
    """A person's script, their scene, and what a daemon gets to see of it."""
    rng, mix = np.random.default_rng(person), MIXES[split]
    script, _, duration_s = mix[rng.choice(len(mix), p=[share for _, share, _ in mix])]
    scene = make_scene(
        script, person, person, library=library, duration_s=duration_s, conditions=CONDITIONS[split]
    )
    start_s = rng.uniform(0, LATEST_START_S) * (rng.random() < LATE_START_SHARE)
    frames = iter(SimulatedSource(scene).read, None)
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
