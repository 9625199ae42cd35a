"""The people who are trained on."""

import itertools
import os
from dataclasses import replace

import numpy as np
import pytest

from radard.recordings.labels import Segment
from radard.sim.motion import body, grooming, postures
from radard.sim.motion.capture import MotionLibrary
from radard.sim.motion.clip import JOINT, RATE_HZ, Clip
from radard.sim.motion.mixing import ARMS, LEGS, with_arms_of, with_legs_of, with_trunk_of
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import Spot
from radard.sim.scenes.scene import make_scene
from tests.sim.test_scripts import assert_possible, assert_truthful


@pytest.mark.parametrize("with_capture", [False, True])
def test_their_bodies_are_possible_and_their_labels_true(with_capture):
    if with_capture and "RADARD_MOTION" not in os.environ:
        pytest.skip("RADARD_MOTION does not name the folder of captured motion")
    library = MotionLibrary(os.environ["RADARD_MOTION"], "train") if with_capture else None
    for person in range(8):
        scene = make_scene("toilet", person, person, library=library, conditions="wide")
        assert_possible(scene.site.room, scene.visit, trunk_step_m_s=2)  # some drop onto the seat
        assert_truthful(scene.visit)
        pelvis_m = scene.visit.actors[0].joints_m[:, JOINT["pelvis"], 2]
        rests = [each for each in scene.visit.segments if each.label == "REST"]
        middles = [round((each.start_s + each.end_s) / 2 * RATE_HZ) for each in rests]
        assert rests and ((pelvis_m[middles] > 0.35) & (pelvis_m[middles] < 0.75)).all()


def test_no_way_of_dressing_or_combing_flips_an_elbow():
    for person, act in itertools.product(range(25), (grooming.dress, grooming.comb_hair)):
        motion = MotionClip(draw_person(person, True), np.random.default_rng(person))
        act(motion, 10)
        assert np.linalg.norm(np.diff(motion.joints_m(), 2, axis=0), axis=2).max() * RATE_HZ < 4


def test_quirks_change_nothing_else_of_a_person():
    assert replace(draw_person(5, has_quirks=True), quirks=None) == draw_person(5) != draw_person(5, True)


def test_borrowed_arms_turn_with_the_shoulders_and_only_where_allowed():
    standing = postures.standing(draw_person(0))
    own_m, lender_m = (
        body.solve(np.tile(pose, (600, 1)))
        for pose in (standing, body.changed(standing, hands=(0, 0.3, 0.3)))
    )
    mixed_m = with_arms_of(own_m, body.placed(lender_m, Spot(2, 1, 2.0)), np.arange(600) < 400)
    assert mixed_m[200] == pytest.approx(lender_m[200], abs=1e-6)
    assert mixed_m[[0, *range(400, 600)]] == pytest.approx(own_m[[0, *range(400, 600)]], abs=1e-3)
    assert np.array_equal(np.delete(mixed_m, ARMS, 1), np.delete(own_m, ARMS, 1))


def test_a_borrowed_trunk_and_borrowed_legs_bring_their_stirring_and_leave_their_posture_behind():
    standing, swing = postures.standing(draw_person(0)), np.sin(2 * np.pi * np.arange(600) / RATE_HZ)[:, None]
    own_m, always = body.solve(np.tile(standing, (600, 1))), np.ones(600)
    lender_m = body.solve(body.changed(np.tile(postures.bent(1.0), (600, 1)), lean=0.1 * swing))
    leaning_m = with_trunk_of(own_m, lender_m, always) - own_m
    assert not leaning_m[:, LEGS].any() and np.abs(leaning_m.mean(0)).max() < 0.005
    assert leaning_m[:, JOINT["head"], 0].max() > 0.04
    shifting_m = with_legs_of(own_m, lender_m + swing[..., None] * (0.03, 0, 0.03), always) - own_m
    assert shifting_m[:, JOINT["head"], 0].max() > 0.02 and not shifting_m[..., 2].any()


def test_labels_follow_a_clip_that_is_played_unevenly():
    joints_m = np.broadcast_to(np.arange(240.0)[:, None, None] / RATE_HZ, (240, 16, 3))
    clip = Clip(joints_m, (Segment(0, 2, "SIT"), Segment(2, 4, "REST"))).unevenly(np.repeat([0.5, 2], 120))
    assert [each.end_s for each in clip.segments] == pytest.approx([4, 5], abs=0.02)
    assert clip.joints_m[4 * RATE_HZ] == pytest.approx(2, abs=0.01)
    assert clip.duration_s == clip.segments[-1].end_s
