"""That the bench counts the right things. How fast they are is no test's business."""

import json
import sys
from contextlib import closing

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

from radard.bench import study
from radard.bench.meters import mapped_mb
from radard.bench.report import BackendUnavailable, compare_with_study, load_footage, measure_backend
from radard.bench.windows import Footage, Stopwatch, time_windows
from radard.cli import bench as cli
from radard.common.errors import InputError
from radard.config import Config
from radard.model.classifier import Classifier
from radard.model.onnx_runtime import OnnxRunner
from tests.support.bundles import make_bundle
from tests.support.gpu import FakeGpu

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the bench reads Linux's counters")


@pytest.fixture(scope="module")
def footage():
    return load_footage(None, Config(), duration_s=2)


def test_the_command_reports_every_figure(tmp_path, monkeypatch):
    bundle = make_bundle(tmp_path / "bundle")
    FakeGpu(tmp_path / "gpu", monkeypatch, bundle, []).configure(absent=True)
    config = tmp_path / "config.yaml"
    config.write_text("state_dir: state\nmodel: {path: bundle}\n")
    arguments = ["--config", str(config), "--windows", "5", "--seconds", "1", "--json"]
    output = CliRunner().invoke(cli.command, arguments, catch_exceptions=False).output
    report = json.loads(output.splitlines()[-1])

    cpu = report["backends"]["cpu"]
    assert (report["model"], cpu["used"], cpu["windows"]) == (bundle.id, "cpu", 5)
    assert "No module named" in report["unavailable"]["tensorrt"]
    for kind in ("latency_ms", "cpu_ms"):
        *stages, total = cpu[kind].values()
        assert max(stage["mean"] for stage in stages) < total["mean"]
        assert all(0 < stage["p50"] <= stage["p95"] <= stage["p99"] <= stage["max"] for stage in stages)
    assert min(cpu["daemon"].values()) > 0
    assert f"{cpu['cpu_ms']['total']['max']:.2f}" in "\n".join(cli._lines(report))
    assert not (tmp_path / "state").exists()


def test_a_window_costs_all_its_frames_and_maps(tmp_path, footage, monkeypatch):
    """On a clock that ticks once a reading, a stage's time is the count of its calls."""
    ticks = iter(range(10**6))
    monkeypatch.setattr("radard.bench.meters.Processes.cpu_s", lambda _: next(ticks) / 1000)
    for map_period_s, calls in ((0.2, 8 + 2), (0.4, 16 + 4)):
        classifier = Classifier(make_bundle(tmp_path, map_period_s=map_period_s))
        cpu_ms = time_windows(footage, Config(), classifier, 3)["cpu_ms"]
        assert [cpu_ms[stage]["max"] for stage in ("front_end", "backbone", "head")] == [calls, 2, 1]


def test_the_last_stage_is_what_the_others_leave():
    readings = iter([0, 1, 3, 10])
    stopwatch = Stopwatch(lambda: next(readings))
    stopwatch.time("total", stopwatch.time, "head", lambda: None)
    assert stopwatch.take()[1].tolist() == [0, 0, 2, 8, 10]


def test_only_the_files_of_that_folder_count_as_mapped(tmp_path):
    for name in ("recording", "other"):
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "frames.npy", np.ones(2_000_000, np.uint8))
    mapped = [np.load(path, mmap_mode="r") for path in tmp_path.glob("*/frames.npy")]
    assert all(each.all() for each in mapped)
    assert mapped_mb(tmp_path / "recording") == pytest.approx(2, abs=0.01)


def test_frozen_frames_give_an_error_and_no_figures(tmp_path, footage):
    frozen = Footage(footage.profile, footage.placement, footage.counts[:1])
    with closing(Classifier(make_bundle(tmp_path))) as classifier, pytest.raises(
        InputError, match="no windows"
    ):
        time_windows(frozen, Config(), classifier, 3)


@pytest.mark.parametrize("fault", ["wrong", None], ids=["from the start", "midway"])
def test_the_cpu_is_never_reported_as_a_gpu(tmp_path, footage, monkeypatch, fault):
    bundle = make_bundle(tmp_path / "bundle")
    gpu = FakeGpu(tmp_path / "gpu", monkeypatch, bundle, [])  # it fails on any map but the references
    if fault:
        gpu.inject("run", fault)
    with pytest.raises(BackendUnavailable, match=r"misses its reference" if fault else "CPU took over"):
        measure_backend("tensorrt", footage, bundle, Config(state_dir=tmp_path), 3, 1)


def test_the_study_backbone_is_mobilenet_v2():
    graph = study.mobilenet_v2()
    kernels = [
        tensor.dims for tensor in onnx.load_from_string(graph).graph.initializer if len(tensor.dims) == 4
    ]
    # As published: 3,504,872 parameters, with two for each batch-normed channel, and ImageNet's classifier.
    assert sum(np.prod(dims) + 2 * dims[0] for dims in kernels) + 1281 * 1000 == 3_504_872
    features = OnnxRunner(graph).run(np.ones(study.IMAGE_SHAPE, np.float32))
    assert features.shape == (1, 1280)
    assert 0.01 < features.mean() < 5


def test_the_study_head_gives_ten_probabilities():
    [probabilities] = OnnxRunner(study.bilstm_attention(units=6)).run(np.ones((1, 16, 1280), np.float32))
    assert (len(probabilities), probabilities.sum()) == (10, pytest.approx(1))


def test_the_ratio_is_of_median_cpu_times():
    compared = compare_with_study({"whole": {"p50": 100.0}}, {"cpu_ms": {"total": {"p50": 4.0}}})
    assert compared["whole"]["times_radard"] == 25
