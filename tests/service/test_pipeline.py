import json
import math
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from radard.config import Config
from radard.decisions.view import KNOCKED
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.messages import PAYLOADS, parse_command
from radard.mqtt.schemas import json_schemas
from radard.pipeline import Pipeline
from radard.recordings.labels import Prediction
from radard.sensor.source import Frame
from radard.service.health import HealthMeter
from radard.sim.source import SimulatedSource
from tests.support.bundles import make_bundle
from tests.support.daemon import PROFILE, garbage_counts, long_lie_scene, noise_counts

SCHEMAS = Path(__file__).parents[2] / "docs" / "schemas"
PERIOD_S = PROFILE.frame_period_s


@pytest.fixture(scope="module")
def bundle():
    return load_bundle()


@pytest.fixture(scope="module")
def scene():
    return long_lie_scene()


@pytest.fixture(scope="module")
def visit_frames(scene):
    return list(iter(SimulatedSource(scene).read, None))


def new_pipeline(bundle, instance="first"):
    return Pipeline(
        Config(site="flat-12", alerts={"long_lie_s": 600}), PROFILE, Classifier(bundle), instance=instance
    )


def feed(pipeline, frames):
    return [message for frame in frames for message in pipeline.on_frame(frame, frame.t_s)]


def frames_of(counts_at, start_s, end_s):
    return [
        Frame(i * PERIOD_S, counts_at(i)) for i in range(round(start_s / PERIOD_S), round(end_s / PERIOD_S))
    ]


def on(topic, messages):
    return [message.payload for message in messages if message.topic == topic]


def test_a_visit_with_a_fall_gives_messages_that_keep_the_contract(bundle, scene, visit_frames):
    pipeline = new_pipeline(bundle)
    health = HealthMeter(pipeline, 0.0)
    messages = feed(pipeline, visit_frames)
    end_s = visit_frames[-1].t_s
    for command in (b'{"command": "maintenance", "minutes": 5}', b'{"command": "test", "by": "Ana"}'):
        messages += pipeline.on_command(parse_command(command), end_s)
    messages += [*pipeline.finish(end_s), health.report(end_s, [("storage", "full")])]

    fall, up, _test = on("alarm", messages)
    assert (fall["type"], up["type"], up["incident"]) == ("LYD", "GTU", fall["incident"])
    assert 0 < fall["t"] - scene.visit.descents[0].floor_s < 15
    assert [each["present"] for each in on("presence", messages)][:2] == [False, True]
    assert np.diff([each["t"] for each in on("activity", messages)]) == pytest.approx(0.4)
    assert {message.topic for message in messages} == set(PAYLOADS)
    for topic, model in PAYLOADS.items():
        schema = jsonschema.Draft202012Validator(json.loads((SCHEMAS / f"{topic}.json").read_text()))
        for payload in on(topic, messages):
            schema.validate(payload)
            assert model.model_validate(payload).model_dump(by_alias=True).keys() == payload.keys()


def test_the_published_schemas_are_the_codes():
    def fields(schema):  # the rest of the wording varies with pydantic's version
        models = {"": schema, **schema.get("$defs", {})}
        return {name: (list(m.get("properties", ())), m.get("required")) for name, m in models.items()}

    for topic, schema in json_schemas().items():
        assert fields(json.loads((SCHEMAS / f"{topic}.json").read_text())) == fields(schema), "make schemas"


@pytest.mark.parametrize("after_floor_s", [0.2, 3, 16])
def test_a_kill_after_reaching_the_floor_ends_in_exactly_one_lyd(bundle, scene, visit_frames, after_floor_s):
    killed_s = scene.visit.descents[0].floor_s + after_floor_s
    first = new_pipeline(bundle)
    messages = feed(first, [frame for frame in visit_frames if frame.t_s < killed_s])
    second = new_pipeline(bundle, "second")
    second.restore(json.loads(json.dumps(first.snapshot(killed_s))), 0.0)
    back_s = killed_s + 2
    messages += feed(second, [Frame(f.t_s - back_s, f.counts) for f in visit_frames if f.t_s >= back_s])
    fall, up = on("alarm", messages)
    assert fall["t"] < 60
    assert (fall["type"], up["type"], up["incident"]) == ("LYD", "GTU", fall["incident"])


@pytest.mark.parametrize("push", [lambda *_: 1 / 0, lambda *_: Prediction(0, {"LYD": math.nan})])
def test_a_broken_classifier_is_a_fault_and_the_track_still_alarms(bundle, visit_frames, push):
    pipeline = new_pipeline(bundle)
    pipeline.classifier.push = push
    messages = feed(pipeline, visit_frames)
    alarms = on("alarm", messages)
    assert [alarm["type"] for alarm in alarms] == ["SENSOR_FAULT", "LYD", "GTU"]
    assert "inference has stopped" in alarms[0]["evidence"]["reason"]
    assert not on("activity", messages)


