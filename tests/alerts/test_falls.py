import json

import numpy as np
import pytest

from radard.alerts import descents
from radard.alerts.falls import Down, FallWatch, Up
from radard.alerts.reader import Reader, shipped_weights
from radard.alerts.track_reader import Odds, track_features
from radard.dsp.front_end import FrontEnd
from radard.dsp.placement import Placement
from radard.labels import Prediction
from radard.sim.render import render
from radard.sim.scenes import make_scene
from tests.support.bodies import FALLS, GETS_UP, WALKS_IN, WALKS_OUT, breathing, echo, moving, nothing, tracks
from tests.support.sites import plain_site

FLOOR_S = 5.2
LIES = WALKS_IN + FALLS + breathing(20, 0.15)


def watch(steps, label_at=None, falls=None, start_s=0.0, **fields):
    falls, events = falls or FallWatch(), []
    for track in tracks(steps, start_s, **fields):
        found = falls.on_tick(track.t_s) + falls.on_track(track, track.t_s)
        if label_at:
            found += falls.on_prediction(Prediction(track.t_s, {label_at(track.t_s): 1.0}), track.t_s)
        events += [(track.t_s, event) for event in found]
    return events


def kinds(events):
    return [type(event) for _, event in events]


@pytest.mark.parametrize("label", [None, "OTHER", "WALK", "EMPTY"])
def test_the_track_needs_no_consent_of_the_classifier(label):
    (down_s, down), (up_s, up) = watch(LIES + GETS_UP, label and (lambda _: label))
    assert down_s < FLOOR_S + 15
    assert (down.evidence["witness"], down.evidence["confirmed"], down.evidence["height_m"]) == (
        "track",
        True,
        0.15,
    )
    assert isinstance(up, Up)
    assert up.body == down.body
    assert up_s > 30


def saying(*spells):
    """Each label lasts until its time, and the last for ever."""
    return lambda t_s: next((label for label, end_s in spells if t_s < end_s), spells[-1][0])


def test_the_classifier_hastens_it():
    ((alone_s, _),) = watch(LIES)
    ((hastened_s, _),) = watch(LIES, lambda t_s: "FLOOR" if t_s > 7 else "LYD")
    assert hastened_s < alone_s


@pytest.mark.parametrize("height_m", [0.6, 0.8])
def test_crouching_and_sitting_are_not_lying(height_m):
    down, up = moving(2, (1.2, 0, 2), (height_m, 0, 2)), moving(2, (height_m, 0, 2), (1.2, 0, 2))
    assert watch(WALKS_IN + down + breathing(90, height_m) + up + WALKS_OUT + nothing(60)) == []


def test_a_descent_that_vanishes_is_unconfirmed_and_silence_never_ends_it():
    ((down_s, down),) = watch(WALKS_IN + FALLS + nothing(300))
    assert down_s < FLOOR_S + 15
    assert not down.evidence["confirmed"]


def test_a_descent_matures_while_no_frames_come():
    falls = FallWatch()
    assert watch(WALKS_IN + FALLS + breathing(1, 0.15), falls=falls) == []
    assert [type(event) for event in falls.on_tick(FLOOR_S + 14)] == [Down]


def test_without_heights_the_classifier_alarms_degraded():
    label_at = saying(("WALK", 4), ("LYD", 8), ("FLOOR", 25), ("GTU", 31), ("WALK", 99))
    (down_s, down), (_, up) = watch(breathing(45, None), label_at, has_heights=False)
    assert down_s < FLOOR_S + 15
    assert down.evidence["degraded"]
    assert up.evidence["witness"] == "classifier"


def test_breathing_on_the_floor_with_no_descent_is_found_within_a_minute():
    ((down_s, down),) = watch(breathing(120, 0.15))
    assert 30 < down_s < 60
    assert not down.evidence["confirmed"]
    assert not down.evidence["descent_seen"]


def test_sitting_up_on_the_floor_is_not_getting_up():
    sits, sinks = moving(2, (0.15, 0, 2), (0.55, 0, 2)), moving(2, (0.55, 0, 2), (0.15, 0, 2))
    assert kinds(watch(LIES + sits + breathing(20, 0.55) + sinks + breathing(20, 0.15))) == [Down]


def test_a_visitor_neither_ends_the_fall_nor_makes_another():
    body = echo(0.15)
    comes, goes = moving(3, (1.2, 2, 3.5), (1.2, 0.6, 2)), moving(3, (1.2, 0.6, 2), (1.2, 2, 3.5))
    kneels, rises = moving(2, (1.2, 0.6, 2), (0.7, 0.6, 2)), moving(2, (0.7, 0.6, 2), (1.2, 0.6, 2))
    visit = (
        comes
        + kneels
        + breathing(10, 0.7, 0.6, beside=body)
        + rises
        + breathing(8, 1.2, 0.6, beside=body)
        + goes
    )
    assert kinds(watch(LIES + visit + breathing(20, 0.15))) == [Down]
    assert kinds(watch(LIES + visit + breathing(20, 0.15) + GETS_UP)) == [Down, Up]


