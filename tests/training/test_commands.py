import csv
import json
import shutil
import stat
from collections import Counter

import pytest
from click.testing import CliRunner

from radard.cli.main import radard
from radard.common.errors import InputError
from radard.model.bundle import SHIPPED, load_bundle
from radard.recordings.labels import Segment
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame
from radard.sim.source import SimulatedSource, demo_scene
from radard.training import simulated
from radard.training.cache import open_cache
from radard.training.corpus import Corpus
from radard.training.recorded import labelled_recordings, recorded_sequences


def run(*arguments):
    return CliRunner().invoke(radard, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.getbasetemp() / "training-cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "radard"


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "visit"
    run("simulate", folder, "--script", "demo")
    return folder


def write_short(folder, segments, lost=()):
    source = SimulatedSource(demo_scene())
    with RecordingWriter(folder, source.profile) as writer:
        writer.add_labels(segments)
        for index, frame in zip(range(60), iter(source.read, None)):
            if index not in lost:
                writer.write(Frame(frame.t_s, frame.counts))
    return folder


def test_no_sequence_spans_lost_frames(tmp_path):
    folder = write_short(tmp_path / "gap", [Segment(0, 3, "EMPTY")], lost=range(20, 28))
    sequences = recorded_sequences(labelled_recordings([folder]), 0.2, tmp_path)
    assert [len(sequence) for sequence in sequences] == [5, 8]


def test_edited_labels_count_though_the_maps_are_cached(tmp_path):
    folder = write_short(tmp_path / "short", [Segment(0, 3, "EMPTY")])
    (before,) = recorded_sequences(labelled_recordings([folder]), 0.2, tmp_path)
    labels = folder / "labels.csv"
    labels.write_text(labels.read_text().replace("EMPTY", "WALK"))
    (after,) = recorded_sequences(labelled_recordings([folder]), 0.2, tmp_path)
    assert after.path == before.path
    assert (after.labels != before.labels).all()


def test_no_map_of_a_recording_outlives_its_command_even_a_killed_one(tmp_path):
    recordings = labelled_recordings([write_short(tmp_path / "short", [Segment(0, 3, "EMPTY")])])
    corpus = Corpus(recordings, 0, None, open_cache(tmp_path / "cache"))
    (sequence,) = corpus.recorded(0.2)
    shutil.copytree(sequence.path.parent, f"{sequence.path.parent}-of-a-killed-run")
    assert list(open_cache(corpus.cache).rglob("*.maps")) == [sequence.path]
    del corpus
    assert not list((tmp_path / "cache").iterdir())


def test_a_later_round_gets_new_scenes_and_the_same_ones_to_be_scored_on(cache):
    def people(first_scene, split):
        corpus = Corpus([], 1, None, open_cache(cache), first_scene)
        return [sequence.person for sequence in corpus.simulated(1, split, 0.2)]

    assert people(7, "train") == ["1007"]
    assert people(7, "validation") == ["100000"]


def test_a_copied_recording_counts_once(tmp_path):
    shutil.copytree(write_short(tmp_path / "one", [Segment(0, 3, "EMPTY")]), tmp_path / "two")
    assert len(labelled_recordings([tmp_path])) == 1


def test_a_recording_without_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no labels"):
        run("evaluate", write_short(tmp_path / "bare", []))


def test_evaluate_compares_labels_and_alarms(visit, tmp_path, cache):
    report = json.loads(run("evaluate", visit, "--against", SHIPPED, "--plot", tmp_path / "c.png", "--json"))
    score, alarms = report["scores"]["recordings"], report["alarms"]["recordings"]
    assert score["simulated"]
    assert score["confusion"] == score["before"]["confusion"]
    assert score["balanced_accuracy"] > 0.5
    assert alarms["outcomes"] == alarms["before"]["outcomes"]
    assert alarms["outcomes"]["LYD within 15 s"]["of"] == 1
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (cache, *cache.iterdir())} == {0}


def test_evaluate_writes_the_windows_that_it_scored(visit, tmp_path):
    named = shutil.copytree(visit, tmp_path / "a,b")
    sidecar = json.loads((named / "radard.json").read_text())
    (named / "radard.json").write_text(json.dumps({**sidecar, "person": "=1+1"}))
    (named / "labels.csv").write_text("start_s,end_s,label\n0,10,WALK\n20,30,REST\n")
    with pytest.raises(InputError, match="a folder that exists"):
        run("evaluate", named, "--windows", tmp_path / "absent/windows.csv")
    report = json.loads(run("evaluate", named, "--windows", tmp_path / "windows.csv", "--json"))
    rows = list(csv.DictReader((tmp_path / "windows.csv").read_text("utf-8-sig").splitlines()))
    confusion = report["scores"]["recordings"]["confusion"]
    assert Counter((row["truth"], row["predicted"]) for row in rows) == {
        (truth, given): count for truth, row in confusion.items() for given, count in row.items() if count
    }
    origins = {(row["model"], row["recording"], row["person"], row["simulated"]) for row in rows}
    assert origins == {(report["id"], str(named), "'=1+1", "1")}
    seated_s = [(float(row["start_s"]), float(row["end_s"])) for row in rows if row["truth"] == "REST"]
    assert (seated_s[0], seated_s[-1]) == ((20, 23.2), (26.8, 30))


