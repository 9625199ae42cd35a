"""From the trained networks to a bundle's graph, and from a bundle back to them."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from radard.common.errors import InputError
from radard.dsp import grid
from radard.model import room_state as layout
from radard.model.bundle import REFERENCE_CASES, Bundle, add_room_state
from radard.model.manifest import ROOM_STATE_WEIGHTS
from radard.training.cache import load_arrays
from radard.training.export import to_npz, to_onnx
from radard.training.room_state.branching import with_last_choice_lazy
from radard.training.room_state.mounting import TURNS, MountingNet
from radard.training.room_state.network import RoomStateNet
from radard.training.room_state.pool import STEPS, PooledDay

TOLD_TURN_LOG_ODDS = 3.0


class Step(nn.Module):
    """The daemon's graph: see radard/model/room_state.py."""

    STATE_SIZES = (RoomStateNet.STATE_SIZE, MountingNet.STATE_SIZE)

    def __init__(self, people: RoomStateNet, mounting: MountingNet) -> None:
        super().__init__()
        self.people, self.mounting = people, mounting

    def forward(self, row: Tensor) -> Tensor:
        rows, setting, state, earlier = row.split(
            [layout.PROFILE_SIZE, layout.SETTING_SIZE, *self.STATE_SIZES], dim=1
        )
        seen = rows.reshape(-1, 1, 1, grid.RANGE_BINS), setting[None]
        (people,), state = self.people(*seen, state)
        flags = dict(zip(layout.FLAGS, people.split(1, dim=1)))
        # The mounting's network was trained only on people who move, and sleeps through all else.
        is_telling = torch.minimum(torch.minimum(flags["present"], flags["moving"]), -flags["down"])
        (hung,), later = self.mounting(*seen, earlier)
        later = earlier + is_telling.clamp(0, 1) * (later - earlier)
        awake = torch.cat([hung[:, layout.TURN], hung[:, layout.PLACE.stop :], later], dim=1)
        asleep = torch.cat([torch.zeros(1, TURNS + 2), earlier], dim=1)
        chosen = torch.where(is_telling > 0, awake, asleep)
        turn, errors, later = chosen.split([TURNS, 2, MountingNet.STATE_SIZE], dim=1)
        outputs = [
            people[:, : layout.POSTURE.start],
            people[:, layout.POSTURE].softmax(-1),
            (turn + torch.tensor([TOLD_TURN_LOG_ODDS, 0, 0, 0])).softmax(-1),
            people[:, layout.PLACE],
            errors,
        ]
        return torch.cat([*outputs, state, later], dim=1)


def export_into(bundle: Bundle, step: Step, day: PooledDay, trained_on: dict[str, Any]) -> Bundle:
    setting = layout.setting_of(day.declared, day.reach_m, day.has_angles)
    rows = reference_rows(step, sum(step.STATE_SIZES), day.profiles, setting)
    graph = with_last_choice_lazy(to_onnx(step, torch.from_numpy(rows[-1:]), "before", "after"))
    return add_room_state(bundle, graph, to_npz(step), rows, trained_on)


@torch.no_grad()
def reference_rows(step: nn.Module, state_size: int, profiles: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Some of the pool's profiles, each with the state that the one before it left."""
    state, rows = np.zeros(state_size), []
    for at in np.linspace(0, len(profiles) - 1, REFERENCE_CASES).astype(int):
        rows.append(np.concatenate([profiles[at].ravel() / STEPS, setting, state], dtype=np.float32))
        state = step.eval()(torch.from_numpy(rows[-1][None]))[0, -state_size:].numpy()
    return np.array(rows)


def import_from(bundle: Bundle) -> Step:
    if ROOM_STATE_WEIGHTS not in bundle.manifest.checksums:
        raise InputError(f"{bundle.folder} holds no weights of its room-state network to go on from")
    step, arrays = Step(RoomStateNet(), MountingNet()), load_arrays(bundle.folder / ROOM_STATE_WEIGHTS)
    step.load_state_dict({name: torch.from_numpy(values) for name, values in arrays.items()})
    return step
