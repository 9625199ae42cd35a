"""Labelled pieces of real motion capture, cut as models/segments.csv and the joint clips' index say."""

from __future__ import annotations

import copy
import csv
import math
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

import radard.models
from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.sim.motion.capture_skeleton import Piece, load_recording
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ, Clip
from radard.sim.motion.joint_clips import INDEXES, read_joint_pieces

SEGMENTS_CSV = Path(radard.models.__file__).with_name("segments.csv")
SPLITS = ("train", "validation", "test", "strange_development", "strange_test")
# Any stretch of a lasting activity will do. The others have a beginning and an end, and stay whole.
LASTING_KINDS = ("walk", "idle", "clean", "groom", "stumble", "crawl", "dress", "teeth", "hair", "dog")
KINDS = (*LASTING_KINDS, "sit", "bend", "crouch", "lie_down", "fall", "get_up")
EMPHASIS = 2.0  # capture is drawn so much more often, or a model learns, or is judged on, only the generator
LONGEST_S = 15.0
FURTHEST_M = 2.5
PELVIS = JOINT["pelvis"]
OTHER_SIDE = {"left": "right", "right": "left"}
MIRRORED = [JOINT["_".join(OTHER_SIDE.get(word, word) for word in name.split("_"))] for name in JOINTS]


def read_pieces(table: Path = SEGMENTS_CSV) -> list[Piece]:
    pieces: list[Piece] = []
    previous_end = None
    with table.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            segment = Segment(float(row["start_s"]), float(row["end_s"]), row["label"])
            if (row["clip"], row["kind"], segment.start_s) != previous_end:
                pieces.append(Piece(row["clip"], row["subject"], row["split"], row["kind"]))
            pieces[-1].segments.append(segment)
            previous_end = (row["clip"], row["kind"], segment.end_s)
    return pieces


class MotionLibrary:
    """The captured motion of one split. A file is read when it is first drawn."""

    def __init__(self, folder: Path | str | None, split: str, table: Path = SEGMENTS_CSV) -> None:
        if split not in SPLITS:
            raise InputError(f"unknown split {split!r}: choose from {', '.join(SPLITS)}")
        self.split, self._folder = split, Path(folder or "")
        pieces = [] if folder is None else read_pieces(table)
        known_splits = {piece.subject: piece.split for piece in pieces}
        for index in (self._folder / name for name in INDEXES):
            pieces += read_joint_pieces(index, known_splits) if known_splits and index.is_file() else []
        self._of_all_splits, self._least_emphasis = pieces, 1.0
        self.pieces = [piece for piece in pieces if piece.split == split]
        missing = sorted({piece.clip for piece in self.pieces if not (self._folder / piece.clip).is_file()})
        if missing:
            raise InputError(
                f"{folder} lacks {len(missing)} of the {split} motion clips, such as {missing[0]}"
            )

    def without(self, sources: tuple[str, ...]) -> MotionLibrary:
        """A source is how its performers' names begin."""
        library = copy.copy(self)
        library.pieces = [piece for piece in self.pieces if not piece.subject.startswith(sources)]
        return library

    def only(self, sources: tuple[str, ...]) -> MotionLibrary:
        """Those sources whole, whatever the split, to be played wherever they have a clip that fits."""
        library = copy.copy(self)
        library.pieces = [piece for piece in self._of_all_splits if piece.subject.startswith(sources)]
        library._least_emphasis = math.inf
        return library

    def emphasis(self, kind: str) -> float:
        """None for what one person alone shows, or a model learns that person."""
        performers = {piece.subject for piece in self.pieces if piece.kind == kind}
        is_emphasised = self.split not in ("validation", "test") and len(performers) > 1
        return max(EMPHASIS * is_emphasised, self._least_emphasis)

    def draw(self, kind: str, rng: np.random.Generator, stature_m: float, tempo: float = 1.0) -> Clip | None:
        """None if the split has no such motion. A `tempo` below 1 is slower; a dog keeps its own size."""
        if kind not in KINDS:
            raise ValueError(f"unknown kind of motion {kind!r}")
        pieces = [piece for piece in self.pieces if piece.kind == kind]
        if not pieces:
            return None
        # By the root of the length: a long piece holds more variety, but is still one person.
        weights = np.sqrt([piece.duration_s for piece in pieces])
        piece = pieces[rng.choice(len(pieces), p=weights / weights.sum())]
        return self.play(piece, rng, stature_m, tempo)

    def play(self, piece: Piece, rng: np.random.Generator, stature_m: float, tempo: float) -> Clip:
        is_dog = piece.kind == "dog"
        recording = load_recording(self._folder / piece.clip, is_dog)
        source_s = np.arange(piece.segments[0].start_s, piece.segments[-1].end_s, tempo / RATE_HZ)
        path = CubicSpline(np.arange(len(recording.joints_m)) / recording.rate_hz, recording.joints_m)
        joints_m = path(source_s) * (1.0 if is_dog else stature_m / piece.stature_m)
        if piece.kind in LASTING_KINDS:
            kept = _stretch_that_fits(joints_m[:, PELVIS, :2], rng)
            joints_m, source_s = joints_m[kept], source_s[kept]
        segments = _retimed(piece.segments, source_s[0], tempo, len(joints_m))
        joints_m = _at_origin(joints_m)
        if rng.random() < 0.5:
            joints_m = joints_m[:, MIRRORED] * (-1, 1, 1)
        for segment in segments:
            if segment.label == "TEETH":
                _add_brush_strokes(
                    joints_m[round(segment.start_s * RATE_HZ) : round(segment.end_s * RATE_HZ)], rng
                )
        joints_m[..., 2] = joints_m[..., 2].clip(min=0)
        return Clip(joints_m.astype(np.float32), segments, piece.subject)


