"""Recordings in Infineon's format, as the Radar Fusion GUI, ifxdaq and radard write them."""

from __future__ import annotations

import math
import re
import tokenize
from functools import cached_property
from pathlib import Path
from typing import Iterator

import numpy as np

from radard.errors import InputError
from radard.labels import Segment
from radard.radar.device_config import read_device_config
from radard.radar.json_file import read_json_object
from radard.radar.label_file import LABEL_FILE, cut_at, read_labels
from radard.radar.profile import ADC_MAX_COUNTS, RadarProfile
from radard.radar.sidecar import SIDECAR_FILE, read_sidecar
from radard.radar.source import Frame
from radard.radar.timestamps import lost_before_each, read_timestamps

FRAMES_FILE = "radar.npy"
TIMESTAMP_FILES = ("radar_timestamp.csv", "time.csv")
_SENSOR_FOLDER = re.compile(r"Radar\w*_\d+")
_LABELS_MAY_OVERRUN_S = 2.0


class Recording:
    """Memory-mapped. Times count frame periods from the first frame, lost frames included."""

    def __init__(self, sensor_folder: Path) -> None:
        self.sensor_folder = sensor_folder
        whole = sensor_folder.resolve()
        self.folder = whole.parent if _SENSOR_FOLDER.fullmatch(whole.name) else whole
        sidecar = read_sidecar(self.folder / SIDECAR_FILE)
        self.person, self.simulated, self.placement = sidecar.person, sidecar.simulated, sidecar.mounting
        self.finished = sidecar.finished
        _refuse_newer_format(sensor_folder / "format.version")
        self.profile = read_device_config(sensor_folder / "config.json")
        self.counts = _map_frames(sensor_folder / FRAMES_FILE, self.profile, self.finished)
        self.lost_before = self._lost_frames()
        self.times_s = self.profile.frame_period_s * (np.arange(len(self)) + np.cumsum(self.lost_before))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1]) + self.profile.frame_period_s

    def frames(self) -> Iterator[Frame]:
        for index, t_s in enumerate(self.times_s):
            counts = np.array(self.counts[index], order="C")
            if counts.min() < 0 or counts.max() > ADC_MAX_COUNTS:
                raise InputError(
                    f"{self.sensor_folder / FRAMES_FILE}: "
                    f"frame {index} holds {counts.min()} to {counts.max()}, "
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
        path = next(filter(Path.exists, (self.folder / LABEL_FILE, self.sensor_folder / LABEL_FILE)), None)
        segments, end_s = read_labels(path) if path else (), self.duration_s
        if self.finished and segments and segments[-1].end_s > end_s + _LABELS_MAY_OVERRUN_S:
            raise InputError(
                f"{path}: {segments[-1].label} ends at {segments[-1].end_s:g} s, "
                f"but the recording ends at {end_s:g} s: times are seconds from its first frame"
            )
        return cut_at(segments, end_s)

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
        if path.name != FRAMES_FILE:
            raise InputError(f"{path}: is not a recording: name a recording's folder, or its {FRAMES_FILE}")
        return Recording(path.parent)
    found = find_recordings(path)
    if len(found) > 1:
        raise InputError(f"{path}: holds {len(found)} recordings: name one, such as {found[0]}")
    return Recording(found[0])


def find_recordings(folder: Path) -> list[Path]:
    """The sensor folder of the recording that `folder` is, or of each one directly inside it."""
    next(folder.iterdir(), None)  # raises where glob would hide a folder that is closed to us
    if (folder / FRAMES_FILE).exists():
        return [folder]
    found = [*folder.glob(f"*/{FRAMES_FILE}"), *folder.glob(f"*/*/{FRAMES_FILE}")]
    if not found:
        raise InputError(f"{folder}: is not a recording: it has no RadarIfxAvian_00/{FRAMES_FILE}")
    return sorted(path.parent for path in found)


def _refuse_newer_format(path: Path) -> None:
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            major = re.match(r"\s*(\d+)\.", file.read(20))
        if major and int(major[1]) > 1:
            raise InputError(f"{path}: the format is version {major[1]}, and radard reads version 1")


def _map_frames(path: Path, profile: RadarProfile, finished: bool) -> np.ndarray:
    """(frames, rx, chirps, samples)."""
    shape, fortran_order, dtype, offset = _read_npy_header(path)
    if dtype.kind not in "iu" or dtype.itemsize < 2:
        raise InputError(f"{path}: holds {dtype.name}, but a recording holds raw ADC counts as uint16")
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
