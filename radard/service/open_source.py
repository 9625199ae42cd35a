"""The source that a config names."""

from __future__ import annotations

from functools import partial

from radard.config import Config
from radard.recordings.recording import RecordingSource, open_recording
from radard.sensor import infineon, reader_process, spi
from radard.sensor.live import LiveSource
from radard.sensor.registers import achieved
from radard.sensor.repeated import RepeatedSource
from radard.sensor.source import Source


def open_source(config: Config) -> Source:
    """Unpaced: only a live sensor waits. Its process starts with the first read."""
    source, profile = config.source, config.radar.to_profile()
    if source.path is not None:
        return RecordingSource(open_recording(source.path))
    if source.type == "simulated":
        from radard.sim.source import SimulatedSource, demo_scene  # kept out of a real daemon's memory

        scene = demo_scene(source.seed, profile, config.mounting.to_placement())
        return RepeatedSource(partial(SimulatedSource, scene)) if source.repeat else SimulatedSource(scene)
    if source.type == "spi":
        over_spi = partial(spi.SpiReader, profile, source.to_wiring())
        reader = reader_process.ReaderProcess(over_spi, spi.LONGEST_READ_S, is_urgent=True)
        return LiveSource(reader, achieved(profile))
    over_usb = partial(infineon.InfineonReader, profile, source.port)
    return LiveSource(reader_process.ReaderProcess(over_usb, infineon.LONGEST_READ_S), profile)
