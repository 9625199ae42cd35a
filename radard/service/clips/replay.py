"""A clip through the pipeline, as if the daemon had been restarted at its first frame."""

from __future__ import annotations

from collections import deque
from itertools import takewhile
from typing import Any, Iterator, NamedTuple

from radard.alerts.incidents import RADAR_ALARMS
from radard.common.errors import InputError
from radard.config import Config
from radard.decisions.calibration import Calibration
from radard.decisions.site_plan import places_of
from radard.decisions.watch import SavedWatch
from radard.model.classifier import Classifier
from radard.mqtt.messages import Resolve
from radard.mqtt.topics import Message
from radard.pipeline import TICK_S, Pipeline
from radard.recordings.json_file import checked
from radard.recordings.recording import Recording
from radard.sensor.source import Frame
from radard.service.clips.clip import START_FILE, read_clip, read_start
from radard.service.replay import choose_placement
from radard.service.state_migration import from_version_2


class Turn(NamedTuple):
    now_s: float
    pipeline: Pipeline
    messages: list[Message]


class ClipReplay:
    """`config` and `calibration` take the place of the clip's own."""

    def __init__(
        self, recording: Recording, config: Config | None = None, calibration: Calibration | None = None
    ) -> None:
        self.clip = read_clip(recording.folder)
        self._recording = recording
        self._start_path = recording.folder / START_FILE
        self._start = start = read_start(recording.folder)
        self.own_config = checked(Config, {**start.settings, "site": self.clip.site}, self._start_path)
        self.config = config or self.own_config
        self._placement = choose_placement(self.config, recording)
        self._own_calibration = None
        if start.calibration and self._placement == choose_placement(self.own_config, recording):
            self._own_calibration = checked(Calibration, start.calibration, self._start_path)
        self._calibration = calibration or self._own_calibration

    @property
    def end_s(self) -> float:
        return max(self.clip.end_s, self._recording.duration_s)

    def messages(self, classifier: Classifier) -> Iterator[Message]:
        return (message for turn in self.turns(classifier) for message in turn.messages)

    def turns(self, classifier: Classifier) -> Iterator[Turn]:
        """Carers resolve what they resolved in the room, and when they did."""
        pipeline = self._resumed(classifier, self.config, is_empty=self._would_be_empty(classifier))
        resolves = deque(self.clip.resolves)
        listed: list[dict[str, Any]] = []
        for now_s, frame in self._frames_and_ticks():
            messages = pipeline.on_frame(frame, now_s) if frame else pipeline.on_tick(now_s)
            listed = next((news["incidents"] for topic, news in messages[::-1] if topic == "state"), listed)
            while resolves and resolves[0][0] <= now_s:
                _, kind = resolves.popleft()
                for incident in (
                    each["incident"] for each in listed if each["active"] and each["type"] == kind
                ):
                    command = Resolve.model_validate({"command": "resolve", "incident": incident})
                    messages += pipeline.on_command(command, now_s)
            yield Turn(now_s, pipeline, messages)
        yield Turn(self.end_s, pipeline, pipeline.finish(self.end_s))

    def _would_be_empty(self, classifier: Classifier) -> bool:
        """The saved state holds whomever the room's own walls and zones let in. The new ones may not have."""
        own_places = places_of(self.own_config, self._own_calibration)
        return (
            places_of(self.config, self._calibration) != own_places
            and not self._finds_somebody(classifier, self.config)
            and self._finds_somebody(classifier, self.own_config)
        )

    def _finds_somebody(self, classifier: Classifier, config: Config) -> bool:
        """Afresh, before the alarm."""
        pipeline = self._resumed(classifier, config, is_empty=True)
        for frame in takewhile(lambda frame: frame.t_s <= self.clip.alarm_s, self._recording.frames()):
            pipeline.on_frame(frame, frame.t_s)
            if pipeline.watch.presence.is_present:
                return True
        return False

    def _resumed(self, classifier: Classifier, config: Config, is_empty: bool) -> Pipeline:
        start_unix_s = self.clip.ts.timestamp() - self.clip.alarm_s
        pipeline = Pipeline(
            config,
            self._recording.profile,
            classifier,
            self._placement,
            unix_time=lambda now_s: start_unix_s + now_s,
        )
        pipeline.use_calibration(self._own_calibration)
        try:
            state = from_version_2(self._start.state) if self._start.version == 1 else self._start.state
            if any(each.get("shadow") for each in state["incidents"]):  # or they would be raised anew
                pipeline.alerts.on_shadow(start_unix_s + self.end_s, 0.0)
            pipeline.restore(_with_nobody(state) if is_empty else state, now_s=0.0)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{self._start_path}: its state can't be restored ({error!r}): "
                "move clip.json away to replay the frames alone"
            ) from None
        if config is self.config and self._calibration != self._own_calibration:
            pipeline.use_calibration(self._calibration)
        return pipeline

    def _frames_and_ticks(self) -> Iterator[tuple[float, Frame | None]]:
        """Alarms also come while frames don't."""
        now_s = 0.0
        for frame in self._recording.frames():
            yield from _ticks(now_s, frame.t_s)
            now_s = frame.t_s
            yield now_s, frame
        yield from _ticks(now_s, self.end_s + TICK_S)


def _with_nobody(state: dict[str, Any]) -> dict[str, Any]:
    watch = SavedWatch.model_validate(state["watch"]).model_dump(mode="json", exclude={"presence", "falls"})
    incidents = [each for each in state["incidents"] if each["type"] not in RADAR_ALARMS]
    return {**state, "watch": watch, "incidents": incidents}


def _ticks(after_s: float, before_s: float) -> Iterator[tuple[float, None]]:
    return ((after_s + TICK_S * count, None) for count in range(1, int((before_s - after_s) / TICK_S)))
