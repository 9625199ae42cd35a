import numpy as np
import pytest

from radard.alerts.presence import Presence
from radard.labels import Prediction
from tests.support.bodies import WALKS_IN, WALKS_OUT, breathing, echo, moving, nothing, tracks

SITS = moving(2, (1.2, 0, 2), (0.8, 0, 2), 0.3)
STANDS = moving(2, (0.8, 0, 2), (1.2, 0, 2), 0.3)


def follow(steps, presence=None, label_at=None, **fields):
    presence, seen = presence or Presence(), []
    for track in tracks(steps, **fields):
        presence.on_track(track, track.t_s, False)
        if label_at:
            presence.on_prediction(Prediction(track.t_s, {label_at(track.t_s): 1.0}), track.t_s)
        seen.append((presence.present, presence.moving))
    return np.array(seen).T


def test_presence_begins_with_a_walk_and_ends_within_30_s_of_leaving():
    present, _ = follow(WALKS_IN + SITS + breathing(20, 0.8) + STANDS + WALKS_OUT + nothing(30))
    assert present[25:160].all()
    assert not present[-1]


@pytest.mark.parametrize("breathes_s", [0, 5, 600])
def test_stillness_is_not_absence_even_when_breathing_stops(breathes_s):
    present, moves = follow(WALKS_IN + SITS + breathing(breathes_s, 0.8) + nothing(600))
    assert present[25:].all()
    assert not moves[31:].any()


def test_somebody_who_was_there_from_the_start_is_found_by_breathing():
    present, _ = follow(breathing(20, 0.8))
    assert present[-1]


def test_splashes_are_neither_presence_nor_movement():
    rng = np.random.default_rng(0)
    splashes = [
        echo(rng.uniform(0, 2), rng.normal(0, 0.5), 2 + rng.normal(0, 0.3), 25, 1) for _ in range(600)
    ]
    steps = [{"body": each, "mover": each} if rng.random() < 0.5 else {} for each in splashes]
    assert not follow(steps, steady_db=40).any()


def test_a_restart_keeps_a_silent_person_present():
    before, after = Presence(), Presence()
    follow(WALKS_IN + SITS + breathing(10, 0.8), before)
    after.restore(before.snapshot(16.0), 0.0)
    assert follow(nothing(60), after)[0].all()


def walks_then_empty(t_s):
    return "OTHER" if t_s < 26 else "WALK" if t_s < 28 else "EMPTY"


def test_a_step_out_from_beside_the_door_ends_presence_if_the_classifier_sees_it():
    steps = WALKS_IN + breathing(22, 1.2) + moving(1, (1.2, 0, 2), (1.2, 0.3, 2), 0.3) + nothing(30)
    assert follow(steps)[0][-1]
    assert not follow(steps, label_at=walks_then_empty)[0][-1]


def test_a_towel_that_swings_on_after_breathing_stops_is_neither_movement_nor_leaving():
    swings = [echo(0.9, 1.2 + 0.5 * np.sin(index / 5), 3, 20, 0.4) for index in range(600)]
    steps = WALKS_IN + SITS + breathing(18, 0.8) + [{"body": each, "mover": each} for each in swings]
    present, moves = follow(steps, label_at=walks_then_empty)
    assert present[25:].all()
    assert not moves[60:].any()


def test_a_door_that_swings_in_a_watched_room_is_nobody_but_a_lasting_breath_is():
    assert not follow((nothing(30) + breathing(15, 1.3)) * 3)[0].any()
    assert follow(nothing(30) + breathing(25, 0.8))[0][-1]


def test_a_fan_does_not_keep_somebody_who_has_left_present():
    fan = moving(40, (1.1, 1.5, 3.5), (1.1, 1.5, 3.5), 1.0)
    present, _ = follow(WALKS_IN + WALKS_OUT + fan, label_at=lambda t_s: "WALK" if t_s < 9 else "EMPTY")
    assert present[30]
    assert not present[-10:].any()


def swinging(seconds, height_m, x_m, y_m, level_db):
    """As loud as a breath, and now and then as fast as a hand."""
    seen = echo(height_m, x_m, y_m, level_db, 0.3)
    return [{"body": seen, "breath": seen, "mover": seen if n % 50 < 8 else None} for n in range(seconds * 5)]


@pytest.mark.parametrize("door", [(1.3, 0.5, 2.2, 36), (1.3, 1.5, 3.5, 45)])
def test_a_door_neither_takes_the_seat_nor_moves_for_somebody_who_has_stopped_breathing(door):
    present, moves = follow(WALKS_IN + SITS + breathing(20, 0.8) + nothing(5) + swinging(120, *door))
    assert present[25:].all()
    assert not moves[60:].any()


@pytest.mark.parametrize(
    "level_db, label, counts",
    [(27, "OTHER", True), (27, "REST", False), (34, "REST", True), (21, "OTHER", False)],
)
def test_a_seated_ones_hands_count_as_movement_unless_they_are_very_faint(level_db, label, counts):
    hands = [{**step, "mover": echo(0.9, 0.2, 1.9, level_db, 0.4)} for step in breathing(2, 0.8)]
    _, moves = follow(WALKS_IN + SITS + breathing(20, 0.8) + hands, label_at=lambda _: label)
    assert moves[-1] == counts


TOWEL = [{"body": echo(0.9, -1, 1.5, 25), "breath": echo(0.9, -1, 1.5, 25)}]


def test_a_towel_that_swung_before_somebody_came_does_not_keep_them_present():
    visit = WALKS_IN + breathing(20, 1.2) + WALKS_OUT
    assert follow(nothing(10) + visit + TOWEL * 150)[0][-1]
    assert not follow(TOWEL * 50 + visit + TOWEL * 600)[0][-450:].any()


def test_somebody_who_settles_where_the_towel_swung_is_present():
    goes = moving(3, (1.2, 0, 2), (1.2, -1, 1.5))
    assert follow(TOWEL * 50 + WALKS_IN + goes + breathing(120, 0.9, -1, 1.5))[0][100:].all()


@pytest.mark.parametrize("there_s", [10, 40])
def test_whoever_was_there_at_the_start_is_not_learnt_as_a_towel(there_s):
    to_and_fro = WALKS_OUT + WALKS_IN
    assert follow(breathing(there_s, 1.2) + to_and_fro + breathing(120, 1.2))[0][-600:].all()
