from functools import lru_cache

import numpy as np
import pytest

pytest.importorskip("mujoco")

from radard.recordings.labels import TRANSITION_NEEDS_S
from radard.sim.motion.clip import JOINT
from radard.sim.motion.ragdoll import KINDS, WALL_Y_M, ragdoll_fall
from tests.support.clips import assert_well_formed, labels_of, speeds_m_s

STATURES_M = np.linspace(1.45, 1.95, 12)
PELVIS, CHEST, HEAD = JOINT["pelvis"], JOINT["chest"], JOINT["head"]


@lru_cache(maxsize=None)
def falls(kind):
    return [ragdoll_fall(kind, np.random.default_rng(seed), m) for seed, m in enumerate(STATURES_M)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_fall_goes_from_rest_to_perfect_stillness_on_the_floor(kind):
    for clip in falls(kind):
        assert_well_formed(clip)
        assert labels_of(clip) == ["REST" if kind == "toilet" else "OTHER", "LYD", "FLOOR"]
        assert clip.segments[1].end_s - clip.segments[1].start_s > TRANSITION_NEEDS_S
        assert clip.joints_m[-1, PELVIS, 2] < 0.33
        speeds = speeds_m_s(clip)
        assert speeds[0].max() < 0.02
        assert speeds.max() < 12
        assert speeds[-10:].max() == 0


def test_the_body_has_the_stature_asked_for():
    eye_level_m = [clip.joints_m[0, HEAD, 2] for clip in falls("faint")]
    assert eye_level_m == pytest.approx(0.936 * STATURES_M, abs=0.02)


def test_trips_go_forward_and_slips_backward():
    def heads_ahead_of_pelvis(kind):
        return np.mean([clip.joints_m[-1, HEAD, 1] > clip.joints_m[-1, PELVIS, 1] for clip in falls(kind)])

    assert heads_ahead_of_pelvis("trip") > 0.8
    assert heads_ahead_of_pelvis("slip") < 0.35


def test_the_toilet_fall_starts_on_a_seat_with_feet_down():
    for clip in falls("toilet"):
        assert 0.45 < clip.joints_m[0, PELVIS, 2] < 0.63
        assert clip.joints_m[0, JOINT["left_ankle"], 2] < 0.1


def test_wall_slides_are_slow_stay_out_of_the_wall_and_end_both_ways():
    for clip in falls("wall_slide"):
        assert 1.9 < clip.segments[1].end_s - clip.segments[1].start_s < 8.1
        assert clip.joints_m[..., 1].min() > WALL_Y_M - 0.02
    assert {clip.joints_m[-1, CHEST, 2] > 0.33 for clip in falls("wall_slide")} == {True, False}


def test_a_seed_gives_the_same_fall_whatever_fell_before():
    expected = falls("slip")[0]
    ragdoll_fall("toilet", np.random.default_rng(1), 1.7)
    again = ragdoll_fall("slip", np.random.default_rng(0), STATURES_M[0])
    np.testing.assert_array_equal(again.joints_m, expected.joints_m)
