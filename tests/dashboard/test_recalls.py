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
        recalls.ON_TEST_PEOPLE,
    )


@pytest.mark.parametrize(
    ("unseen", "seen", "recall", "doubt"),
    [
        ({"HAIR": 0.699}, {"HAIR": 0.9}, 0.699, "unreliable"),
        ({"HAIR": 0.7}, {"HAIR": 0.9}, 0.7, None),
        ({"HAIR": 0.7}, {"HAIR": 0.1}, 0.1, "unreliable"),
        ({}, {"HAIR": 0.1}, 0.1, "unreliable"),
        ({}, {"HAIR": 0.9}, None, "unmeasured"),
        ({}, {}, None, "unmeasured"),
    ],
)
def test_only_an_unseen_source_can_vouch_for_a_label(monkeypatch, unseen, seen, recall, doubt):
    monkeypatch.setattr(recalls, "ON_UNSEEN_SOURCES", unseen)
    monkeypatch.setattr(recalls, "ON_TEST_PEOPLE", seen)
    supplied = recalls.supplied_model_id()
    assert (recalls.recall_of("HAIR", supplied), recalls.doubt_about("HAIR", supplied)) == (recall, doubt)
    for other in ("0123456789ab", None):
        assert (recalls.doubt_about("HAIR", other), recalls.doubt_about(None, other)) == ("unmeasured", None)
