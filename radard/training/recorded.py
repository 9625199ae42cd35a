"""Sequences from labelled recordings, real or simulated."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Sequence

import numpy as np

from radard.common.errors import InputError
from radard.common.progress import note, with_progress
from radard.dsp.front_end import FrontEnd
from radard.evaluation.sequences import TrainingSequence, labels_at
from radard.recordings.label_file import LABEL_FILE
from radard.recordings.labels import LABELS, MAX_LABELS
from radard.recordings.recording import Recording, find_recordings, open_recording
from radard.sensor.placement import Placement
from radard.training.cache import digest, digest_of_code, load_arrays, save_arrays, write_maps

UNNAMED = "unnamed"


def labelled_recordings(paths: Sequence[Path]) -> list[Recording]:
    """Each path is a recording or a folder of them. One that is named twice, or copied, counts once."""
    found: dict[str, Recording] = {}
    for path in paths:
        for recording in map(open_recording, find_recordings(path) if path.is_dir() else [path]):
            if not recording.segments:
                raise InputError(f"{recording.folder}: has no labels: its {LABEL_FILE} is missing or empty")
            found.setdefault(fingerprint(recording), recording)
    return list(found.values())


def fingerprint(recording: Recording) -> str:
    """The same for a renamed or copied recording. Noise makes three frames as good as all."""
    frames = recording.counts[[0, len(recording) // 2, -1]]
    return hashlib.sha256(frames.tobytes() + str(len(recording)).encode()).hexdigest()[:16]


def labels_of(recordings: Sequence[Recording], known: Sequence[str] = LABELS) -> tuple[str, ...]:
    """The known ones, and then the recordings' own."""
    labels = (*known, *sorted({each.label for one in recordings for each in one.segments}.difference(known)))
    if len(labels) > MAX_LABELS:
        raise InputError(f"there are {len(labels)} labels, with radard's own, and the limit is {MAX_LABELS}")
    return labels


def recorded_sequences(
    recordings: Sequence[Recording], map_period_s: float, cache: Path, known: Sequence[str] = LABELS
) -> list[TrainingSequence]:
    sequences, names = [], labels_of(recordings, known)
    for recording in with_progress(recordings, "Reading recordings"):
        sequences += _sequences_of(recording, recording.placement or Placement(), map_period_s, cache, names)
    if any(sequence.person == UNNAMED for sequence in sequences):
        note(f'Recordings that name no "person" in their radard.json count as one person, {UNNAMED}.')
    return sequences


def _sequences_of(
    recording: Recording, placement: Placement, map_period_s: float, cache: Path, names: tuple[str, ...]
) -> list[TrainingSequence]:
    source = fingerprint(recording)
    gaps = np.flatnonzero(recording.lost_before).tolist()
    name = digest(source, recording.profile, gaps, placement, map_period_s, digest_of_code("dsp"))
    maps_path, index_path = cache / f"{name}.maps", cache / f"{name}.npz"
    if not (maps_path.exists() and index_path.exists()):
        front_end = FrontEnd(recording.profile, placement, map_period_s)
        save_arrays(index_path, write_maps(maps_path, recording.frames(), front_end))
    index = load_arrays(index_path)
    times_s = index["times_s"]
    whole = TrainingSequence(
        source,
        recording.person or UNNAMED,
        maps_path,
        times_s,
        labels_at(times_s - map_period_s / 2, recording.segments, names),
        performers=np.full(len(times_s), ""),
        in_view=np.ones(len(times_s), bool),
        names=names,
    )
    return whole.cut_before(np.flatnonzero(index["after_gap"]))
