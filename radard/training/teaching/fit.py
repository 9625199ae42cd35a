"""Fine-tunes a copy of the room-state network on a room's marks, amid simulated falls."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from radard.common.progress import with_progress
from radard.dsp import profiles
from radard.model.lesson import Opinion
from radard.model.room_state import AFTER_GAP
from radard.training.device import fast_precision
from radard.training.room_state.fit import inputs_of
from radard.training.room_state.network import RoomStateNet
from radard.training.room_state.pool import STEPS
from radard.training.room_state.streams import Batch
from radard.training.teaching.marks import Mark
from radard.training.teaching.traces import DOWN, Trace

RUN_MAPS, LEARNING_RATE, GRADIENT_CLIP = 160, 1.5e-3, 1.0
MARKED_RUNS, OVERLAID_RUNS, HERE_RUNS, ELSEWHERE_RUNS = 5, 5, 2, 4
BOUNDS = slice(DOWN, DOWN + len(Opinion._fields))  # the outputs that become them
MARGIN = 3.0  # logits
GAIN_DB, OVERLAID_GAIN_DB, ELSEWHERE_GAIN_DB = (-3.0, 3.0), (-8.0, 2.0), (-8.0, 3.0)
# A lesson forgets first the falls that the network was least sure of, so those are drawn more often.
DOUBTED_SHARE, DOUBTED_TIMES, SUREST = 0.25, 4, 8.0
FADING_SHARE, FADING_DB, QUIET_MAPS = 0.4, 3.0, 10  # the dB are for each map; a fall begins in an empty room
WARM_SHARE = 0.6
STANDS_OUT = 8 / profiles.FULL_SCALE_DB * STEPS


class Examples(NamedTuple):
    marks: Sequence[Mark]
    falls_here: Sequence[Trace]
    elsewhere: Sequence[Trace]


@torch.no_grad()
def as_a_lesson(network: RoomStateNet) -> RoomStateNet:
    """In place: both bounds begin as its `down`."""
    for values in network.out.parameters():
        values[BOUNDS] = values[DOWN].clone()
    return network


def fit(network: RoomStateNet, examples: Examples, steps: int, rng: np.random.Generator) -> None:
    """Most runs in the room begin where a false alarm's ended, so that no fresh start gives a fall away."""
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    false_marks = [mark for mark in examples.marks if mark.clip.outcome == "no_fall"]
    has_missed = any(mark.was_missed for mark in examples.marks)
    examples = examples._replace(elsewhere=_weighted(examples.elsewhere, with_ordinary=has_missed))
    warm = [torch.from_numpy(mark.state[: network.STATE_SIZE]) for mark in false_marks]
    blank = torch.zeros(network.STATE_SIZE)
    for _ in with_progress(range(steps), "Learning"):
        runs = _draw_runs(examples, false_marks, rng)
        is_here = np.arange(len(runs)) < len(runs) - ELSEWHERE_RUNS
        is_warm = is_here & (rng.random(len(runs)) < WARM_SHARE * bool(warm))
        gains_db = np.array([rng.uniform(*(GAIN_DB if each else ELSEWHERE_GAIN_DB)) for each in is_here])
        batch = batch_of(runs, ~is_warm, gains_db)
        state = torch.stack([warm[rng.integers(len(warm))] if each else blank for each in is_warm])
        with fast_precision():
            outputs, state = network(inputs_of(batch), torch.from_numpy(batch.setting), state)
        warm += [each.detach() for each, run in zip(state[:MARKED_RUNS], runs) if run.is_down[-1] == 0]
        del warm[len(false_marks) : -4 * MARKED_RUNS]

        # Each bound learns to overrule only what was marked, and to let everything else be.
        down, not_down = batch.targets == 1, batch.targets == 0
        is_marked = np.arange(len(runs)) < MARKED_RUNS
        at_most, at_least = outputs[..., BOUNDS].unbind(-1)
        loss = bool(false_marks) * _loss(at_most, down, not_down & is_here)
        loss += has_missed * _loss(at_least, down & is_marked, not_down)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_CLIP, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()


def _loss(logits: Tensor, down: np.ndarray, not_down: np.ndarray) -> Tensor:
    wrong = torch.from_numpy(down) * functional.softplus(MARGIN - logits)
    return (wrong + torch.from_numpy(not_down) * functional.softplus(MARGIN + logits)).mean()


