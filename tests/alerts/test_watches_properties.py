import json
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from radard.alerts.falls import Down, FallWatch
from radard.alerts.presence import Presence
from radard.dsp.track import Track
from radard.labels import Prediction
from tests.support.bodies import FALLS, GETS_UP, WALKS_IN, WALKS_OUT, breathing, nothing

PIECES = [
    WALKS_IN,
    WALKS_OUT,
    FALLS,
    GETS_UP,
    breathing(12, 0.15),
    breathing(3, 0.15),
    breathing(5, 0.7),
    breathing(60, 0.5),
    nothing(11),
]
CHAPTERS = st.tuples(
    st.sampled_from(PIECES),
    st.sampled_from(["LYD", "FLOOR", "GTU", "WALK", "EMPTY"]),
    st.sampled_from(["", "", "", "no heights", "outage", "restart"]),
)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(CHAPTERS, max_size=14))
def test_every_up_answers_a_down_whatever_happens(chapters):
    falls, presence, now_s, down = FallWatch(), Presence(), 0.0, set()
    for steps, label, upset in chapters:
        now_s += 30 * (upset == "outage")
        if upset == "restart":
            saved = json.loads(json.dumps(falls.snapshot(now_s), allow_nan=False))
            falls = FallWatch()
            falls.restore(saved, now_s)
        for step in steps:
            now_s += 0.2
            if upset == "no heights":
                step = {name: echo and replace(echo, height_m=None) for name, echo in step.items()}
            track = Track(now_s, **step, has_heights=upset != "no heights")
            for watch in (falls, presence):
                watch.on_prediction(Prediction(now_s, {label: 1.0}), now_s)
            for event in falls.on_track(track, now_s) + falls.on_tick(now_s):
                json.dumps(event.evidence, allow_nan=False)
                assert (event.body not in down) == isinstance(event, Down)
                down ^= {event.body}
            presence.on_track(track, now_s, falls.down)
            assert falls.down == bool(down)
