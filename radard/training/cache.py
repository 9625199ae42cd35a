"""Maps, features and checkpoints on disk, each named after everything that went into it."""

from __future__ import annotations

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import Iterable, Sequence

import numpy as np

import radard
from radard.common.atomic import written_whole
from radard.dsp.front_end import FrontEnd
from radard.evaluation.takes import Take
from radard.sensor.source import Frame

# Part of every name, so that another version's files are neither read nor overwritten.
FORMAT_VERSION = 1


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((FORMAT_VERSION, parts)).encode()).hexdigest()[:24]


def digest_of_takes(takes: Sequence[Take]) -> str:
    return digest([(take.path.name, take.first_row, take.labels.tobytes()) for take in takes])


@lru_cache(maxsize=None)
def digest_of_code(package: str) -> str:
    """Changes with a package's source, so that an upgrade never trains on stale maps."""
    return digest(
        [path.read_bytes() for path in sorted(Path(radard.__file__).parent.glob(f"{package}/**/*.py"))]
    )


def open_cache(folder: Path | None) -> Path:
    """Maps show what somebody did in their bathroom, so the folder is private."""
    folder = folder or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "radard"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_maps(path: Path, frames: Iterable[Frame], front_end: FrontEnd) -> dict[str, np.ndarray]:
    """Streams frames through the front end into `path`. Gives the maps' `times_s` and `after_gap`."""
    times_s, after_gap = [], []
    with written_whole(path) as file:
        for frame in frames:
            for observation in front_end.push(frame):
                file.write(observation.radar_map.astype(np.float16).tobytes())
                times_s.append(observation.t_s)
                after_gap.append(observation.after_gap)
    return {"times_s": np.array(times_s, float), "after_gap": np.array(after_gap, bool)}


def save_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    with written_whole(path) as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as archive:
        return dict(archive)
