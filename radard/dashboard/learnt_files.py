"""What is usual for each resident, in a small file for each room."""

from __future__ import annotations

import errno
import hashlib
import logging
from pathlib import Path

from pydantic import ValidationError

from radard.common.atomic import make_folder, write_atomically
from radard.dashboard.trends import Learnt

log = logging.getLogger(__name__)


class LearntFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, site: str) -> Learnt:
        """What can't be read is learnt again, from the history that is kept."""
        try:
            return self._load(site)
        except OSError as error:
            log.error("what is usual in %r cannot be read: %s", site, error)
            return Learnt()

    def write(self, site: str, learnt: Learnt) -> None:
        self._load(site)  # raises for a file that may be sound, which must not be replaced
        make_folder(self._folder)
        write_atomically(self._path(site), learnt.model_dump_json().encode())

    def delete(self, site: str) -> None:
        self._path(site).unlink(missing_ok=True)

    def _load(self, site: str) -> Learnt:
        try:
            return Learnt.model_validate_json(self._path(site).read_bytes())
        except FileNotFoundError:
            pass
        except ValidationError as error:
            if any(problem["loc"] == ("version",) for problem in error.errors()):
                raise OSError(errno.ENOTSUP, "the file is of a newer radard") from None
            log.error("what is usual in %r is damaged, and is learnt again", site)
        return Learnt()

    def _path(self, site: str) -> Path:
        """A site's name may hold anything."""
        return self._folder / f"{hashlib.sha256(site.encode()).hexdigest()[:32]}.json"
