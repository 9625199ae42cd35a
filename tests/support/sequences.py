"""Sequences whose maps plainly show their labels, so that a model learns them in seconds."""

import numpy as np

from radard.dsp.grid import MAP_SHAPE
from radard.evaluation.sequences import UNLABELLED, TrainingSequence
from radard.recordings.labels import LABELS


def indices(*runs):
    """From (label, maps) pairs. A label of None is unlabelled."""
    return np.array(
        [LABELS.index(label) if label else UNLABELLED for label, count in runs for _ in range(count)], np.int8
    )


def make_sequence(folder, person, *runs):
    """Each label lights its own pair of speed columns, at a range that depends on the person."""
    labels = indices(*runs)
    rng = np.random.default_rng(list(person.encode()))
    maps = np.zeros((len(labels), *MAP_SHAPE), np.float16)
    maps[:, :4] = rng.uniform(0, 3, maps[:, :4].shape)
    near = rng.integers(8, 20)
    for radar_map, label in zip(maps, labels):
        radar_map[:4, near : near + 8, 2 * label + 2 : 2 * label + 4] = 40
    path = folder / f"{person}.maps"
    maps.tofile(path)
    times_s = 0.2 * np.arange(1, len(labels) + 1)
    return TrainingSequence(
        person, person, path, times_s, labels, np.full(len(labels), ""), np.ones(len(labels), bool)
    )
