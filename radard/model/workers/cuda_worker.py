"""Runs graphs on ONNX Runtime's CUDA provider, under the daemon's own Python."""

from __future__ import annotations

import numpy as np
from wire import Reply, serve

from radard.model.onnx_runtime import OnnxRunner


class CudaService:
    def __init__(self) -> None:
        self._runners: list[OnnxRunner] = []

    def load(self, onnx: bytes) -> Reply:
        self._runners.append(OnnxRunner(onnx, "cuda"))
        return {"handle": len(self._runners) - 1}, b""

    def run(self, tensor: bytes, handle: int, shape: list[int]) -> Reply:
        return {}, self._runners[handle].run(np.frombuffer(tensor, np.float32).reshape(shape)).tobytes()


if __name__ == "__main__":
    serve(CudaService)
