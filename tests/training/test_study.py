import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("timm")
pytest.importorskip("optuna")

import optuna
import timm
import torch
import torchvision

from radard.common.errors import InputError
from radard.dsp import grid
from radard.evaluation.scores import bundle_outcomes
from radard.model.onnx_runtime import OnnxRunner
from radard.recordings.labels import LABELS
from radard.training.export import backbone_onnx, export_bundle, import_weights
from radard.training.settings import new_settings
from radard.training.splits import Split, protocol_splits
from radard.training.study import pretrained
from radard.training.study.head import StudySet, windows_of
from radard.training.study.protocol import run_protocol
from radard.training.study.search import best_settings
from radard.training.trainer import Trainer
from tests.support.sequences import make_sequence

CHOSEN = {"backbone": "resnet18", "window_maps": 4, "hidden_units": 9, "epochs": 1}
SETTINGS = new_settings(CHOSEN)


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    """Over a tiny stand-in network, which needs no download."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 8, 8), torch.nn.Flatten())
    picture = {"input_size": (3, 16, 16), "mean": (0.5,) * 3, "std": (0.25,) * 3}
    monkeypatch.setattr(pretrained, "load_network", lambda name: (network, picture))
    return Trainer(SETTINGS, tmp_path)


@pytest.fixture
def sequences(tmp_path):
    return [make_sequence(tmp_path, person, ("FACE", 12), ("FLOOR", 12)) for person in "abcde"]


def test_reversing_speeds_turns_approach_into_retreat():
    speeds = pretrained.reverse_speeds(grid.SPEEDS_M_S)
    assert np.array_equal(speeds[1:], -grid.SPEEDS_M_S[1:])


def test_played_backwards_lying_down_is_getting_up(tmp_path):
    sequence = make_sequence(tmp_path, "a", ("WALK", 4), ("LYD", 2), ("FLOOR", 6))
    windows = windows_of([sequence], SETTINGS, backwards=True)
    assert [LABELS[window.label] for window in windows] == ["WALK", "GTU", "GTU", "FLOOR", "FLOOR"]
    assert np.array_equal(windows[1].read(4), sequence.read(2, 4)[::-1])


@pytest.mark.parametrize(("reflection", "added"), [("time", "STAND"), ("doppler", "SIT")])
def test_reflection_adds_30_per_cent(tmp_path, reflection, added):
    sequence = make_sequence(tmp_path, "a", ("SIT", 42))
    training_set = StudySet([sequence], [sequence], replace(SETTINGS, reflection=reflection))
    assert Counter(LABELS[window.label] for window in training_set.windows) == Counter(SIT=20) + Counter(
        {added: 6}
    )


def test_features_are_computed_once_and_only_training_sequences_are_reflected(tmp_path, trainer, sequences):
    passed = []
    trainer.frozen.register_forward_hook(lambda module, maps, features: passed.append(len(features)))
    for seed in (0, 1):
        trainer.outcomes(
            trainer.train(replace(SETTINGS, seed=seed), [sequences[:1]], sequences[1:2]), sequences[2:3]
        )
    assert sum(passed) == 24 * (2 + 1 + 1)


def test_the_study_s_model_learns_and_exports(tmp_path, trainer, sequences):
    settings = replace(SETTINGS, epochs=15, learning_rate=0.02, dropout=0.1, reflection="none")
    bundle = export_bundle(
        trainer.train(settings, [sequences[:4]]), tmp_path / "out", {}, sequences[0].read(0, 24)
    )
    outcomes = bundle_outcomes(bundle, sequences[4:])
    assert (outcomes.predicted == outcomes.truth)[outcomes.steady].all()
    with pytest.raises(InputError, match="no weights"):
        import_weights(bundle)


def test_a_second_machine_goes_on_with_a_shared_search(tmp_path, trainer, sequences):
    storage, split = f"sqlite:///{tmp_path / 'shared.db'}", Split(sequences[:1], sequences[1:2], "")
    fixed = set(CHOSEN) - {"window_maps"}
    best_settings(trainer, SETTINGS, fixed, split, 2, storage)
    best = best_settings(trainer, SETTINGS, fixed, split, 3, storage)
    study = optuna.load_study(study_name=None, storage=storage)
    assert len(study.trials) == 3
    assert best == replace(SETTINGS, **study.best_params)
    assert best.hidden_units == 9
    assert 10 <= best.window_maps <= 20


def test_a_bad_storage_url_is_refused_without_its_password(trainer, sequences):
    with pytest.raises(InputError, match="--storage") as refusal:
        best_settings(
            trainer, SETTINGS, (), Split(sequences[:1], sequences[1:2], ""), 1, "nosuch://me:secret@/db"
        )
    assert "secret" not in str(refusal.value)


def test_the_protocol_scores_only_the_test_person_and_resumes(trainer, sequences, monkeypatch):
    splits = protocol_splits(list("abcde"))
    result = run_protocol(trainer, SETTINGS, sequences, splits)
    assert (result["people"], result["windows"], len(result["splits"])) == (1, 11, 1)
    monkeypatch.delattr(Trainer, "train")
    assert run_protocol(trainer, SETTINGS, sequences, splits) == result


def test_an_unknown_backbone_is_refused():
    with pytest.raises(InputError, match="unknown backbone 'darknet19'"):
        pretrained.PretrainedBackbone("darknet19")


LARGE = pytest.mark.skipif(
    "RADARD_BACKBONES" not in os.environ, reason="slow, and downloads: set RADARD_BACKBONES"
)
LARGE_FEATURES = {
    "darknet53": 1024, "densenet201": 1920, "efficientnet_b0": 1280, "googlenet": 1024,
    "inception_resnet_v2": 1536, "inception_v3": 2048, "legacy_xception": 2048, "nasnetalarge": 4032,
    "resnet101": 2048, "resnet18": 512, "resnet50": 2048, "shufflenet_v2_x1_0": 1024,
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("mobilenetv2_100", 1280),
        ("squeezenet1_1", 1000),
        *(pytest.param(*each, marks=LARGE) for each in LARGE_FEATURES.items()),
    ],
)
def test_the_study_s_networks_export_for_tensorrt(name, features, sequences, monkeypatch):
    create, get = timm.create_model, torchvision.models.get_model

    def without_weights(name):
        return get(name, init_weights=False) if name == "googlenet" else get(name)

    monkeypatch.setattr(timm, "create_model", lambda name, pretrained, **options: create(name, **options))
    monkeypatch.setattr(torchvision.models, "get_model", lambda name, **options: without_weights(name))
    backbone, maps = pretrained.PretrainedBackbone(name), sequences[0].read(0, 1).astype(np.float32)
    exported = OnnxRunner(backbone_onnx(backbone)).run(maps)
    assert exported.shape == (1, features)
    expected = backbone(torch.from_numpy(maps)).numpy()
    np.testing.assert_allclose(exported, expected, atol=1e-3 * np.abs(expected).max())


@LARGE
def test_downloaded_weights_tell_maps_apart(sequences):
    features = pretrained.PretrainedBackbone("mobilenetv2_100")(
        torch.from_numpy(sequences[0].read(10, 3)).float()
    )
    assert (features[0] - features[1]).norm() < (features[1] - features[2]).norm()
