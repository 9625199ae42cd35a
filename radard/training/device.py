"""Where training computes, and in what precision."""

from __future__ import annotations

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# bfloat16 is faster only where the CPU has instructions for it, and far slower elsewhere.
_HAS_BFLOAT16 = DEVICE.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
FAST_FLOAT = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32


def fast_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16)
