"""The real workers, against a pretend GPU. Whatever it does, predictions must be those of the CPU."""

import ctypes.util
import os
import shutil
from contextlib import closing
from pathlib import Path

import onnxruntime
import psutil
import pytest

from radard.common.errors import InputError
from radard.model import cuda, worker
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.model.graph import BackendError
from radard.model.onnx_runtime import OnnxRunner
from radard.model.workers.cudart import JETPACK_LIBRARY, Cuda
from tests.support.broker import wait_until
from tests.support.bundles import make_bundle, random_maps
from tests.support.gpu import FakeGpu

MAPS = random_maps(24, seed=1)
PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(scope="module")
def expected(bundle):
    return predict(Classifier(bundle))


@pytest.fixture
def gpu(tmp_path, monkeypatch, bundle):
    monkeypatch.setattr(worker, "RUN_TIMEOUT_S", 60.0)  # a loaded machine is no hang
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    before = set(psutil.Process().children())
    yield FakeGpu(tmp_path / "gpu", monkeypatch, bundle, MAPS)
    wait_until(
        lambda: not [child for child in set(psutil.Process().children()) - before if is_alive(child.pid)]
    )


@pytest.fixture
def settled(gpu, bundle, tmp_path):
    """Opens a classifier and waits for its back ends."""
    opened = []

    def open_and_wait(backend="auto", cache_dir=tmp_path / "engines"):
        opened.append(Classifier(bundle, backend, cache_dir))
        assert opened[-1].backends.wait_until_settled(120)
        return opened[-1]

    yield open_and_wait
    for classifier in opened:
        classifier.close()


@pytest.fixture
def cuda_listed(gpu, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: list(PROVIDERS))


@pytest.fixture
def cuda_on_the_cpu(cuda_listed, tmp_path, monkeypatch):
    script = tmp_path / "pretend_cuda.py"
    script.write_text(
        "import runpy, sys\n"
        "from radard.model.onnx_runtime import PROVIDERS\n"
        "PROVIDERS['cuda'] = PROVIDERS['cpu']\n"
        f"sys.path.insert(0, {str(worker.SCRIPTS)!r})\n"
        "runpy.run_module('cuda_worker', run_name='__main__')\n"
    )
    monkeypatch.setattr(cuda, "SCRIPT", str(script))


def predict(classifier, start=0, stop=None):
    pushed = (classifier.push(MAPS[index], 0.2 * index) for index in range(len(MAPS))[start:stop])
    return [prediction for prediction in pushed if prediction]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("8.0.1", "tensorrt-fp16"),
        ("8.5.2", "tensorrt-fp16"),
        ("10.3.0", "tensorrt-fp16"),
        ("11.1.0", "tensorrt-fp32"),
    ],
)
def test_each_generation_of_tensorrt_serves(gpu, settled, expected, version, name):
    gpu.configure(version=version)
    classifier = settled()
    assert predict(classifier) == expected
    assert (classifier.backend_name, classifier.backend_problems) == (name, [])
    assert classifier.backends.runners[0].device == f"NVIDIA Tegra X1 (sm_53), TensorRT {version}"


def test_the_worker_runs_on_python_36(gpu, settled, expected):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*pyenv.glob("versions/3.6.*/bin/python"), shutil.which("python3.6")]
    if not found[0]:
        pytest.skip("no Python 3.6 in pyenv or on PATH")
    gpu.python = str(found[0])
    classifier = settled("tensorrt")
    assert predict(classifier) == expected
    assert classifier.backend_name == "tensorrt-fp16"


def test_the_cpu_serves_during_the_build_and_hands_over_mid_window(gpu, bundle, expected):
    gpu.inject("build", "hang")
    with closing(Classifier(bundle, "tensorrt")) as classifier:
        during = predict(classifier, stop=19)
        assert classifier.backend_name == "cpu"
        gpu.heal("build")
        assert classifier.backends.wait_until_settled(120)
        assert during + predict(classifier, start=19) == expected
        assert classifier.backend_name == "tensorrt-fp16"


def test_closing_ends_a_build(gpu, bundle):
    gpu.inject("build", "hang")
    classifier = Classifier(bundle, "auto")
    wait_until(gpu.builds)
    classifier.close()
    assert classifier.backends.wait_until_settled(120)
    assert len(gpu.builds()) == 1
    assert classifier.backend_problems == []


@pytest.mark.parametrize(
    ("where", "fault", "name", "cause"),
    [
        ("run-head-fp16", "wrong", "tensorrt-fp16+tensorrt-fp32", None),
        ("run-backbone-fp16", "overflow", "tensorrt-fp32+tensorrt-fp16", None),
        ("run-head", "wrong", "tensorrt-fp16+cpu", "misses its reference outputs"),
        ("parse-head", "fail", "tensorrt-fp16+cpu", "No importer registered"),
        ("build-head", "crash", "tensorrt-fp16+cpu", "the worker died"),
        ("build-backbone", "fail", "cpu+tensorrt-fp16", "could not build"),
        ("load", "fail", "cpu", "could not load"),
    ],
)
def test_each_graph_goes_where_it_works(gpu, settled, expected, where, fault, name, cause):
    gpu.inject(where, fault)
    classifier = settled()
    assert predict(classifier) == expected
    assert classifier.backend_name == name
    assert cause in classifier.backend_problems[0] if cause else not classifier.backend_problems


