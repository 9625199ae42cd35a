import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from radard.model.classifier import Classifier
from radard.model.onnx_runtime import OnnxRunner
from radard.model.ring import FeatureRing
from tests.support.bundles import make_bundle, random_maps


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 16), st.integers(1, 4), st.lists(st.integers(0, 40), max_size=4))
def test_windows_are_the_strided_slices_of_each_unbroken_run(window_maps, stride_maps, run_lengths):
    ring = FeatureRing(window_maps, stride_maps, 1)
    found, expected = [], []
    for number, length in enumerate(run_lengths):
        run = [100 * number + index for index in range(length)]
        ring.clear()
        found += [ring.push(np.array([value])) for value in run]
        expected += [run[end - window_maps : end] for end in range(window_maps, length + 1, stride_maps)]
    assert [window[:, 0].tolist() for window in found if window is not None] == expected


def test_cached_features_give_what_the_whole_window_would(tmp_path):
    bundle, maps = make_bundle(tmp_path), random_maps(22)
    classifier = Classifier(bundle)
    last = [classifier.push(radar_map, 0.2 * index) for index, radar_map in enumerate(maps)][-1]
    backbone, head = OnnxRunner(bundle.backbone.onnx), OnnxRunner(bundle.head.onnx)
    features = np.stack([backbone.run(radar_map[None]) for radar_map in maps[-16:]], axis=1)
    assert last.probabilities == dict(zip(bundle.manifest.labels, head.run(features)[0]))
    assert last.t_s == 0.2 * 21


def test_no_window_spans_a_gap(tmp_path):
    classifier = Classifier(make_bundle(tmp_path))
    maps = enumerate(random_maps(38))
    assert [index for index, radar_map in maps if classifier.push(radar_map, 0, index == 19)] == [
        15,
        17,
        34,
        36,
    ]


def test_a_map_with_nan_never_becomes_a_prediction(tmp_path):
    classifier, maps = Classifier(make_bundle(tmp_path)), random_maps(36)
    maps[16] = np.nan
    predictions = [classifier.push(radar_map, 0) for radar_map in maps]
    assert all(np.isfinite(list(found.probabilities.values())).all() for found in predictions if found)
    assert predictions[15] and predictions[33]
