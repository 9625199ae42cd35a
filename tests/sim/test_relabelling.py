"""One rule times the labels, whatever a source of motion says of them."""

import os
from pathlib import Path

import numpy as np
import pytest

from radard.recordings.labels import LABELS, POSTURES
from radard.sim.motion.capture import SPLITS, MotionLibrary
from radard.sim.motion.capture_skeleton import load_recording
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ
from radard.sim.motion.relabelling import by_the_joints
from radard.sim.scenes.truth import postures_of
from radard.training.simulated import SETS, library_of

needs_capture = pytest.mark.skipif("RADARD_MOTION" not in os.environ, reason="RADARD_MOTION is not set")


def relabelled(given, times_s, heights_m, ahead_m=None):
    """`given` and the result map each label's start to its name."""
    t_s = np.arange(round(times_s[-1] * RATE_HZ)) / RATE_HZ
    joints_m = np.zeros((len(t_s), len(JOINTS), 3))
    joints_m[..., 2] = np.interp(t_s, times_s, heights_m)[:, None]
    joints_m[..., 1] = np.interp(t_s, times_s, ahead_m or [0] * len(times_s))[:, None]
    labels = np.array([*map(LABELS.index, given.values())])[np.searchsorted([*given], t_s, "right") - 1]
    labels = by_the_joints(labels, joints_m, 1.0)
    return {round(t_s[at], 1): LABELS[labels[at]] for at in np.flatnonzero(np.diff(labels, prepend=-1))}


@pytest.mark.parametrize("margin_s", [-0.3, 0, 0.9])
def test_a_sitting_is_timed_by_the_pelvis_whatever_margins_its_source_leaves(margin_s):
    edges_s = (0, 2 - margin_s, 3 + margin_s, 8 - margin_s, 9 + margin_s)
    given = dict(zip(edges_s, ("OTHER", "SIT", "REST", "STAND", "OTHER")))
    timed = relabelled(given, (0, 2, 3, 8, 9, 12), (1, 1, 0.5, 0.5, 1, 1))
    assert timed == {0: "OTHER", 1.8: "SIT", 3.2: "REST", 7.8: "STAND", 9.2: "OTHER"}


def test_two_sittings_with_no_pause_between_stay_two():
    given = {0: "REST", 2: "STAND", 3.5: "SIT", 5: "REST"}
    timed = relabelled(given, (0, 2, 3, 4, 5, 8), (0.5, 0.5, 1, 1, 0.5, 0.5))
    assert list(timed.values()) == ["REST", "STAND", "OTHER", "SIT", "REST"]


def test_a_fall_from_a_seat_and_a_squat_keep_their_labels():
    assert relabelled({0: "REST", 3: "LYD"}, (0, 3, 4, 5), (0.5, 0.5, 0.1, 0.1)) == {0: "REST", 3: "LYD"}
    assert relabelled({0: "OTHER"}, (0, 1, 2, 3, 4), (1, 0.5, 0.5, 1, 1)) == {0: "OTHER"}


@pytest.mark.parametrize("given", ["WALK", "OTHER"])
def test_whoever_goes_far_walks_and_whoever_then_stands_does_not(given):
    timed = relabelled({0: given}, (0, 4, 9), (1, 1, 1), (0, 4, 4))
    assert list(timed.values()) == ["WALK", "OTHER"] and 4 < max(timed) < 5


@needs_capture
@pytest.mark.parametrize("split", SPLITS)
def test_no_captured_sitter_is_filed_under_other(split):
    folder = os.environ["RADARD_MOTION"]
    pieces = MotionLibrary(folder, split).pieces
    for piece in (each for each in pieces if each.kind in ("idle", "groom", "clean", "dress")):
        recording = load_recording(Path(folder, piece.clip), False)
        first, end = (
            round(recording.rate_hz * t_s) for t_s in (piece.segments[0].start_s, piece.segments[-1].end_s)
        )
        joints_m = recording.joints_m[first:end]
        behind_feet_m = np.linalg.norm((joints_m[:, 0] - joints_m[:, JOINT["left_ankle"]])[:, :2], axis=1)
        is_low = postures_of(joints_m, piece.stature_m) == POSTURES.index("seated")
        assert (is_low & (joints_m[:, 0, 2] < 0.4 * piece.stature_m) & (behind_feet_m > 0.25)).mean() < 0.1, (
            piece
        )
    assert pieces


@needs_capture
def test_no_performer_of_a_held_out_source_is_trained_on():
    performers = {
        name: {
            piece.subject.rstrip("0123456789")
            for piece in library_of(name, os.environ["RADARD_MOTION"]).pieces
        }
        for name in SETS
    }
    assert performers["validation_source"] == {"uiprmd"} and "ucla" in performers["test_sources"]
    assert not performers["train"] & (performers["validation_source"] | performers["test_sources"])