@pytest.mark.parametrize("where", ["run-backbone", "run-head"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [("crash", "died"), ("hang", "no answer"), ("fail", "could not execute"), ("overflow", "overflowed")],
)
def test_a_failing_worker_costs_no_prediction(gpu, settled, expected, where, fault, cause):
    classifier = settled()
    before = predict(classifier, stop=19)
    assert classifier.backend_name == "tensorrt-fp16"
    if fault == "hang":
        classifier.backends.runners[where == "run-head"]._timeout_s = 0.1
    gpu.inject(where, fault)
    assert before + predict(classifier, start=19) == expected
    assert classifier.backend_name == "cpu"
    assert cause in classifier.backend_problems[-1]


def test_engines_are_cached_by_version_and_gpu(gpu, settled):
    gpu.inject("run-head-fp16", "wrong")
    settled()
    assert len(gpu.builds()) == 3
    assert settled().backend_name == "tensorrt-fp16+tensorrt-fp32"
    assert len(gpu.builds()) == 3
    gpu.configure(version="8.2.2")
    settled()
    assert len(gpu.builds()) == 6
    gpu.configure(device="Orin")
    settled()
    assert len(gpu.builds()) == 9


def test_a_damaged_engine_is_built_again(gpu, settled, tmp_path):
    settled()
    [engine] = (tmp_path / "engines").glob("head-*")
    engine.write_bytes(engine.read_bytes().replace(b"fp16", b"fp61"))
    assert settled().backend_name == "tensorrt-fp16"
    assert [graph for graph, _, _ in gpu.builds()] == ["backbone", "head", "head"]


def test_a_cache_that_cannot_be_written_does_not_stop_tensorrt(settled, tmp_path):
    (tmp_path / "file").touch()
    assert settled(cache_dir=tmp_path / "file" / "engines").backend_name == "tensorrt-fp16"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"absent": True}, "No module named"), ({"no_device": True}, "100: no CUDA-capable")],
)
def test_missing_tensorrt_is_an_error_only_by_name(gpu, settled, settings, cause):
    gpu.configure(**settings)
    with pytest.raises(InputError, match=f"tensorrt back end is not available: .*{cause}"):
        settled("tensorrt")
    classifier = settled("auto")
    assert classifier.backend_name == "cpu"
    assert [problem.split()[0] for problem in classifier.backend_problems] == ["tensorrt", "cuda"]


def test_a_missing_system_python_is_named(gpu, settled, tmp_path):
    gpu.python = str(tmp_path / "python3")
    with pytest.raises(InputError, match=r"cannot start .*python3"):
        settled("tensorrt")


def test_cuda_by_name_needs_the_gpu_wheel(settled):
    with pytest.raises(InputError, match="onnxruntime-gpu"):
        settled("cuda")


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif(PROVIDERS[0] in onnxruntime.get_available_providers(), reason="CUDA may really start")
def test_onnx_runtime_dropping_to_the_cpu_is_noticed(cuda_listed, bundle):
    with pytest.raises(BackendError, match="CUDAExecutionProvider"):
        OnnxRunner(bundle.head.onnx, "cuda")


def test_cuda_takes_what_tensorrt_gets_wrong(gpu, cuda_on_the_cpu, settled, expected):
    gpu.inject("run-head", "wrong")
    classifier = settled()
    assert predict(classifier) == expected
    assert classifier.backend_name == "tensorrt-fp16+cuda"


def test_the_real_libcudart_has_what_the_worker_calls():
    if not (ctypes.util.find_library("cudart") or Path(JETPACK_LIBRARY).exists()):
        pytest.skip("no libcudart")
    runtime = Cuda()
    try:
        runtime.describe_device()
    except RuntimeError:  # no GPU: each call must still arrive, and be refused in words
        with pytest.raises(RuntimeError, match=r"cudaMalloc gave error \d+: \w+"):
            runtime.allocate(4)
        with pytest.raises(RuntimeError, match=r"cudaMemcpy gave error \d+: \w+"):
            runtime.download(0, 4)
        assert runtime._library.cudaGetDeviceProperties and runtime._library.cudaDeviceSynchronize
    else:
        address = runtime.allocate(4)
        runtime.upload(address, b"abcd")
        assert runtime.download(address, 4) == b"abcd"


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["tensorrt", "cuda"])
def test_the_shipped_bundle_on_a_real_gpu(backend):
    bundle = load_bundle()
    try:
        classifier = Classifier(bundle, backend)
    except InputError as error:
        pytest.skip(str(error))
    with closing(classifier):
        classifier.backends.wait_until_settled()
        assert classifier.backend_problems == []
        assert all(runner.name.startswith(backend) for runner in classifier.backends.runners)