def test_a_visitor_who_falls_too_is_a_second_body():
    comes = moving(4, (1.2, 2, 3.5), (1.2, 1.2, 1))
    falls = moving(1.2, (1.2, 1.2, 1), (0.15, 1.2, 1)) + breathing(15, 0.15, 1.2, 1)
    (_, first), (_, second) = watch(LIES + breathing(10, 0.15) + comes + falls)
    assert isinstance(second, Down)
    assert first.body != second.body


def simulated(script, person):
    scene = make_scene(script, 0, person, site=plain_site(Placement(), fixtures=()))
    front_end, falls = FrontEnd(scene.site.profile), FallWatch()
    seen = (each.track for frame in render(scene.visit, scene.site) for each in front_end.push(frame))
    return scene.visit, [(track.t_s, event) for track in seen for event in falls.on_track(track, track.t_s)]


@pytest.mark.parametrize("kind", ["beside_carer", "wall_slide"])
def test_the_track_alone_catches_a_fall_that_never_reads_as_plainly_flat(kind, monkeypatch):
    pytest.importorskip("mujoco")
    monkeypatch.setattr(descents, "plainly_lying", lambda *_: None)
    visit, ((down_s, down), *_) = simulated(f"fall:{kind}", 150_001)
    assert isinstance(down, Down)
    assert visit.descents[0].start_s < down_s < visit.descents[0].floor_s + 15


def reader_says(monkeypatch, odds):
    weights = {**shipped_weights("track"), "odds.bias": np.array(odds, np.float32)}
    weights["odds.weight"] = 0 * weights["odds.weight"]
    monkeypatch.setattr("radard.alerts.falls.track_reader", lambda: Reader(weights, track_features))


def test_a_reader_that_denies_everything_stops_no_plain_alarm(monkeypatch):
    reader_says(monkeypatch, Odds(down=-20, risen=-20))
    (down_s, _), (up_s, up) = watch(LIES + GETS_UP + breathing(40, 1.2))
    assert down_s < FLOOR_S + 15
    assert isinstance(up, Up)
    assert up_s < 65
    assert kinds(watch(breathing(60, 0.15))) == [Down]


def test_the_reader_raises_no_descent_of_what_was_never_upright(monkeypatch):
    reader_says(monkeypatch, Odds(down=20, risen=-20))
    assert watch(moving(10, (0.35, 1, 3), (0.35, 0, 1)) + nothing(30)) == []


def test_the_reader_ends_no_alarm_while_the_body_is_low(monkeypatch):
    reader_says(monkeypatch, Odds(down=-20, risen=20))
    assert kinds(watch(LIES + breathing(60, 0.4))) == [Down]


def test_a_low_ghost_at_the_end_of_a_leaving_is_no_vanished_fall_if_the_reader_is_sure(monkeypatch):
    reader_says(monkeypatch, Odds(down=-4, risen=-20))
    assert kinds(watch(WALKS_IN + FALLS + nothing(20))) == [Down]
    reader_says(monkeypatch, Odds(down=-20, risen=-20))
    assert watch(WALKS_IN + FALLS + nothing(20)) == []
    before, after = FallWatch(), FallWatch()
    watch(WALKS_IN + FALLS, falls=before)
    after.restore(before.snapshot(6.0), 0.0)
    assert kinds(watch(nothing(20), falls=after)) == [Down]


def test_half_a_minute_at_floor_level_is_not_yet_found_lying():
    assert watch(nothing(20) + breathing(36, 0.3) + nothing(5)) == []


def test_a_fan_on_the_floor_where_somebody_left_is_no_fall():
    fan = moving(60, (0.2, 1.5, 3.5), (0.2, 1.5, 3.5), 1.1)
    assert watch(WALKS_IN + breathing(10, 1.2) + WALKS_OUT + fan) == []


@pytest.mark.parametrize("killed_s", [4.0, 5.2, 6.0, 9.0, 20.0])
def test_a_restart_at_any_moment_leaves_one_down_and_one_up(killed_s):
    before, after = FallWatch(), FallWatch()
    events = watch(LIES[: round(killed_s * 5)], falls=before)
    after.restore(json.loads(json.dumps(before.snapshot(killed_s))), 0.0)
    events += watch(breathing(14, 0.15) + GETS_UP, falls=after, start_s=3.0)
    assert kinds(events) == [Down, Up]


