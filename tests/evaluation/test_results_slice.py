"""One visit of every kind, through the pipeline. What went right in each is pinned, and must stay right.

RADARD_COMMIT_SLICE=1 pins them afresh. It plays each under several draws of the noise, and pins only what
they agree on, because another processor rounds otherwise.
"""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from radard.evaluation.alarm_outcomes import FAULTS, outcomes
from radard.evaluation.alarm_suite import config_of, listen_to_day
from radard.evaluation.day_truth import DayTruth
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.pipeline import Pipeline
from radard.sim.echoes.hiding import Panel
from radard.sim.motion.room import Spot
from radard.sim.scenes.background import SPELLS
from radard.sim.scenes.household import FALLS, ORDINARY
from tests.support.days import HUNG, plain_day

pytest.importorskip("mujoco", reason="the slice runs once, with the simulator's extra")

PINNED = Path(__file__).with_name("slice_outcomes.json")
NOISE_DRAWS = 3
FALL = {"floor_s": 22, "empty_s": 8}
SCENES = {
    **{script: (script, FALL) for script in FALLS},
    **{script: (script, {"duration_s": least_s}) for script, (_, least_s, _) in ORDINARY.items()},
    **{
        name: ("brief", {"spell": (name, -5, 55), "empty_s": 46, "fixtures": (name,)})
        for name in SPELLS
        if name not in ("shower", "tap", "clothes_rack")
    },
    "stool": ("stool", {"duration_s": 70}),
    "held bend": ("bend", {"duration_s": 60}),
    "found down": ("fall:trip", {"floor_s": 75, "opening": "down", "empty_s": 8}),
    "found sitting": ("still:toilet", {"duration_s": 75, "opening": "seated"}),
    "dog asleep": ("brief", {"spell": ("dog", 2, 100), "empty_s": 46}),
    "dog during a visit": ("ordinary", {"spell": ("dog", -35, 40)}),
    "neighbour, with walls typed": ("brief", {"spell": ("neighbour", -5, 70), "empty_s": 46}),
    "small and stooped": ("ordinary", {"person": {"stature_m": 1.36, "stoop_rad": 1.2}}),
    "walking frame": ("fall:trip", {**FALL, "person": {"aid": "frame"}}),
    "mirror": ("ordinary", {"reflectivity": (0.3, 0.2, 0.9, 0.2, 0.9)}),
    "stirring": ("brief", {"fixtures": ("curtain", "plants", "fan", "towel", "vibration", "draught")}),
    "behind a screen": ("fall:slip", {**FALL, "panels": (Panel("screen", Spot(0, 0.6, 0), 4, 1.95, 10),)}),
    "ceiling": ("fall:faint", {**FALL, "mounting": "ceiling"}),
    "on its side": ("fall:trip", {**FALL, "placement": replace(HUNG, quarter_turns=1)}),
    "turned unawares": (
        "fall:twice",
        {**FALL, "placement": replace(HUNG, quarter_turns=2), "declared": HUNG},
    ),
}


def what_went_right(name, noise_draw=0):
    script, options = SCENES[name]
    day = plain_day(script, **options)
    day = replace(day, visit=replace(day.visit, seed=day.visit.seed + noise_draw))
    truth, site = DayTruth.of(day), day.site
    pipeline = Pipeline(
        config_of(site, "typed" in name), site.profile, Classifier(load_bundle()), site.declared
    )
    judged = list(outcomes(truth, truth.stays[0], listen_to_day(pipeline, day, truth)))
    return {title for title, _ in judged} - {title for title, held in judged if held == (title in FAULTS)}


@pytest.mark.parametrize("name", SCENES)
def test_what_went_right_stays_right(name):
    pinned = json.loads(PINNED.read_text())
    if "RADARD_COMMIT_SLICE" in os.environ:
        pinned[name] = sorted(set.intersection(*(what_went_right(name, draw) for draw in range(NOISE_DRAWS))))
        lines = (f"{json.dumps(each)}: {json.dumps(pinned[each])}" for each in SCENES if each in pinned)
        PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return
    assert pinned[name] and set(pinned[name]) - what_went_right(name) == set()
