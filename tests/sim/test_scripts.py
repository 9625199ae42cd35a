"""Whole visits: bodies that are possible, and truths that match what the bodies do."""

import functools
import os
import zlib

import numpy as np
import pytest

from radard.common.errors import InputError
from radard.recordings.labels import LABELS
from radard.sim.motion import chores
from radard.sim.motion.body import BONES
from radard.sim.motion.clip import JOINT, RATE_HZ
from radard.sim.motion.motion_clip import MotionClip
from radard.sim.motion.person import draw_person
from radard.sim.motion.room import draw_room
from radard.sim.scenes.scripts import SCRIPTS, make_visit

SEEDS = range(4)
SHORTENED_S = {"still": 60, "still:apnoea": 60, "long_stay": 200}
FALLS = [script for script in SCRIPTS if script.startswith("fall")]
PELVIS, CHEST, HEAD = JOINT["pelvis"], JOINT["chest"], JOINT["head"]


def acted(script, seed, library=None, room=None, **options):
    rng = np.random.default_rng([seed, zlib.crc32(script.encode())])
    room = room or draw_room(rng)
    person = draw_person(int(rng.integers(1000)))
    return room, make_visit(script, room, person, rng, library, SHORTENED_S.get(script), **options)


@functools.lru_cache(maxsize=None)
def motions(script):
    return [acted(script, seed) for seed in SEEDS]


def during(values, start_s, end_s):
    return values[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def height(actor, joint):
    """As a share of stature."""
    return actor.joints_m[:, joint, 2] / actor.stature_m


def assert_possible(room, visit, trunk_step_m_s=0.6):
    for actor in visit.actors:
        joints_m = actor.joints_m
        assert joints_m.dtype == np.float32
        assert (
            len(joints_m) == len(actor.breath_m) == len(actor.visibility) == round(visit.duration_s * RATE_HZ)
        )
        for parent, child, _ in BONES:
            assert np.ptp(np.linalg.norm(joints_m[:, child] - joints_m[:, parent], axis=1)) < 1e-3
        assert joints_m[..., 2].min() > 0
        from_door_m = np.hypot(joints_m[:, PELVIS, 0] - room.door.x_m, joints_m[:, PELVIS, 1] - room.door.y_m)
        x_m, y_m, _ = joints_m[from_door_m > (1.6 if actor.kind == "pet" else 1.2)].T
        assert room.beyond_walls_m(x_m, y_m).max(initial=0) < 0.01
        assert np.hypot(joints_m[..., 0], joints_m[..., 1]).min() > 0.39
        # A jump of 1 cm between two samples would be a step of 0.6 m/s.
        speed_step_m_s = np.linalg.norm(np.diff(joints_m, 2, axis=0), axis=2) * RATE_HZ
        for segment in visit.segments:
            if segment.label in ("LYD", "GTU", "FLOOR"):  # the floor stops a body short
                speed_step_m_s[
                    max(round(segment.start_s * RATE_HZ) - 2, 0) : round(segment.end_s * RATE_HZ)
                ] /= 5
        assert speed_step_m_s[:, : HEAD + 1].max() < trunk_step_m_s
        assert speed_step_m_s.max() < 4  # a captured hand can flick


def assert_truthful(visit):
    edges_s = [0, *(segment.end_s for segment in visit.segments)]
    assert [segment.start_s for segment in visit.segments] == edges_s[:-1]
    assert edges_s[-1] == visit.duration_s
    people = [actor for actor in visit.actors if actor.kind == "person"]
    inside = (
        sum((person.visibility > 0.5 for person in people), np.zeros(round(visit.duration_s * RATE_HZ))) > 0
    )
    assert sum(end_s - start_s for start_s, end_s in visit.occupied_s) == pytest.approx(
        inside.sum() / RATE_HZ
    )
    for segment in visit.segments:
        assert (during(inside, segment.start_s, segment.end_s) == (segment.label != "EMPTY")).all()
    seen = [descent for descent in visit.descents if descent.kind != "found_down" and not descent.actor]
    assert len(seen) == sum(segment.label == "LYD" for segment in visit.segments) or "fall:both" in visit.tags
    for descent in seen:
        assert descent.floor_s - descent.start_s >= 0.5
        pelvis = height(people[0], PELVIS)
        assert pelvis[round(descent.start_s * RATE_HZ)] > 0.24
        assert pelvis[round(descent.floor_s * RATE_HZ)] < (0.22 if descent.captured else 0.2)
        assert during(pelvis, descent.floor_s, descent.rising_s or visit.duration_s).max() < 0.36
        if descent.standing_s and "fall:onto_seat" not in visit.tags:
            assert height(people[0], HEAD)[round(descent.standing_s * RATE_HZ)] > 0.8


@pytest.mark.parametrize("script", SCRIPTS)
def test_bodies_keep_their_bones_stay_in_the_room_and_never_jump(script):
    for room, visit in motions(script):
        assert_possible(room, visit)


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_truth_covers_the_visit_and_matches_the_body(script):
    for _, visit in motions(script):
        assert_truthful(visit)


@pytest.mark.parametrize("script", ["balanced", "hard", "fall:crawl", "fall:wall_slide"])
def test_the_smallest_room_holds_them_too(script):
    for seed in SEEDS:
        assert_possible(
            *acted(script, seed, room=draw_room(np.random.default_rng(seed), width_m=1.8, depth_m=1.8))
        )


@pytest.mark.parametrize("split", [None, "train", "validation", "test"])
def test_ragdoll_falls_and_captures_join_in_smoothly(split):
    pytest.importorskip("mujoco")
    from radard.sim.motion.capture import MotionLibrary

    if split and "RADARD_MOTION" not in os.environ:
        pytest.skip("RADARD_MOTION does not name the folder of captured motion")
    library = MotionLibrary(split and os.environ["RADARD_MOTION"], split or "train")
    scripts = ("balanced", "hard", "fall", "fall:captured", "fall:crawl")
    visits = [acted(script, seed, library) for script in scripts for seed in SEEDS[:2]]
    for room, visit in visits:
        assert_possible(room, visit)
        assert_truthful(visit)
    assert any(visit.captured_s for _, visit in visits) == bool(split)


def test_a_seed_gives_the_same_visit_and_another_seed_another():
    first, again, other = (acted("balanced", seed)[1] for seed in (0, 0, 1))
    assert first.segments == again.segments != other.segments
    np.testing.assert_array_equal(first.actors[0].joints_m, again.actors[0].joints_m)
    np.testing.assert_array_equal(first.actors[0].breath_m, again.actors[0].breath_m)


def test_an_unknown_script_is_refused_with_the_choices():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match=r"fall:swoon.*fall:faint"):
        make_visit("fall:swoon", draw_room(rng), draw_person(0), rng)


