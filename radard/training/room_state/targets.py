"""What the network should say of each map, and how far its outputs miss that."""

from __future__ import annotations

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from torch import Tensor
from torch.nn import functional

from radard.dsp.grid import STEP_S
from radard.model import room_state as layout
from radard.recordings.labels import LABELS
from radard.sim.scenes.truth import MapTruth

STILL_M_S, MOVING_M_S = 0.08, 0.2  # of the fastest joint. Between them either answer will do.
NEAR_S, FADING_S = 2.0, 18.0  # before a rise or an exit, and after
FLAG_WEIGHTS = {"present": 1.5, "company": 0.3, "pet": 0.3, "moving": 0.4, "down": 3.0}
EVENT_WEIGHT, POSTURE_WEIGHT, PLACE_WEIGHT, MOUNTING_WEIGHT = 1.0, 0.6, 0.6, 1.0
# A target row holds the flags, then these. NaN is not scored.
POSTURE, TURN, PLACE = (
    len(layout.FLAGS),
    len(layout.FLAGS) + 1,
    slice(len(layout.FLAGS) + 2, len(layout.FLAGS) + 5),
)
TILT_ERROR, HEIGHT_ERROR = PLACE.stop, PLACE.stop + 1
_MEASURE_WEIGHTS = (*[PLACE_WEIGHT] * 2, 2 * PLACE_WEIGHT, *[MOUNTING_WEIGHT] * 2)


def targets_of(truth: MapTruth) -> np.ndarray:
    """(maps, HEIGHT_ERROR + 1), but for the mounting, which depends on what the network is told."""
    present, down, speed_m_s = truth.people > 0, truth.is_down.max(axis=1), truth.speed_m_s.max(axis=1)
    is_descending = (truth.label == LABELS.index("LYD")) & ~down
    flags = {
        "present": present,
        "company": truth.people > 1,
        "pet": truth.pets > 0,
        "moving": np.select([speed_m_s < STILL_M_S, speed_m_s > MOVING_M_S], [0, 1], np.nan),
        "down": np.where(is_descending, np.nan, down),
        "both_down": truth.is_down.min(axis=1),
        "went_down": np.where(is_descending, np.nan, _just_became(down)),
        "rose": _event(~down),
        "left": _event(~present),
    }
    rows = np.full((len(present), HEIGHT_ERROR + 1), np.nan, np.float32)
    rows[:, :POSTURE] = np.column_stack([flags[name] for name in layout.FLAGS])
    rows[:, POSTURE], rows[:, PLACE] = np.where(present, truth.posture[:, 0], np.nan), truth.place_m[:, 0]
    return rows


def without_angles(rows: np.ndarray) -> None:
    """In place. Only a simulated gait then tells a pet from a person, so a pet may pass for somebody."""
    has_pet = rows[:, layout.FLAGS.index("pet")] > 0
    for column in map(layout.FLAGS.index, ("present", "moving")):
        rows[has_pet & (rows[:, column] == 0), column] = np.nan
    rows[:, PLACE.start] = np.nan


def _event(flags: np.ndarray) -> np.ndarray:
    """Just when it came is not asked, or the network would never be sure that it had."""
    has_come = _just_became(flags) & flags
    is_fading = _just_became(flags, FADING_S) & flags
    is_near = _just_became(~flags[::-1], NEAR_S)[::-1] & ~flags
    return np.where(has_come, 1, np.where(is_fading | is_near, np.nan, 0))


def _just_became(flags: np.ndarray, within_s: float = layout.EVENT_S) -> np.ndarray:
    maps = round(within_s / STEP_S) | 1
    return maximum_filter1d(np.diff(flags, prepend=flags[0]) & flags, maps, mode="constant", origin=maps // 2)


def losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    is_scored, targets = ~targets.isnan(), targets.nan_to_num()
    flags = functional.binary_cross_entropy_with_logits(
        outputs[..., :POSTURE], targets[..., :POSTURE], reduction="none"
    )
    choices = [
        functional.cross_entropy(
            outputs[..., where].movedim(-1, 1), targets[..., column].long(), reduction="none"
        )
        for where, column in ((layout.POSTURE, POSTURE), (layout.TURN, TURN))
    ]
    measures = functional.smooth_l1_loss(
        outputs[..., layout.PLACE.start :], targets[..., PLACE.start :], reduction="none", beta=0.1
    )
    means = (torch.cat([flags, torch.stack(choices, -1), measures], -1) * is_scored).mean(dim=(0, 1))
    weights = [FLAG_WEIGHTS.get(name, EVENT_WEIGHT) for name in layout.FLAGS]
    weights += [POSTURE_WEIGHT, MOUNTING_WEIGHT, *_MEASURE_WEIGHTS]
    names = (*layout.FLAGS, "posture", "turn", "x", "y", "height", "tilt_error", "height_error")
    return {name: weight * mean for name, weight, mean in zip(names, weights, means)}
