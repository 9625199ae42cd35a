import numpy as np
import pytest

from radard.evaluation.scores import Outcomes, bundle_outcomes, score, score_in_parts
from radard.recordings.labels import LABELS
from tests.support.bundles import make_bundle
from tests.support.sequences import indices, make_sequence


def outcomes(truth, predicted, people):
    yes = np.ones(len(truth), bool)
    return Outcomes(
        np.array(LABELS)[truth],
        np.array(LABELS)[predicted],
        np.array(people),
        np.array(people),
        ~yes,
        yes,
        yes,
        np.arange(len(truth)),
    )


def test_balanced_accuracy_gives_a_rare_label_its_full_weight():
    truth = indices(("WALK", 90), ("LYD", 4), ("GTU", 6))
    predicted = indices(("WALK", 90), ("GTU", 2), ("LYD", 2), ("GTU", 3), ("STAND", 3))
    result = score(outcomes(truth, predicted, ["a"] * 100))
    assert result["accuracy"] == pytest.approx(0.95)
    assert result["balanced_accuracy"] == pytest.approx((1 + 0.5 + 0.5) / 3)
    assert result["lyd_gtu_confusion"] == pytest.approx(0.2)
    assert result["labels"]["GTU"] == pytest.approx(
        {"windows": 6, "precision": 0.6, "recall": 0.5, "f1": 6 / 11}
    )
    assert result["mean_precision"] == pytest.approx((1 + 1 + 0.6) / 3)
    assert result["confusion"]["GTU"]["STAND"] == 3
    assert result["balanced_accuracy_95"] is None


def test_more_windows_of_the_same_people_do_not_narrow_the_interval():
    def interval(each):
        predicted = indices(("WALK", 8 * each), ("REST", 2 * each))
        people = np.repeat(list("abcdefghij"), each)
        return score(outcomes(indices(("WALK", 10 * each)), predicted, people))["balanced_accuracy_95"]

    assert interval(1) == interval(500) == pytest.approx([0.5, 1.0], abs=0.1)


def test_a_bundle_is_scored_on_the_windows_that_the_daemon_classifies(tmp_path):
    bundle = make_bundle(tmp_path / "bundle", always="LYD")
    sequence = make_sequence(tmp_path, "a", ("WALK", 20), ("LYD", 4), ("FLOOR", 20))
    sequence.performers[20:24] = "a"
    result = bundle_outcomes(bundle, [sequence, sequence[:15]])
    assert result.truth.tolist() == ["WALK"] * 3 + ["LYD"] * 9 + ["FLOOR"] * 3
    parts = score_in_parts(result)["parts"]
    assert (parts["captured"]["windows"], parts["captured"]["accuracy"]) == (9, 1)
    assert (parts["steady"]["windows"], parts["steady"]["accuracy"]) == (6, 0)
