"""What a lesson may do to an alarm, and where it holds."""

import json
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.config import Config
from radard.decisions.evidence import Waits
from radard.model.bundle import keep_alarms_of, load_bundle
from radard.model.classifier import Classifier
from radard.model.lesson import Opinion
from radard.model.store import ModelStore
from radard.pipeline import Pipeline
from radard.sensor.placement import Placement
from radard.service.health import HealthMeter
from radard.sim.echoes.render import render
from radard.sim.scenes.scene import make_scene
from tests.support.bundles import make_bundle
from tests.support.lessons import bundle_that_says
from tests.support.sites import LIGHT_PROFILE, plain_site
from tests.support.watched import Watched

HUNG, KNOCKED = Placement(2.0, 35), Placement(2.0, 60)
DOUBTS, BELIEVES = Opinion(at_most=-5.0), Opinion(at_least=6.0)


@lru_cache(maxsize=None)
def empty_room(hung):
    site = plain_site(hung)
    return list(render(make_scene("empty", 0, 3, site=site, duration_s=12).visit, site))


def after_seeing(bundle, *views, typed=HUNG):
    pipeline = Pipeline(Config(), LIGHT_PROFILE, Classifier(bundle), typed)
    for index, frame in enumerate(frame for hung in views for frame in empty_room(hung)):
        t_s = index * LIGHT_PROFILE.frame_period_s
        pipeline.on_frame(replace(frame, t_s=t_s), t_s)
    return pipeline


def problems_of(pipeline):
    return [detail for kind, detail in HealthMeter(pipeline, 0.0).problems() if kind == "model"]


@pytest.fixture(scope="module")
def view():
    return after_seeing(load_bundle(), HUNG).watch.view


@pytest.fixture(scope="module")
def believer(view, tmp_path_factory):
    """It finds somebody down in an empty room, which shows when it is heeded."""
    return bundle_that_says(BELIEVES, tmp_path_factory.mktemp("bundle"), view)


def test_a_lesson_holds_an_alarm_back_and_has_the_network_look_afresh():
    room = Watched(opinion=DOUBTS).walks()
    room.network.state[:] = room.lesson.state[:] = 1
    assert room.falls(5).network.state.all()
    assert room.falls(200).types == [] and not room.network.state.any() and room.lesson.state.all()
    assert not room.sees(10).watch.present


def test_a_lesson_has_no_say_in_somebody_who_only_stays_low():
    assert Watched(opinion=DOUBTS).walks().sees(Waits.low_s + 2, "low").types == ["LYD"]


def test_a_lesson_never_ends_a_fall():
    room = Watched(opinion=Opinion()).walks().falls(10)
    room.lesson.says = DOUBTS
    assert room.sees(60, "flat", "down").types == ["LYD"] and room.watch.falls.bodies


def test_a_lesson_finds_somebody_whom_the_network_misses_but_not_beyond_the_walls():
    assert Watched(opinion=BELIEVES).sees(40).types == ["LYD"]
    assert Watched(opinion=BELIEVES, room={"x_m": [-1, 1], "y_m": [0, 1]}).sees(40, at_m=(0, 3)).types == []


def test_a_lesson_that_fails_is_a_fault():
    room = Watched(opinion=ArithmeticError()).walks()
    assert "has stopped" in room.watch.network_flaw


def test_a_lesson_is_heeded_in_its_own_view_alone(believer):
    taught = after_seeing(believer, HUNG)
    assert taught.watch.state.down > 0 and problems_of(taught) == []
    for pipeline in (
        after_seeing(believer, KNOCKED),
        after_seeing(believer, HUNG, typed=Placement(2.2, 35)),
        after_seeing(believer, HUNG, KNOCKED),
    ):
        assert pipeline.watch.state.down < 0
        assert "view or mounting" in problems_of(pipeline)[0]


def test_a_lesson_is_not_heeded_by_another_network(view, tmp_path):
    pipeline = after_seeing(bundle_that_says(BELIEVES, tmp_path, view, "an older one"), HUNG)
    assert pipeline.watch.state.down < 0 and "another release" in problems_of(pipeline)[0]


def test_a_restart_keeps_what_the_lesson_remembers(believer):
    saved = json.loads(json.dumps(after_seeing(believer, HUNG).snapshot(12.0)))
    restarted = after_seeing(believer)
    restarted.restore(saved, 0.0)
    assert restarted.snapshot(0.0)["watch"]["lesson_state"] == saved["watch"]["lesson_state"] != [0.0]


def test_a_taught_bundle_installs_and_uses_whichever_network_is_shipped(believer, tmp_path):
    installed = ModelStore(tmp_path).install(believer.folder)
    assert installed.id == believer.id != load_bundle().id and installed.room_state is None


def test_a_fine_tuning_for_labels_keeps_the_lesson(believer, tmp_path):
    tuned = keep_alarms_of(believer, make_bundle(tmp_path / "a"))
    assert tuned.lesson.graph.onnx == believer.lesson.graph.onnx
    assert keep_alarms_of(load_bundle(), make_bundle(tmp_path / "b")).manifest.format_version == 1


def test_a_lesson_that_misses_its_reference_is_refused(believer):
    graph = replace(believer.lesson.graph, reference_outputs=np.zeros((1, 3)))
    with pytest.raises(InputError, match="the lesson on cpu misses"):
        replace(believer, lesson=replace(believer.lesson, graph=graph)).verified()
