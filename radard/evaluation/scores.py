"""Window accuracy, with intervals that allow for windows overlapping."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Callable, Protocol, Sequence

import numpy as np

from radard.common.errors import InputError
from radard.evaluation.sequences import UNLABELLED, TrainingSequence, window_labels
from radard.model.bundle import Bundle
from radard.model.classifier import Classifier
from radard.recordings.labels import LABELS

LYD, GTU = LABELS.index("LYD"), LABELS.index("GTU")
RESAMPLES = 1000
FEWEST_GROUPS = 5


@dataclass(frozen=True)
class Outcomes:
    """One entry for each labelled window. Labels are names, so that any two models can be compared."""

    truth: np.ndarray
    predicted: np.ndarray
    person: np.ndarray
    sequence: np.ndarray
    performer: np.ndarray  # of most of its labelled maps; empty unless those are captured
    in_view: np.ndarray
    steady: np.ndarray  # all its maps have one label
    end_s: np.ndarray  # on its recording's clock

    @property
    def captured(self) -> np.ndarray:
        return self.performer != ""

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def where(self, chosen: np.ndarray) -> Outcomes:
        return Outcomes(**{name: values[chosen] for name, values in self.arrays().items()})


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    return Outcomes(
        *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Outcomes))
    )


class Windowing(Protocol):
    """A bundle's manifest, or the settings of one that is being trained."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def window_maps(self) -> int: ...

    @property
    def stride_maps(self) -> int: ...

    @property
    def map_period_s(self) -> float: ...


def has_windows(sequences: Sequence[TrainingSequence], timing: Windowing) -> bool:
    return any((_truth(sequence, timing) != UNLABELLED).any() for sequence in sequences)