def test_balanced_has_every_label():
    for _, visit in motions("balanced"):
        assert {segment.label for segment in visit.segments} == set(LABELS)


def test_sitting_down_and_standing_up_are_labelled_from_end_to_end():
    for _, visit in motions("balanced"):
        for segment in visit.segments:
            pelvis = during(height(visit.actors[0], PELVIS), segment.start_s, segment.end_s)
            if segment.label in ("SIT", "STAND"):
                standing, seated = pelvis[[0, -1]] if segment.label == "SIT" else pelvis[[-1, 0]]
                assert standing > 0.53 and seated < 0.43
                assert 0.8 < segment.end_s - segment.start_s <= 4


@pytest.mark.parametrize("script", FALLS)
def test_the_fallen_stay_down_and_then_stay_up(script):
    for _, visit in motions(script):
        assert len(visit.descents) == (2 if script in ("fall:twice", "fall:both") else 1)
        for descent in visit.descents:
            assert (descent.rising_s or visit.duration_s) - descent.floor_s >= 18
            assert descent.standing_s is None or visit.duration_s - descent.standing_s >= 12


def test_a_fall_lands_where_it_is_asked_to():
    room = draw_room(np.random.default_rng(0), width_m=3, depth_m=3, sensor="mid_wall")
    for seed, at_m in enumerate([(0, 1.5), (-1, 2.5), (0.9, 0.8), (0, 0.9)]):
        (descent,) = acted("fall", seed, room=room, at_m=at_m)[1].descents
        assert descent.position_m[:2] == pytest.approx(at_m, abs=0.15)


def test_the_demo_falls_in_front_of_the_sensor():
    for _, visit in motions("demo"):
        story = [segment.label for segment in visit.segments if segment.label not in ("OTHER", "WALK")]
        assert story == ["EMPTY", "FACE", "LYD", "FLOOR", "GTU", "EMPTY"]
        assert 1.4 < np.hypot(*visit.descents[0].position_m[:2]) < 2.5


def test_a_carer_stands_by_during_the_fall():
    for _, visit in motions("fall:beside_carer"):
        (descent,), carer = visit.descents, visit.actors[1]
        assert during(height(carer, HEAD), descent.start_s, descent.floor_s + 2).min() > 0.8
        carer_m = carer.joints_m[round(descent.floor_s * RATE_HZ), PELVIS, :2]
        assert 0.5 < np.linalg.norm(carer_m - descent.position_m[:2]) < 1.6


def test_a_visitor_comes_and_goes_while_the_resident_lies():
    for _, visit in motions("fall:visitor"):
        seen_s = np.flatnonzero(visit.actors[1].visibility) / RATE_HZ
        assert visit.descents[0].floor_s < seen_s[0] < seen_s[-1] < visit.descents[0].rising_s


def test_sitting_up_on_the_floor_is_not_getting_up():
    for _, visit in motions("fall:sit_up"):
        (descent,) = visit.descents
        head = during(height(visit.actors[0], HEAD), descent.floor_s, descent.rising_s)
        assert head.max() > 0.35 > 0.25 > head[-1]


def test_hard_cases_hold_no_descent_and_end_in_an_empty_room():
    for _, visit in motions("hard"):
        assert visit.hard_cases and not visit.descents
        assert height(visit.actors[0], CHEST).min() > 0.25
        assert len(visit.towel_drops) == sum(name == "towel" for name, _, _ in visit.hard_cases)
        assert not any(actor.visibility[-30 * RATE_HZ :].any() for actor in visit.actors)


def test_the_still_only_breathe_until_that_stops_too():
    for (_, breathing), (_, apnoea) in zip(motions("still"), motions("still:apnoea")):
        last = slice(-30 * RATE_HZ, None)
        assert np.ptp(breathing.actors[0].joints_m[last], axis=0).max() < 0.012
        assert 0.001 < np.ptp(breathing.actors[0].breath_m[last]) < 0.015
        assert not np.ptp(apnoea.actors[0].joints_m[last], axis=0).any()
        assert not apnoea.actors[0].breath_m[last].any()


def test_no_stumble_stops_more_abruptly_than_a_body_could():
    for seed in range(60):
        motion = MotionClip(draw_person(seed), np.random.default_rng(seed))
        chores.stumble(motion, 1)
        steps_m_s = np.linalg.norm(np.diff(motion.joints_m()[:, : HEAD + 1], 2, axis=0), axis=2) * RATE_HZ
        assert steps_m_s.max() < 0.6


def test_a_fall_in_the_doorway_ends_by_the_door():
    for room, visit in motions("fall:doorway"):
        x_m, y_m, _ = visit.descents[0].position_m
        assert np.hypot(x_m - room.door.x_m, y_m - room.door.y_m) < 1.9
