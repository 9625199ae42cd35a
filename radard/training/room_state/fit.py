"""Trains the room-state network on streams, with the state carried from batch to batch."""

from __future__ import annotations

import time
from collections import Counter
from pathlib import Path
from typing import TypeVar, Union

import torch
from torch import Tensor, nn

from radard.common.atomic import written_whole
from radard.common.progress import note
from radard.dsp import profiles
from radard.training.device import FAST_FLOAT, fast_precision
from radard.training.muon import Muon
from radard.training.room_state.mounting import MountingNet
from radard.training.room_state.network import RoomStateNet
from radard.training.room_state.pool import STEPS
from radard.training.room_state.streams import RUNS, Batch, Streams
from radard.training.room_state.targets import losses

LEARNING_RATE, WEIGHT_DECAY, GRADIENT_CLIP = 4e-3, 0.03, 1.0
WARM_UP_STEPS, COOLING_SHARE = 50, 0.6
SAVE_EVERY_STEPS = 200
OVER_THE_NOISE = 12.0 / profiles.FULL_SCALE_DB

Network = TypeVar("Network", bound=Union[RoomStateNet, MountingNet])


def fit(network: Network, streams: Streams, steps: int, checkpoint: Path, pace: float = 1.0) -> Network:
    """It goes on from the checkpoint, if there is one. `pace` scales the learning rate."""
    matrices = [each for each in network.parameters() if each.ndim == 2 and min(each.shape) > 32]
    others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
    optimizers = [Muon(matrices, WEIGHT_DECAY), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0)]
    parts: list = [network, *optimizers]
    done = 0
    if checkpoint.exists():
        done, *saved = torch.load(checkpoint, weights_only=True)
        for part, values in zip(parts, saved):
            part.load_state_dict(values)
    state, totals, started_s = torch.zeros(RUNS, network.STATE_SIZE), Counter[str](), time.process_time()
    for step in range(done + 1, steps + 1):
        batch = streams.batch()
        state = state.detach() * torch.from_numpy(~batch.is_blank)[:, None]
        with fast_precision():
            outputs, state = network(inputs_of(batch), torch.from_numpy(batch.setting), state)
        parts_of_loss = losses(outputs, torch.from_numpy(batch.targets))
        network.zero_grad()
        torch.stack(list(parts_of_loss.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_CLIP, error_if_nonfinite=True)
        for optimizer in optimizers:
            share = min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (COOLING_SHARE * steps))
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * pace * share
            optimizer.step()
        totals.update({name: loss.item() / SAVE_EVERY_STEPS for name, loss in parts_of_loss.items()})  # type: ignore[misc]
        if step % SAVE_EVERY_STEPS == 0 or step == steps:
            with written_whole(checkpoint) as file:
                torch.save([step, *(part.state_dict() for part in parts)], file)
            means = ", ".join(f"{name} {total:.3f}" for name, total in totals.items() if total)
            note(f"Step {step}/{steps}, {time.process_time() - started_s:.0f} s: {means}")
            totals.clear()
    network.eval()
    return network


def inputs_of(batch: Batch) -> Tensor:
    rows = torch.from_numpy(batch.rows).to(FAST_FLOAT).mul_(1 / STEPS)
    levels = rows[: profiles.CLEAR.stop]
    gains = torch.from_numpy(batch.gains / OVER_THE_NOISE).to(FAST_FLOAT)[:, None]
    levels.addcmul_(levels.clamp(max=OVER_THE_NOISE), gains)
    return rows
