"""The body's pose, which the activity network learns beside the labels, so that it can't go by style."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from radard.recordings.labels import POSTURES
from radard.sim.scenes.truth import POSE_HEIGHTS as HEIGHTS

USUAL_HEIGHT_M = 1.0
HEIGHT_WEIGHT, RISE_WEIGHT, POSTURE_WEIGHT = 2.0, 12.0, 0.4
OUTPUTS = 2 * HEIGHTS + len(POSTURES)


class PoseReader(nn.Linear):
    """In training only. It starts at zero, so it disturbs no network that was trained without it."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, OUTPUTS)

    def reset_parameters(self) -> None:
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)


def pose_targets(poses: Tensor) -> Tensor:
    """Of (runs, maps, HEIGHTS + 1). A rise, unlike a height, looks the same under a wrong mounting."""
    heights_m = poses[..., :HEIGHTS]
    rises_m = functional.pad((heights_m[:, 2:] - heights_m[:, :-2]) / 2, (0, 0, 1, 1), value=torch.nan)
    return torch.cat([heights_m - USUAL_HEIGHT_M, rises_m, poses[..., HEIGHTS:]], dim=2)


def pose_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Of (..., OUTPUTS) against (..., 2 * HEIGHTS + 1). NaN is not scored."""
    outputs, targets = outputs.float().flatten(0, -2), targets.flatten(0, -2)
    is_scored, targets = ~targets.isnan(), targets.nan_to_num()
    heights, rises, postures = outputs.split([HEIGHTS, HEIGHTS, len(POSTURES)], dim=1)
    parts = (
        functional.smooth_l1_loss(heights, targets[:, :HEIGHTS], reduction="none", beta=0.1) * HEIGHT_WEIGHT,
        functional.smooth_l1_loss(rises / 8, targets[:, HEIGHTS:-1], reduction="none", beta=0.02)
        * RISE_WEIGHT,
    )
    posture = functional.cross_entropy(postures, targets[:, -1].long(), reduction="none") * POSTURE_WEIGHT
    return (
        (torch.cat([*(each / HEIGHTS for each in parts), posture[:, None]], dim=1) * is_scored).mean(0).sum()
    )