def outcomes_of(
    sequences: Sequence[TrainingSequence],
    timing: Windowing,
    predict: Callable[[TrainingSequence], np.ndarray],
) -> Outcomes:
    """`predict` gives an index into `timing.labels` for each window that the daemon would classify."""
    if not has_windows(sequences, timing):
        raise InputError(f"nothing to score: no held-out labelled stretch lasts {timing.window_maps} maps")
    parts = []
    for sequence in sequences:
        truth = _truth(sequence, timing)
        if len(truth):
            rows = timing.stride_maps * np.arange(len(truth))[:, None] + np.arange(timing.window_maps)
            labelled = sequence.labels[rows] == truth[:, None]
            # Sorted, the generated maps come first, so the median is a performer if most are captured.
            performers = [sorted(each[shown]) for each, shown in zip(sequence.performers[rows], labelled)]
            outcomes = Outcomes(
                np.array(sequence.names)[truth],
                np.array(timing.labels)[predict(sequence)],
                np.full(len(truth), sequence.person),
                np.full(len(truth), f"{sequence.source}@{sequence.first_row}"),
                performer=np.array([each[(len(each) - 1) // 2] if each else "" for each in performers]),
                in_view=sequence.in_view[rows].all(1),
                steady=labelled.all(1),
                end_s=sequence.times_s[rows[:, -1]],
            )
            parts.append(outcomes.where(truth != UNLABELLED))
    return joined(parts)


def _truth(sequence: TrainingSequence, timing: Windowing) -> np.ndarray:
    return window_labels(sequence.labels, timing.window_maps, timing.map_period_s, timing.stride_maps)


def bundle_outcomes(bundle: Bundle, sequences: Sequence[TrainingSequence]) -> Outcomes:
    """Through the daemon's own classifier."""
    classifier, labels = Classifier(bundle), bundle.manifest.labels

    def predict(sequence: TrainingSequence) -> np.ndarray:
        predictions = (
            classifier.push(
                sequence.read(row, 1)[0].astype(np.float32), sequence.times_s[row], after_gap=row == 0
            )
            for row in range(len(sequence))
        )
        return np.array([labels.index(prediction.label) for prediction in predictions if prediction], int)

    try:
        return outcomes_of(sequences, bundle.manifest, predict)
    finally:
        classifier.close()


def _labels_of(outcomes: Outcomes) -> list[str]:
    return [*LABELS, *sorted({*outcomes.truth.tolist(), *outcomes.predicted.tolist()}.difference(LABELS))]


def confusions(outcomes: Outcomes, groups: np.ndarray) -> np.ndarray:
    """(groups, true label, predicted label) counts."""
    names, group = np.unique(groups, return_inverse=True)
    labels = _labels_of(outcomes)
    truth, predicted = (
        np.array([*map(labels.index, each.tolist())], int) for each in (outcomes.truth, outcomes.predicted)
    )
    counts = np.zeros((len(names), len(labels), len(labels)), np.int64)
    np.add.at(counts, (group, truth, predicted), 1)
    return counts


def balanced_accuracy(confusion: np.ndarray) -> float:
    """The mean recall of the labels that occur."""
    windows = confusion.sum(1)
    return float(np.mean(confusion.diagonal()[windows > 0] / windows[windows > 0]))


def balanced_accuracy_of(outcomes: Outcomes) -> float:
    return balanced_accuracy(confusions(outcomes, outcomes.person).sum(0))


def lyd_gtu_confusion(confusion: np.ndarray) -> float:
    """The share of LYD and GTU windows that were taken for the other."""
    return float((confusion[LYD, GTU] + confusion[GTU, LYD]) / max(confusion[[LYD, GTU]].sum(), 1))


def score(outcomes: Outcomes) -> dict[str, Any]:
    by_person = confusions(outcomes, outcomes.person)
    enough_people = len(by_person) >= FEWEST_GROUPS
    groups = by_person if enough_people else confusions(outcomes, outcomes.sequence)
    confusion = groups.sum(0)
    windows, given, right, labels = (
        confusion.sum(1),
        confusion.sum(0),
        confusion.diagonal(),
        _labels_of(outcomes),
    )
    figures = {
        "precision": right / np.maximum(given, 1),
        "recall": right / np.maximum(windows, 1),
        "f1": 2 * right / np.maximum(windows + given, 1),
    }
    return {
        "people": len(by_person),
        "windows": int(windows.sum()),
        "accuracy": float(confusion.trace() / windows.sum()),
        "balanced_accuracy": balanced_accuracy(confusion),
        "balanced_accuracy_95": _interval(groups, balanced_accuracy),
        **{f"mean_{name}": float(figures[name][windows > 0].mean()) for name in ("precision", "f1")},
        "lyd_gtu_windows": int(windows[[LYD, GTU]].sum()),
        "lyd_gtu_confusion": lyd_gtu_confusion(confusion),
        "lyd_gtu_confusion_95": _interval(groups, lyd_gtu_confusion),
        "intervals_over": "people" if enough_people else "takes",
        "labels": {
            label: {
                "windows": int(windows[index]),
                **{name: float(each[index]) for name, each in figures.items()},
            }
            for index, label in enumerate(labels)
            if windows[index]
        },
        "confusion": {
            label: dict(zip(labels, row)) for label, row in zip(labels, confusion.tolist()) if any(row)
        },
    }


def score_in_parts(outcomes: Outcomes) -> dict[str, Any]:
    """The score of all windows, with those of some parts of them."""
    parts = {"steady": outcomes.steady}
    if not outcomes.in_view.all():
        parts.update(in_view=outcomes.in_view)
    if outcomes.captured.any():
        parts.update(captured=outcomes.captured, generated=~outcomes.captured)
    scores = {name: score(outcomes.where(chosen)) for name, chosen in parts.items() if chosen.any()}
    return {**score(outcomes), "parts": scores}


def _interval(groups: np.ndarray, figure: Callable[[np.ndarray], float]) -> list[float] | None:
    """A 95% bootstrap interval that resamples whole groups."""
    if len(groups) < FEWEST_GROUPS:
        return None
    rng = np.random.default_rng(0)
    figures = [figure(rng.choice(groups, len(groups)).sum(0)) for _ in range(RESAMPLES)]
    return np.percentile(figures, [2.5, 97.5]).tolist()