def test_a_fall_during_an_outage_is_a_descent():
    falls = FallWatch()
    watch(WALKS_IN, falls=falls)
    assert kinds(watch(breathing(12, 0.15), falls=falls, start_s=100)) == [Down]


@pytest.mark.parametrize("before", [WALKS_IN, breathing(20, 0.8)])
def test_flat_on_the_floor_is_down_however_the_way_there_looked(before):
    ((down_s, _),) = watch(before + breathing(20, 0.15))
    assert down_s < len(before) / 5 + 15


@pytest.mark.parametrize("odds", [None, Odds(down=0.5, risen=-20)], ids=["shipped reader", "doubting reader"])
def test_a_slump_as_high_as_a_crouch_alarms_once_no_crouch_would_last(odds, monkeypatch):
    if odds:
        reader_says(monkeypatch, odds)
    sinks = breathing(4, 1.2) + moving(2, (1.2, 0, 2), (0.55, 0, 2), 0.35)
    rises = moving(2, (0.55, 0, 2), (1.2, 0, 2))
    low = breathing(0.2, 0.55, beside=echo(0.15))
    assert watch(WALKS_IN + sinks + low * 175 + rises + breathing(30, 1.2)) == []
    ((down_s, _),) = watch(WALKS_IN + sinks + low * 450)
    assert 45 < down_s < 60
    assert watch(WALKS_IN + sinks + low * 100 + rises + WALKS_OUT + nothing(60)) == []


def test_a_faint_low_ghost_that_outlasts_somebodys_leaving_is_no_fall():
    ghost = [{"body": echo(0.0, 1.5, 3.5, level_db=13)}] * 300
    assert watch(WALKS_IN + breathing(10, 1.2) + WALKS_OUT + ghost) == []


def test_a_body_too_faint_to_measure_counts_as_vanished():
    ((down_s, down),) = watch(WALKS_IN + FALLS + [{"body": echo(0.15, level_db=9)}] * 150)
    assert down_s < FLOOR_S + 15
    assert not down.evidence["confirmed"]


def test_the_classifier_alone_needs_somebody_to_have_come_in():
    upright = nothing(15) + breathing(30, 1.3)
    then = ("OTHER", 22), ("LYD", 26), ("FLOOR", 99)
    assert watch(upright, saying(("EMPTY", 15), *then)) == []
    assert kinds(watch(upright, saying(("EMPTY", 15), ("WALK", 18), *then))) == [Down]


def test_the_classifier_can_delay_the_tracks_gtu_by_seconds_and_no_more(monkeypatch):
    reader_says(monkeypatch, Odds(down=-20, risen=2))
    steps = LIES + GETS_UP + breathing(10, 1.2)
    (_, (alone_s, _)), (_, (doubted_s, _)) = watch(steps), watch(steps, lambda _: "FLOOR")
    assert alone_s < doubted_s < alone_s + 4


def test_long_stillness_without_heights_is_no_descent():
    assert watch(breathing(130, None), has_heights=False) == []


def test_a_fall_beside_a_standing_carer():
    carer = breathing(0.2, 1.2, 1, 1.5)[0]
    falling = [{**step, "breath": carer["breath"]} for step in FALLS]
    ((down_s, down),) = watch(WALKS_IN + falling + breathing(30, 1.2, 1, 1.5, beside=echo(0.15, level_db=30)))
    assert isinstance(down, Down)
    assert down_s < FLOOR_S + 15


@pytest.mark.parametrize(
    "before", [[], moving(1, (1.2, 0, 2), (0.97, 0, 2)) + moving(1, (0.97, 0, 2), (0.97, 0, 2))]
)
def test_a_dog_that_leads_the_track_beside_somebody_is_no_fall(before, monkeypatch):
    reader_says(monkeypatch, Odds(down=-20, risen=-20))
    dog = moving(3, (0.3, 0, 2), (0.3, 0.2, 2))
    then = breathing(30, 1.2, 1, 1.5, beside=echo(0.2, 0.2, level_db=30))
    assert watch(WALKS_IN + before + dog + then) == []


def test_stooping_to_the_floor_and_standing_over_the_spot_is_no_fall(monkeypatch):
    reader_says(monkeypatch, Odds(down=-20, risen=-20))
    rises = moving(1, (0.15, 0, 2), (1.2, 0, 2))
    assert watch(WALKS_IN + FALLS + rises + breathing(30, 1.2, beside=echo(0.15, level_db=30))) == []


@pytest.mark.parametrize("height_m, is_found", [(0.47, True), (0.55, False)])
def test_a_doubtful_classifier_finds_only_a_body_that_is_too_low_for_a_seat(height_m, is_found):
    events = watch(breathing(60, height_m), lambda t_s: "FLOOR" if t_s % 1 < 0.5 else "EMPTY")
    assert kinds(events) == [Down] * is_found
