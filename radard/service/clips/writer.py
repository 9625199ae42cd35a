"""The thread that touches the disk for clips, so that a slow or failing one holds up no alarm."""

from __future__ import annotations

import logging
import queue
import threading
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Sequence

from radard.common.atomic import write_atomically
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from radard.service.clips.clip import START_FILE, Clip, read_clip, write_clip
from radard.service.clips.folder import ClipFolder
from radard.service.clips.last_day import LastDay
from radard.service.clips.lead_in import Stretch

log = logging.getLogger(__name__)

PRUNE_EVERY_S = 600.0
FINISH_ON_STOP_S = 5.0


@dataclass
class _Open:
    recording: RecordingWriter
    size_bytes: int


def _failure_of(job: Callable[[], None]) -> str | None:
    try:
        job()
    except Exception as error:  # whatever it is, it must show in health
        return getattr(error, "strerror", None) or str(error) or type(error).__name__
    return None


class ClipWriter:
    """Its methods return at once, and take effect in order. A clip is known by its alarm's id."""

    def __init__(self, folder: ClipFolder, last_day: LastDay) -> None:
        self.problem: str | None = None  # until the next clip is written whole
        self.last_day_problem: str | None = None  # until its next frames are
        self.deleting_problem: str | None = None  # until all that is due has gone
        self.last_day = last_day
        self._folder = folder
        self._open: dict[str, _Open] = {}
        self._queued_bytes = self._done_bytes = 0  # each has one thread that changes it
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="clips", daemon=True)
        self._thread.start()

    @property
    def backlog_bytes(self) -> int:
        return self._queued_bytes - self._done_bytes

    def begin(
        self,
        key: str,
        clip: Clip,
        start_json: str,
        size_bytes: int,
        opener: Callable[[Path], RecordingWriter],
    ) -> None:
        self._jobs.put(partial(self._begin, key, clip, start_json, size_bytes, opener))

    def write(self, keys: Sequence[str], frame: Frame) -> None:
        self._queued_bytes += frame.counts.nbytes
        self._jobs.put(partial(self._write, keys, frame))

    def finish(self, key: str, end_s: float) -> None:
        self._jobs.put(partial(self._finish, key, end_s))

    def label(self, answers: dict[str, dict[str, str | None]]) -> None:
        self._jobs.put(partial(self._folder.label, answers))

    def add_to_last_day(
        self, stretch: Stretch, from_unix_s: float, follows_on: bool, opener: Callable[..., RecordingWriter]
    ) -> None:
        self._queued_bytes += stretch.size_bytes
        self._jobs.put(partial(self._add_to_last_day, stretch, from_unix_s, follows_on, opener))

    def cut(self, report: Clip) -> None:
        self._jobs.put(partial(self._cut, report))

    def on_clock_step(self, step_s: float) -> None:
        self._jobs.put(partial(self.last_day.on_clock_step, step_s))

    def close(self) -> None:
        self._jobs.put(self.last_day.close)
        self._jobs.put(None)
        self._thread.join(FINISH_ON_STOP_S)

    def _run(self) -> None:
        prune_s = time.monotonic()
        while True:
            if time.monotonic() >= prune_s:
                prune_s = time.monotonic() + PRUNE_EVERY_S
                self._prune()
            try:
                job = self._jobs.get(timeout=max(prune_s - time.monotonic(), 0))
            except queue.Empty:
                continue
            if job is None:
                return
            if reason := _failure_of(job):
                self.problem = f"a clip could not be kept in {self._folder.path} ({reason})"

    def _prune(self) -> None:
        reasons = (
            _failure_of(partial(self._folder.prune, self._unfinished())),
            _failure_of(self.last_day.prune),
        )
        reason = reasons[0] or reasons[1]
        self.deleting_problem = (
            reason and f"frames that are due to be deleted remain in {self._folder.path} ({reason})"
        )

    def _unfinished(self) -> dict[Path, int]:
        return {each.recording.folder: each.size_bytes for each in self._open.values()}

    def _begin(
        self,
        key: str,
        clip: Clip,
        start_json: str,
        size_bytes: int,
        opener: Callable[[Path], RecordingWriter],
    ) -> None:
        path = self._folder.make_room(clip, size_bytes, self._unfinished())
        if path is None:
            return
        recording = opener(path)
        try:
            write_atomically(path / START_FILE, start_json.encode())
            write_clip(path, clip)
        except OSError:
            recording.close()
            raise
        self._open[key] = _Open(recording, size_bytes)

    def _write(self, keys: Sequence[str], frame: Frame) -> None:
        self._done_bytes += frame.counts.nbytes
        for key in self._open.keys() & keys:
            try:
                self._open[key].recording.write_if_whole(frame)
            except OSError:
                self._open.pop(key).recording.close()
                raise

    def _add_to_last_day(
        self, stretch: Stretch, from_unix_s: float, follows_on: bool, opener: Callable[..., RecordingWriter]
    ) -> None:
        self._done_bytes += stretch.size_bytes
        try:
            self.last_day.add(stretch, from_unix_s, follows_on, opener)
            self.last_day_problem = None
        except OSError as error:
            self.last_day_problem = f"the last day's frames can't be kept ({error.strerror or error})"

    def _cut(self, report: Clip) -> None:
        make_room = partial(self._folder.make_room, unfinished=self._unfinished())
        if not self._folder.has(report.incident) and (path := self.last_day.cut(report, make_room)):
            log.info("kept the clip %s", path)

    def _finish(self, key: str, end_s: float) -> None:
        if key in self._open:
            recording = self._open.pop(key).recording
            recording.close()
            write_clip(recording.folder, read_clip(recording.folder).model_copy(update={"end_s": end_s}))
            self.problem = None
            log.info("kept the clip %s", recording.folder)
