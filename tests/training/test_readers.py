from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from radard.alerts.reader import LAG_ROWS, Reader, shipped_weights
from radard.alerts.track_reader import X, Y, track_features, track_row
from radard.dsp.placement import Placement
from radard.labels import Segment
from radard.sim.visit import Descent, Visit
from radard.site import turn_reader
from radard.site.turn_reader import turn_features
from radard.training.cache import load_arrays
from radard.training.reader_network import ReaderNetwork
from radard.training.readers import rebuild_readers
from radard.training.takes import UNLABELLED
from radard.training.track_course import lesson_of, teach_track_reader
from tests.support.bodies import FALLS, WALKS_IN, WALKS_OUT, breathing, tracks


def rows_of(steps):
    return np.array([track_row(track) for track in tracks(steps)], np.float32)


def answers(reader, rows):
    return np.array([odds for row in rows if (odds := reader.read(row))])


def test_the_daemon_computes_what_was_taught_and_remembers_no_more_than_a_span():
    torch.manual_seed(0)
    network = ReaderNetwork(4, 2).eval()
    rows = np.random.default_rng(0).normal(size=(450, 4)).astype(np.float32)
    ours = answers(Reader(network.weights(2), lambda rows: rows[LAG_ROWS:]), rows)
    with torch.no_grad():
        first, second = (network(torch.from_numpy(rows[None, start:]))[0] for start in (0, 150))
    np.testing.assert_allclose(ours[:100], first[:100], atol=1e-5)
    np.testing.assert_allclose(ours[100:], second[50:], atol=1e-5)


def test_the_track_reader_cannot_learn_a_room_by_heart():
    rows = rows_of(WALKS_IN + FALLS + breathing(3, 0.15))
    swung = rows.copy()
    swung[..., X], swung[..., Y] = rows[..., Y], -rows[..., X]
    np.testing.assert_allclose(track_features(swung), track_features(rows), atol=1e-5)


def test_a_turned_board_that_is_declared_so_looks_upright_to_the_turn_reader():
    rows = np.random.default_rng(0).uniform(0.2, 1.5, (12, 7)).astype(np.float32)
    turned = rows.copy()
    for right, up in (
        (turn_reader.RIGHT_PHASE, turn_reader.UP_PHASE),
        (turn_reader.RECEDES_RIGHT, turn_reader.RECEDES_UP),
    ):
        turned[:, right], turned[:, up] = rows[:, up], -rows[:, right]
    upright = Placement(1.6, 20)
    seen = turn_features(replace(upright, quarter_turns=1), 4.8, turned)
    np.testing.assert_allclose(seen, turn_features(upright, 4.8, rows), atol=1e-4)


def lesson(steps, *spells, descents=()):
    segments = [Segment(start_s, end_s, label) for label, start_s, end_s in spells]
    visit = Visit(spells[-1][2], (), tuple(segments), descents)
    return lesson_of(rows_of(steps), 0.2 * np.arange(len(steps)), visit)


def test_only_a_descent_that_was_seen_and_is_fresh_is_asked_for():
    spells = ("WALK", 0, 4), ("LYD", 4, 6), ("FLOOR", 6, 40), ("GTU", 40, 46), ("WALK", 46, 60)
    fall = Descent("trip", 4, 6, 40, 46, (0, 2, 0))
    taught = lesson(breathing(60, 1), *spells, descents=(fall,))
    at = 5 * np.array([2, 5, 10, 35, 45, 50])
    assert taught.down[at].tolist() == [0, UNLABELLED, 1, UNLABELLED, UNLABELLED, 0]
    assert taught.risen[at].tolist() == [UNLABELLED, UNLABELLED, 0, 0, UNLABELLED, 1]
    late = lesson(breathing(60, 1), *spells, descents=(replace(fall, start_s=-3),))
    assert 1 not in late.down


def test_it_learns_a_fall_from_a_walk():
    falls, walks = WALKS_IN + FALLS + breathing(14, 0.15), WALKS_IN + breathing(12, 1.2) + WALKS_OUT
    fall = Descent("trip", 4, 5.2, None, None, (0, 2, 0))
    lessons = [
        lesson(falls, ("WALK", 0, 4), ("LYD", 4, 5.2), ("FLOOR", 5.2, 20), descents=(fall,)),
        lesson(walks, ("WALK", 0, 20)),
    ]
    weights = teach_track_reader(lessons, 100)
    fallen, walked = (
        answers(Reader(weights, track_features), rows_of(each))[-5, 0] for each in (falls, walks)
    )
    assert fallen > walked + 3


def test_the_recipe_gives_readers_of_the_shipped_shapes(tmp_path, monkeypatch):
    pytest.importorskip("mujoco")
    monkeypatch.setattr("radard.training.readers.STEPS", {"track": 2, "turn": 2})
    rebuild_readers(None, 2, 0, tmp_path, tmp_path)
    for name in ("track", "turn"):
        shapes = {key: each.shape for key, each in load_arrays(tmp_path / f"{name}.npz").items()}
        assert shapes == {key: each.shape for key, each in shipped_weights(name).items()}