def test_an_empty_room_is_labelled_on_while_the_classifier_rests_and_its_failure_is_still_found(bundle):
    pipeline = new_pipeline(bundle)
    first = on("activity", feed(pipeline, frames_of(noise_counts, 0, 4)))[0]
    pipeline.classifier.push = lambda *_: 1 / 0
    messages = feed(pipeline, frames_of(noise_counts, 4, 80))
    labels = on("activity", messages)
    assert (first["label"], first["confidence"]) == ("EMPTY", 1)
    assert all(each["probabilities"] == first["probabilities"] for each in labels)
    assert [each["t"] for each in labels] == pytest.approx(np.arange(4.4, 63, 0.4))
    (alarm,) = on("alarm", messages)
    assert "inference has stopped" in alarm["evidence"]["reason"]


def dead_antenna(index):
    counts = noise_counts(index).copy()
    counts[1] = 2048
    return counts


BROKEN = {
    "repeated": (lambda _: noise_counts(0), "frozen"),
    "cycling": (lambda index: noise_counts(index % 3), "frozen"),
    "zeros": (lambda index: 0 * noise_counts(index), "frozen"),
    "dead antenna": (dead_antenna, "frozen"),
    "saturated": (lambda _: np.where(garbage_counts() > 2047, 4095, 0).astype(np.uint16), "saturated"),
    "random": (garbage_counts, "garbage"),
    "over 12 bits": (lambda index: noise_counts(index) * 8, "garbage"),
    "wrong shape": (lambda index: noise_counts(index)[:2], "garbage"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_ten_seconds_of_broken_frames_are_a_fault_until_a_window_is_whole(bundle, kind):
    counts_at, reason = BROKEN[kind]
    pipeline = new_pipeline(bundle)
    feed(pipeline, frames_of(noise_counts, 0, 1))
    (alarm,) = on("alarm", feed(pipeline, frames_of(counts_at, 1, 12)))
    assert alarm["type"] == "SENSOR_FAULT" and reason in alarm["evidence"]["reason"]
    assert alarm["t"] == pytest.approx(11, abs=0.4)
    (state,) = on("state", feed(pipeline, frames_of(noise_counts, 12, 17)))
    assert not state["incidents"][0]["active"] and state["t"] > 15


def test_a_short_outage_is_no_fault_but_a_trickle_of_frames_is(bundle):
    pipeline = new_pipeline(bundle)
    assert not on("alarm", feed(pipeline, frames_of(noise_counts, 0, 4) + frames_of(noise_counts, 13, 18)))
    trickle = [frame for start_s in (22, 27, 32) for frame in frames_of(noise_counts, start_s, start_s + 1)]
    alarms = on("alarm", feed(pipeline, trickle))
    assert {(alarm["type"], alarm["incident"]) for alarm in alarms} == {("SENSOR_FAULT", "first-1")}


@pytest.mark.parametrize("kind", ["zeros", "saturated", "random", "over 12 bits"])
def test_a_single_broken_frame_never_reaches_the_front_end(bundle, kind):
    pipeline = new_pipeline(bundle)
    feed(pipeline, frames_of(lambda index: (BROKEN[kind][0] if index == 7 else noise_counts)(index), 0, 1))
    assert pipeline.unusable_frames == 1


def test_a_strong_echo_that_moves_fast_is_not_garbage(bundle):
    chirps, samples = np.ogrid[:64, :128]
    hand = 1500 * np.sin(2 * np.pi * 3 * samples / 128 + 2.5 * chirps)
    pipeline = new_pipeline(bundle)
    feed(pipeline, frames_of(lambda index: (noise_counts(index) + hand).astype(np.uint16), 0, 1))
    assert pipeline.unusable_frames == 0


def test_activity_says_when_height_is_distrusted(bundle):
    pipeline = new_pipeline(bundle)
    assert on("activity", feed(pipeline, frames_of(noise_counts, 0, 4)))[-1]["height_available"]
    saved = pipeline.snapshot(4)
    saved["watch"]["was_knocked"] = True
    pipeline.restore(saved, 4)
    messages = feed(pipeline, frames_of(noise_counts, 4, 5))
    assert on("alarm", messages)[0]["evidence"] == {"reason": KNOCKED}
    assert not on("activity", messages)[-1]["height_available"]


@pytest.mark.parametrize("map_period_s", [0.05, 0.15, 0.3, 1.0])
def test_the_track_alarms_whatever_the_models_maps(map_period_s, scene, visit_frames, tmp_path):
    bundle = make_bundle(tmp_path / "bundle", always="OTHER", map_period_s=map_period_s, window_maps=4)
    fall, up = on("alarm", feed(new_pipeline(bundle), visit_frames))
    assert (fall["type"], up["type"]) == ("LYD", "GTU")
    assert fall["t"] < scene.visit.descents[0].floor_s + 15
