"""A seeded slice of the development visits, with generated motion alone. No figure may get worse."""

import json
import os
from pathlib import Path

import pytest

pytest.importorskip("mujoco")

from radard.evaluation.alarm_figures import FAULTS, figures
from radard.evaluation.alarm_suite import drawn_installation, play
from radard.model.bundle import load_bundle

COMMITTED = Path(__file__).with_name("results_slice.json")
INSTALLATIONS = 3
SLACK = 1  # another processor rounds otherwise, which can tip one visit


def test_no_figure_is_worse_than_the_committed_one():
    bundle = load_bundle()
    drawn = (drawn_installation("validation", number, None) for number in range(INSTALLATIONS))
    outcomes = figures([visit for each in drawn for visit in play(each, bundle)])["outcomes"]
    failures = {
        name: each["count"] if name in FAULTS else each["of"] - each["count"]
        for name, each in outcomes.items()
    }
    if "RADARD_COMMIT_SLICE" in os.environ:
        COMMITTED.write_text(json.dumps(failures, indent=2) + "\n")
    committed = json.loads(COMMITTED.read_text())
    assert {name: count for name, count in failures.items() if count > committed[name] + SLACK} == {}
