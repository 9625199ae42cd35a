"""A bundle is a folder: a manifest, the graphs, and their reference outputs."""

from __future__ import annotations

import hashlib
import io
import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np
from pydantic import ValidationError

from radard.common.errors import InputError
from radard.dsp.grid import CHANNELS, MAP_SHAPE
from radard.model.graph import BackendError, Graph
from radard.model.lesson import Lesson, LessonNetwork, Opinion, TaughtFor
from radard.model.manifest import (
    BACKBONE,
    FORMAT_VERSION,
    GRID,
    HEAD,
    LESSON,
    LESSON_FILES,
    LESSON_REFERENCE,
    MANIFEST,
    MEMORY,
    REFERENCE,
    ROOM_STATE,
    ROOM_STATE_FILES,
    ROOM_STATE_REFERENCE,
    ROOM_STATE_WEIGHTS,
    SHIPPED,
    TAUGHT_FOR,
    WEIGHTS,
    Manifest,
    NewerBundleError,
    parse_manifest,
    read_manifest,
)
from radard.model.memory import STATES
from radard.model.onnx_runtime import OnnxRunner
from radard.model.room_state import OUTPUT_SIZE, PROFILE_SIZE, SETTING_SIZE, RoomStateNetwork

REFERENCE_CASES = 8
MAX_FILE_BYTES = 2 << 30  # protobuf's own limit, which the study's widest heads approach
MAX_REFERENCE_BYTES = 256 << 20


@dataclass(frozen=True)
class Bundle:
    """The graphs are held in memory, so that what was checked is what runs."""

    folder: Path
    manifest: Manifest
    backbone: Graph
    head: Graph
    memory: Graph | None
    room_state: Graph | None
    lesson: Lesson | None

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def feature_count(self) -> int:
        return self.backbone.reference_outputs.shape[1]

    @property
    def weights_path(self) -> Path | None:
        """The weights that training can go on from, where the bundle has them."""
        return self.folder / WEIGHTS if WEIGHTS in self.manifest.checksums else None

    def verified(self) -> Bundle:
        """Raises InputError unless every graph reproduces its reference outputs on the CPU."""
        lesson = self.lesson.graph if self.lesson else None
        for graph in filter(None, (self.backbone, self.head, self.memory, self.room_state, lesson)):
            self.verified_on_cpu(graph)
        return self

    def verified_on_cpu(self, graph: Graph) -> OnnxRunner:
        try:
            runner = OnnxRunner(graph.onnx)
            graph.verify(runner)
        except BackendError as error:
            raise InputError(f"the model bundle {self.folder} does not work: {error}") from error
        return runner


def load_bundle(path: str | Path | None = None) -> Bundle:
    """Reads a bundle, by default the shipped one. A damaged or mismatched one raises InputError."""
    folder = SHIPPED if path is None else Path(path)
    if folder.name == MANIFEST:
        folder = folder.parent
    manifest = read_manifest(folder)
    files = {name: _read_checked(folder / name, checksum) for name, checksum in manifest.checksums.items()}
    maps, features, windows, probabilities, *recalled = _parse_reference(files[REFERENCE], manifest, folder)
    return Bundle(
        folder,
        manifest,
        Graph("backbone", files[BACKBONE], maps, features),
        Graph("head", files[HEAD], windows, probabilities),
        Graph("memory", files[MEMORY], *recalled) if recalled else None,
        _room_state_graph(files, folder) if ROOM_STATE in files else None,
        _lesson(files, folder) if LESSON in files else None,
    )


def write_bundle(
    folder: str | Path,
    backbone_onnx: bytes,
    head_onnx: bytes,
    *,
    labels: Sequence[str],
    map_period_s: float,
    window_maps: int,
    stride_maps: int,
    trained_on: dict[str, Any],
    reference_maps: np.ndarray,
    weights: bytes | None = None,
    memory_onnx: bytes | None = None,
    memory_windows: int | None = None,
) -> Bundle:
    """`reference_maps` is (maps, *MAP_SHAPE): a varied run of consecutive maps. `weights` is an .npz."""
    folder = Path(folder)
    _refuse_to_overwrite_newer(folder)
    reference = _make_reference(backbone_onnx, head_onnx, memory_onnx, reference_maps, window_maps)
    files = {BACKBONE: backbone_onnx, HEAD: head_onnx, REFERENCE: reference}
    files.update({name: content for name, content in ((MEMORY, memory_onnx), (WEIGHTS, weights)) if content})
    fields = {
        "format_version": 1,
        "labels": labels,
        "grid": GRID,
        "channels": CHANNELS,
        "map_period_s": map_period_s,
        "window_maps": window_maps,
        "stride_maps": stride_maps,
        "memory_windows": memory_windows,
        "trained_on": trained_on,
        "checksums": {name: _sha256(content) for name, content in files.items()},
    }
    manifest = parse_manifest(fields, folder / MANIFEST)
    _parse_reference(reference, manifest, folder)
    return _write(folder, manifest, files)


