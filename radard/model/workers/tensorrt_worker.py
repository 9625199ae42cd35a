"""Builds and runs engines on TensorRT 8.0 to 11.

JetPack 4 has TensorRT's bindings only for the system's Python 3.6, so this script keeps to its syntax, and
imports neither radard nor numpy. It chooses calls by what the bindings have, never by their version number.
"""

import functools
import operator
import os
from typing import Any, List, Sequence

from cudart import Cuda
from wire import Reply, serve

WORKSPACE_BYTES = 256 << 20
FLOAT32_BYTES = 4


class Engine:
    """An engine with one input and one output, and device memory for both."""

    def __init__(self, trt: Any, engine: Any, cuda: Cuda) -> None:
        self._cuda = cuda
        self._context = engine.create_execution_context()
        if self._context is None:
            raise RuntimeError("TensorRT could not make an execution context")
        if hasattr(engine, "num_io_tensors"):
            names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
            is_input = [engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT for name in names]
            shapes = [engine.get_tensor_shape(name) for name in names]
        else:
            is_input = [engine.binding_is_input(index) for index in range(engine.num_bindings)]
            shapes = [engine.get_binding_shape(index) for index in range(engine.num_bindings)]
        if sorted(is_input) != [False, True]:
            raise RuntimeError("the engine must have one input and one output")
        self._input, self._output = is_input.index(True), is_input.index(False)
        self._sizes = [_size_in_bytes(shape) for shape in shapes]
        self._addresses = [cuda.allocate(size) for size in self._sizes]

    def run(self, tensor: bytes) -> bytes:
        if len(tensor) != self._sizes[self._input]:
            raise ValueError(f"the engine takes {self._sizes[self._input]} bytes, not {len(tensor)}")
        self._cuda.upload(self._addresses[self._input], tensor)
        if not self._context.execute_v2(self._addresses):
            raise RuntimeError("TensorRT could not execute the engine")
        return self._cuda.download(self._addresses[self._output], self._sizes[self._output])


class TensorRtService:
    def __init__(self) -> None:
        import tensorrt  # here, so that its absence becomes an answer

        self._trt = tensorrt
        self._logger = tensorrt.Logger(tensorrt.Logger.ERROR)
        self._cuda = Cuda()
        self._device = self._cuda.describe_device()
        self._runtime = tensorrt.Runtime(self._logger)
        self._engines: List[Engine] = []

    def describe(self, _: bytes) -> Reply:
        # TensorRT 11 takes its precision from the graph, which is FP32.
        precisions = ["fp16", "fp32"] if hasattr(self._trt.BuilderFlag, "FP16") else ["fp32"]
        return {"device": f"{self._device}, TensorRT {self._trt.__version__}", "precisions": precisions}, b""

    def build(self, onnx: bytes, precision: str) -> Reply:
        os.nice(10)
        return {}, build_engine(self._trt, self._logger, onnx, precision)

    def load(self, serialized: bytes) -> Reply:
        engine = self._runtime.deserialize_cuda_engine(serialized)
        if engine is None:
            raise RuntimeError("TensorRT could not load the engine")
        self._engines.append(Engine(self._trt, engine, self._cuda))
        return {"handle": len(self._engines) - 1}, b""

    def run(self, tensor: bytes, handle: int, shape: List[int]) -> Reply:
        return {}, self._engines[handle].run(tensor)


def build_engine(trt: Any, logger: Any, onnx: bytes, precision: str) -> bytes:
    builder = trt.Builder(logger)
    flags = trt.NetworkDefinitionCreationFlag
    network = builder.create_network(
        1 << int(flags.EXPLICIT_BATCH) if hasattr(flags, "EXPLICIT_BATCH") else 0
    )
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(onnx):
        errors = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise RuntimeError(f"TensorRT could not parse the graph: {errors}")
    config = builder.create_builder_config()
    if hasattr(config, "set_memory_pool_limit"):
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, WORKSPACE_BYTES)
    else:
        config.max_workspace_size = WORKSPACE_BYTES
    if precision == "fp16":
        config.set_flag(trt.BuilderFlag.FP16)
    serialized = builder.build_serialized_network(network, config)
    if serialized is None:
        raise RuntimeError("TensorRT could not build an engine")
    return bytes(serialized)


def _size_in_bytes(shape: Sequence[int]) -> int:
    return functools.reduce(operator.mul, (shape[axis] for axis in range(len(shape))), FLOAT32_BYTES)


if __name__ == "__main__":
    serve(TensorRtService)
