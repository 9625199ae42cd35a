"""Teaches the track reader, on the tracks of simulated visits."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from radard.alerts.history import TRACKS_PER_S
from radard.alerts.track_reader import ECHOES, FEATURES, HEIGHT, LEVEL, RANGE, SPEED, Odds, track_features
from radard.dsp.track import FAINTEST_DB
from radard.labels import LABELS
from radard.sim.visit import Visit
from radard.training.reader_network import STEP_ENDS, ReaderNetwork, draw_offsets, odds_loss, teach
from radard.training.takes import BACKWARDS, UNLABELLED, labels_at

LOSS_WEIGHTS, LABEL_LOSS_WEIGHT = Odds(down=1, risen=0.3), 0.1
FRESH_S = 20.0  # a descent is asked for this long, and a rise half as long
SEEN_BEFORE_S = 2.0  # of a descent or rise, or a run holds too little to ask for it
SHADED_SHARE, DEEPEST_SHADE_DB = 0.15, 25.0
BACKWARDS_SHARE, VANISHING_SHARE, NO_LOW_BREATH_SHARE = 0.35, 0.06, 0.1
_FLOOR, _LYD, _GTU = map(LABELS.index, ("FLOOR", "LYD", "GTU"))


@dataclass(frozen=True)
class TrackLesson:
    """One entry for each track. `down` and `risen` are 1, 0 or UNLABELLED."""

    rows: np.ndarray
    labels: np.ndarray
    down: np.ndarray
    risen: np.ndarray
    began_s: np.ndarray  # how long ago the descent or rise that is asked for began


def lesson_of(rows: np.ndarray, times_s: np.ndarray, visit: Visit) -> TrackLesson:
    labels = labels_at(times_s, visit.segments)
    down = np.where(labels == _FLOOR, UNLABELLED, 0)
    risen, began_s = np.full(len(times_s), UNLABELLED), np.zeros(len(times_s))
    for descent in visit.descents:
        rising_s, standing_s = descent.rising_s or math.inf, descent.standing_s or math.inf
        down[(descent.start_s <= times_s) & (times_s < standing_s)] = UNLABELLED
        risen[(descent.floor_s <= times_s) & (times_s < standing_s - 2)] = 0
        for truth, began, start_s, end_s in (
            (down, descent.start_s, descent.floor_s + 1, min(descent.floor_s + FRESH_S, rising_s)),
            (risen, rising_s, standing_s + 1, standing_s + FRESH_S / 2),
        ):
            if began > times_s[0] + 1:
                asked = (start_s <= times_s) & (times_s < end_s)
                truth[asked], began_s[asked] = 1, times_s[asked] - began
    return TrackLesson(rows, labels, down, risen, began_s)


def teach_track_reader(lessons: Sequence[TrackLesson], steps: int, seed: int = 0) -> dict[str, np.ndarray]:
    """It also names each activity, which only helps it to learn."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ReaderNetwork(FEATURES, len(Odds._fields) + len(LABELS))
    joined = TrackLesson(
        *(np.concatenate([getattr(each, f.name) for each in lessons]) for f in fields(TrackLesson))
    )

    def loss_of_a_batch() -> Tensor:
        features, labels, truths = _draw(joined, rng)
        odds, names = network(torch.from_numpy(features)).split([len(truths), len(LABELS)], 2)
        loss = LABEL_LOSS_WEIGHT * cross_entropy(
            names.mT, torch.from_numpy(labels).long(), ignore_index=UNLABELLED
        )
        for logits, truth, weight in zip(odds.unbind(2), truths, LOSS_WEIGHTS):
            loss = loss + weight * odds_loss(logits, truth)
        return loss

    teach(network, steps, loss_of_a_batch)
    return network.weights(len(Odds._fields))


def _draw(lesson: TrackLesson, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Runs that begin anywhere, and may pass from one visit into the next."""
    offsets = draw_offsets(rng)
    picks = (offsets + rng.integers(len(lesson.down), size=(len(offsets), 1))) % len(lesson.down)
    # Whoever keeps off the floor can be played backwards.
    stays_up = ~np.isin(lesson.labels[picks], [_FLOOR, _LYD, _GTU]).any(1)
    back = stays_up & (rng.random(len(picks)) < BACKWARDS_SHARE)
    picks[back] = picks[back, ::-1]
    rows = _disguised(lesson.rows[picks].astype(np.float32), rng)
    vanishes = rng.random((len(picks), 1)) < VANISHING_SHARE
    rows[vanishes & (lesson.labels[picks] == _FLOOR), :ECHOES] = 0
    ends = picks[STEP_ENDS]
    unseen = lesson.began_s[ends] + SEEN_BEFORE_S > offsets[STEP_ENDS] / TRACKS_PER_S
    down, risen = (
        np.where(unseen & (t[ends] == 1), UNLABELLED, t[ends]) for t in (lesson.down, lesson.risen)
    )
    labels = np.where(back[:, None], BACKWARDS[lesson.labels[ends]], lesson.labels[ends])
    return track_features(rows), labels, [down, risen]


def _disguised(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other bodies, gains and tilts, steadier or noisier echoes, and a floor that is partly in shade."""
    echoes = np.moveaxis(rows[:, :, :ECHOES], -1, 0)
    is_seen = echoes[LEVEL] > 0

    def up_to(limit: float, count: int = 1) -> np.ndarray:
        return rng.uniform(-limit, limit, (len(rows), 1, count)).astype(np.float32)

    def noise(limit: float) -> np.ndarray:
        return up_to(limit) * rng.standard_normal(is_seen.shape, np.float32)

    # Fewer ghosts and less speckle make a smoother track, and leave nothing breathing at floor level.
    seen = [np.roll(is_seen, shift, 1) * np.float32(1) for shift in (-1, 0, 1)]
    smooth = sum(np.roll(echoes, shift, 2) for shift in (-1, 0, 1)) / np.maximum(sum(seen), 1)
    echoes += (smooth - echoes) * up_to(1).clip(0)
    is_seen[..., -1:] &= np.abs(up_to(1)) > NO_LOW_BREATH_SHARE
    shade_db = np.abs(up_to(DEEPEST_SHADE_DB)) * (np.abs(up_to(1)) < SHADED_SHARE)
    echoes[LEVEL] += up_to(6) + up_to(3, ECHOES) + noise(2) - shade_db * (2 - 2.5 * echoes[HEIGHT]).clip(0, 1)
    echoes[HEIGHT] *= 1 + up_to(0.08)
    echoes[HEIGHT] += up_to(0.04) + up_to(0.02) * echoes[RANGE] + noise(0.06)
    echoes[SPEED] *= 1 + up_to(0.25)
    echoes[RANGE] *= 1 + up_to(0.15)
    echoes *= is_seen & (echoes[LEVEL] >= FAINTEST_DB)
    return rows
