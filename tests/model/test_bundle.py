import hashlib
import json

import numpy as np
import pytest
from onnx import helper

from radard.common.errors import InputError
from radard.model.bundle import load_bundle, open_room_state
from radard.model.classifier import Classifier
from radard.model.graph import BackendError
from radard.model.onnx_runtime import OnnxRunner
from radard.model.operators import tensorrt_problems
from radard.recordings.labels import LABELS
from tests.support.bundles import make_bundle, serialize

FILES = ("backbone.onnx", "head.onnx", "reference.npz", "weights.npz")


@pytest.fixture
def folder(tmp_path):
    return make_bundle(tmp_path / "bundle", weights=b"weights").folder


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def replace_and_sign(folder, name, content):
    (folder / name).write_bytes(content)
    checksums = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in FILES}
    edit_manifest(folder, checksums=checksums)


def test_a_written_bundle_reads_back(folder):
    bundle = load_bundle(folder).verified()
    manifest = bundle.manifest
    assert (manifest.labels, manifest.window_maps, manifest.stride_maps) == (LABELS, 16, 2)
    assert bundle.weights_path.read_bytes() == b"weights"
    assert sorted(path.name for path in folder.iterdir()) == sorted([*FILES, "manifest.json"])
    assert load_bundle(folder / "manifest.json").id == bundle.id != make_bundle(folder, seed=1).id


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_still_loads(folder, encoding):
    path = folder / "manifest.json"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_bundle(folder).manifest.labels == LABELS


@pytest.mark.parametrize("name", FILES)
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-1])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        load_bundle(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"{name} is missing"):
        load_bundle(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 3, "future": 1}, "format 3.*upgrade"),
        ({"grid": {"range_bins": 64}}, "made for the grid"),
        ({"channels": ["rx1"]}, "made for the channels"),
        ({"labels": LABELS[:-1]}, "probabilities have shape"),
        ({"labels": ["LYD", "LYD"]}, "listed twice"),
        ({"window_maps": 8}, "windows have shape"),
        ({"stride_maps": 17}, "stride_maps exceeds"),
        ({"map_period_s": 0}, "map_period_s"),
        ({"checksums": {"../other": "0"}}, "must list"),
    ],
)
def test_a_mismatched_manifest_is_refused(folder, changes, cause):
    edit_manifest(folder, **changes)
    with pytest.raises(InputError, match=cause):
        load_bundle(folder)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\x00{", b"[" * 200_000, b" " * 2_000_000], ids=lambda content: content[:3]
)
def test_a_manifest_that_is_not_one_is_refused(folder, content):
    (folder / "manifest.json").write_bytes(content)
    with pytest.raises(InputError, match=r"manifest\.json"):
        load_bundle(folder)


def test_a_folder_that_is_no_bundle_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a model bundle"):
        load_bundle(tmp_path)


def test_a_newer_bundle_is_never_overwritten(folder):
    edit_manifest(folder, format_version=3)
    with pytest.raises(InputError, match="upgrade"):
        make_bundle(folder, seed=1)
    assert json.loads((folder / "manifest.json").read_text())["format_version"] == 3


@pytest.mark.parametrize("name", FILES[:3])
def test_right_checksums_do_not_excuse_wrong_content(folder, tmp_path, name):
    other = make_bundle(tmp_path / "other", seed=1).folder
    for content in ((other / name).read_bytes(), b"junk", b"PK\x03\x04", b""):
        replace_and_sign(folder, name, content)
        with pytest.raises(InputError, match=r"misses its reference|cannot load|cannot be read"):
            Classifier(load_bundle(folder))


class Distorted:
    name = "distorted"

    def __init__(self, graph, distort):
        self._runner, self._distort = OnnxRunner(graph.onnx), distort

    def run(self, tensor):
        return self._distort(self._runner.run, tensor)


def test_references_allow_half_precision_and_catch_a_reversed_lstm(folder):
    bundle = load_bundle(folder)
    for graph in (bundle.backbone, bundle.head):
        graph.verify(Distorted(graph, lambda run, x: run(np.float32(np.float16(x))).astype(np.float16)))
    with pytest.raises(BackendError, match="misses its reference"):
        bundle.head.verify(Distorted(bundle.head, lambda run, x: run(x[:, ::-1].copy())))


def test_the_shipped_bundle_fits_tensorrt_82_and_its_references_catch_a_reversed_lstm():
    bundle = load_bundle().verified()
    assert [tensorrt_problems(graph.onnx) for graph in (bundle.backbone, bundle.head, bundle.room_state)] == [
        []
    ] * 3
    with pytest.raises(BackendError, match="misses its reference"):
        bundle.head.verify(Distorted(bundle.head, lambda run, x: run(x[:, ::-1].copy())))


@pytest.mark.parametrize(
    ("operator", "attributes", "options", "problem"),
    [
        ("HardSwish", {}, {}, "operator HardSwish"),
        ("LayerNormalization", {}, {}, "operator LayerNormalization"),
        ("Resize", {"mode": "cubic"}, {}, "nearest or linear"),
        ("Einsum", {"equation": "...i->..."}, {}, "ellipsis"),
        (
            "GRU",
            {"direction": "bidirectional", "activations": ["Tanh"] * 3 + ["Relu"]},
            {},
            "same activations",
        ),
        (
            "If",
            {"then_branch": helper.make_graph([helper.make_node("HardSwish", ["x"], ["z"])], "z", [], [])},
            {},
            "operator HardSwish",
        ),
        ("Relu", {}, {"opset": 17}, "opset 17"),
        ("Relu", {}, {"ir_version": 9}, "IR version 9"),
        ("Relu", {}, {"inputs": {"x": ("batch", 4)}}, "dynamic shape"),
    ],
)
def test_what_tensorrt_82_refuses_is_named(operator, attributes, options, problem):
    node = helper.make_node(operator, ["x"], ["y"], **attributes)
    graph = serialize([node], {}, **{"inputs": {"x": (1, 4)}, "outputs": {"y": (1, 4)}, **options})
    [found] = tensorrt_problems(graph)
    assert problem in found


def test_a_bundle_without_a_room_state_network_gets_the_shipped_one(tmp_path):
    plain = make_bundle(tmp_path)
    assert (
        plain.manifest.format_version == 1 and open_room_state(plain).id == open_room_state(load_bundle()).id
    )


def test_the_room_state_network_must_reproduce_its_references():
    graph = load_bundle().room_state
    with pytest.raises(BackendError, match="misses its reference"):
        graph.verify(Distorted(graph, lambda run, row: run(row * (np.arange(row.size) < row.size - 700))))
