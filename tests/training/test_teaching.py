"""`radard train CLIPS`: which clips give which labels, and when a bundle is offered."""

import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("torch")

from benchmarks.troubled_rooms import Device, frames_of
from radard.cli.main import radard
from radard.common.errors import InputError
from radard.dsp import profiles
from radard.model.bundle import load_bundle
from radard.model.room_state import FLAGS, OUTPUT_SIZE, POSTURE
from radard.service.clips.clip import read_clip, write_clip
from radard.training.teaching import fit, job
from radard.training.teaching.bounds import SILENT, Judged, at_least_offset, at_most_offset
from radard.training.teaching.marks import NoLabel, read_mark
from radard.training.teaching.traces import Trace, alarm_map
from tests.support.days import plain_day


def run(*arguments):
    return CliRunner().invoke(radard, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def fall(tmp_path_factory):
    """Its clip, and where the chest came to rest."""
    folder, day = tmp_path_factory.mktemp("clips"), plain_day("fall:faint", floor_s=16, empty_s=1)
    device, descent = Device(day.site, load_bundle(), folder, keeps_clips=True), day.visit.descents[0]
    device.play((frame for frame in frames_of(day) if frame.t_s < descent.rising_s), outcome="fall")
    device.stop()
    (clip,) = folder.glob("*-LYD-*")
    return clip, day.site.plan_from_room() @ descent.position_m


@pytest.fixture
def answered(fall, tmp_path):
    def copy(name, **fields):
        folder = shutil.copytree(fall[0], tmp_path / "clips" / name)
        write_clip(folder, read_clip(folder).model_copy(update=fields))
        return folder

    return copy


@pytest.fixture
def train(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(job, "EFFORT", job.Effort(30, 1, 0, 2, 1, 0))
    monkeypatch.setattr(fit, "RUN_MAPS", 80)
    monkeypatch.setattr(
        fit, "OVERLAID_RUNS", 0
    )  # the marked alarm is itself a fall, and these would contradict it
    options = ("--out", tmp_path / "out", "--cache", tmp_path_factory.getbasetemp() / "teaching-cache")
    return lambda *more: run("train", tmp_path / "clips", "--from", "shipped", *options, *more)


@pytest.mark.parametrize(("outcome", "is_down"), [("test", 1), ("no_fall", 0)])
def test_an_outcome_labels_the_maps_at_its_place(fall, answered, outcome, is_down):
    mark = read_mark(answered("a", outcome=outcome), load_bundle())
    assert set(mark.trace.is_down[~np.isnan(mark.trace.is_down)]) == {0, is_down}  # they walked in first
    assert mark.was_raised and mark.is_simulated
    assert mark.place_m == pytest.approx(fall[1][:2], abs=0.6)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"outcome": None}, "no outcome"),
        ({"type": "MISSED_FALL", "outcome": "no_fall"}, "taken back"),
        ({"type": "NO_MOVEMENT", "outcome": "test"}, "does not say"),
        ({"type": "CALL"}, "of a CALL"),
    ],
)
def test_some_answers_are_no_label(answered, fields, reason):
    with pytest.raises(NoLabel, match=reason):
        read_mark(answered("a", **fields), load_bundle())


def test_a_marked_alarm_goes_with_the_new_bundle(answered, train, tmp_path):
    answered("a", outcome="no_fall")
    answered("unanswered", outcome=None)
    report = json.loads(train("--json"))
    assert (report["clips"]["gone"], report["clips"]["false_alarms"], report["simulated"]) == (1, 1, True)
    assert load_bundle(tmp_path / "out").verified().id == report["id"]
    reviewed = json.loads(run("evaluate", tmp_path / "clips/a", "--model", tmp_path / "out", "--json"))
    assert reviewed["clips"]["outcomes"]["no_fall"]["gone"] == 1


def test_no_bundle_is_written_if_a_fall_among_the_clips_would_be_lost(answered, train, tmp_path, monkeypatch):
    answered("a", outcome="no_fall")
    answered("b", outcome="fall")
    monkeypatch.setattr(job, "fit", lambda *_: None)
    monkeypatch.setattr(job, "at_most_offset", lambda *_: -100.0)
    with pytest.raises(InputError, match="b no longer alarms"):
        train()
    assert not (tmp_path / "out").exists()


def test_what_cannot_teach_is_refused_with_its_cause(answered, train, tmp_path):
    answered("a", outcome=None)
    with pytest.raises(InputError, match="no clip gives a label"):
        train()
    with pytest.raises(InputError, match="leave out --epochs"):
        train("--epochs", 2)
    with pytest.raises(InputError, match="give --from shipped"):
        run("train", tmp_path / "clips", "--out", tmp_path / "out")
    answered("b", site="next-door")
    with pytest.raises(InputError, match="a lesson is for one room"):
        train()


def case(network_down, lessons_logit, is_down=1):
    """A minute of somebody flat, of whom the two networks say this."""
    outputs = np.zeros((300, OUTPUT_SIZE), np.float32)
    outputs[:, : len(FLAGS)], outputs[:, POSTURE.stop - 1] = -6, 1
    outputs[:, [FLAGS.index("present"), FLAGS.index("moving"), FLAGS.index("down")]] = 6, 6, network_down
    return Judged(
        Trace(None, None, np.full(300, is_down), outputs),
        np.full((300, 2), lessons_logit),
        alarm_map(outputs),
    )


def test_a_lesson_yields_to_every_fall():
    usual = at_most_offset([case(6, 6)])
    assert case(6, -3).raised_with(SILENT._replace(at_most=usual)) is None
    weak = case(6, -7)
    assert weak.keeps_its_alarm(SILENT._replace(at_most=at_most_offset([case(6, 6), weak])))
    assert not weak.keeps_its_alarm(SILENT._replace(at_most=usual))
    assert at_most_offset([case(6, -20)]) == SILENT.at_most
    assert at_most_offset([case(6, -20, is_down=0)]) == usual  # it alarmed before anybody fell


def test_a_missed_fall_is_learnt_only_as_far_as_no_ordinary_visit_alarms():
    missed, like_it = case(-6, 10), case(-6, 10, is_down=0)
    assert missed.raised_with(SILENT._replace(at_least=at_least_offset([missed, case(-6, -6, is_down=0)])))
    assert like_it.raised_with(SILENT._replace(at_least=at_least_offset([missed, like_it]))) is None


def test_a_fall_that_is_laid_over_a_clip_takes_only_the_cells_in_which_it_is_stronger():
    fall, around = (Trace(np.full((2, *profiles.SHAPE), 3, np.int8), None, None, None) for _ in range(2))
    fall.profiles[..., 10], fall.profiles[..., 20], around.profiles[..., 20] = 60, 40, 50
    mixed = fit.laid_over(fall, around, 0.0).profiles
    assert [set(mixed[..., cell].ravel()) for cell in (5, 10, 20)] == [{3}, {60}, {50}]
