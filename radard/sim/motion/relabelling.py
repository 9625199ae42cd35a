"""When sitting down, standing up and walking begin and end: one rule for all sources of motion."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import uniform_filter1d

from radard.recordings.labels import LABELS
from radard.sim.motion.clip import JOINT, RATE_HZ

SIT, STAND, REST, WALK, OTHER = map(LABELS.index, ("SIT", "STAND", "REST", "WALK", "OTHER"))
# A transition lasts while the pelvis is between these shares of its way up from the seat, and a little more.
ON_SEAT, ON_FEET, MARGIN_S = 0.1, 0.9, 0.3
LOOK_AROUND_S = 0.7
PACE_OVER_S = 1.5
# Of a foot, and of the pelvis. Between them, a shuffle and a step during a chore look alike.
STANDS_M_S, WALKS_M_S = 0.03, 0.35
UPRIGHT_PELVIS_M = 0.8  # in the reference body


def by_the_joints(labels: np.ndarray, joints_m: np.ndarray, scale: float) -> np.ndarray:
    """Joints can't tell a seat from a squat, so only that is taken from `labels`, which index LABELS."""
    pelvis_m, labels = joints_m[:, JOINT["pelvis"]], labels.copy()
    around = round(LOOK_AROUND_S * RATE_HZ)
    for first, end in _sittings(labels):
        start, stop = max(first - around, 0), end + around
        _time_a_sitting(labels[start:stop], pelvis_m[start:stop, 2], slice(first - start, end - start))
    half, samples = round(PACE_OVER_S * RATE_HZ / 2), np.arange(len(labels))
    later_m, earlier_m = (pelvis_m[:, :2].take(samples + each, 0, mode="clip") for each in (half, -half))
    goes_far = np.linalg.norm(later_m - earlier_m, axis=1) > WALKS_M_S * PACE_OVER_S
    ankle_m = joints_m[:, JOINT["left_ankle"]]
    foot_m_s = uniform_filter1d(np.linalg.norm(np.gradient(ankle_m, axis=0), axis=1) * RATE_HZ, 2 * half)
    labels[(labels == WALK) & (foot_m_s < STANDS_M_S)] = OTHER
    labels[(labels == OTHER) & goes_far & (pelvis_m[:, 2] > UPRIGHT_PELVIS_M * scale)] = WALK
    return labels


def _sittings(labels: np.ndarray) -> list[tuple[int, int]]:
    """The first sample of each, and its end."""
    phase = np.select([labels == SIT, labels == REST, labels == STAND], [1, 2, 3], 0)
    before, after = np.append(0, phase), np.append(phase, 0)
    edges = np.flatnonzero((after < before) | ((before == 0) & (after > 0))).tolist()
    return [(first, end) for first, end in zip(edges, edges[1:]) if phase[first]]


def _time_a_sitting(labels: np.ndarray, pelvis_m: np.ndarray, given: slice) -> None:
    """In place. `given` is the stretch that had the seat's labels, which may lack either transition."""
    own, margin = labels[given].copy(), round(MARGIN_S * RATE_HZ)
    seat_m = np.median(pelvis_m[given][own == REST]) if REST in own else pelvis_m[given].min()
    share = (pelvis_m - seat_m) / max(pelvis_m.max() - seat_m, 1e-3)
    seated = given.start + np.flatnonzero(share[given] < ON_SEAT)
    timed = np.full(len(labels), REST)
    middle, samples = (seated[0] + seated[-1]) // 2, np.arange(len(labels))
    if own[0] == SIT:
        began = samples[: seated[0]][share[: seated[0]] > ON_FEET].max(initial=0)
        timed[: min(seated[0] + margin, middle)] = SIT
        timed[: max(began - margin, 0)] = OTHER
    if own[-1] == STAND:
        ended = samples[seated[-1] :][share[seated[-1] :] > ON_FEET].min(initial=len(labels))
        timed[max(seated[-1] - margin, middle) :] = STAND
        timed[ended + margin :] = OTHER
    is_free = (labels == OTHER) & (timed != REST)
    is_free[given] = True
    labels[is_free] = timed[is_free]