def _stretch_that_fits(pelvis_xy_m: np.ndarray, rng: np.random.Generator) -> slice:
    """Grows from a random moment, forward and then backward, as far as the limits of time and room allow."""

    def reach(path_m: np.ndarray) -> int:
        too_far = np.linalg.norm(path_m - path_m[0], axis=1) > FURTHEST_M
        return min(int(np.append(too_far, True).argmax()), round(LONGEST_S * RATE_HZ))

    start = int(rng.integers(len(pelvis_xy_m)))
    end = start + reach(pelvis_xy_m[start:])
    start = end - reach(pelvis_xy_m[:end][::-1])
    return slice(start, start + reach(pelvis_xy_m[start:]))


def _retimed(segments: list[Segment], from_s: float, tempo: float, samples: int) -> tuple[Segment, ...]:
    inner = [round((segment.end_s - from_s) / tempo * RATE_HZ) for segment in segments[:-1]]
    edges_s = (np.clip([0, *inner, samples], 0, samples) / RATE_HZ).tolist()
    spans = zip(edges_s, edges_s[1:], segments)
    return tuple(
        Segment(start_s, end_s, segment.label) for start_s, end_s, segment in spans if end_s > start_s
    )


def _at_origin(joints_m: np.ndarray) -> np.ndarray:
    first_m = joints_m[0]
    right = [JOINT["right_hip"], JOINT["right_shoulder"]]
    across_m = (first_m - first_m[MIRRORED])[right].sum(axis=0)
    cos, sin = across_m[:2] / np.linalg.norm(across_m[:2])
    return (joints_m - first_m[PELVIS] * (1, 1, 0)) @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _add_brush_strokes(joints_m: np.ndarray, rng: np.random.Generator) -> None:
    """Strokes of 3 to 5 Hz, in place, for the hand at the mouth: capture at 12 frames a second loses them."""
    height_m = {side: joints_m[:, JOINT[f"{side}_hand"], 2].mean() for side in OTHER_SIDE}
    side = max(height_m, key=height_m.__getitem__)
    wander = gaussian_filter1d(rng.normal(size=(len(joints_m), 4)), RATE_HZ / 2, axis=0) * 10  # about ±1
    phase = 2 * np.pi * np.cumsum(rng.uniform(3, 5) + 0.3 * wander[:, 0]) / RATE_HZ
    direction = (1.0, 0.5, 0.0) + 0.4 * wander[:, 1:]
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    from_edge_s = np.minimum(np.arange(len(joints_m)), np.arange(len(joints_m))[::-1]) / RATE_HZ
    stroke_m = (
        direction * (rng.uniform(0.01, 0.025) * np.sin(phase) * np.minimum(from_edge_s / 0.3, 1))[:, None]
    )
    joints_m[:, JOINT[f"{side}_hand"]] += stroke_m
    joints_m[:, JOINT[f"{side}_elbow"]] += 0.5 * stroke_m
