"""Which sequences train a model, and which are held out to judge it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import Any, List, Sequence, Tuple

import numpy as np

from radard.common.errors import InputError
from radard.evaluation.sequences import TrainingSequence, within

HELD_OUT_ONE_IN = 5
PEOPLE_FOR_A_SPLIT = 3
BLOCK_S = 15.0
PROTOCOL_PEOPLE = 5
Parts = Tuple[List[str], str, str]  # who trains, who validates and who tests


@dataclass(frozen=True)
class Split:
    training: list[TrainingSequence]
    held_out: list[TrainingSequence]
    how: str


def people_of(sequences: Sequence[TrainingSequence]) -> list[str]:
    return sorted({sequence.person for sequence in sequences})


def split_sequences(sequences: Sequence[TrainingSequence], seed: int, by_person: bool = True) -> Split:
    """By person where there are enough; else, and to adapt a model to these very people, by time."""
    people = people_of(sequences)
    if not by_person or len(people) < PEOPLE_FOR_A_SPLIT:
        return _split_by_time(sequences)
    count = max(1, len(people) // HELD_OUT_ONE_IN)
    held_out = sorted(np.random.default_rng(seed).permutation(people)[:count].tolist())
    return Split(
        [sequence for sequence in sequences if sequence.person not in held_out],
        [sequence for sequence in sequences if sequence.person in held_out],
        f"by person: {count} of {len(people)} held out ({', '.join(held_out)})",
    )


def _split_by_time(sequences: Sequence[TrainingSequence]) -> Split:
    # Interleaved, because a guided recording's last minutes hold only its last activities.
    blocks = [
        block
        for sequence in sequences
        for block in sequence.cut_before(
            np.flatnonzero(np.diff((sequence.times_s - sequence.times_s[0]) // BLOCK_S)) + 1
        )
    ]
    held_out = blocks[HELD_OUT_ONE_IN // 2 :: HELD_OUT_ONE_IN]
    return Split(
        [block for index, block in enumerate(blocks) if index % HELD_OUT_ONE_IN != HELD_OUT_ONE_IN // 2],
        held_out,
        f"by time: every fifth block of {BLOCK_S:.0f} s is held out, which says nothing of other people",
    )


def protocol_splits(people: Sequence[str]) -> list[Parts]:
    """Every choice of five people: three to train, one to validate and one to test.

    The study does not say who gets which part. Here the least tested person is tested next.
    """
    if len(people) < PROTOCOL_PEOPLE:
        raise InputError(
            f"the study's protocol needs five people or more, and these recordings have {len(people)}"
        )
    tested, validated = dict.fromkeys(people, 0), dict.fromkeys(people, 0)
    splits = []
    for five in combinations(people, PROTOCOL_PEOPLE):
        test = min(five, key=tested.__getitem__)
        validation = min((person for person in reversed(five) if person != test), key=validated.__getitem__)
        tested[test] += 1
        validated[validation] += 1
        splits.append(([person for person in five if person not in (test, validation)], validation, test))
    return splits


def spans_of(sequences: Sequence[TrainingSequence]) -> dict[str, list[list[float]]]:
    """For the manifest: the seconds of each recording that a model has learnt from."""
    spans: dict[str, list[list[float]]] = {}
    for sequence in sequences:
        start_s, end_s = round(sequence.times_s[0] - 0.005, 3), round(sequence.times_s[-1] + 0.005, 3)
        spans.setdefault(sequence.source, []).append([start_s, end_s])
    return spans


def unseen_by(trained_on: dict[str, Any], sequences: Sequence[TrainingSequence]) -> list[TrainingSequence]:
    """What is left of the sequences without the spans that a bundle's manifest lists."""
    unseen = []
    for sequence in sequences:
        seen = within(sequence.times_s, trained_on.get("recordings", {}).get(sequence.source, []))
        pieces = sequence.cut_before(np.flatnonzero(np.diff(seen)) + 1)
        unseen += [piece for piece in pieces if not seen[piece.first_row - sequence.first_row]]
    return unseen
