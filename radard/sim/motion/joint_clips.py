"""Pieces of the clips that are stored as joint positions, cut by the spans in their index."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Iterator, List, Mapping, Tuple

import numpy as np

from radard.common.errors import InputError
from radard.recordings.labels import Segment
from radard.sim.motion.capture_skeleton import Piece

INDEXES = ("joints-index.csv", "kinect-index.csv")
# People who have no split in models/segments.csv. The rest of them are trained on.
HELD_OUT = {
    "validation": ("accad_male1", "uiprmd5", "uiprmd6", "uiprmd7", "cmu62", "cmu74", "cmu138"),
    "test": ("accad_female1", "uiprmd8", "uiprmd9", "uiprmd10", "cmu70", "cmu76", "cmu86"),
}
# NW-UCLA has no licence, so it only ever judges, as a source that no model has seen.
STRANGE_SOURCE = "nw-ucla"
STRANGE_DEVELOPMENT = ("ucla01", "ucla03", "ucla05", "ucla07", "ucla09")
UNUSABLE = ("a limb jerks", "legs guessed", "exercise on the floor", "hand too high")
LOW_POSTURES = ("bend", "crouch", "kneel", "all_fours")
UPRIGHT_KINDS = {
    "NEG_stumble": "stumble",
    "NEG_clean": "clean",
    "NEG_groom": "groom",
    "NEG_hands_at_face": "groom",
    "NEG_hand_to_mouth": "groom",
    "NEG_stretch": "idle",
    "IDLE": "idle",
}
# The index tags these as mere stretching or fidgeting.
PUTS_ON_A_CAP, GROOMS_THE_HAIR = "catch cap", ("idle touch hair", "idle scratch head")
MARGIN_S = 0.9  # a span holds only the posture; the ways into it and out lie around it
LONGEST_S = 12.0
Span = Tuple[str, float, float]
Cut = Tuple[str, List[Segment]]  # a kind of motion, and its labels


def read_joint_pieces(index: Path, known_splits: Mapping[str, str]) -> list[Piece]:
    """No clip is opened."""
    splits = {**{person: split for split, people in HELD_OUT.items() for person in people}, **known_splits}

    def split_of(row: Mapping[str, str]) -> str:
        if row["source"] == STRANGE_SOURCE:
            return "strange_development" if row["person"] in STRANGE_DEVELOPMENT else "strange_test"
        return splits.get(row["person"], "train")

    try:
        with index.open(newline="", encoding="utf-8-sig") as file:
            return [
                Piece(
                    row["file"],
                    row["person"],
                    split_of(row),
                    *cut,
                    float(row["stature_m"]),
                )
                for row in csv.DictReader(file)
                if not any(defect in row["defect"] for defect in UNUSABLE)
                for cut in _cuts(
                    row["description"],
                    row["contains"].split(";"),
                    _spans(row["spans"]),
                    float(row["seconds"]) - 0.05,
                )
            ]
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{index} is not an index of joint clips ({error!r})") from error


def _spans(text: str) -> list[Span]:
    """From "walk 0.0-3.4; crouch 4.5-5.9"."""
    fields = [span.replace("-", " ").split() for span in text.split(";") if span.strip()]
    return [(name, float(start_s), float(end_s)) for name, start_s, end_s in fields]


def _cuts(description: str, tags: list[str], spans: list[Span], end_s: float) -> Iterator[Cut]:
    first = {name: (from_s, min(to_s, end_s)) for name, from_s, to_s in spans[::-1]}
    if "CRAWL" in tags:
        yield "crawl", [Segment(0.0, end_s, "FLOOR")]
    elif "LYD" in tags:
        yield "lie_down", _labelled([0, first["descent"][1], end_s], ["LYD", "FLOOR"])
    elif "GTU" in tags:
        from_s, to_s = first["get_up"]
        yield "get_up", _labelled([max(from_s - 0.5, 0), from_s, min(to_s + 1, end_s)], ["FLOOR", "GTU"])
    elif "dress" in first:
        yield "dress", [Segment(*first["dress"], "DRESS")]
    elif description == PUTS_ON_A_CAP:  # too like dressing to be OTHER, and too slight to teach it
        return
    elif description.startswith(GROOMS_THE_HAIR) and "hand_at_head" in first:
        from_s, to_s = first["hand_at_head"]
        yield "hair", [Segment(max(from_s - MARGIN_S / 2, 0), min(to_s + MARGIN_S / 2, end_s), "HAIR")]
    elif "seated" in first:
        yield "sit", _sitting(first, end_s)
    elif "FLOOR" not in tags:
        bends = list(_bends(spans, end_s))
        yield from bends
        kind = next((UPRIGHT_KINDS[tag] for tag in UPRIGHT_KINDS if tag in tags), None)
        if kind and (kind == "stumble" or not (bends or "walk" in first)):
            yield kind, [Segment(0.0, end_s, "OTHER")]
    for name, from_s, to_s in spans:
        if name == "walk" and to_s - from_s >= 1:
            yield "walk", [Segment(from_s, min(to_s, end_s), "WALK")]


def _sitting(first: dict[str, tuple[float, float]], end_s: float) -> list[Segment]:
    """The clip may begin or end seated. Its spans hold only the pelvis's travel, so they are widened."""
    seated_s, rises_s = first["seated"]
    sits_s = first["sit_down"][0] - MARGIN_S if "sit_down" in first else seated_s
    stands_s = first["stand_up"][1] + MARGIN_S if "stand_up" in first else rises_s
    if rises_s - seated_s > LONGEST_S or stands_s - rises_s > 4:
        rises_s = stands_s = min(rises_s, seated_s + LONGEST_S)
    edges_s = np.clip([min(sits_s, seated_s), seated_s, rises_s, max(stands_s, rises_s)], 0, end_s)
    return _labelled(edges_s.tolist(), ["SIT", "REST", "STAND"])


def _bends(spans: list[Span], end_s: float) -> Iterator[Cut]:
    """Low postures that follow each other closely are one bend."""
    runs: list[list[Span]] = []
    for span in sorted((span for span in spans if span[0] in LOW_POSTURES), key=lambda span: span[1]):
        if not runs or span[1] - runs[-1][-1][2] > MARGIN_S:
            runs.append([])
        runs[-1].append(span)
    for run in runs:
        from_s = max(run[0][1] - MARGIN_S, 0.0)
        kind = "bend" if all(name == "bend" for name, _, _ in run) else "crouch"
        yield kind, [Segment(from_s, min(run[-1][2] + MARGIN_S, from_s + LONGEST_S, end_s), "OTHER")]


def _labelled(edges_s: list[float], labels: list[str]) -> list[Segment]:
    return [Segment(*each) for each in zip(edges_s, edges_s[1:], labels) if each[1] > each[0]]
