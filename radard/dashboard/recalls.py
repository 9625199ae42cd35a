"""How often the supplied model recognises each label that a chart rests on, in people who are new to it.

A test holds the figures equal to those in benchmarks/results.json.
"""

from __future__ import annotations

from functools import lru_cache

from radard.common.errors import InputError
from radard.model.manifest import SHIPPED, read_manifest

LEAST_RECALL = 0.7  # for a chart to be judged

ON_UNSEEN_SOURCES = {"STAND": 0.422}
# New performers from sources that were trained on. That flatters the model, so it can only count against it.
ON_SEEN_SOURCES = {"DRESS": 0.728, "HAIR": 0.091, "REST": 0.738, "STAND": 0.881}


def recall_of(label: str | None, model_id: str | None) -> float | None:
    """None where it is not known, as for any other model."""
    if model_id is None or model_id != supplied_model_id():
        return None
    if label in ON_UNSEEN_SOURCES:
        return ON_UNSEEN_SOURCES[label]
    if label in ON_SEEN_SOURCES and ON_SEEN_SOURCES[label] < LEAST_RECALL:
        return ON_SEEN_SOURCES[label]
    return None


def doubt_about(label: str | None, model_id: str | None) -> str | None:
    """Why a chart may not be judged, as its verdict. One that counts visits has no label."""
    if label is None:
        return None
    recall = recall_of(label, model_id)
    return "unmeasured" if recall is None else "unreliable" if recall < LEAST_RECALL else None


@lru_cache
def supplied_model_id() -> str | None:
    try:
        return read_manifest(SHIPPED).id
    except InputError:  # the dashboard needs no model for anything else
        return None
