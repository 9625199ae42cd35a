"""The benchmark counts as a care home does."""

import numpy as np
import pytest

from radard.evaluation import alarm_outcomes as names
from radard.evaluation.alarm_figures import EMPTY_RATE, OCCUPIED_RATE, figures
from radard.evaluation.alarm_scores import Heard
from radard.evaluation.alarm_suite import Played
from radard.evaluation.day_truth import AFTERMATH_S, DayTruth, StayTruth
from radard.evaluation.intervals import rate, share
from radard.sim.motion.visit import Descent


def stay(enters_s, leaves_s, floor_s=None, **fields):
    descents = (
        []
        if floor_s is None
        else [Descent("trip", floor_s - 1, floor_s, leaves_s - 10, leaves_s - 5, (0, 2, 0.1))]
    )
    plain = {
        "script": "fall:trip" if descents else "ordinary",
        "ends_s": leaves_s + AFTERMATH_S,
        "empty_before_s": enters_s,
        "tags": [],
        "in_view": [True] * len(descents),
        "comes_into_view_s": max(enters_s, 0),
        "still_in_view_s": None,
    }
    return StayTruth(enters_s=enters_s, leaves_s=leaves_s, descents=descents, **{**plain, **fields})


def report(*stays, alarms=(), presence=((0, False),), duration_s=400, disturbance=None):
    truth = DayTruth(duration_s=duration_s, disturbance=disturbance, stays=list(stays))
    return figures([Played(0, truth, Heard(list(alarms), list(presence)))])


def counted(found, name):
    return found["outcomes"][name]["count"], found["outcomes"][name]["of"]


@pytest.mark.parametrize(("raised_s", "count"), [(59, 1), (61, 0)])
def test_the_headline_counts_people_who_are_found_down(raised_s, count):
    assert counted(report(stay(-30, 100, floor_s=-5), alarms=[(raised_s, "LYD")]), names.IN_TIME) == (
        count,
        1,
    )


def test_a_fall_out_of_view_or_on_a_disturbed_board_still_counts_somewhere():
    hidden = report(stay(40, 140, floor_s=60, in_view=[False]))
    assert counted(hidden, names.EVERY_FALL) == (0, 1) and names.IN_TIME not in hidden["outcomes"]
    falls = stay(40, 140, floor_s=60), stay(200, 300, floor_s=220)
    turned = report(*falls, alarms=[(50, "MOUNTING")], disturbance="turned")
    assert counted(turned, names.FIRST_FALL_DISTURBED) == (1, 1)
    assert counted(turned, names.LATER_FALLS_DISTURBED) == (0, 1)


@pytest.mark.parametrize(
    ("presence", "count"),
    [([(0, False), (41.5, True)], 1), ([(0, False), (42.5, True)], 0), ([(0, True)], 0)],
)
def test_presence_that_is_stuck_on_has_not_begun(presence, count):
    assert counted(report(stay(40, 100), presence=presence), names.PRESENCE_BEGINS) == (count, 1)


def test_false_alarms_are_counted_for_occupied_and_for_empty_hours():
    alarms = [(100, "LYD"), (1850, "LYD"), (3000, "LYD")]
    found = report(stay(40, 1840), alarms=alarms, duration_s=1845 + 3600)
    assert [
        (found["rates"][name]["count"], found["rates"][name]["hours"]) for name in (OCCUPIED_RATE, EMPTY_RATE)
    ] == [
        (2, 0.5),
        (1, 1.0),
    ]


def test_shares_carry_wilsons_interval():
    assert share([True] * 297 + [False] * 3)["interval_95"] == pytest.approx([0.971, 0.9966], abs=5e-4)


def test_rates_carry_poissons_interval():
    assert rate([1] * 10, [1.0] * 10, range(10))["interval_95"] == pytest.approx([0.480, 1.839], abs=1e-3)
    assert rate([0], [10.0], [0])["interval_95"] == pytest.approx([0, 0.369], abs=1e-3)


def test_intervals_hold_the_truth_although_rooms_fail_together():
    rng, rooms, held = np.random.default_rng(0), np.arange(60).repeat(15).tolist(), {"apart": 0, "by room": 0}
    for _ in range(200):
        failures = (rng.random(len(rooms)) < rng.beta(0.5, 4.5, 60)[rooms]).tolist()
        for name, found in (("apart", share(failures)), ("by room", share(failures, rooms))):
            held[name] += found["interval_95"][0] <= 0.1 <= found["interval_95"][1]
    assert held["by room"] >= 180 > 160 > held["apart"]