def add_room_state(
    bundle: Bundle, onnx: bytes, weights: bytes, rows: np.ndarray, trained_on: dict[str, Any]
) -> Bundle:
    """In place. `rows` are inputs of the graph, and become its reference."""
    files = {ROOM_STATE: onnx, ROOM_STATE_REFERENCE: _rows_reference(onnx, rows), ROOM_STATE_WEIGHTS: weights}
    return _write_changed(bundle, bundle.folder, files, {"room_state": trained_on})


def write_with_lesson(
    folder: Path,
    base: Bundle,
    onnx: bytes,
    rows: np.ndarray,
    taught_for: TaughtFor,
    taught_by: dict[str, Any],
) -> Bundle:
    """`base`, with this lesson in place of any other. `rows` become its reference.

    The shipped room-state network is left out, so that the room gets its successors too.
    """
    _refuse_to_overwrite_newer(folder)
    files = (onnx, _rows_reference(onnx, rows), taught_for.model_dump_json().encode())
    added = dict(zip(LESSON_FILES, files))
    return _write_changed(base, folder, added, {"lesson": taught_by}, _shipped_room_state_files(base))


def keep_alarms_of(base: Bundle, bundle: Bundle) -> Bundle:
    """In place: it gets any lesson of `base`, and any room-state network that is not the shipped one."""
    names = {*ROOM_STATE_FILES, *LESSON_FILES} - {*_shipped_room_state_files(base)}
    checksums, trained_on = base.manifest.checksums, base.manifest.trained_on
    files = {name: _read_checked(base.folder / name, checksums[name]) for name in checksums if name in names}
    told: dict[str, Any] = {key: trained_on[key] for key in ("room_state", "lesson") if key in trained_on}
    return _write_changed(bundle, bundle.folder, files, told) if files else bundle


def _shipped_room_state_files(bundle: Bundle) -> Sequence[str]:
    is_shipped = bundle.manifest.checksums.get(ROOM_STATE) == read_manifest(SHIPPED).checksums.get(ROOM_STATE)
    return ROOM_STATE_FILES if is_shipped else ()


def open_lesson(bundle: Bundle) -> LessonNetwork | None:
    return (
        LessonNetwork(bundle.lesson, bundle.verified_on_cpu(bundle.lesson.graph)) if bundle.lesson else None
    )


def room_state_owner(bundle: Bundle) -> Bundle:
    return bundle if bundle.room_state else load_bundle()


def open_room_state(bundle: Bundle) -> RoomStateNetwork:
    """The bundle's own network, or else the shipped one. It is too small to gain from a GPU."""
    owner = room_state_owner(bundle)
    if owner.room_state is None:
        raise InputError(f"the shipped bundle {SHIPPED} has no room-state network: install radard again")
    return RoomStateNetwork(owner.room_state, owner.verified_on_cpu(owner.room_state))


def _rows_reference(onnx: bytes, rows: np.ndarray) -> bytes:
    runner, archive = OnnxRunner(onnx), io.BytesIO()
    np.savez_compressed(archive, before=rows, after=np.concatenate([runner.run(row[None]) for row in rows]))
    return archive.getvalue()


def _write_changed(
    base: Bundle,
    folder: Path,
    added: dict[str, bytes],
    trained_on: dict[str, Any],
    left_out: Sequence[str] = (),
) -> Bundle:
    kept = {name: checksum for name, checksum in base.manifest.checksums.items() if name not in left_out}
    files = {**{name: _read_checked(base.folder / name, each) for name, each in kept.items()}, **added}
    changes = {
        "format_version": FORMAT_VERSION,
        "trained_on": {**base.manifest.trained_on, **trained_on},
        "checksums": {name: _sha256(content) for name, content in files.items()},
    }
    return _write(folder, base.manifest.model_copy(update=changes), files)


def _write(folder: Path, manifest: Manifest, files: dict[str, bytes]) -> Bundle:
    files[MANIFEST] = manifest.model_dump_json(indent=2).encode() + b"\n"
    folder.mkdir(parents=True, exist_ok=True)
    # Staged, so that a full disk leaves an earlier bundle in this folder whole.
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        for name in files:
            os.replace(Path(staging, name), folder / name)
    return load_bundle(folder)


def _refuse_to_overwrite_newer(folder: Path) -> None:
    try:
        read_manifest(folder)
    except NewerBundleError:
        raise
    except InputError:
        pass


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_checked(path: Path, checksum: str) -> bytes:
    if not path.is_file():
        raise InputError(f"the model bundle {path.parent} is incomplete: {path.name} is missing")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than a bundle's file may be (2 GiB)")
    content = path.read_bytes()
    if _sha256(content) != checksum:
        raise InputError(f"{path} is damaged: its checksum is not the manifest's. Copy the bundle again")
    return content


