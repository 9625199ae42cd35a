"""Builds a bundle's graphs with the worker's own code, on TensorRT-RTX, which needs no GPU for that."""

import sys
from pathlib import Path

import tensorrt_rtx_bindings as trt

sys.path.insert(0, str(Path(__file__).parents[2] / "radard/model/workers"))
from tensorrt_worker import build_engine

logger = trt.Logger(trt.Logger.ERROR)
for graph in ("backbone", "head"):
    engine = build_engine(trt, logger, Path(sys.argv[1], f"{graph}.onnx").read_bytes(), "fp32")
    print(f"TensorRT-RTX {trt.__version__} built the {graph}: {len(engine)} bytes")
