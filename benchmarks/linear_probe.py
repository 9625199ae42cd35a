"""Ridge regression on a frozen backbone's features: a check that shares no code with the head's training."""

import numpy as np

from benchmarks.study_data import STRIDE_MAPS, WINDOW_MAPS

QUARTERS, FOLDS = 4, 4


def probe(sequences, splits):
    """Mean balanced accuracy on new people, and on other sequences of people whom it has seen."""
    rows = [
        (
            sequence.read(start, WINDOW_MAPS).reshape(QUARTERS, WINDOW_MAPS // QUARTERS, -1).mean(1, "f4"),
            number,
        )
        for number, sequence in enumerate(sequences)
        for start in range(0, len(sequence.labels) - WINDOW_MAPS + 1, STRIDE_MAPS)
    ]
    features, numbers = map(np.array, zip(*rows))
    features = features.reshape(len(features), -1)
    labels = np.array([sequence.labels[0] for sequence in sequences])[numbers]
    people = np.array([sequence.person for sequence in sequences])[numbers]
    folds = np.random.default_rng(0).integers(FOLDS, size=len(sequences))[numbers]
    by_person = [(np.isin(people, training), people == test) for training, _, test in splits]
    by_sequence = [(folds != fold, folds == fold) for fold in range(FOLDS)]
    return [
        np.mean([accuracy(features, labels, *part) for part in parts]) for parts in (by_person, by_sequence)
    ]


def accuracy(features, labels, training, test):
    scaled = (features - features[training].mean(0)) / (features[training].std(0) + 1e-3)
    known, kinds = scaled[training], np.unique(labels)
    gram = known @ known.T / known.shape[1] + np.eye(len(known))
    weights = known.T @ np.linalg.solve(gram, labels[training, None] == kinds)
    is_right = kinds[(scaled[test] @ weights).argmax(1)] == labels[test]
    return np.mean([is_right[labels[test] == kind].mean() for kind in np.unique(labels[test])])
