import numpy as np
import pytest

from radard.recordings.labels import Segment
from radard.sim.motion.clip import JOINT, JOINTS, RATE_HZ, Clip
from tests.support.clips import labels_of, speeds_m_s


def dipping():
    """Goes steadily forward for 3 s, and is lowest after 1 s."""
    times_s = np.arange(3 * RATE_HZ) / RATE_HZ
    joints_m = np.zeros((len(times_s), len(JOINTS), 3), np.float32)
    joints_m[..., 1] = 0.3 * times_s[:, None]
    joints_m[..., 2] = 0.5 + 0.1 * (times_s[:, None] - 1) ** 2
    return Clip(joints_m, (Segment(0, 0.5, "SIT"), Segment(0.5, 2, "REST"), Segment(2, 3, "LYD")))


def test_played_backwards_a_transition_becomes_its_opposite():
    clip = dipping().backwards()
    assert clip.segments == (Segment(0, 1, "GTU"), Segment(1, 2.5, "REST"), Segment(2.5, 3, "STAND"))
    assert np.array_equal(clip.joints_m[0], dipping().joints_m[-1])


def test_a_clip_held_at_its_lowest_stops_there_without_a_jolt():
    clip = dipping().held_at_its_lowest(20)
    assert [segment.end_s for segment in clip.segments] == [0.5, 22, clip.duration_s]
    assert labels_of(clip) == labels_of(dipping())
    assert clip.joints_m[2 * RATE_HZ : 20 * RATE_HZ, JOINT["chest"], 2] == pytest.approx(0.5, abs=1e-3)
    assert np.abs(np.diff(speeds_m_s(clip)[:-2], axis=0)).max() < 0.03
    assert clip.joints_m[-1] == pytest.approx(dipping().joints_m[-1], abs=0.01)
