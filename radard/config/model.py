"""Which model runs, and on what."""

from pathlib import Path
from typing import Literal, Optional

from radard.config.section import Section


class ModelConfig(Section):
    path: Optional[Path] = None  # a bundle's folder; by default the installed one, else the shipped one
    backend: Literal["auto", "tensorrt", "cuda", "cpu"] = "auto"
