"""How often the supplied model recognises each label that a chart rests on, in people who are new to it.

A test holds the figures equal to those in benchmarks/results.json.
"""

from __future__ import annotations

LEAST_RECALL = 0.7  # for a chart to be judged

ON_UNSEEN_SOURCES = {"STAND": 0.422}
# New performers from sources that were trained on. That flatters the model, so it can only count against it.
ON_SEEN_SOURCES = {"DRESS": 0.728, "HAIR": 0.091, "REST": 0.738, "STAND": 0.881}


def recall_of(label: str | None) -> float | None:
    """None where it is not known."""
    if label in ON_UNSEEN_SOURCES:
        return ON_UNSEEN_SOURCES[label]
    if label in ON_SEEN_SOURCES and ON_SEEN_SOURCES[label] < LEAST_RECALL:
        return ON_SEEN_SOURCES[label]
    return None


def is_unreliable(label: str | None) -> bool:
    recall = recall_of(label)
    return recall is not None and recall < LEAST_RECALL
