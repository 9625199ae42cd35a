"""Stands in for TensorRT's bindings and libcudart inside a worker, on any Python from 3.6.

Each version has only the names that the real one has. Engines look their answers up in a table that
tests.support.gpu wrote, and read and write real memory through the pointers that they are given.
"""

import ctypes
import hashlib
import json
import os
import signal
import struct
import time
from pathlib import Path
from types import SimpleNamespace

FOLDER = Path(os.environ["FAKE_GPU"])
SETTINGS = json.loads((FOLDER / "settings.json").read_text())
__version__ = SETTINGS["version"]
VERSION = tuple(int(part) for part in __version__.split(".")[:2])

if SETTINGS.get("absent"):
    raise ImportError("No module named 'tensorrt'")
print("[TRT] chatter on standard output", flush=True)

BuilderFlag = SimpleNamespace(**({"FP16": 0} if VERSION < (11, 0) else {}))
NetworkDefinitionCreationFlag = SimpleNamespace(**({"EXPLICIT_BATCH": 0} if VERSION < (11, 0) else {}))
if VERSION >= (8, 4):
    MemoryPoolType = SimpleNamespace(WORKSPACE=0)
if VERSION >= (8, 5):
    TensorIOMode = SimpleNamespace(INPUT=1, OUTPUT=2)


def _fault(stage, graph, precision):
    """Acts out the fault that the test has asked for, or gives its name."""
    for name in (f"{stage}-{graph}-{precision}", f"{stage}-{graph}", stage):
        path = FOLDER / name
        if path.exists():
            fault = path.read_text()
            while fault == "hang" and path.exists():
                time.sleep(0.02)
            if fault == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            return fault
    return None


class Logger:
    ERROR = 1

    def __init__(self, min_severity):
        pass


class OnnxParser:
    num_errors = 1

    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        self._network.graph = SETTINGS["graphs"][hashlib.sha256(model).hexdigest()]
        return _fault("parse", self._network.graph, "") != "fail"

    def get_error(self, index):
        return SimpleNamespace(desc=lambda: "No importer registered for op")


class _Config:
    __slots__ = ("_pool", "precision") + (("max_workspace_size",) if VERSION < (10, 0) else ())

    def __init__(self):
        self.precision = "fp32"

    def set_flag(self, flag):
        self.precision = {BuilderFlag.FP16: "fp16"}[flag]

    if VERSION >= (8, 4):

        def set_memory_pool_limit(self, pool, pool_size):
            self._pool = pool_size


class Builder:
    def __init__(self, logger):
        pass

    def create_network(self, flags=0):
        assert VERSION >= (10, 0) or flags == 1, "the ONNX parser needs an explicit batch"
        assert VERSION < (11, 0) or flags == 0
        return SimpleNamespace()

    def create_builder_config(self):
        return _Config()

    def build_serialized_network(self, network, config):
        assert VERSION >= (8, 4) or config.max_workspace_size > 0
        with (FOLDER / "builds.log").open("a") as log:
            print(network.graph, config.precision, os.getpid(), file=log)
        if _fault("build", network.graph, config.precision) == "fail":
            return None
        return memoryview(json.dumps([network.graph, config.precision]).encode())


class Runtime:
    def __init__(self, logger):
        pass

    def deserialize_cuda_engine(self, serialized_engine):
        graph, precision = json.loads(serialized_engine)
        return None if _fault("load", graph, precision) == "fail" else _Engine(graph, precision)


class _Engine:
    """Lists its output first, which TensorRT is free to do."""

    def __init__(self, graph, precision):
        self._graph, self._precision = graph, precision
        shapes = self._shapes = SETTINGS["shapes"][graph][::-1]
        if VERSION < (10, 0):
            self.num_bindings = 2
            self.binding_is_input = lambda index: index == 1
            self.get_binding_shape = shapes.__getitem__
        if VERSION >= (8, 5):
            names = ["output", "input"]
            self.num_io_tensors = 2
            self.get_tensor_name = names.__getitem__
            self.get_tensor_mode = lambda name: getattr(TensorIOMode, name.upper())
            self.get_tensor_shape = lambda name: shapes[names.index(name)]

    def create_execution_context(self):
        return SimpleNamespace(execute_v2=self._execute)

    def _execute(self, bindings):
        output, given = (_device_memory[address] for address in bindings)
        values = SETTINGS["answers"][hashlib.sha256(given.raw).hexdigest()]
        fault = _fault("run", self._graph, self._precision)
        if fault == "wrong":
            values = values[::-1]
        if fault == "overflow":
            values = [float("inf")] * len(values)
        output.raw = struct.pack(f"{len(values)}f", *values)
        return fault != "fail"


_device_memory = {}
_reason = ctypes.create_string_buffer(b"no CUDA-capable device is detected")


def _malloc(pointer, size):
    memory = ctypes.create_string_buffer(size)
    pointer[0] = ctypes.addressof(memory)
    _device_memory[pointer[0]] = memory
    return 0


def _memcpy(destination, source, size, kind):
    on_device = _device_memory.get({1: destination, 2: source}[kind])
    if on_device is None or len(on_device) < size:
        return 1
    ctypes.memmove(destination, source, size)
    return 0


def _attribute(value, attribute, device):
    value[0] = {75: 5, 76: 3}[attribute]
    return 100 if SETTINGS.get("no_device") else 0


def _properties(properties, device):
    name = SETTINGS.get("device", "NVIDIA Tegra X1").encode() + b"\0"
    ctypes.memmove(properties, name, len(name))
    return 0


_INT, _POINTER, _SIZE = ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t
_CALLBACKS = {
    "cudaMalloc": ctypes.CFUNCTYPE(_INT, ctypes.POINTER(_POINTER), _SIZE)(_malloc),
    "cudaMemcpy": ctypes.CFUNCTYPE(_INT, _POINTER, _POINTER, _SIZE, _INT)(_memcpy),
    "cudaDeviceSynchronize": ctypes.CFUNCTYPE(_INT)(lambda: 0),
    "cudaDeviceGetAttribute": ctypes.CFUNCTYPE(_INT, ctypes.POINTER(_INT), _INT, _INT)(_attribute),
    "cudaGetDeviceProperties": ctypes.CFUNCTYPE(_INT, _POINTER, _INT)(_properties),
    "cudaGetErrorString": ctypes.CFUNCTYPE(_POINTER, _INT)(lambda status: ctypes.addressof(_reason)),
}
# Untyped, as in a real library, so that a pointer passed as a plain int is cut to 32 bits here too.
_Function = ctypes.CDLL(None)._FuncPtr
_cudart = SimpleNamespace(
    **{name: _Function(ctypes.cast(callback, _POINTER).value) for name, callback in _CALLBACKS.items()}
)
ctypes.CDLL = lambda name: _cudart
