"""Maps, features and checkpoints on disk, each named after everything that went into it."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Iterable, Sequence

import numpy as np

import radard
from radard.common.atomic import written_whole
from radard.dsp.front_end import FrontEnd
from radard.evaluation.sequences import TrainingSequence
from radard.sensor.source import Frame

# Part of every name, so that another version's files are neither read nor overwritten.
FORMAT_VERSION = 1
SCRATCH_PREFIX = "radard-recorded-"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr((FORMAT_VERSION, parts)).encode()).hexdigest()[:24]


def digest_of_sequences(sequences: Sequence[TrainingSequence]) -> str:
    return digest(
        [(sequence.path.name, sequence.first_row, sequence.labels.tobytes()) for sequence in sequences]
    )


@lru_cache(maxsize=None)
def digest_of_code(package: str) -> str:
    """Changes with a package's source, so that an upgrade never trains on stale maps."""
    return digest(
        [path.read_bytes() for path in sorted(Path(radard.__file__).parent.glob(f"{package}/**/*.py"))]
    )


def open_cache(folder: Path | None) -> Path:
    """While a command runs it holds maps of somebody's bathroom, so the folder is private."""
    folder = folder or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "radard"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*/"):
        with suppress(OSError):  # it is in use, or just went
            _remove(scratch, _lock(scratch))
    return folder


class Scratch:
    """A folder in the cache that goes with this object, or after a kill at the next `open_cache`."""

    def __init__(self, cache: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=cache))
        weakref.finalize(self, _remove, self.folder, _lock(self.folder))


def _lock(folder: Path) -> IO[str]:
    file = (folder / "lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file


def _remove(folder: Path, lock: IO[str]) -> None:
    with lock:
        shutil.rmtree(folder, ignore_errors=True)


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
