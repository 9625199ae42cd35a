"""Recordings in Infineon's format, as the Radar Fusion GUI, ifxdaq and radard write them."""

from __future__ import annotations

import math
import os
import re
import tokenize
from functools import cached_property
from pathlib import Path
from typing import Iterator

import numpy as np

from radard.common.errors import InputError
from radard.recordings.device_config import read_device_config
from radard.recordings.json_file import read_json_object
from radard.recordings.label_file import LABEL_FILE, cut_at, read_labels
from radard.recordings.labels import Segment
from radard.recordings.packed_frames import PACKED_FILE, PackedFrames
from radard.recordings.sample_scale import scale_of
from radard.recordings.sidecar import SIDECAR_FILE, read_sidecar
from radard.recordings.timestamps import lost_before_each, read_timestamps
from radard.sensor.profile import ADC_MAX_COUNTS, RadarProfile
from radard.sensor.source import Frame

FRAMES_FILE = "radar.npy"
_FRAMES_FILES = (FRAMES_FILE, PACKED_FILE)
TIMESTAMP_FILES = ("radar_timestamp.csv", "time.csv")
_SENSOR_FOLDER = re.compile(r"Radar\w*_\d+")
_LABELS_MAY_OVERRUN_S = 2.0


class Recording:
    """Memory-mapped. Times count frame periods from the first frame, lost frames included."""

    def __init__(self, sensor_folder: Path) -> None:
        self.sensor_folder = sensor_folder
        self._folders = _folders_around(sensor_folder)
        self.folder = self._folders[0]
        sidecar = read_sidecar(self._find(SIDECAR_FILE))
        self.person, self.simulated, self.placement = sidecar.person, sidecar.simulated, sidecar.mounting
        self.finished = sidecar.finished
        _refuse_newer_format(sensor_folder / "format.version")
        self.profile = read_device_config(sensor_folder / "config.json")
        self.counts = _open_frames(sensor_folder, self.profile, self.finished)
        self._scale = scale_of(self.counts[0], sensor_folder / FRAMES_FILE)
        self.lost_before = self._lost_frames()
        self.times_s = self.profile.frame_period_s * (np.arange(len(self)) + np.cumsum(self.lost_before))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1]) + self.profile.frame_period_s

    def frames(self) -> Iterator[Frame]:
        for index, t_s in enumerate(self.times_s):
            counts = self._scale.to_counts(self.counts[index])
            if not 0 <= counts.min() <= counts.max() <= ADC_MAX_COUNTS:
                raise InputError(
                    f"{self.sensor_folder / FRAMES_FILE}: "
                    f"frame {index} holds {counts.min():g} to {counts.max():g}, "
                    f"but the sensor's counts are 0 to {ADC_MAX_COUNTS}"
                )
            yield Frame(float(t_s), counts.astype(np.uint16, copy=False), bool(self.lost_before[index]))

    @cached_property
    def board_id(self) -> str | None:
        path = self.sensor_folder / "meta.json"
        try:
            uuid = read_json_object(path).get("uuid")
        except InputError:
            return None  # the frames are as good without it
        return uuid if isinstance(uuid, str) and uuid.strip("0-") else None

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """From labels.csv, and empty without one."""
        path = self._find(LABEL_FILE)
        segments, end_s = read_labels(path) if path else (), self.duration_s
        if self.finished and segments and segments[-1].end_s > end_s + _LABELS_MAY_OVERRUN_S:
            raise InputError(
                f"{path}: {segments[-1].label} ends at {segments[-1].end_s:g} s, "
                f"but the recording ends at {end_s:g} s: times are seconds from its first frame"
            )
        return cut_at(segments, end_s)

    def _find(self, name: str) -> Path | None:
        """A broken link is found, so that reading it fails aloud."""
        return next(filter(os.path.lexists, (folder / name for folder in self._folders)), None)

    def _lost_frames(self) -> np.ndarray:
        path = next(filter(Path.exists, (self.sensor_folder / name for name in TIMESTAMP_FILES)), None)
        if path is None:
            return np.zeros(len(self), dtype=np.int64)
        times_s = read_timestamps(path, len(self), self.profile.frame_period_s)
        untimed = len(self) - len(times_s)
        if untimed > 1 and self.finished:
            raise InputError(
                f"{path}: has {len(times_s)} times for {len(self)} frames: copy it again, or delete it"
            )
        return np.pad(lost_before_each(times_s, self.profile.frame_period_s), (0, untimed))


