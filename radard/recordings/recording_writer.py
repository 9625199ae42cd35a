"""Streams frames into a recording that is readable at every moment."""

from __future__ import annotations

import io
import json
import math
import os
import shutil
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Iterable

import numpy as np

from radard.common.atomic import write_atomically
from radard.common.errors import InputError
from radard.recordings import packed_frames
from radard.recordings.device_config import device_config_of
from radard.recordings.label_file import LABEL_FILE, cut_at, labels_as_csv
from radard.recordings.labels import Segment
from radard.recordings.recording import FRAMES_FILE, TIMESTAMP_FILES
from radard.recordings.sidecar import SIDECAR_FILE, Sidecar
from radard.sensor.placement import Placement
from radard.sensor.profile import ADC_MAX_COUNTS, RadarProfile
from radard.sensor.source import Frame

SENSOR_FOLDER = "RadarIfxAvian_00"
RESERVE_BYTES = 50_000_000  # the daemon may share the disk, and must be able to store alarms
_NPY_HEADER_BYTES = 128


def refuse_to_overwrite(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists, and is never overwritten: name a new folder")


def free_bytes(folder: Path) -> int:
    """On the disk that `folder` is on, or will be."""
    folder = folder.absolute()
    return shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free


def require_room_for(folder: Path, profile: RadarProfile, duration_s: float) -> int:
    """The bytes that so long a recording takes."""
    needed = math.ceil(2 * math.prod(profile.frame_shape) * duration_s / profile.frame_period_s)
    free = free_bytes(folder)
    if needed + RESERVE_BYTES > free:
        raise InputError(
            f"{folder}: needs {needed / 1e6:.0f} MB and {RESERVE_BYTES / 1e6:.0f} MB to spare, "
            f"but {free / 1e6:.0f} MB are free: record less, or name a folder on another disk"
        )
    return needed


class RecordingWriter:
    """The header counts a frame last of all, so a kill or a full disk loses that frame only."""

    def __init__(
        self,
        folder: Path,
        profile: RadarProfile,
        *,
        person: str | None = None,
        simulated: bool = False,
        placement: Placement | None = None,
        board_id: str | None = None,
        started_unix_s: float | None = None,
        packed: bool = False,
    ) -> None:
        refuse_to_overwrite(folder)
        self.folder, self.profile = folder, profile
        self.frames = 0
        self._is_packed = packed
        if simulated:
            placement = placement or Placement()  # none would mean 0.1.0's simulated board
        self._sidecar = Sidecar(person=person, simulated=simulated, mounting=placement, finished=False)
        self._segments: list[Segment] = []
        self._started_s = time.time() if started_unix_s is None else started_unix_s
        self._slot = -1  # of the latest frame, in frame periods
        self._source_t_s = 0.0
        sensor = folder / SENSOR_FOLDER
        for private in (*reversed(sensor.parents), sensor):
            if not private.exists():
                private.mkdir(0o700)
                _give_to_sudo_user(private)
        self._describe(sensor, board_id)
        with ExitStack() as files:
            self._file = files.enter_context(
                create_private_file(sensor / (packed_frames.PACKED_FILE if packed else FRAMES_FILE))
            )
            self._timestamps = files.enter_context(create_private_file(sensor / TIMESTAMP_FILES[0]))
            _write_all(
                self._file, packed_frames.header(profile.frame_shape) if packed else self._npy_header(0)
            )
            self._files = files.pop_all()

    @property
    def duration_s(self) -> float:
        """On the clock that the recording will be read with, which labels must use."""
        return (self._slot + 1) * self.profile.frame_period_s

    def write(self, frame: Frame) -> None:
        if frame.counts.shape != self.profile.frame_shape:
            raise ValueError(f"a frame of {frame.counts.shape} in a recording of {self.profile.frame_shape}")
        counts = frame.counts
        record = packed_frames.pack(counts) if self._is_packed else counts.astype("<u2", copy=False).tobytes()
        self.write_record(record, frame.t_s, frame.after_gap)

    def write_if_whole(self, frame: Frame) -> None:
        """The pipeline takes garbage for a gap too, and no reader would open it."""
        if frame.counts.shape == self.profile.frame_shape and frame.counts.max() <= ADC_MAX_COUNTS:
            self.write(frame)

    def write_record(self, record: bytes, t_s: float, after_gap: bool = False) -> None:
        """Takes a frame as it is stored, so that a copy loses nothing more."""
        periods = round((t_s - self._source_t_s) / self.profile.frame_period_s)
        slot = self._slot + max(periods, 2 if after_gap else 1) if self.frames else 0
        _write_all(self._file, record)
        _write_all(self._timestamps, b"%.6f\n" % (self._started_s + slot * self.profile.frame_period_s))
        if not self._is_packed:
            os.pwrite(self._file.fileno(), self._npy_header(self.frames + 1), 0)
        self.frames, self._slot, self._source_t_s = self.frames + 1, slot, t_s

    def add_labels(self, segments: Iterable[Segment]) -> None:
        """They may run ahead of the frames: until `close`, readers cut them at the last frame."""
        self._segments += segments
        _replace(self.folder / LABEL_FILE, labels_as_csv(self._segments))

    def close(self) -> None:
        with self._files, suppress(OSError):  # on a full disk it stays marked unfinished, and readable
            if not self._file.closed:
                os.fsync(self._file.fileno())
                os.fsync(self._timestamps.fileno())
                if self._segments:
                    _replace(self.folder / LABEL_FILE, labels_as_csv(cut_at(self._segments, self.duration_s)))
                self._write_sidecar(self._sidecar.model_copy(update={"finished": True}))

    def __enter__(self) -> RecordingWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _describe(self, sensor: Path, board_id: str | None) -> None:
        """Infineon's tools also store the user's and the host's names, which are nobody's business."""
        captured = datetime.fromtimestamp(self._started_s).astimezone().strftime("%Y-%m-%dT%H:%M:%S%z")
        board = {"adc_resolution": 12, "description": "BGT60TR13C FMCW Radar Sensor", "uuid": board_id}
        _write_json(self.folder / "meta.json", {"date_captured": captured})
        _write_json(sensor / "meta.json", {key: value for key, value in board.items() if value})
        _write_json(sensor / "config.json", device_config_of(self.profile))
        _replace(sensor / "format.version", "1.0.0\n")
        self._write_sidecar(self._sidecar)

    def _write_sidecar(self, sidecar: Sidecar) -> None:
        _write_json(self.folder / SIDECAR_FILE, sidecar.model_dump(mode="json"))

    def _npy_header(self, frames: int) -> bytes:
        """NumPy pads it to a multiple of 64 bytes, so its length does not change as the count grows."""
        header = io.BytesIO()
        fields = {"descr": "<u2", "fortran_order": False, "shape": (frames, *self.profile.frame_shape)}
        np.lib.format.write_array_header_1_0(header, fields)
        assert header.tell() == _NPY_HEADER_BYTES
        return header.getvalue()


def _give_to_sudo_user(target: Path | int) -> None:
    """sudo is how most people reach the service's sensor, and the recording is still theirs."""
    if os.geteuid() == 0 and "SUDO_UID" in os.environ:
        with suppress(OSError):  # a FAT memory stick has no owners
            os.chown(target, int(os.environ["SUDO_UID"]), int(os.environ.get("SUDO_GID", -1)))


def create_private_file(path: Path) -> io.FileIO:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    _give_to_sudo_user(descriptor)
    return io.FileIO(descriptor, "w")


def _write_all(file: io.FileIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]


def _replace(path: Path, text: str) -> None:
    write_atomically(path, text.encode())


def _write_json(path: Path, content: dict[str, Any]) -> None:
    _replace(path, json.dumps(content, indent=4, sort_keys=True) + "\n")
