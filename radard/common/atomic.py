"""Writing a file so that a power cut leaves either the old content or the new."""

from __future__ import annotations

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Iterator


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """The file is private to the owner of its folder, also when root writes it."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as staging:
        with open(Path(staging, path.name), "wb") as file:
            os.fchmod(file.fileno(), 0o600)
            yield file
            file.flush()
            _give_to_owner_of(path.parent, Path(file.name))
            os.fsync(file.fileno())
        os.replace(file.name, path)
    _sync(path.parent)


def write_atomically(path: Path, content: bytes) -> None:
    with written_whole(path) as file:
        file.write(content)


def make_folder(path: Path) -> None:
    """Makes it and its parents as needed. Under sudo they stay usable by whoever owns the folder above."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        _give_to_owner_of(path.parent, path)
        _sync(path.parent)


def _give_to_owner_of(folder: Path, path: Path) -> None:
    if os.geteuid() == 0:
        owner = folder.stat()
        os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
