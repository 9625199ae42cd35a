"""A graph on ONNX Runtime: the CPU back end, and the inside of the CUDA worker."""

from __future__ import annotations

import os
import platform

import numpy as np
import onnxruntime

from radard.model.graph import BackendError

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def require_provider(backend: str) -> str:
    provider = PROVIDERS[backend]
    if provider not in onnxruntime.get_available_providers():
        raise BackendError(f"this onnxruntime has no {provider}, which comes with onnxruntime-gpu")
    return provider


class OnnxRunner:
    def __init__(self, onnx: bytes, backend: str = "cpu") -> None:
        provider = require_provider(backend)
        try:
            self._session = onnxruntime.InferenceSession(onnx, _one_thread(), providers=[provider])
            first_input = self._session.get_inputs()[0]
            self._input_name, self.input_shape = first_input.name, first_input.shape
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise BackendError(f"ONNX Runtime cannot load the graph: {error}") from error
        # Left alone, it moves to the CPU with only a warning, at loading or after a failed run.
        self._session.disable_fallback()
        if self._session.get_providers()[0] != provider:
            raise BackendError(f"ONNX Runtime could not start its {provider}")
        self.name = backend
        self.pid = os.getpid()
        self.device = f"{platform.machine()}, ONNX Runtime {onnxruntime.__version__}"

    def run(self, tensor: np.ndarray) -> np.ndarray:
        try:
            return self._session.run(None, {self._input_name: tensor})[0]
        except Exception as error:
            raise BackendError(f"ONNX Runtime failed: {error}") from error


def _one_thread() -> onnxruntime.SessionOptions:
    """The graphs are too small to gain from a thread pool, whose idle threads spin."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors arrive as exceptions
    return options
