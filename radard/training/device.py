"""Where training computes, and in what precision."""

from __future__ import annotations

import numpy as np
import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ON_GPU = DEVICE.type == "cuda"
# A CPU is fastest on what fits its cache, and a GPU on few calls.
MAPS_AT_ONCE = 16_384 if ON_GPU else 128
# bfloat16 is faster only where the CPU has instructions for it, and far slower elsewhere.
_HAS_BFLOAT16 = not ON_GPU and torch.cpu.get_capabilities().get("avx512_bf16", False)
FAST_FLOAT = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32

torch.backends.cuda.matmul.allow_tf32 = True


def fast_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16)


def on_device(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(values).to(DEVICE, non_blocking=True)
