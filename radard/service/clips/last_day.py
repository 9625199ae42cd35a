"""The last day's movement and breathing on the disk, from which the clip of a missed fall is cut."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, NamedTuple

from radard.common.atomic import make_folder, write_atomically
from radard.common.errors import InputError
from radard.recordings.packed_frames import PackedFrames
from radard.recordings.recording import Recording, open_recording
from radard.recordings.recording_writer import RecordingWriter, free_bytes
from radard.service.clips.clip import START_FILE, Clip, write_clip
from radard.service.clips.folder import SPARE_BYTES, size_of
from radard.service.clips.lead_in import Stretch

FOLDER = ".last-day"  # hidden, so that whoever fetches the clips leaves it behind
KEPT_S = 86_400.0
PIECE_S = 120.0
BEFORE_REPORT_S, AFTER_REPORT_S = 900.0, 600.0  # a carer seldom knows the minute
PIECE_BYTES = 30_000_000  # more than any named profile takes
FOR_CLIPS_BYTES = 300_000_000  # of the disk, so that the day never crowds a clip out
SEAM_S = 2.0  # a piece's date is no more exact


class _Piece(NamedTuple):
    from_unix_s: float
    recording: Recording


class LastDay:
    """Each piece is a packed recording with a start.json, named by its date in milliseconds.

    Only `holds` may be called from another thread. With no room allowed, it just deletes what it finds.
    """

    def __init__(self, clips_folder: Path, max_mb: float) -> None:
        self._folder, self._max_bytes = clips_folder / FOLDER, 1e6 * max_mb
        self._open: RecordingWriter | None = None
        self._dates_ms: tuple[int, ...] = ()
        self._own_ms: set[int] = set()  # of this run
        self._started_s = time.monotonic()

    def holds(self, at_unix_s: float) -> bool:
        return bool(self._around(at_unix_s))

    def add(
        self, stretch: Stretch, from_unix_s: float, follows_on: bool, opener: Callable[..., RecordingWriter]
    ) -> None:
        if not (follows_on and self._open and self._open.duration_s < PIECE_S):
            self.close()
        try:
            piece = self._open or self._begin(stretch, from_unix_s, opener)
            for frame in stretch.frames:
                piece.write_if_whole(frame)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        piece, self._open = self._open, None
        if piece:
            piece.close()

    def on_clock_step(self, step_s: float) -> None:
        """Only what this run dated is known to share its error."""
        self.close()
        own_ms, self._own_ms, step_ms = self._own_ms & set(self._dates_ms), set(), round(1000 * step_s)
        for date_ms in own_ms:
            self._path(date_ms).rename(self._path(date_ms + step_ms))
            self._own_ms.add(date_ms + step_ms)
        self.prune()

    def prune(self, coming_bytes: int = 0) -> None:
        """One dated in the future may mean a clock that is yet to be set, so it gets a day too."""
        names = (path.name for path in self._folder.iterdir()) if self._folder.is_dir() else ()
        now_s, has_run_a_day = time.time(), time.monotonic() - self._started_s > KEPT_S
        dates_ms = sorted((int(name) for name in names if name.isdecimal()), key=self._by_age)
        sizes = [size_of(self._path(date_ms)) for date_ms in dates_ms]
        short_bytes = coming_bytes and coming_bytes + SPARE_BYTES + FOR_CLIPS_BYTES - free_bytes(self._folder)
        excess_bytes, left_ms = max(sum(sizes) + coming_bytes - self._max_bytes, short_bytes), []
        for date_ms, size in zip(dates_ms, sizes):
            age_s = now_s - date_ms / 1000
            if self._open and self._open.folder == self._path(date_ms):
                left_ms.append(date_ms)
            elif excess_bytes > 0 or age_s > KEPT_S or (age_s < -SEAM_S and has_run_a_day):
                shutil.rmtree(self._path(date_ms))
                excess_bytes -= size
            else:
                left_ms.append(date_ms)
        self._dates_ms, self._own_ms = tuple(left_ms), self._own_ms.intersection(left_ms)
        if coming_bytes and excess_bytes > 0:
            raise OSError("the disk leaves no room for the last day's frames")

    def cut(self, report: Clip, make_room: Callable[[Clip, int], Path | None]) -> Path | None:
        """Gives the clip's folder, if any frames are held. Where nothing stirred, the clip has a gap."""
        self.close()
        pieces = self._pieces_around(report.ts.timestamp())
        if not pieces:
            return None
        zero_unix_s, first = pieces[0]
        clip = report.model_copy(update={"alarm_s": round(report.ts.timestamp() - zero_unix_s, 3)})
        path = make_room(clip, sum(size_of(piece.recording.folder) for piece in pieces))
        if path is None:
            return None
        alike: dict[str, Any] = {
            "simulated": first.simulated,
            "placement": first.placement,
            "board_id": first.board_id,
        }
        with RecordingWriter(path, first.profile, packed=True, started_unix_s=zero_unix_s, **alike) as out:
            write_atomically(path / START_FILE, (first.folder / START_FILE).read_bytes())
            write_clip(path, clip)
            for from_unix_s, recording in pieces:
                gap_s = from_unix_s - zero_unix_s - out.duration_s
                from_s = out.duration_s + gap_s * (gap_s > SEAM_S)
                assert isinstance(recording.counts, PackedFrames)
                for index, t_s in enumerate(recording.times_s.tolist()):
                    out.write_record(recording.counts.record(index), from_s + t_s)
        return path

    def _begin(
        self, stretch: Stretch, from_unix_s: float, opener: Callable[..., RecordingWriter]
    ) -> RecordingWriter:
        make_folder(self._folder)
        self.prune(PIECE_BYTES)
        date_ms = round(1000 * from_unix_s)
        self._open = opener(self._path(date_ms), packed=True, started_unix_s=from_unix_s)
        self._dates_ms, self._own_ms = (*self._dates_ms, date_ms), {*self._own_ms, date_ms}
        write_atomically(self._open.folder / START_FILE, stretch.start_json.encode())
        return self._open

    def _pieces_around(self, at_unix_s: float) -> list[_Piece]:
        """Of those with the same radar settings as the nearest."""
        pieces = []
        for date_ms in self._around(at_unix_s):
            with suppress(InputError):  # a power cut can leave one without frames
                pieces.append(_Piece(date_ms / 1000, open_recording(self._path(date_ms))))
        nearest = min(pieces, key=lambda piece: abs(piece.from_unix_s - at_unix_s), default=None)
        return [piece for piece in pieces if nearest and piece.recording.profile == nearest.recording.profile]

    def _around(self, at_unix_s: float) -> list[int]:
        from_s, until_s = at_unix_s - BEFORE_REPORT_S - PIECE_S, at_unix_s + AFTER_REPORT_S
        return sorted(date_ms for date_ms in self._dates_ms if from_s <= date_ms / 1000 <= until_s)

    def _by_age(self, date_ms: int) -> tuple[bool, int]:
        return date_ms in self._own_ms, date_ms

    def _path(self, date_ms: int) -> Path:
        return self._folder / str(date_ms)
