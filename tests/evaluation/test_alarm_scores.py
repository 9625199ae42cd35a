import pytest

from radard.evaluation.alarm_scores import Heard, Verdict, descents_in, false_lyd_times_s, judge
from radard.recordings.labels import Segment
from radard.sim.motion.visit import Descent

FALL = Descent("trip", 10, 11, 40, 46, (0, 2, 0.1))


@pytest.mark.parametrize(
    ("alarms", "verdict"),
    [
        ([(18, "LYD"), (50, "GTU")], Verdict(7, True, False, 0)),
        ([(27, "LYD"), (57, "GTU")], Verdict(None, False, False, 0)),
        ([(18, "LYD"), (25, "GTU"), (35, "LYD")], Verdict(7, True, True, 1)),
        ([(5, "LYD")], Verdict(None, None, False, 0)),
    ],
)
def test_a_descent_is_judged_by_its_deadlines(alarms, verdict):
    assert judge(FALL, Heard(alarms)) == verdict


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