def test_a_bundle_with_one_frame_a_map_trains_and_runs(visit, tmp_path):
    pytest.importorskip("torch")
    text = run("train", visit, "--map-period", 0.05, "--epochs", 1, "--out", tmp_path)
    assert "(simulated); by time" in text
    manifest, carried = load_bundle(tmp_path).manifest, load_bundle(tmp_path).backbone.reference_inputs
    (recorded,) = recorded_sequences(labelled_recordings([visit]), 0.05, tmp_path)
    assert not (recorded.read(0, 64)[:, None] == carried).all(axis=(2, 3, 4)).any()
    assert (manifest.map_period_s, manifest.window_maps, manifest.stride_maps) == (0.05, 16, 2)
    messages = map(json.loads, run("replay", visit, "--model", tmp_path, "--json").splitlines())
    times_s = [message["payload"]["t"] for message in messages if message["topic"].endswith("activity")]
    assert times_s[:3] == pytest.approx([0.8, 0.9, 1.0])


def test_fine_tuning_rehearses_and_is_judged_only_on_what_it_has_not_seen(visit, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setitem(simulated.SETS, "train", simulated.SceneSet(1_000, (("already_down", 1.0, 8.0),)))
    options = ("--from", "shipped", "--scenes", 1, "--epochs", 1, "--out", tmp_path, "--json")
    trained = json.loads(run("train", visit, *options))["scores"]["recordings"]
    trained_on = load_bundle(tmp_path).manifest.trained_on
    assert (trained_on["from"], trained_on["scenes"]) == (load_bundle().id, 1)
    report = json.loads(run("evaluate", visit, "--model", tmp_path, "--against", "shipped", "--json"))
    score = report["scores"]["recordings"]
    assert score["windows"] == trained["windows"] == 30
    assert score["before"]["confusion"] == trained["before"]["confusion"]
    assert report["alarms"] == {}


def test_a_label_of_ones_own_trains_evaluates_and_publishes(visit, tmp_path):
    pytest.importorskip("torch")
    own, bundle = shutil.copytree(visit, tmp_path / "own"), tmp_path / "bundle"
    (own / "labels.csv").write_text((own / "labels.csv").read_text().replace("FLOOR", "Bath time"))
    run(
        "train",
        own,
        "--from",
        "shipped",
        "--scenes",
        0,
        "--epochs",
        6,
        "--learning-rate",
        0.01,
        "--out",
        bundle,
    )
    assert load_bundle(bundle).manifest.labels[-2:] == ("OTHER", "BATH_TIME")
    score = json.loads(run("evaluate", own, "--model", bundle, "--against", "shipped", "--json"))
    assert "BATH_TIME" in score["scores"]["recordings"]["confusion"]["GTU"]
    assert '"label": "BATH_TIME"' in run("replay", own, "--model", bundle, "--json")


def test_evaluate_lists_each_missed_and_false_alarm(visit, tmp_path):
    wrong = shutil.copytree(visit, tmp_path / "wrong")
    (wrong / "labels.csv").write_text("start_s,end_s,label\n0,38,WALK\n")
    assert f"s in {wrong}" in run("evaluate", wrong).partition("False LYD at")[2]
    (wrong / "labels.csv").write_text("start_s,end_s,label\n0,1,LYD\n1,38,FLOOR\n")
    assert f"No LYD within 15 s of 1 s in {wrong}" in run("evaluate", wrong)


def test_a_fine_tuned_model_lies_halfway_between_the_old_and_what_was_learnt(visit, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from radard.training.export import import_weights

    def learn(network, training_set, settings, checkpoint, validation):
        network.head.classify.bias.data += 1
        checkpoint.touch()

    monkeypatch.setattr("radard.training.trainer.fit", learn)
    run("train", visit, "--from", "shipped", "--scenes", 0, "--epochs", 1, "--out", tmp_path)
    old, new = (import_weights(load_bundle(each))[1]["head.classify.bias"] for each in (None, tmp_path))
    assert (new - old).tolist() == pytest.approx([1.0] * 13)  # half of two courses


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "give --out"),
        (("--protocol", "--out", "x"), "only scores"),
        (("--out", "x", "--first-scene", 5), "goes with --scenes"),
        (("--protocol",), "five people"),
        (("--out", "x", "--search", 2), "pretrained"),
        (("--out", "x", "--window", 4, "--stride", 5), "--stride exceeds"),
        (("--out", "x", "--from", "shipped", "--window", 12), "keeps the bundle's window_maps"),
        (("--out", SHIPPED, "--from", "shipped"), "keep that one"),
        (("--out", SHIPPED / "manifest.json"), "cannot write"),
    ],
)
def test_senseless_options_are_refused_before_any_training(visit, options, cause, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        run("train", visit, *options)
    assert not list(tmp_path.iterdir())
