"""radar.packed: frames in under a fifth of their size, for the price of a little more noise.

Most bits of a frame are the receiver's noise. Each frame's cosine transform is therefore rounded to steps
about as large as its own noise, and what is left is deflated.
"""

from __future__ import annotations

import math
import struct
import zlib
from pathlib import Path
from typing import Sequence

import numpy as np
import scipy.fft

from radard.common.errors import InputError
from radard.sensor.profile import ADC_MAX_COUNTS

PACKED_FILE = "radar.packed"
VERSION = 1
_MAGIC, _HEADER, _LENGTH = b"RDPK", struct.Struct("<4s4H"), struct.Struct("<I")
STEP_OVER_NOISE = 1.0  # rounding adds a twelfth of its square to the noise's power
EXACT_STEP_COUNTS = 0.2  # so fine that every count comes back
BAND_CELLS = 16  # along the samples: noise differs with range, so each band has its own step
PLANNED_SHARE = 1 / 5  # of the raw size
_MID_COUNTS, _ESCAPE = 2048, -128


def header(shape: tuple[int, int, int]) -> bytes:
    return _HEADER.pack(_MAGIC, VERSION, *shape)


def pack(counts: np.ndarray) -> bytes:
    """One frame's record. A clipped frame, or one with missing samples, is kept exactly."""
    cells = scipy.fft.dctn(counts.astype(np.float32) - _MID_COUNTS, axes=(1, 2), norm="ortho")
    is_whole = counts.min() > 0 and counts.max() < ADC_MAX_COUNTS
    steps = np.maximum(is_whole * STEP_OVER_NOISE * _noise_counts(cells), EXACT_STEP_COUNTS).astype("<f2")
    levels = np.rint(cells / _spread(steps, counts.shape)).transpose(1, 0, 2)  # like speeds, side by side
    is_large = np.abs(levels) >= -_ESCAPE
    small = np.where(is_large, _ESCAPE, levels).astype(np.int8)
    deflate = zlib.compressobj(memLevel=5, strategy=zlib.Z_HUFFMAN_ONLY)
    body = deflate.compress(small.tobytes() + steps.tobytes() + levels[is_large].astype("<i4").tobytes())
    body += deflate.flush()
    return _LENGTH.pack(len(body)) + body


def _noise_counts(cells: np.ndarray) -> np.ndarray:
    """(rx, bands), from speeds too fast for a body."""
    power = np.square(cells[:, cells.shape[1] // 2 :]).mean(axis=1)
    starts = np.arange(0, power.shape[1], BAND_CELLS)
    widths = np.diff(starts, append=power.shape[1])
    return np.exp(np.add.reduceat(np.log(power + 1e-6), starts, axis=1) / widths / 2)


def _spread(steps: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    return steps.astype(np.float32).repeat(BAND_CELLS, axis=1)[:, None, : shape[2]]


class PackedFrames:
    """Indexed like an array of (frames, rx, chirps, samples). A last record that is cut short is left out."""

    def __init__(self, path: Path, shape: tuple[int, int, int], finished: bool) -> None:
        self._path, self._shape = path, shape
        size_bytes = path.stat().st_size
        if size_bytes < _HEADER.size + _LENGTH.size:
            raise InputError(f"{path}: is empty: it holds no frames")
        self._bytes = np.memmap(path, np.uint8, "r").data
        magic, version, *stored_shape = _HEADER.unpack_from(self._bytes)
        if magic == _MAGIC and version > VERSION:
            raise InputError(
                f"{path}: has version {version}, and this radard reads {VERSION}: upgrade radard"
            )
        if (magic, tuple(stored_shape)) != (_MAGIC, shape):
            raise InputError(f"{path}: does not hold the frames that config.json describes: copy it again")
        self._starts = [_HEADER.size]
        while (start := self._starts[-1]) + _LENGTH.size <= size_bytes:
            (length,) = _LENGTH.unpack_from(self._bytes, start)
            if not length or start + _LENGTH.size + length > size_bytes:  # a power cut can leave zeros
                break
            self._starts.append(start + _LENGTH.size + length)
        if not len(self) or (finished and self._starts[-1] != size_bytes):
            raise InputError(f"{path}: is truncated, after {len(self)} frames: copy it again")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int | list[int]) -> np.ndarray:
        if isinstance(index, list):
            return np.array([self[each] for each in index])
        try:
            return self._unpack(self.record(index)[_LENGTH.size :])
        except (zlib.error, ValueError):
            raise InputError(f"{self._path}: frame {index} is damaged: copy it again") from None

    def record(self, index: int) -> bytes:
        index = range(len(self))[index]
        return bytes(self._bytes[self._starts[index] : self._starts[index + 1]])

    def _unpack(self, body: bytes) -> np.ndarray:
        (antennas, chirps, samples), size = self._shape, math.prod(self._shape)
        step_count, inflate = antennas * math.ceil(samples / BAND_CELLS), zlib.decompressobj()
        plain = inflate.decompress(body, 5 * size + 2 * step_count + 1)
        if not inflate.eof:
            raise ValueError("it does not end")
        levels = np.frombuffer(plain, np.int8, size).astype(np.float32)
        steps = np.frombuffer(plain, "<f2", step_count, size).reshape(antennas, -1)
        levels[levels == _ESCAPE] = np.frombuffer(plain[size + 2 * step_count :], "<i4")
        cells = levels.reshape(chirps, antennas, samples).transpose(1, 0, 2) * _spread(steps, self._shape)
        counts = scipy.fft.idctn(cells, axes=(1, 2), norm="ortho") + _MID_COUNTS
        return np.rint(counts).clip(0, ADC_MAX_COUNTS).astype(np.uint16)
