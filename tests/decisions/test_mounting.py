from dataclasses import replace

import pytest

from radard.decisions.mounting import MOST_TILT_DEG
from tests.support.sites import calibration_with
from tests.support.watched import HUNG, Watched


def walked_under(room, true_tilt_deg, duration_s):
    for _ in range(duration_s):
        room.walks(1, tilt_error_deg=true_tilt_deg - room.watch.view.placement.tilt_deg)
    return room


def test_people_who_move_teach_the_tilt_and_a_restart_keeps_it():
    watch = walked_under(Watched(), 47, 120).restart().watch
    assert watch.view.placement.tilt_deg == pytest.approx(47, abs=1.5) and watch.view.source == "learnt"
    assert watch.view.outline.y_m == (0, 2.1)


def test_what_is_learnt_is_bounded():
    assert walked_under(Watched(), -60, 120).watch.view.placement.tilt_deg == HUNG.tilt_deg - MOST_TILT_DEG


@pytest.mark.parametrize(
    "seen", [(None, "pet"), ("upright", "moving", "pet"), ("flat", "down", "moving"), ("seated",)]
)
def test_no_pet_and_nobody_who_is_down_or_still_teaches_anything(seen):
    room = Watched().walks(1).sees(18 * 60, *seen, tilt_error_deg=20.0, turn=1)
    assert room.watch.view.placement == HUNG


def test_a_turn_is_learnt_in_seconds_and_no_alarm_locks_it_in():
    room = Watched().walks(4, turn=2)
    assert room.watch.view.placement.quarter_turns == 2
    room.falls(10).engine.acknowledge("1", None, room.now_s)
    assert room.sees(10).walks(4, turn=2).watch.view.placement.quarter_turns == 0


@pytest.mark.parametrize(("true_tilt_deg", "source"), [(42, "calibrated"), (55, "learnt")])
def test_people_overrule_a_calibration_only_by_much(true_tilt_deg, source):
    room = Watched(calibration=calibration_with(placement=HUNG))
    assert walked_under(room, true_tilt_deg, 120).watch.view.source == source


def test_a_change_of_the_config_drops_what_was_learnt():
    saved, corrected = Watched().walks(4, turn=2).watch.snapshot(), Watched(replace(HUNG, height_m=1.6)).watch
    corrected.restore(saved)
    assert corrected.view.placement == replace(HUNG, height_m=1.6)
