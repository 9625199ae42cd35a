"""What `import radard` offers."""

from __future__ import annotations

import math
from itertools import chain
from pathlib import Path
from typing import Iterable, Iterator

from radard.common.errors import InputError as InputError
from radard.config import Config
from radard.config import load_config as load_config
from radard.dsp.front_end import FrontEnd, Observation
from radard.model.bundle import load_bundle
from radard.model.classifier import Classifier
from radard.mqtt.topics import Message as Message
from radard.pipeline import Pipeline
from radard.recordings.label_file import counted_from, in_order
from radard.recordings.labels import Segment as Segment
from radard.recordings.labels import label_named
from radard.recordings.recording import Recording
from radard.recordings.recording import open_recording as open_recording
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.profile import ADC_MAX_COUNTS, RadarProfile
from radard.sensor.source import Frame as Frame
from radard.service.replay import choose_placement


def read_maps(recording: Recording, config: Config | None = None) -> Iterator[Observation]:
    """One for every 0.2 s. A config's mounting takes the place of the recording's own."""
    front_end = FrontEnd(recording.profile, choose_placement(config or Config(), recording))
    for frame in recording.frames():
        yield from front_end.push(frame)


def open_pipeline(
    source: Recording | RadarProfile, config: Config | None = None, model: str | Path | None = None
) -> Pipeline:
    """For the frames of that recording, or for your own of that profile.

    `model` is a bundle's folder, and takes the place of the config's. It runs on the CPU.
    """
    config = config or Config()
    classifier = Classifier(load_bundle(config.model.path if model is None else model))
    if isinstance(source, RadarProfile):
        return Pipeline(config, source, classifier)
    return Pipeline(config, source.profile, classifier, choose_placement(config, source))


def save_recording(
    path: str | Path,
    source: Recording | RadarProfile,
    frames: Iterable[Frame],
    config: Config | None = None,
    *,
    segments: Iterable[Segment] = (),
    person: str | None = None,
) -> Recording:
    """Streams frames of that recording, or your own of that profile, into a new folder.

    `segments` are on the frames' clock. Both are saved as counted from the first frame.
    """
    profile = source if isinstance(source, RadarProfile) else source.profile
    checked = _checked_frames(frames, profile)
    if (first := next(checked, None)) is None:
        raise InputError(f"{path}: there are no frames to save")
    labels = counted_from(_checked_labels(segments), first.t_s)
    if isinstance(source, RadarProfile):
        placement = config.mounting.for_recording(None, False) if config else None
        writer = RecordingWriter(Path(path), profile, person=person, placement=placement)
    else:
        writer = RecordingWriter(
            Path(path),
            profile,
            person=person or source.person,
            simulated=source.simulated,
            placement=choose_placement(config, source) if config else source.placement,
            board_id=source.board_id,
        )
    with writer:
        if labels:
            writer.add_labels(labels)
        for frame in chain([first], checked):
            writer.write(frame)
    return open_recording(path)


def _checked_frames(frames: Iterable[Frame], profile: RadarProfile) -> Iterator[Frame]:
    """The writer would cast anything to counts, and put any frame after the last."""
    latest_s = -math.inf
    for index, frame in enumerate(frames):
        counts = frame.counts
        if counts.shape != profile.frame_shape:
            raise InputError(f"frame {index} has shape {counts.shape}, and its profile {profile.frame_shape}")
        if counts.dtype.kind not in "iu" or not 0 <= counts.min() <= counts.max() <= ADC_MAX_COUNTS:
            raise InputError(f"frame {index} must hold ADC counts: integers from 0 to {ADC_MAX_COUNTS}")
        if not latest_s < frame.t_s < math.inf:
            raise InputError(f"frame {index} is at {frame.t_s:g} s: each must be later than the one before")
        latest_s = frame.t_s
        yield frame


def _checked_labels(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    try:
        named = [Segment(each.start_s, each.end_s, label_named(each.label)) for each in segments]
        if not all(each.start_s < each.end_s for each in named):
            raise ValueError("each must end after it starts")
        return in_order([(each, line) for line, each in enumerate(named, 1)])
    except ValueError as error:
        raise InputError(f"segments: {error}") from None
