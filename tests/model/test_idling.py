from types import SimpleNamespace

import pytest

from radard.model.classifier import Classifier
from radard.model.idling import LONGEST_REST_S, Idler
from tests.support.bundles import make_bundle, random_maps

MAPS = random_maps(60)


def predictions(bundle, is_wanted, gap_at=None):
    idler = Idler(Classifier(bundle))
    seen = [SimpleNamespace(t_s=index, radar_map=radar_map) for index, radar_map in enumerate(MAPS)]
    found = [idler.push(each, each.t_s == gap_at, is_wanted(each.t_s)) for each in seen]
    return {each.t_s: each.probabilities for each in found if each}


@pytest.mark.parametrize(("window_maps", "stride_maps"), [(16, 2), (8, 3), (4, 1)])
@pytest.mark.parametrize("wanted_from", [19, 40, 41])
@pytest.mark.parametrize("gap_at", [None, 21])
def test_a_rest_moves_no_window_and_changes_no_wanted_label(
    tmp_path, window_maps, stride_maps, wanted_from, gap_at
):
    bundle = make_bundle(tmp_path, window_maps=window_maps, stride_maps=stride_maps)
    awake = predictions(bundle, lambda _: True, gap_at)
    rested = predictions(bundle, lambda index: index >= wanted_from, gap_at)
    assert list(rested) == list(awake)
    assert rested != awake
    assert all(rested[t_s] == awake[t_s] for t_s in awake if t_s >= wanted_from)


@pytest.mark.parametrize("may_idle", [True, False])
def test_a_resting_classifier_reads_one_window_of_maps_a_minute(tmp_path, may_idle):
    read = []

    class Seen(SimpleNamespace):
        @property
        def radar_map(self):
            read.append(self.t_s)
            return MAPS[0]

    classifier = Classifier(make_bundle(tmp_path))
    classifier.may_idle = may_idle
    idler, rest_maps = Idler(classifier), round(LONGEST_REST_S / 0.2)
    for index in range(rest_maps + 40):
        idler.push(Seen(t_s=index), False, False)
    assert read == [index for index in range(rest_maps + 40) if index % rest_maps < 16 or not may_idle]
