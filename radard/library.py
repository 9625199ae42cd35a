"""What `import radard` offers."""

from __future__ import annotations

from typing import Iterator

from radard.common.errors import InputError as InputError
from radard.config import Config
from radard.config import load_config as load_config
from radard.dsp.front_end import FrontEnd, Observation
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.topics import Message as Message
from radard.pipeline import Pipeline
from radard.recordings.recording import Recording
from radard.recordings.recording import open_recording as open_recording
from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame as Frame
from radard.service.replay import choose_placement


def read_maps(recording: Recording, config: Config | None = None) -> Iterator[Observation]:
    """One for every 0.2 s. A config's mounting takes the place of the recording's own."""
    front_end = FrontEnd(recording.profile, choose_placement(config or Config(), recording))
    for frame in recording.frames():
        yield from front_end.push(frame)


def open_pipeline(source: Recording | RadarProfile, config: Config | None = None) -> Pipeline:
    """For the frames of that recording, or for your own of that profile. The model runs on the CPU."""
    config = config or Config()
    classifier = Classifier(load_bundle(config.model.path))
    if isinstance(source, RadarProfile):
        return Pipeline(config, source, classifier)
    return Pipeline(config, source.profile, classifier, choose_placement(config, source))
