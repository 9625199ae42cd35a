"""Takes from freshly simulated scenes, each with its own person, room and mounting."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from radard.dsp.front_end import FrontEnd
from radard.sim.motion.capture import MotionLibrary
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.scenes import Scene, make_scene
from radard.sim.source import SimulatedSource
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays, write_maps
from radard.training.progress import note, with_progress
from radard.training.takes import Take, labels_at, within

# People and seeds of different splits never meet, and neither do their motion-capture subjects.
FIRST_PERSON = {"train": 1_000, "validation": 100_000, "test": 200_000}
CONDITIONS = {"train": "wide", "validation": "nominal", "test": "nominal"}
# Script, its share of the scenes, and the seconds that are asked of it.
MIX = (
    ("balanced", 0.36, 120.0),
    ("fall", 0.16, 40.0),
    ("fall:shower", 0.08, 40.0),
    ("fall:beside_carer", 0.06, 40.0),
    ("fall:visitor", 0.02, 40.0),
    ("fall:sit_up", 0.03, 40.0),
    ("fall:crawl", 0.03, 40.0),
    ("hard", 0.16, 90.0),
    ("dog_asleep", 0.04, 45.0),
    ("empty", 0.04, 30.0),
    ("already_down", 0.02, 40.0),
)


def simulated_takes(
    count: int, split: str, motion: Path | None, map_period_s: float, cache: Path
) -> list[Take]:
    """The first `count` scenes of a split. Raw frames are never stored."""
    library = MotionLibrary(motion, split) if motion else None
    clips = sorted((path.name, path.stat().st_size) for path in motion.rglob("*.bvh")) if motion else []
    recipe = digest(MIX, CONDITIONS[split], clips, map_period_s, digest_of_code("sim"), digest_of_code("dsp"))
    takes = []
    for number in with_progress(range(count), "Simulating"):
        person = FIRST_PERSON[split] + number
        name = digest(recipe, person)
        maps_path, index_path = cache / f"{name}.maps", cache / f"{name}.npz"
        if not (maps_path.exists() and index_path.exists()):
            save_arrays(index_path, _render(_draw_scene(person, split, library), map_period_s, maps_path))
            if (number + 1) % 50 == 0:
                note(f"Simulated {number + 1}/{count} scenes")
        takes.append(Take(name, str(person), maps_path, **load_arrays(index_path)))  # type: ignore[arg-type]
    return takes


def _draw_scene(person: int, split: str, library: MotionLibrary | None) -> Scene:
    choice = np.random.default_rng(person).choice(len(MIX), p=[share for _, share, _ in MIX])
    script, _, duration_s = MIX[choice]
    return make_scene(
        script, person, person, library=library, duration_s=duration_s, conditions=CONDITIONS[split]
    )


def _render(scene: Scene, map_period_s: float, maps_path: Path) -> dict[str, np.ndarray]:
    front_end = FrontEnd(scene.site.profile, scene.site.declared, map_period_s)
    times_s = write_maps(maps_path, iter(SimulatedSource(scene).read, None), front_end)["times_s"]
    middles_s = times_s - map_period_s / 2
    return {
        "times_s": times_s,
        "labels": labels_at(middles_s, scene.visit.segments),
        "captured": within(middles_s, scene.visit.captured_s),
        "in_view": _in_view(scene, middles_s),
    }


def _in_view(scene: Scene, times_s: np.ndarray) -> np.ndarray:
    """True also while the room is empty."""
    in_view = ~within(times_s, scene.visit.occupied_s)
    for row in np.flatnonzero(~in_view):
        chest_m = scene.visit.actors[0].joints_m[int(times_s[row] * RATE_HZ), JOINT["chest"]]
        in_view[row] = scene.site.has_in_view(tuple(chest_m))
    return in_view
