from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from radard.common.errors import InputError
from radard.evaluation.scores import balanced_accuracy_of, bundle_outcomes
from radard.recordings.labels import LABELS
from radard.training import fit
from radard.training.device import on_device
from radard.training.export import export_bundle, import_weights
from radard.training.settings import COMPACT_MAGNITUDES, Settings
from radard.training.trainer import Trainer
from tests.support.sequences import make_sequence

SMALL = Settings(window_maps=4, stride_maps=1, hidden_units=16, batch_size=32, epochs=2)
STORY = (("WALK", 24), ("REST", 24), ("FLOOR", 24))


@pytest.fixture
def sequences(tmp_path):
    return [make_sequence(tmp_path, person, *STORY) for person in "abcd"]


def test_what_is_learnt_holds_for_a_new_person_and_survives_export(tmp_path, sequences):
    settings = replace(SMALL, epochs=8)
    trainer = Trainer(settings, tmp_path)
    trained = trainer.train(settings, [sequences[:3]])
    bundle = export_bundle(trained, tmp_path / "bundle", {}, sequences[0].read(0, 72))
    outcomes = bundle_outcomes(bundle, sequences[3:])
    assert balanced_accuracy_of(outcomes.where(outcomes.steady)) > 0.9
    assert np.array_equal(outcomes.predicted, trainer.outcomes(trained, sequences[3:]).predicted)
    stored_settings, weights = import_weights(bundle)
    assert stored_settings == settings
    torch.testing.assert_close(weights, dict(trained.network.cpu().state_dict()), rtol=0, atol=0)


def test_the_memory_tells_two_alike_stretches_apart_by_what_led_to_them(tmp_path):
    story = (("LYD", 8), ("FLOOR", 30), ("WALK", 8), ("FLOOR", 30)) * 3
    sequences = [make_sequence(tmp_path, person, *story) for person in "abcdefgh"]
    for sequence in sequences:  # the same maps mean an empty room after a walk
        sequence.labels[(np.arange(len(sequence)) % 76) >= 46] = LABELS.index("EMPTY")
    # Long maps make the memory's minute short in windows, so that its two states take turns.
    settings = replace(SMALL, memory_units=24, epochs=3, map_period_s=0.8, learning_rate=0.02)
    trainer = Trainer(settings, tmp_path)
    trained = trainer.train(settings, [sequences[:7] * 3])
    bundle = export_bundle(trained, tmp_path / "bundle", {}, sequences[0].read(0, 72)).verified()
    outcomes = bundle_outcomes(bundle, sequences[7:])
    assert balanced_accuracy_of(outcomes.where(outcomes.steady)) > 0.9
    assert np.array_equal(outcomes.predicted, trainer.outcomes(trained, sequences[7:]).predicted)


def test_a_stopped_run_resumes_to_the_very_same_weights(tmp_path, sequences, monkeypatch):
    trainer = Trainer(SMALL, tmp_path)
    unbroken = trainer.train(SMALL, [sequences[:1]])
    unbroken.delete_checkpoints()
    epochs, train_epoch = [], fit._train_epoch

    def stop_once(*arguments):
        epochs.append(arguments[-1])
        if epochs == [0, 1]:
            raise KeyboardInterrupt
        return train_epoch(*arguments)

    monkeypatch.setattr(fit, "_train_epoch", stop_once)
    with pytest.raises(KeyboardInterrupt):
        trainer.train(SMALL, [sequences[:1]])
    resumed = trainer.train(SMALL, [sequences[:1]])
    assert epochs == [0, 1, 1]
    torch.testing.assert_close(resumed.network.state_dict(), unbroken.network.state_dict(), rtol=0, atol=0)


def test_edited_labels_do_not_resume_an_old_run(tmp_path, sequences):
    settings = replace(SMALL, epochs=1)
    trainer = Trainer(settings, tmp_path)
    first = trainer.train(settings, [sequences[:1]])
    sequences[0].labels[0] += 1
    assert trainer.train(settings, [sequences[:1]]).checkpoints != first.checkpoints


def test_a_sequence_barely_longer_than_a_window_trains_and_a_shorter_one_is_refused(tmp_path, sequences):
    settings = replace(SMALL, epochs=1)
    trainer = Trainer(settings, tmp_path)
    trained = trainer.train(settings, [[sequences[0][:5]]])
    assert all(weights.isfinite().all() for weights in trained.network.parameters())
    with pytest.raises(InputError, match="no labelled stretch lasts 4 maps"):
        trainer.train(settings, [[sequences[0][:3]]])


def test_the_magnitudes_backbone_is_blind_to_angles(tmp_path, sequences):
    settings = replace(SMALL, backbone=COMPACT_MAGNITUDES, epochs=1)
    backbone = Trainer(settings, tmp_path).train(settings, [sequences[:1]]).backbone
    maps = on_device(sequences[0].read(0, 4)).float()
    tall = maps.clone()
    tall[:, 4:] = 1
    assert torch.equal(backbone(maps), backbone(tall))
