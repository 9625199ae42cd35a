"""From a fine-tuned network to a bundle with a lesson."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from radard.dsp import grid
from radard.model import room_state as layout
from radard.model.bundle import Bundle, write_with_lesson
from radard.model.lesson import Opinion, TaughtFor
from radard.training.export import to_onnx
from radard.training.room_state.export import reference_rows
from radard.training.room_state.network import RoomStateNet
from radard.training.teaching.fit import BOUNDS
from radard.training.teaching.traces import Trace


class LessonStep(nn.Module):
    """The daemon's graph: see radard/model/lesson.py."""

    def __init__(self, network: RoomStateNet, offsets: Opinion) -> None:
        super().__init__()
        self.network, self.offsets = network, torch.tensor([offsets])

    def forward(self, row: Tensor) -> Tensor:
        sizes = [layout.PROFILE_SIZE, layout.SETTING_SIZE, RoomStateNet.STATE_SIZE]
        rows, setting, state = row.split(sizes, dim=1)
        (outputs,), state = self.network(rows.reshape(-1, 1, 1, grid.RANGE_BINS), setting[None], state)
        return torch.cat([outputs[:, BOUNDS] + self.offsets, state], dim=1)


def export_lesson(
    folder: Path, base: Bundle, step: LessonStep, simulated: Trace, taught_for: TaughtFor, by: dict[str, Any]
) -> Bundle:
    """A bundle is passed around, so its reference is of a simulated visit."""
    rows = reference_rows(step, RoomStateNet.STATE_SIZE, simulated.profiles, simulated.setting)
    graph = to_onnx(step, torch.from_numpy(rows[-1:]), "before", "after")
    return write_with_lesson(folder, base, graph, rows, taught_for, by)
