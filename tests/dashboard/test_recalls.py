"""What the charts say of their labels is what the benchmarks measured."""

import json
import re

import pytest

pytest.importorskip("tzlocal")

from benchmarks.figures import RESULTS
from radard.dashboard import recalls
from radard.dashboard.daily import METRICS

FIGURES = json.loads(RESULTS.read_text())


def recorded(section, pattern):
    found = (re.match(pattern, f"{name}: {text}") for name, text in FIGURES[section].items())
    labels = {metric.label for metric in METRICS}
    return {each[1]: float(each[2]) / 100 for each in found if each and each[1] in labels}


def test_the_recalls_are_those_on_record():
    unseen = recorded("held_out", r"`(\w+)`, of [\d,]+: ([\d.]+)%")
    seen = recorded("model", r"`(\w+)`: all; captured; performers: [^;]+; ([\d.]+)%")
    assert (pytest.approx(unseen), pytest.approx(seen)) == (
        recalls.ON_UNSEEN_SOURCES,
        recalls.ON_SEEN_SOURCES,
    )


@pytest.mark.parametrize(
    ("unseen", "seen", "recall", "is_unreliable"),
    [
        ({"HAIR": 0.699}, {"HAIR": 0.9}, 0.699, True),
        ({"HAIR": 0.7}, {"HAIR": 0.1}, 0.7, False),
        ({}, {"HAIR": 0.1}, 0.1, True),
        ({}, {"HAIR": 0.9}, None, False),
        ({}, {}, None, False),
    ],
)
def test_only_an_unseen_source_can_vouch_for_a_label(monkeypatch, unseen, seen, recall, is_unreliable):
    monkeypatch.setattr(recalls, "ON_UNSEEN_SOURCES", unseen)
    monkeypatch.setattr(recalls, "ON_SEEN_SOURCES", seen)
    assert (recalls.recall_of("HAIR"), recalls.is_unreliable("HAIR")) == (recall, is_unreliable)
