"""The source that a config names."""

from __future__ import annotations

from radard.config import Config
from radard.radar.infineon import InfineonSource
from radard.radar.recording import RecordingSource, open_recording
from radard.radar.source import Source


def open_source(config: Config) -> Source:
    """Unpaced: only the live sensor waits."""
    source = config.source
    if source.path is not None:
        return RecordingSource(open_recording(source.path))
    if source.type == "simulated":
        from radard.sim.source import SimulatedSource, demo_scene  # kept out of a real daemon's memory

        return SimulatedSource(
            demo_scene(source.seed, config.radar.to_profile(), config.mounting.to_placement())
        )
    return InfineonSource(config.radar.to_profile(), source.port)
