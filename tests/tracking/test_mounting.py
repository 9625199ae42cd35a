import numpy as np
import pytest

from radard.sensor.placement import Placement
from tests.support.bodies import DOOR, FLAT_M, HUNG, Body, Watched, hung


def visits(count, seed, height_m=1.12):
    rng, body = np.random.default_rng(seed), Body()
    for _ in range(count):
        body.away(16).at(*DOOR, height_m)
        for place in rng.uniform((-1.0, 0.9), (1.0, 2.8), (3, 2)):
            body.walk(tuple(place)).stay(1)
        body.leave()
    return body


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("tilt_deg, error_rad", [(0, 0.45), (35, -0.45)])
def test_with_only_the_height_typed_ten_visits_put_heights_right_for_good(turns, tilt_deg, error_rad):
    offsets = {
        "right_phase_rad": HUNG.right_phase_rad + error_rad,
        "up_phase_rad": HUNG.up_phase_rad + error_rad,
    }
    body = visits(10, turns)
    room = Watched(body, truly=hung(quarter_turns=turns, tilt_deg=tilt_deg, **offsets), typed=Placement(1.5))
    room.until(body.now_s + 20).resolve().restart().alarms.clear()
    assert (room.watch.placement.quarter_turns, room.watch.source, room.watch.fault) == (
        turns,
        "learnt",
        None,
    )
    body.away(20).enter().fall().stay(15)
    assert room.until().first("LYD")[1]["height_m"] == pytest.approx(FLAT_M, abs=0.15)


def test_a_board_that_hangs_as_typed_stays_so_in_a_household_with_a_wheelchair_or_a_busy_cat(seed):
    cat = visits(10, seed + 9, height_m=0.22)
    cat.level_db = -12
    for bodies in ([visits(10, seed, height_m=0.8)], [visits(3, seed), cat]):
        watch = Watched(*bodies, seed=seed).until().watch
        assert (watch.placement.quarter_turns, watch.fault) == (0, None)
        assert watch.placement.tilt_deg == pytest.approx(HUNG.tilt_deg, abs=3)


def test_what_was_learnt_is_dropped_when_the_config_is_corrected():
    saved = Watched(visits(3, 0), truly=hung(quarter_turns=2)).until().watch.snapshot()
    corrected = Watched(typed=hung(height_m=1.6)).watch
    corrected.restore(saved)
    assert saved.sightings and (corrected.placement, corrected.source) == (hung(height_m=1.6), "typed")
