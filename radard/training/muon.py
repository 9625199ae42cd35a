"""Muon (Jordan et al., 2024): momentum whose step for each matrix is made nearly orthogonal."""

from __future__ import annotations

from typing import Any, Sequence

import torch
from torch import Tensor

from radard.training.device import FAST_FLOAT

MOMENTUM = 0.95
NEWTON_SCHULZ_STEPS = 5
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
ADAM_STEP_RMS = 0.2  # so that one learning rate suits both


class Muon(torch.optim.Optimizer):
    """PyTorch's own always works in bfloat16, which on most laptops takes longer than all else together."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 1e-3, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.add_(direction, alpha=-group["lr"] * ADAM_STEP_RMS * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    wide = (matrix / matrix.norm().clamp(min=1e-7)).to(FAST_FLOAT)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide
