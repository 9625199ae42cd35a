"""The folder of clips, held within its size and age. It deletes only what bears a clip's name."""

from __future__ import annotations

import re
import shutil
import time
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Collection, NamedTuple

from radard.alerts.incidents import PRIORITY
from radard.common.atomic import make_folder
from radard.common.errors import InputError
from radard.recordings.recording_writer import free_bytes
from radard.service.clips.clip import Clip, read_clip, write_clip

SPARE_BYTES = 200_000_000  # of the disk, for alarms and the system
_DATE = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"(\d{8}T\d{6}Z)-([A-Z_]+)-([\w-]+)")


class _Kept(NamedTuple):
    """Sorted, the first is the first to go."""

    is_urgent: bool
    unix_s: float
    incident: str
    path: Path


class ClipFolder:
    def __init__(self, path: Path, max_mb: float, max_days: float) -> None:
        self.path = path
        self._max_bytes = 1e6 * max_mb
        self._max_age_s = 86_400 * max_days

    def make_room(self, clip: Clip, size_bytes: int, unfinished: dict[Path, int]) -> Path | None:
        """Names the clip's folder, or none if only a fall's could give way to a lesser alarm's.

        `unfinished` has the sizes that the clips being written will reach.
        """
        make_folder(self.path)
        sizes = {kept: _size_bytes(kept.path) for kept in self._kept()}
        coming_bytes = size_bytes + sum(max(unfinished.get(k.path, 0) - size, 0) for k, size in sizes.items())
        over_limit_bytes = sum(sizes.values()) + coming_bytes - self._max_bytes
        disk_short_bytes = coming_bytes + SPARE_BYTES - free_bytes(self.path)
        excess_bytes = max(over_limit_bytes, disk_short_bytes)
        doomed = []
        for kept, size in sizes.items():
            if excess_bytes > 0 and kept.path not in unfinished and kept.is_urgent <= _is_urgent(clip.type):
                doomed.append(kept.path)
                excess_bytes -= size
        if excess_bytes > 0:
            if not _is_urgent(clip.type) and any(kept.is_urgent for kept in sizes):
                return None
            limit = "clips.max_mb" if over_limit_bytes >= disk_short_bytes else "the disk"
            raise OSError(f"{limit} leaves no room for its {size_bytes / 1e6:.0f} MB")
        for path in doomed:
            shutil.rmtree(path)
        return self.path / f"{clip.ts.astimezone(timezone.utc):{_DATE}}-{clip.type}-{_plain(clip.incident)}"

    def prune(self, unfinished: Collection[Path]) -> None:
        total_bytes = 0
        for kept in reversed(self._kept()):
            is_old = time.time() - kept.unix_s > self._max_age_s
            total_bytes += 0 if is_old else _size_bytes(kept.path)
            if (is_old or total_bytes > self._max_bytes) and kept.path not in unfinished:
                shutil.rmtree(kept.path)

    def label(self, answers: dict[str, dict[str, str | None]]) -> None:
        """Takes the outcome and the note, by incident."""
        answers = {_plain(incident): answer for incident, answer in answers.items()}
        for kept in self._kept():
            if kept.incident in answers:
                with suppress(InputError):  # damaged, or a later radard's: it is left as it is
                    clip = read_clip(kept.path)
                    labelled = clip.model_copy(update=answers[kept.incident])
                    if labelled != clip:
                        write_clip(kept.path, labelled)

    def _kept(self) -> list[_Kept]:
        kept = []
        for path in self.path.iterdir() if self.path.is_dir() else ():
            name = _NAME.fullmatch(path.name)
            if name and name[2] in PRIORITY and path.is_dir() and not path.is_symlink():
                date = datetime.strptime(name[1], _DATE).replace(tzinfo=timezone.utc)
                kept.append(_Kept(_is_urgent(name[2]), date.timestamp(), name[3], path))
        return sorted(kept)


def _is_urgent(alarm_type: str) -> bool:
    return PRIORITY[alarm_type] == "high"


def _plain(incident: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]", "_", incident)[:64]


def _size_bytes(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))
