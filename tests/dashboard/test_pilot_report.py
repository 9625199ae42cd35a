"""The pilot's figures, from what rooms and carers said."""

import math

import pytest

pytest.importorskip("tzlocal")

from scipy.stats import binomtest

from radard.dashboard import exact_intervals
from radard.dashboard.pilot import pilot_report
from radard.mqtt.topics import rfc3339
from tests.support.dashboard import Bench

HOUR_S = 3600
ORIGIN = {"version": "0.3.0", "model": "abc", "settings": {"alerts.confirm_s": 0}}
DESCENT = {"descent_seen": True, "trace": [[-6, 1.1], [-4, 1.0], [-3, None], [-2, 0.3], [0, 0.1]]}


class Pilot(Bench):
    def __init__(self, folder):
        super().__init__(folder, silent_after_s=HOUR_S, no_visit_after_h=0)
        self.flat, self._count = self.room().start(), 0

    def passes(self, seconds):
        for step_s in [HOUR_S / 2] * int(seconds // (HOUR_S / 2)) + [seconds % (HOUR_S / 2)]:
            self.wait(step_s)
            self.flat.say("health")

    def alarm(self, outcome, type_="LYD", answered_s=30, then_s=HOUR_S, **fields):
        self._count += 1
        name = f"i{self._count}"
        self.flat.alarm(type_, name, **{"raised_by": ORIGIN, "evidence": DESCENT, **fields})
        self.passes(answered_s or 0)
        if answered_s is not None:
            self.press("resolve", name, outcome=outcome)
        self.passes(then_s - (answered_s or 0))

    def misses(self, then_s=HOUR_S):
        incident = self.ward.report_missed_fall("flat-1", self.now.unix_s, None, "Ann")
        self.passes(then_s)
        return incident

    def figures(self, period=(0, math.inf)):
        with self.history() as history:
            return pilot_report([("Flat 1", history)], period)["rooms"][0]


@pytest.fixture
def pilot(tmp_path):
    return Pilot(tmp_path)


def pick(figures, *names):
    return tuple(figures[name] for name in names)


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 4), (29, 29)])
def test_a_share_has_clopper_and_pearsons_interval(count, total):
    expected = binomtest(count, total).proportion_ci(method="exact")
    assert exact_intervals.share(count, total)[1:] == pytest.approx(expected, abs=1e-4)


def test_rates_and_medians_have_their_textbook_intervals():
    assert exact_intervals.rate(0, 1) == pytest.approx((0, 0, 3.689), abs=1e-3)
    assert exact_intervals.rate(10, 2) == pytest.approx((5, 4.795 / 2, 18.39 / 2), abs=1e-3)
    assert exact_intervals.median(range(1, 21)) == (10.5, 6, 15)
    assert exact_intervals.median(range(1, 6)) == (3, None, None)
    assert exact_intervals.median([1, 2, 3, 4, 5, math.inf]) == (3.5, 1, None)
    assert exact_intervals.rate(1, 0) == exact_intervals.share(0, 0) == (None, None, None)


def test_an_alarm_with_no_outcome_is_counted_apart_and_never_as_right(pilot):
    for outcome in ("fall", "no_fall", "no_fall", "test", None):
        pilot.alarm(outcome)
    pilot.alarm(None, answered_s=None)
    pilot.flat.state(closures=[{"incident": "paused", "type": "LYD", "staged": True, "outcome": "no_fall"}])
    pilot.passes(HOUR_S)
    pilot.alarm("no_fall", "CALL")
    pilot.alarm("no_fall", staged=True, shadow=True)
    pilot.misses(then_s=75 * HOUR_S)
    figures = pilot.figures()
    assert pick(figures, "watched_h", "falls_caught", "falls_missed") == (84, 1, 1)
    assert pick(figures, "alarms", "false_alarms", "no_outcome", "tests", "in_shadow") == (7, 3, 2, 1, 1)
    assert pick(figures, "calls", "calls_unanswered") == (5, 1)
    values = {name: each["value"] for name, each in figures.items() if isinstance(each, dict)}
    assert values == {
        **{"sensitivity": 0.5, "time_to_alarm_s": 4, "time_to_answer_s": 30},
        **{"false_alarms_a_week": 6, "false_or_no_outcome_a_week": 10},
    }


def test_each_fall_counts_once_and_doubt_counts_against_the_radar(pilot):
    pilot.alarm("fall", then_s=600)
    pilot.alarm("fall", "NO_MOVEMENT", then_s=60)
    pilot.alarm("fall", "CALL")
    pilot.alarm("fall", "CALL")
    pilot.alarm("fall", "NO_MOVEMENT", evidence={"duration_s": 600})
    pilot.alarm("fall", staged=True, shadow=True, then_s=300)
    pilot.misses(then_s=60)
    pilot.misses()
    pilot.press("resolve", pilot.misses(), outcome="no_fall")
    figures = pilot.figures()
    told = [pick(each, "type", "caught", "time_to_alarm_s", "needs_checking") for each in figures["falls"]]
    assert told == [
        ("LYD", True, 4, False),
        ("CALL", False, None, False),
        ("NO_MOVEMENT", True, None, False),
        ("MISSED_FALL", False, None, True),
    ]
    assert figures["time_to_alarm_s"]["value"] is None and figures["false_alarms"] == 0


def test_hours_leave_out_pauses_outages_and_what_lies_beyond_the_period(pilot):
    start_s = pilot.now.unix_s
    pilot.flat.say("presence", present=True)
    pilot.passes(2 * HOUR_S)
    pilot.flat.say("presence", present=False)
    pilot.flat.state(maintenance={"until": rfc3339(pilot.now.unix_s + HOUR_S / 2)})
    pilot.passes(HOUR_S)
    pilot.flat.raw("availability", b"offline")
    pilot.wait(5 * HOUR_S)
    pilot.ward.report_missed_fall("flat-1", pilot.now.unix_s - HOUR_S, None, "Ann")
    figures = pilot.figures()
    assert pick(figures, "watched_h", "occupied_h") == (2.5, 2) and not figures["falls"][0]["watched"]
    part = pilot.figures((start_s + HOUR_S, start_s + 2.75 * HOUR_S))
    assert pick(part, "watched_h", "occupied_h", "falls_missed") == (1.25, 1, 0)
    assert (
        pilot.figures((0, start_s))["watched_h"] == pilot.figures((2 * start_s, math.inf))["watched_h"] == 0
    )


def test_a_change_midway_shows(pilot):
    pilot.alarm("no_fall")
    pilot.alarm("fall")
    pilot.alarm(None, "TEST", raised_by={**ORIGIN, "model": "new", "settings": {"alerts.confirm_s": 8}})
    figures = pilot.figures()
    assert figures["changes"] == 1
    assert [pick(each, "model", "alarms", "false_alarms", "changed") for each in figures["setups"]] == [
        ("abc", 2, 1, []),
        ("new", 0, 0, [{"key": "alerts.confirm_s", "from": 0, "to": 8}]),
    ]
