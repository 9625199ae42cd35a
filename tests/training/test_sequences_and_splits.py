from collections import Counter

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.evaluation.sequences import UNLABELLED, labels_at, window_labels
from radard.recordings.labels import LABELS, Segment
from radard.training.splits import people_of, protocol_splits, spans_of, split_sequences, unseen_by
from tests.support.sequences import indices, make_sequence


def rows_of(sequences):
    return {
        (sequence.source, sequence.first_row + row) for sequence in sequences for row in range(len(sequence))
    }


def test_a_piece_of_a_piece_reads_its_own_maps_and_no_more(tmp_path):
    sequence = make_sequence(tmp_path, "a", ("WALK", 10), ("REST", 10))
    piece = sequence[4:18][3:9]
    assert np.array_equal(piece.read(1, 100), sequence.read(8, 5))


def test_maps_between_segments_are_unlabelled():
    labels = labels_at(np.array([0.5, 1.5, 2.5]), [Segment(0, 1, "WALK"), Segment(2, 3, "LYD")])
    assert labels.tolist() == [LABELS.index("WALK"), UNLABELLED, LABELS.index("LYD")]


def test_a_transition_labels_its_window_even_amid_unlabelled_maps():
    labels = window_labels(indices((None, 6), ("LYD", 2), (None, 6)), 6, 0.2)
    assert labels.tolist() == indices((None, 2), ("LYD", 5), (None, 2)).tolist()


def test_an_unlabelled_stretch_is_never_taught_as_its_neighbour():
    labels = window_labels(indices(("WALK", 7), (None, 2)), 6, 0.2)
    assert labels.tolist() == indices(("WALK", 2), (None, 2)).tolist()


def test_no_person_is_on_both_sides_of_a_split(tmp_path):
    sequences = [
        piece for name in "abcdefg" for piece in make_sequence(tmp_path, name, ("WALK", 4)).cut_before([2])
    ]
    split = split_sequences(sequences, seed=3)
    assert len(people_of(split.held_out)) == 1
    assert sorted(people_of(split.training) + people_of(split.held_out)) == list("abcdefg")


def test_one_recording_is_split_by_time_and_the_manifest_remembers_where(tmp_path):
    sequence = make_sequence(tmp_path, "a", ("WALK", 375), ("REST", 375))
    split = split_sequences([sequence], seed=0)
    assert split.how.startswith("by time")
    assert {int(piece.labels[0]) for piece in split.held_out} == {LABELS.index("WALK"), LABELS.index("REST")}
    assert rows_of(split.held_out) == rows_of([sequence]) - rows_of(split.training)
    assert rows_of(unseen_by({"recordings": spans_of(split.training)}, [sequence])) == rows_of(split.held_out)


def test_the_protocol_makes_all_21_choices_and_tests_everybody_alike():
    splits = protocol_splits(list("abcdefg"))
    fives = {frozenset([*training, validation, test]) for training, validation, test in splits}
    assert len(splits) == len(fives) == 21
    assert {len(five) for five in fives} == {5}
    assert Counter(test for _, _, test in splits) == dict.fromkeys("abcdefg", 3)


def test_the_protocol_needs_five_people():
    with pytest.raises(InputError, match="five people"):
        protocol_splits(list("abcd"))
