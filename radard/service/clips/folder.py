"""The folder of clips, held within its size and age. It deletes only what bears a clip's name."""

from __future__ import annotations

import re
import shutil
import time
from contextlib import suppress
from datetime import datetime, timezone
from enum import IntEnum
from pathlib import Path
from typing import Collection, NamedTuple

from radard.alerts.incidents import PRIORITY
from radard.common.atomic import make_folder
from radard.common.errors import InputError
from radard.recordings.recording_writer import free_bytes
from radard.service.clips.clip import CLIP_TYPES, VERSION, Clip, read_clip, write_clip
from radard.service.health import clock_is_synchronised

SPARE_BYTES = 200_000_000  # of the disk, for alarms and the system
EARLIEST_TRUE_DATE_S = datetime(2025, 1, 1, tzinfo=timezone.utc).timestamp()  # radard is younger
_DATE = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"(\d{8}T\d{6}Z)-([A-Z_]+)-([\w-]+)")


class Worth(IntEnum):
    """A clip gives way only to one that is worth as much."""

    LESSER_ALARM = 0
    FALSE_ALARM = 1
    TEST = 2
    UNANSWERED = 3
    FALL = 4


_WORTH_BY_OUTCOME = {"no_fall": Worth.FALSE_ALARM, "test": Worth.TEST, "fall": Worth.FALL}


class _Kept(NamedTuple):
    """Sorted, the first is the first to go."""

    worth: Worth
    from_unix_s: float
    path: Path
    incident: str
    clip: Clip | None  # one that is damaged, or a later radard's, is never rewritten


class ClipFolder:
    def __init__(self, path: Path, max_mb: float, max_days: float) -> None:
        self.path = path
        self._max_bytes = 1e6 * max_mb
        self._max_age_s = 86_400 * max_days

    def has(self, incident: str) -> bool:
        return any(kept.incident == _plain(incident) for kept in self._kept())

    def make_room(self, clip: Clip, size_bytes: int, unfinished: dict[Path, int]) -> Path | None:
        """Names the clip's folder, or none if only a high alarm's could give way to a lesser alarm's.

        `unfinished` has the sizes that the clips being written will reach.
        """
        make_folder(self.path)
        sizes = [(kept, size_of(kept.path)) for kept in self._kept()]
        coming_bytes = size_bytes + sum(max(unfinished.get(k.path, 0) - size, 0) for k, size in sizes)
        over_limit_bytes = sum(size for _, size in sizes) + coming_bytes - self._max_bytes
        disk_short_bytes = coming_bytes + SPARE_BYTES - free_bytes(self.path)
        excess_bytes = max(over_limit_bytes, disk_short_bytes)
        worth, doomed = _worth(clip.type, clip.outcome), []
        for kept, size in sizes:
            if excess_bytes > 0 and kept.path not in unfinished and kept.worth <= worth:
                doomed.append(kept.path)
                excess_bytes -= size
        if excess_bytes > 0:
            if worth == Worth.LESSER_ALARM and any(kept.worth > worth for kept, _ in sizes):
                return None
            limit = "clips.max_mb" if over_limit_bytes >= disk_short_bytes else "the disk"
            raise OSError(f"{limit} leaves no room for its {size_bytes / 1e6:.0f} MB")
        for path in doomed:
            shutil.rmtree(path)
        return self.path / f"{clip.ts.astimezone(timezone.utc):{_DATE}}-{clip.type}-{_plain(clip.incident)}"

    def prune(self, unfinished: Collection[Path]) -> None:
        total_bytes = 0
        for kept in reversed(self._kept()):
            is_old = not self._starts_to_age(kept) and time.time() - kept.from_unix_s > self._max_age_s
            total_bytes += 0 if is_old else size_of(kept.path)
            if (is_old or total_bytes > self._max_bytes) and kept.path not in unfinished:
                shutil.rmtree(kept.path)

    def label(self, answers: dict[str, dict[str, str | None]]) -> None:
        """Takes the outcome and the note, by incident."""
        answers = {_plain(incident): answer for incident, answer in answers.items()}
        for kept in self._kept():
            if (
                kept.clip
                and (labelled := kept.clip.model_copy(update=answers.get(kept.incident))) != kept.clip
            ):
                write_clip(kept.path, labelled)

    def _starts_to_age(self, kept: _Kept) -> bool:
        """A clip that was dated by a wrong clock ages from when the clock is first seen to be right."""
        if kept.clip is None or kept.clip.kept_from is not None:
            return False
        was_set = kept.from_unix_s < EARLIEST_TRUE_DATE_S <= time.time()
        if not (was_set or (kept.clip.clock_synchronised is False and clock_is_synchronised())):
            return False
        with suppress(OSError):  # on a full disk the rest must still be pruned
            dated = {"version": VERSION, "kept_from": datetime.fromtimestamp(time.time(), timezone.utc)}
            write_clip(kept.path, kept.clip.model_copy(update=dated))
        return True

    def _kept(self) -> list[_Kept]:
        kept = []
        for path in self.path.iterdir() if self.path.is_dir() else ():
            name = _NAME.fullmatch(path.name)
            if name and name[2] in CLIP_TYPES and path.is_dir() and not path.is_symlink():
                clip, date = None, datetime.strptime(name[1], _DATE).replace(tzinfo=timezone.utc)
                with suppress(InputError):
                    clip = read_clip(path)
                    date = clip.kept_from or date
                worth = _worth(name[2], clip.outcome if clip else None)
                kept.append(_Kept(worth, date.timestamp(), path, name[3], clip))
        return sorted(kept)


def _worth(clip_type: str, outcome: str | None) -> Worth:
    if PRIORITY.get(clip_type, "high") != "high":
        return Worth.LESSER_ALARM
    return _WORTH_BY_OUTCOME.get(outcome or "", Worth.UNANSWERED)


def _plain(incident: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]", "_", incident)[:64]


def size_of(folder: Path) -> int:
    """In bytes."""
    return sum(path.lstat().st_size for path in folder.rglob("*"))
