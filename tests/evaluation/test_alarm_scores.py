import math

import pytest

from radard.evaluation import alarm_outcomes as names
from radard.evaluation.alarm_scores import Heard, descents_in, false_lyd_times_s
from radard.evaluation.alarms import Replayed, figures_of_recordings
from radard.recordings.labels import Segment
from radard.sim.motion.visit import Descent

FALL = Descent("trip", 10, 11, 40, 46, (0, 2, 0.1))


@pytest.mark.parametrize(
    ("alarms", "delay_s", "outcomes"),
    [
        ([(18, "LYD"), (50, "GTU")], 7, (True, True, False, False)),
        ([(27, "LYD"), (57, "GTU")], 16, (False, False, False, False)),
        ([(18, "LYD"), (25, "GTU"), (35, "LYD")], 7, (True, True, True, True)),
        ([(5, "LYD")], math.inf, (False, None, False, False)),
    ],
)
def test_a_descent_is_judged_by_its_deadlines(alarms, delay_s, outcomes):
    found = dict(names.of_a_descent(FALL, Heard(alarms)))
    assert names.delay_s(FALL, Heard(alarms)) == delay_s
    assert (
        tuple(map(found.get, (names.WITHIN_15, names.GTU_WITHIN_10, names.EARLY_GTU, names.TWICE)))
        == outcomes
    )


def test_recordings_list_their_missed_and_false_alarms_and_excuse_a_short_stay_on_the_floor():
    short = Descent("recorded", 70, 71, 75, 78, (0, 2, 0.1))
    found = figures_of_recordings(
        [
            Replayed("caught", 1800, [FALL, short], Heard([(18, "LYD"), (50, "GTU"), (99, "LYD")])),
            Replayed("late", 1800, [FALL], Heard([(30, "LYD")])),
        ]
    )
    assert {name: (each["count"], each["of"]) for name, each in found.pop("outcomes").items()} == {
        "LYD within 15 s": (1, 2),
        "GTU within 10 s": (1, 2),
        "GTU while still down": (0, 2),
        "LYD twice for one descent": (0, 2),
    }
    assert found == {
        "median_delay_s": 13,
        "false_lyd": 1,
        "false_lyd_hours": 1,
        "missed": [{"recording": "late", "t": 11}],
        "false": [{"recording": "caught", "t": 99}],
    }


def test_a_lyd_outside_every_descent_is_false():
    assert false_lyd_times_s([FALL], Heard([(5, "LYD"), (18, "LYD"), (70, "LYD")])) == [5, 70]


def test_presence_must_hold_for_the_whole_span():
    heard = Heard(presence=[(0, False), (5, True), (20, False)])
    assert heard.stays(True, 5, 19)
    assert not heard.stays(True, 4, 19)
    assert not heard.stays(True, 5, 20)


def test_labels_give_descents_with_and_without_getting_up():
    labels = ["WALK", "LYD", "FLOOR", "GTU", "LYD", "FLOOR"]
    first, second = descents_in([Segment(10 * n, 10 * n + 10, label) for n, label in enumerate(labels)])
    assert (first.floor_s, first.rising_s, first.standing_s) == (20, 30, 40)
    assert (second.floor_s, second.standing_s) == (50, None)