class RecordingSource:
    """A recording as a Source, read as fast as it is asked."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.profile = recording.profile
        self.board_id = recording.board_id
        self._frames = recording.frames()

    def read(self) -> Frame | None:
        return next(self._frames, None)

    def close(self) -> None:
        self._frames = iter(())


def open_recording(path: str | Path) -> Recording:
    """`path` is the recording's folder, its sensor subfolder or its radar.npy."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such recording")
    if not path.is_dir():
        if path.name not in _FRAMES_FILES:
            raise InputError(f"{path}: is not a recording: name a recording's folder, or its {FRAMES_FILE}")
        return Recording(path.parent)
    found = find_recordings(path)
    if len(found) > 1:
        raise InputError(f"{path}: holds {len(found)} recordings: name one, such as {found[0]}")
    return Recording(found[0])


def find_recordings(folder: Path) -> list[Path]:
    """The sensor folder of the recording that `folder` is, or of each one directly inside it."""
    next(folder.iterdir(), None)  # raises where glob would hide a folder that is closed to us
    if any((folder / name).exists() for name in _FRAMES_FILES):
        return [folder]
    found = [
        path for name in _FRAMES_FILES for above in ("*", "*/*") for path in folder.glob(f"{above}/{name}")
    ]
    if not found:
        raise InputError(f"{folder}: is not a recording: it has no RadarIfxAvian_00/{FRAMES_FILE}")
    return sorted({path.parent for path in found})


def _folders_around(sensor_folder: Path) -> list[Path]:
    """Where a recording's other files may lie. Those beside a link come before those beside its target."""
    target = sensor_folder.resolve()
    named = [path for path in (sensor_folder, target) if _SENSOR_FOLDER.fullmatch(path.name)]
    return [*(path.parent.resolve() for path in named), target]


def _refuse_newer_format(path: Path) -> None:
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            major = re.match(r"\s*(\d+)\.", file.read(20))
        if major and int(major[1]) > 1:
            raise InputError(f"{path}: the format is version {major[1]}, and radard reads version 1")


def _open_frames(folder: Path, profile: RadarProfile, finished: bool) -> np.ndarray | PackedFrames:
    if (folder / PACKED_FILE).exists() and not (folder / FRAMES_FILE).exists():
        return PackedFrames(folder / PACKED_FILE, profile.frame_shape, finished)
    return _map_frames(folder / FRAMES_FILE, profile, finished)


def _map_frames(path: Path, profile: RadarProfile, finished: bool) -> np.ndarray:
    """(frames, rx, chirps, samples), as stored."""
    shape, fortran_order, dtype, offset = _read_npy_header(path)
    if dtype.itemsize < {"i": 2, "u": 2, "f": 4}.get(dtype.kind, math.inf):
        raise InputError(
            f"{path}: holds {dtype.name}, but a recording holds uint16 counts or the SDK's floats"
        )
    if len(shape) == 5 and shape[1] == 1:  # the SDK gives each frame in a list
        shape = (shape[0], *shape[2:])
    if shape[1:] != profile.frame_shape:
        expected = ", ".join(map(str, profile.frame_shape))
        raise InputError(
            f"{path}: has shape {shape}, but config.json describes (frames, {expected}) "
            "for antennas, chirps and samples: they are not of the same recording"
        )
    present = (path.stat().st_size - offset) // (math.prod(profile.frame_shape) * dtype.itemsize)
    if present < shape[0] and finished:
        raise InputError(f"{path}: is truncated, with {present} of its {shape[0]} frames: copy it again")
    frames = min(present, shape[0])
    if frames <= 0:
        raise InputError(f"{path}: is empty: it holds no frames")
    return np.memmap(path, dtype, "r", offset, (frames, *shape[1:]), "F" if fortran_order else "C")


def _read_npy_header(path: Path) -> tuple[tuple[int, ...], bool, np.dtype, int]:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: is empty: it holds no frames")
    npy = np.lib.format
    with path.open("rb") as file:
        try:
            read_header = (
                npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            )
            return (*read_header(file), file.tell())
        except (ValueError, SyntaxError, TypeError, tokenize.TokenError):
            raise InputError(f"{path}: is truncated, or is not a NumPy array: copy it again") from None
