import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from radard.evaluation.sequences import UNLABELLED
from radard.recordings.labels import LABELS
from radard.training.map_cache import MapCache
from radard.training.runs import draw_runs, draw_sequences
from tests.support.sequences import make_sequence


def even_sequence(folder, label, count, level_db):
    sequence = make_sequence(folder, label, (label, count))
    maps = np.zeros_like(sequence.read(0, count))
    maps[:, :4] = level_db
    maps.tofile(sequence.path)
    return sequence


@pytest.mark.parametrize("free_bytes", [0, 1 << 30], ids=["from disk", "from memory"])
def test_a_shelf_gives_the_maps_and_labels_of_its_sequences(tmp_path, monkeypatch, free_bytes):
    monkeypatch.setattr("radard.training.map_cache.ON_GPU", True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free_bytes, 1 << 30))
    first, second = (make_sequence(tmp_path, name, ("WALK", 5), ("REST", 5)) for name in "ab")
    cached = MapCache([first, second[3:]])
    expected = [first.read(0, 10)[[9, 7, 7]], second.read(0, 10)[[3, 4, 9]]]
    if free_bytes:
        first.path.unlink()
    maps = cached.maps(np.array([[9, 7, 7], [10, 11, 16]])).cpu().numpy()
    assert np.array_equal(maps, expected)
    assert [LABELS[label] for label in cached.labels[[9, 11, 12]]] == ["REST", "WALK", "REST"]


def test_a_run_keeps_to_its_sequence_and_has_no_labels_beyond_the_end(tmp_path):
    cached = MapCache([even_sequence(tmp_path, "EMPTY", 6, 0), even_sequence(tmp_path, "WALK", 30, 40)])
    sequences = np.arange(40) % 2
    runs, labels, _ = draw_runs(cached, sequences, 20 * sequences, 10, np.random.default_rng(0))
    assert not runs[::2].any()
    assert set(labels[::2].ravel()) == {LABELS.index("EMPTY"), UNLABELLED}
    assert runs[1::2, :, :4].min() > 10
    assert set(labels[1::2].ravel()) == {LABELS.index("WALK")}


def test_each_whole_sequence_is_disguised_alike_from_end_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr("radard.training.runs.OUT_OF_ORDER_SHARE", 0)
    cached = MapCache([even_sequence(tmp_path, "REST", 300, 30), even_sequence(tmp_path, "EMPTY", 70, 0)])
    for seed in range(8):
        parts, labels = draw_sequences(cached, np.random.default_rng(seed))
        maps = torch.cat(list(parts))
        resting = maps[labels == LABELS.index("REST")]
        assert len(resting) == pytest.approx(300, rel=0.25)
        assert resting[:, :4].min() > 5
        torch.testing.assert_close(resting[0], resting[128])
        assert not maps[labels == LABELS.index("EMPTY")].any()
        assert np.count_nonzero(labels == UNLABELLED) == 2


def test_the_memory_hears_sequences_out_of_order_and_no_window_is_judged_across_a_cut(tmp_path, monkeypatch):
    monkeypatch.setattr("radard.training.runs.OUT_OF_ORDER_SHARE", 1)
    sequence = even_sequence(tmp_path, "REST", 600, 30)
    sequence.labels[:] = np.arange(600) // 60  # they only ever rise
    for seed in range(8):
        labels = draw_sequences(MapCache([sequence]), np.random.default_rng(seed))[1]
        known = labels[labels != UNLABELLED]
        assert set(known) == set(range(10)) and (np.diff(known) < 0).any()
        assert set(np.diff(labels)[(labels[:-1] != UNLABELLED) & (labels[1:] != UNLABELLED)]) == {0, 1}


def test_no_disguise_gives_angles_to_a_sensor_without_them(tmp_path):
    cached = MapCache([even_sequence(tmp_path, "WALK", 8, 40)])
    runs, _, _ = draw_runs(cached, np.zeros(60, int), np.zeros(60, int), 2, np.random.default_rng(0))
    assert not runs[:, :, 4:].any()


def test_an_added_ghost_lies_behind_its_body_and_is_fainter(tmp_path):
    runs, _ = approaching_on_the_floor(tmp_path, "LYD")
    levels_db = runs[:, 0, 3, :, 10]
    haunted = levels_db[:, 37] > 0
    assert 15 < haunted.sum() < 60
    assert not levels_db[:, :6].any()
    assert (levels_db[haunted, 20] - levels_db[haunted, 37]).median() > 7


def approaching_on_the_floor(folder, label):
    sequence = make_sequence(folder, "low", (label, 8))
    maps = np.zeros_like(sequence.read(0, 8))
    maps[:, :4, 10:30, 6:14], maps[:, 4, 10:30, 6:14] = 40, -0.5
    maps.tofile(sequence.path)
    runs, labels, _ = draw_runs(
        MapCache([sequence]), np.zeros(150, int), np.full(150, 2), 2, np.random.default_rng(0)
    )
    return runs.float().cpu(), [LABELS[each[0]] for each in labels]


def test_augmentation_keeps_a_fall_low_and_forwards_and_sometimes_drops_angles(tmp_path):
    runs, labels = approaching_on_the_floor(tmp_path, "LYD")
    heights_m = runs[:, :, 4, 18:24, 10].mean((1, 2))
    assert 8 < (heights_m == 0).sum() < 30
    assert (heights_m[heights_m != 0] < -0.25).all()
    assert not runs[..., 16:].any()
    assert set(labels) == {"LYD"}


def test_sitting_down_becomes_standing_up_exactly_when_its_speeds_are_reversed(tmp_path):
    runs, labels = approaching_on_the_floor(tmp_path, "SIT")
    assert labels == ["STAND" if run[..., 17:].any() else "SIT" for run in runs]
    assert set(labels) == {"SIT", "STAND"}
