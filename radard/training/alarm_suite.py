"""The simulated visits on which alarms are judged."""

from __future__ import annotations

import itertools
import math
from pathlib import Path
from typing import Any, Iterator

from radard.sim.motion.capture import MotionLibrary
from radard.sim.scenes import Scene, make_scene
from radard.sim.scripts_falls import FALL_KINDS

# Clear of the people whose labels are trained on or scored.
FIRST_PERSON = {"validation": 150_000, "test": 250_000}
WATER = {"shower", "tap"}
# Each part is one process's job: a script, the number of visits, and what is fixed for them.
SUITE: tuple[tuple[str, int, dict[str, Any]], ...] = (
    *((f"fall:{kind}", 24, {}) for kind in FALL_KINDS),
    *[("hard", 24, {})] * 8,
    ("already_down", 24, {}),
    ("dog_asleep", 12, {}),
    ("still", 8, {}),
    ("still:apnoea", 8, {}),
    ("long_stay", 2, {}),
    *(("empty", 8, {"fixtures": each}) for each in [(), ("shower",), ("tap",), ("fan",), ("vibration",)]),
)


def in_view(scene: Scene) -> bool:
    """Whether the resident, where it matters, is within reach and would move 20 dB over the noise."""
    places_m = [descent.position_m for descent in scene.visit.descents]
    if not places_m and scene.visit.actors and scene.visit.actors[0].visibility[-1] > 0.5:
        places_m = [tuple(scene.visit.actors[0].joints_m[-1, 1])]
    return all(map(scene.site.has_in_view, places_m))


def is_wet(scene: Scene) -> bool:
    return bool(WATER & set(scene.site.fixtures))


def scenes_in_view(script: str, count: int, first_person: int, **options: Any) -> Iterator[Scene]:
    scenes = (make_scene(script, person, person, **options) for person in itertools.count(first_person))
    return itertools.islice(filter(in_view, scenes), count)


def suite_part(index: int, split: str, motion: Path | None, portion: float) -> Iterator[Scene]:
    """Every scene has its own person, room and mounting."""
    script, count, options = SUITE[index]
    library = MotionLibrary(motion, split) if motion else None
    first_person = FIRST_PERSON[split] + 1000 * index
    return scenes_in_view(script, math.ceil(count * portion), first_person, library=library, **options)