def _make_reference(
    backbone_onnx: bytes, head_onnx: bytes, memory_onnx: bytes | None, maps: np.ndarray, window_maps: int
) -> bytes:
    backbone, head = OnnxRunner(backbone_onnx), OnnxRunner(head_onnx)
    maps = np.asarray(maps, np.float32)
    features = np.concatenate([backbone.run(radar_map[None]) for radar_map in maps])
    cases = np.unique(np.arange(REFERENCE_CASES) * len(maps) // REFERENCE_CASES)
    windows = features[(cases[:, None] + np.arange(window_maps)) % len(maps)]
    probabilities = np.concatenate([head.run(window[None]) for window in windows])
    arrays = {
        "maps": maps[cases],
        "features": features[cases],
        "windows": windows,
        "probabilities": probabilities,
    }
    if memory_onnx:
        arrays.update(_memory_reference(OnnxRunner(memory_onnx), windows[:, -1], probabilities))
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)  # type: ignore[arg-type]
    return archive.getvalue()


def _memory_reference(
    memory: OnnxRunner, features: np.ndarray, probabilities: np.ndarray
) -> dict[str, np.ndarray]:
    """The cases follow each other, so that later ones carry a state."""
    steps = np.concatenate([features, probabilities], axis=1)
    before = np.zeros((len(steps), *memory.input_shape[1:]), np.float32)
    before[..., : steps.shape[1]] = steps[:, None]
    after = [memory.run(before[:1])[0]]
    for rows in before[1:]:
        rows[:, steps.shape[1] :] = after[-1][:, probabilities.shape[1] :]
        after.append(memory.run(rows[None])[0])
    return {"memory_before": before, "memory_after": np.array(after)}


def _parse_reference(content: bytes, manifest: Manifest, folder: Path) -> list[np.ndarray]:
    """The reference's inputs and outputs, graph by graph, checked against the manifest."""
    of_memory = ("memory_before", "memory_after") if manifest.memory_windows else ()
    names = ("maps", "features", "windows", "probabilities", *of_memory)
    arrays = _read_arrays(content, names, folder / REFERENCE)
    cases, feature_count = (*arrays["features"].shape, 0, 0)[:2]
    shapes = {
        "maps": (cases, *MAP_SHAPE),
        "features": (max(cases, 1), feature_count),
        "windows": (cases, manifest.window_maps, feature_count),
        "probabilities": (cases, len(manifest.labels)),
    }
    if of_memory:
        width = max([feature_count + len(manifest.labels), *arrays["memory_before"].shape[2:]])
        shapes.update(zip(of_memory, [(cases, STATES, width), (cases, STATES, width - feature_count)]))
    return _checked(arrays, shapes, folder)


def _stepped_graph(name: str, onnx: bytes, reference: bytes, outputs: int, path: Path) -> Graph:
    arrays = _read_arrays(reference, ("before", "after"), path)
    cases, width = (*arrays["after"].shape, 0, 0)[:2]
    state_size = max(width - outputs, 0)
    shapes = {
        "before": (cases, PROFILE_SIZE + SETTING_SIZE + state_size),
        "after": (max(cases, 1), outputs + state_size),
    }
    return Graph(name, onnx, *_checked(arrays, shapes, path.parent))


def _room_state_graph(files: dict[str, bytes], folder: Path) -> Graph:
    onnx, reference = files[ROOM_STATE], files[ROOM_STATE_REFERENCE]
    return _stepped_graph("room-state network", onnx, reference, OUTPUT_SIZE, folder / ROOM_STATE_REFERENCE)


def _lesson(files: dict[str, bytes], folder: Path) -> Lesson:
    onnx, reference = files[LESSON], files[LESSON_REFERENCE]
    graph = _stepped_graph("lesson", onnx, reference, len(Opinion._fields), folder / LESSON_REFERENCE)
    try:
        return Lesson(graph, TaughtFor.model_validate_json(files[TAUGHT_FOR]))
    except ValidationError as error:
        raise InputError(f"{folder / TAUGHT_FOR} cannot be read: {error.errors()[0]['msg']}") from error


def _read_arrays(content: bytes, names: Sequence[str], path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_REFERENCE_BYTES:
                raise ValueError("it unpacks to more than 256 MiB")
            return {name: archive[name].astype(np.float32) for name in names}
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def _checked(
    arrays: dict[str, np.ndarray], shapes: Mapping[str, tuple[int, ...]], folder: Path
) -> list[np.ndarray]:
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise InputError(
                f"the model bundle {folder} does not match its manifest: "
                f"its {name} have shape {arrays[name].shape}, not {shape}"
            )
        if not np.isfinite(arrays[name]).all():
            raise InputError(f"the model bundle {folder} does not work: its {name} are not finite")
    return list(arrays.values())
