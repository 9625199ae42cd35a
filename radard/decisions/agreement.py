"""Keeps the activity label from contradicting presence, or a fall that is still open."""

from __future__ import annotations

from radard.recordings.labels import LABELS, Prediction

# A label of a user's own may well be of somebody who lies, so it stands.
OFF_THE_FLOOR = frozenset(LABELS) - {"FLOOR", "LYD", "GTU"}


def agreeing(prediction: Prediction, is_present: bool, is_down: bool) -> Prediction:
    """The probability of each label that can't be true goes to the plainest one that can."""
    probabilities = dict(prediction.probabilities)
    if is_down:
        plainest, untrue = "FLOOR", [label for label in probabilities if label in OFF_THE_FLOOR]
    elif is_present:
        plainest, untrue = "OTHER", [label for label in probabilities if label == "EMPTY"]
    else:
        plainest, untrue = "EMPTY", [label for label in probabilities if label != "EMPTY"]
    if untrue:
        moved = probabilities.get(plainest, 0.0) + sum(probabilities[label] for label in untrue)
        probabilities.update({**dict.fromkeys(untrue, 0.0), plainest: min(moved, 1.0)})
    return Prediction(prediction.t_s, probabilities)
