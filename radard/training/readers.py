"""Rebuilds the shipped readers: python -m radard.training.readers MOTION_FOLDER SCENES HARD_SCENES

It simulates the model's own training scenes, and more in which nobody falls though it may look so.
What it measured of each is cached, so that it can be stopped.
"""

from __future__ import annotations

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from radard.alerts.reader import FOLDER
from radard.alerts.track_reader import track_row
from radard.dsp.front_end import FrontEnd
from radard.dsp.placement import Placement
from radard.sim.motion.capture import MotionLibrary
from radard.site.sighting import leading_body
from radard.site.turn_reader import turn_row
from radard.training.cache import digest, digest_of_code, load_arrays, open_cache, save_arrays
from radard.training.progress import with_progress
from radard.training.simulated import FIRST_PERSON, MIX, recipe_of, scene_and_frames
from radard.training.track_course import TrackLesson, lesson_of, teach_track_reader
from radard.training.turn_course import TurnLesson, teach_turn_reader

FIRST_HARD_PERSON, HARD_MIX = 60_000, (("hard", 1.0, 150.0),)
# With more steps the track reader gains little, and grows too sure of the simulator's ways.
STEPS = {"track": 3000, "turn": 8000}


def rebuild_readers(motion: Path | None, scenes: int, hard_scenes: int, cache: Path, folder: Path) -> None:
    library = MotionLibrary(motion, "train") if motion else None
    recipe = digest(recipe_of("train", motion), *map(digest_of_code, ("alerts", "site", "training")))
    people = [*range(FIRST_PERSON["train"], FIRST_PERSON["train"] + scenes)]
    people += range(FIRST_HARD_PERSON, FIRST_HARD_PERSON + hard_scenes)
    paths = [cache / f"{digest(recipe, person)}.lessons.npz" for person in people]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(with_progress(pool.map(partial(_measure, library), people, paths), "Simulating", len(people)))
    tracks, turns = [], []
    for arrays in filter(None, map(load_arrays, paths)):
        height_m, tilt_deg, reach_m = arrays.pop("site").tolist()
        turns.append(TurnLesson(arrays.pop("turn_rows"), Placement(height_m, tilt_deg), reach_m))
        tracks.append(TrackLesson(**arrays))
    np.savez(folder / "track.npz", **teach_track_reader(tracks, STEPS["track"]))  # type: ignore[arg-type]
    np.savez(folder / "turn.npz", **teach_turn_reader(turns, STEPS["turn"]))  # type: ignore[arg-type]


def _measure(library: MotionLibrary | None, person: int, path: Path) -> None:
    """A scene without true heights teaches nothing, and leaves an empty file."""
    if path.exists():
        return
    _, scene, frames = scene_and_frames(
        "train", library, person, MIX if person < FIRST_HARD_PERSON else HARD_MIX
    )
    site = scene.site
    front_end = FrontEnd(site.profile, site.declared)
    if site.placement.quarter_turns or not front_end.has_angles:
        return save_arrays(path, {})
    observations = (observation for frame in frames for observation in front_end.push(frame))
    times_s, tracks, turns = zip(
        *((each.t_s, track_row(each.track), turn_row(leading_body(each.echoes))) for each in observations)
    )
    lesson = lesson_of(np.array(tracks, np.float16), np.array(times_s), scene.visit)
    declared = np.array([site.declared.height_m, site.declared.tilt_deg, site.profile.reach_m])
    return save_arrays(path, {**asdict(lesson), "turn_rows": np.array(turns, np.float16), "site": declared})


if __name__ == "__main__":
    scenes, hard_scenes = map(int, sys.argv[2:])
    rebuild_readers(Path(sys.argv[1]), scenes, hard_scenes, open_cache(None), FOLDER)
