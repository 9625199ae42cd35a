import pytest

pytest.importorskip("torch")

import torch

from radard.training.muon import Muon


@pytest.mark.parametrize("shape", [(24, 60), (60, 24)])
def test_its_steps_are_those_of_pytorchs_own(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (torch.nn.Parameter(start.clone()) for _ in range(2))
    optimizers = Muon([ours], 0.1), torch.optim.Muon([theirs], adjust_lr_fn="match_rms_adamw")
    for _ in range(5):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
