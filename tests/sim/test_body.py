"""The posable body, its gait, and the rooms and people that are drawn for it."""

import math

import numpy as np
import pytest

from radard.sim.motion import body, grooming, postures
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.gait import walk
from radard.sim.motion.life_signs import draw_breathing
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import Spot, draw_room
from radard.sim.motion.timeline import Timeline


def strongest_hz(signal):
    signal = (signal - signal.mean(axis=0)).reshape(len(signal), -1)
    rates_hz = np.fft.rfftfreq(len(signal), 1 / RATE_HZ)
    power = (np.abs(np.fft.rfft(signal, axis=0)) ** 2).sum(1)
    return rates_hz[(power * (rates_hz > 0.15)).argmax()]  # changes of hand are slower


def test_a_standing_body_faces_forward_with_its_right_at_positive_x():
    (joints,) = body.solve(postures.bent(0.5)[None])
    assert joints[JOINT["right_hand"], 0] > 0 > joints[JOINT["left_hand"], 0]
    assert joints[JOINT["head"], 1] > 0.2
    assert joints[JOINT["left_knee"], 1] > joints[JOINT["left_hip"], 1]


@pytest.mark.parametrize(
    "pose", [postures.ALL_FOURS, postures.SUPINE, postures.FLOOR_SITTING, postures.lying(-1.4, 0.7)]
)
def test_fitting_a_pose_to_joints_gives_them_back(pose):
    (joints,) = body.placed(body.solve(body.changed(pose, flare=0.6, twist=0.2)[None]), Spot(1, 2, 2.5))
    spot, fitted = body.fit(joints)
    np.testing.assert_allclose(body.placed(body.solve(fitted[None])[0], spot), joints, atol=0.05)


def test_a_join_carries_place_and_speed_over():
    timeline, times_s = Timeline(), np.arange(RATE_HZ)[:, None, None] / RATE_HZ
    timeline.join(times_s * np.ones((16, 3)))
    timeline.join(0.9 - 0.5 * times_s * np.ones((16, 3)))
    speed_m_s = np.diff(np.concatenate(timeline.pieces)[:, 0, 0]) * RATE_HZ
    assert speed_m_s[[0, -1]] == pytest.approx([1, -0.5])
    assert np.abs(np.diff(speed_m_s)).max() < 0.4


@pytest.mark.parametrize("number", range(5))
def test_a_walk_arrives_with_one_foot_always_planted(number):
    person = draw_person(number)
    poses = walk(person, np.random.default_rng(number), [Spot(0, 0, 0), Spot(1, 1, 0), Spot(-1, 2, 2.0)])
    joints_m = body.solve(poses) * person.scale
    end = body.fit(joints_m[-1])[0]
    assert (end.x_m, end.y_m, end.heading_rad) == pytest.approx((-1, 2, 2.0), abs=0.01)
    ankles_m = joints_m[:, [JOINT["left_ankle"], JOINT["right_ankle"]], :2]
    assert np.linalg.norm(np.diff(ankles_m, axis=0), axis=2).min(axis=1).max() * RATE_HZ < 0.3


@pytest.mark.parametrize(
    ("act", "least_hz", "most_hz"), [(grooming.brush_teeth, 2.5, 5.8), (grooming.comb_hair, 0.3, 1.8)]
)
def test_strokes_have_their_rhythm(act, least_hz, most_hz):
    for number in range(5):
        motion = MotionClip(draw_person(number), np.random.default_rng(number))
        act(motion, 20)
        hands_m = motion.joints_m()[2 * RATE_HZ : -2 * RATE_HZ, [JOINT["left_hand"], JOINT["right_hand"]]]
        assert least_hz <= strongest_hz(np.diff(hands_m, axis=0)) <= most_hz


def test_breathing_has_its_rate_and_depth():
    breath_m = draw_breathing(np.random.default_rng(0), 120 * RATE_HZ, 15, 0.004)
    assert strongest_hz(breath_m) * 60 == pytest.approx(15, rel=0.2)
    assert 0.004 <= np.ptp(breath_m) <= 0.006


def test_people_are_fixed_by_their_number_and_span_the_range():
    assert draw_person(7) == draw_person(7) != draw_person(8)
    statures_m = [draw_person(number).stature_m for number in range(200)]
    assert 1.45 <= min(statures_m) < 1.5 < 1.9 < max(statures_m) <= 1.95


def test_fittings_are_inside_the_room_and_clear_of_the_sensor():
    rooms = [draw_room(np.random.default_rng(seed)) for seed in range(100)]
    for room in rooms:
        assert min(-room.left_m, room.right_m) >= 0.3
        assert room.beyond_walls_m(room.door.x_m, room.door.y_m) == pytest.approx(0)
        for spot in (room.door.ahead(0.5), room.toilet, room.basin, room.shower):
            assert room.beyond_walls_m(spot.x_m, spot.y_m) < -0.39
            assert math.hypot(spot.x_m, spot.y_m) > 0.75
    assert len({room.door.heading_rad for room in rooms}) == 4


def test_a_room_takes_the_size_it_is_given():
    room = draw_room(np.random.default_rng(0), width_m=3, depth_m=2.5, sensor="mid_wall")
    assert (room.left_m, room.right_m, room.depth_m) == (-1.5, 1.5, 2.5)


def test_a_captured_bone_that_collapses_is_bridged_without_touching_the_trunk():
    joints = np.repeat(body.solve(postures.SUPINE[None]), RATE_HZ, axis=0)
    joints[..., 1] += np.linspace(0, 1, RATE_HZ)[:, None] ** 2
    glitched = joints.copy()
    glitched[30:33, JOINT["left_ankle"]] = joints[30:33, JOINT["left_knee"]] + (0.1, 0, 0)
    np.testing.assert_allclose(body.retargeted(glitched), body.retargeted(joints), atol=1e-6)
