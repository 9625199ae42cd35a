"""What every clip promises."""

import numpy as np
import pytest

from radard.recordings.labels import LABELS
from radard.sim.motion.clip import JOINT, RATE_HZ


def speeds_m_s(clip):
    return np.linalg.norm(np.diff(clip.joints_m, axis=0), axis=-1) * RATE_HZ


def labels_of(clip):
    return [segment.label for segment in clip.segments]


def assert_well_formed(clip):
    first_m = clip.joints_m[0]
    assert clip.joints_m.dtype == np.float32
    assert first_m[JOINT["pelvis"], :2] == pytest.approx(0, abs=1e-5)
    assert first_m[JOINT["right_hip"], 0] > first_m[JOINT["left_hip"], 0]
    assert clip.joints_m[..., 2].min() > -0.02
    starts_s, ends_s = zip(*((segment.start_s, segment.end_s) for segment in clip.segments))
    assert (*starts_s, clip.duration_s) == (0, *ends_s)
    assert all(np.less(starts_s, ends_s))
    assert set(labels_of(clip)) <= set(LABELS)
