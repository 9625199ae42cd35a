"""Teaches the turn reader. A rightly mounted visit, read under a wrong placement, stands for a turned one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np
import torch
from torch import Tensor

from radard.dsp.placement import Placement
from radard.site import turn_reader
from radard.site.turn_reader import FEATURES, LEVEL, RANGE, turn_features
from radard.training.reader_network import STEP_ENDS, ReaderNetwork, draw_offsets, odds_loss, teach

TURNED_SHARE, TILTED_SHARE = 0.36, 0.1
TOLERATED_TILT_DEG, WRONG_TILTS_DEG = 2.0, (22.0, 45.0)
PHASE_NOISE_RAD, SHAPE_NOISE = 0.1, 0.25


@dataclass(frozen=True)
class TurnLesson:
    rows: np.ndarray
    declared: Placement
    reach_m: float


def teach_turn_reader(lessons: Sequence[TurnLesson], steps: int, seed: int = 0) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ReaderNetwork(FEATURES, 1)

    def loss_of_a_batch() -> Tensor:
        offsets = draw_offsets(rng)
        features, is_wrong = zip(
            *(_draw(lessons[int(rng.integers(len(lessons)))], run, rng) for run in offsets)
        )
        truth = np.broadcast_to(np.array(is_wrong, int)[:, None], offsets[STEP_ENDS].shape)
        return odds_loss(network(torch.from_numpy(np.stack(features)))[..., 0], truth)

    teach(network, steps, loss_of_a_batch)
    return network.weights(1)


def _draw(lesson: TurnLesson, offsets: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, bool]:
    rows = lesson.rows[(offsets + rng.integers(len(lesson.rows))) % len(lesson.rows)].astype(np.float32)
    is_seen = rows[:, LEVEL] > 0
    rows[:, LEVEL] += rng.uniform(-6, 6) * is_seen
    rows[:, RANGE] *= rng.uniform(0.97, 1.03)
    rows[:, turn_reader.SPEED] *= rng.uniform(0.75, 1.25)
    phases = [turn_reader.RIGHT_PHASE, turn_reader.UP_PHASE]
    shape = [turn_reader.RECEDES_RIGHT, turn_reader.RECEDES_UP]
    rows[:, phases] += rng.normal(0, PHASE_NOISE_RAD * rng.random() ** 2, (len(rows), 2))
    # No recording shows how plainly a real body's shape comes out.
    rows[:, shape] *= rng.uniform(0.5, 1.3)
    rows[:, shape] += rng.normal(0, SHAPE_NOISE * rng.random() ** 2, (len(rows), 2))
    chance, error_deg = rng.random(), rng.uniform(-TOLERATED_TILT_DEG, TOLERATED_TILT_DEG)
    if chance < TILTED_SHARE:
        error_deg = np.sign(error_deg) * rng.uniform(*WRONG_TILTS_DEG)
    placement = replace(
        lesson.declared,
        tilt_deg=lesson.declared.tilt_deg + error_deg,
        quarter_turns=int(rng.integers(1, 4)) if chance > 1 - TURNED_SHARE else 0,
        mirrored=bool(rng.integers(2)),
    )
    return turn_features(placement, lesson.reach_m, rows), not TILTED_SHARE <= chance <= 1 - TURNED_SHARE
