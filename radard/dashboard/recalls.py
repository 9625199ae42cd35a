"""How often the supplied model recognises each label that a chart rests on, in people who are new to it.

A test holds the figures equal to those in benchmarks/results.json.
"""

from __future__ import annotations

from functools import lru_cache

from radard.common.errors import InputError
from radard.model.manifest import SHIPPED, read_manifest

LEAST_RECALL = 0.7  # for a chart to be judged

ON_UNSEEN_SOURCES = {"DRESS": 0.43, "REST": 0.854, "STAND": 0.819}
# New performers, partly of sources that were trained on. That can only count against the model.
ON_TEST_PEOPLE = {"DRESS": 0.731, "HAIR": 0.204, "REST": 0.857, "STAND": 0.568}


def recall_of(label: str | None, model_id: str | None) -> float | None:
    """The lower of the two. None where it is not known, as for any other model."""
    if label is None or model_id is None or model_id != supplied_model_id():
        return None
    recall = min(ON_UNSEEN_SOURCES.get(label, 1), ON_TEST_PEOPLE.get(label, 1))
    return recall if label in ON_UNSEEN_SOURCES or recall < LEAST_RECALL else None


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