def _weighted(traces: Sequence[Trace], with_ordinary: bool) -> list[Trace]:
    falls = [trace for trace in traces if (trace.is_down == 1).any()]
    falls.sort(key=lambda trace: trace.outputs[trace.is_down == 1, DOWN].clip(max=SUREST).mean())
    doubted = falls[: round(DOUBTED_SHARE * len(falls))]
    return [*(traces if with_ordinary else falls), *doubted * (DOUBTED_TIMES - 1)]


@torch.no_grad()
def bound_logits(network: RoomStateNet, trace: Trace) -> np.ndarray:
    """As after a restart."""
    batch = batch_of([trace], np.ones(1, bool), np.zeros(1))
    state = torch.zeros(1, network.STATE_SIZE)
    return network(inputs_of(batch).float(), torch.from_numpy(batch.setting), state)[0][:, 0, BOUNDS].numpy()


def batch_of(runs: Sequence[Trace], is_blank: np.ndarray, gains_db: np.ndarray) -> Batch:
    setting = np.tile([run.setting for run in runs], (len(runs[0].profiles), 1, 1))
    setting[0, :, AFTER_GAP] = is_blank
    return Batch(
        np.ascontiguousarray(np.transpose([run.profiles for run in runs], (2, 1, 0, 3))),
        setting,
        np.transpose([run.is_down for run in runs]),
        is_blank,
        gains_db / profiles.FULL_SCALE_DB,
    )


def _draw_runs(examples: Examples, false_marks: Sequence[Mark], rng: np.random.Generator) -> list[Trace]:
    def any_of(traces: Sequence[Trace]) -> Trace:
        return _window(traces[int(rng.integers(len(traces)))], rng)

    def marked(marks: Sequence[Mark]) -> Trace:
        mark = marks[int(rng.integers(len(marks)))]
        trace = _window(mark.trace, rng)
        if mark.clip.outcome != "no_fall" or rng.random() > FADING_SHARE:
            return trace
        # Or the silence after a false alarm would pass for a body that has gone still.
        quiet = examples.falls_here[int(rng.integers(len(examples.falls_here)))]
        fading_db = FADING_DB * (np.arange(RUN_MAPS) - rng.integers(RUN_MAPS)).clip(0)
        return laid_over(
            trace, quiet._replace(profiles=quiet.profiles[:QUIET_MAPS]), -fading_db[:, None, None]
        )

    runs = [marked(examples.marks) for _ in range(MARKED_RUNS)]
    for _ in range(OVERLAID_RUNS if false_marks else 0):
        runs.append(
            laid_over(any_of(examples.falls_here), marked(false_marks), rng.uniform(*OVERLAID_GAIN_DB))
        )
    runs += [any_of(examples.falls_here) for _ in range(HERE_RUNS)]
    return runs + [any_of(examples.elsewhere) for _ in range(ELSEWHERE_RUNS)]


def _window(trace: Trace, rng: np.random.Generator) -> Trace:
    maps = np.arange(RUN_MAPS) + rng.integers(max(len(trace.profiles) - RUN_MAPS, 0) + 1)
    within = _back_and_forth(maps, len(trace.profiles))
    is_down = np.where(trace.is_down[within] == trace.is_down[-1], trace.is_down[-1], np.nan)
    return trace._replace(
        profiles=trace.profiles[within], is_down=np.where(maps == within, trace.is_down[within], is_down)
    )


def _back_and_forth(maps: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(maps % (2 * count), 2 * count - 1 - maps % (2 * count))


def laid_over(trace: Trace, around: Trace, gain_db: float | np.ndarray) -> Trace:
    """Each cell is the stronger echo's. The noise is that of `around`, and the truth that of `trace`."""
    rows, others = trace.profiles.copy(), around.profiles
    others = others[_back_and_forth(np.arange(len(rows)), len(others))]
    levels = rows[:, : profiles.CLEAR.stop]
    levels[:] = np.clip(levels + gain_db / profiles.FULL_SCALE_DB * STEPS, 0, STEPS)
    wins = rows[:, profiles.SNR] > np.maximum(others[:, profiles.SNR], STANDS_OUT)
    bands = [*np.arange(profiles.SMOOTHNESS) % profiles.BANDS, profiles.SLOW, profiles.SLOW]
    return trace._replace(profiles=np.where(wins[:, bands], rows, others))
