"""The pose that the activity network learns beside its labels."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from radard.recordings.labels import POSTURES
from radard.sim.scenes.scene import make_scene
from radard.sim.scenes.truth import poses_of
from radard.training.map_cache import MapCache
from radard.training.pose import HEIGHTS, OUTPUTS, pose_loss, pose_targets
from radard.training.runs import draw_runs
from tests.support.sequences import make_sequence


def test_a_sitter_is_lower_than_a_walker_and_nobody_has_no_pose():
    visit = make_scene("still:toilet", 0, 0, duration_s=10).visit
    middles_s = {each.label: (each.start_s + each.end_s) / 2 for each in visit.segments}
    empty, walking, resting = poses_of(
        visit.actors[0], np.array([*map(middles_s.get, ("EMPTY", "WALK", "REST"))])
    )
    assert np.isnan(empty).all() and (resting[:3] < walking[:3] - 0.25).all()
    assert [POSTURES[int(each[HEIGHTS])] for each in (walking, resting)] == ["upright", "seated"]


def test_a_sitting_down_that_is_played_backwards_rises(tmp_path):
    poses = np.repeat(np.linspace(1, 0, 40)[:, None], HEIGHTS + 1, axis=1)
    cached = MapCache([replace(make_sequence(tmp_path, "a", ("SIT", 40)), poses=poses)])
    _, labels, drawn = draw_runs(cached, np.zeros(30, int), np.full(30, 10), 12, np.random.default_rng(0))
    rises = pose_targets(torch.from_numpy(drawn))[:, 1:-1, HEIGHTS].mean(1) > 0
    assert rises.tolist() == (labels[:, 0] != cached.labels[0]).tolist() and 0 < rises.sum() < 30


def test_a_recording_has_no_pose_and_so_teaches_none(tmp_path):
    targets = pose_targets(torch.from_numpy(MapCache([make_sequence(tmp_path, "a", ("SIT", 9))]).poses)[None])
    outputs = torch.ones(1, 9, OUTPUTS, requires_grad=True)
    pose_loss(outputs, targets).backward()
    assert not outputs.grad.any()
    assert pose_loss(outputs, torch.zeros_like(targets)) > 1
