"""From a trained room-state network to a bundle's graph."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from radard.model import room_state as layout
from radard.model.bundle import REFERENCE_CASES, Bundle, add_room_state
from radard.training.export import to_onnx
from radard.training.room_state.network import Step
from radard.training.room_state.pool import STEPS, PooledDay


@torch.no_grad()
def export_into(bundle: Bundle, step: Step, day: PooledDay, trained_on: dict[str, Any]) -> Bundle:
    """The reference cases are moments of `day`, each with the state that the one before it left."""
    state, rows = np.zeros(sum(step.eval().STATE_SIZES)), []
    setting = layout.setting_of(day.declared, day.reach_m, day.has_angles)
    for at in np.linspace(0, len(day.profiles) - 1, REFERENCE_CASES).astype(int):
        rows.append(np.concatenate([day.profiles[at].ravel() / STEPS, setting, state], dtype=np.float32))
        state = step(torch.from_numpy(rows[-1][None]))[0, layout.OUTPUT_SIZE :].numpy()
    graph = to_onnx(step, torch.from_numpy(rows[-1][None]), "before", "after")
    return add_room_state(bundle, graph, np.array(rows), trained_on)
