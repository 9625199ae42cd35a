"""Bathroom activity labels and fall alarms from a 60 GHz radar."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from radard.library import (
        Config,
        Frame,
        InputError,
        Message,
        Observation,
        Pipeline,
        RadarProfile,
        Recording,
        Segment,
        load_config,
        open_pipeline,
        open_recording,
        read_maps,
        save_recording,
    )

__all__ = [
    "Config",
    "Frame",
    "InputError",
    "Message",
    "Observation",
    "Pipeline",
    "RadarProfile",
    "Recording",
    "Segment",
    "load_config",
    "open_pipeline",
    "open_recording",
    "read_maps",
    "save_recording",
]

if not TYPE_CHECKING:  # or any misspelt name would pass

    def __getattr__(name: str) -> Any:
        """On first use, because the command line and the sensor's reader start without numpy."""
        if name not in __all__:
            raise AttributeError(f"module 'radard' has no attribute {name!r}")
        return getattr(importlib.import_module("radard.library"), name)

    def __dir__() -> list[str]:
        return __all__
