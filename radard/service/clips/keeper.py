"""Decides, on the processing thread, which frames become clips."""

from __future__ import annotations

import json
import math
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Sequence

from radard.config import Config
from radard.config.settings import settings_of
from radard.mqtt.messages import Amend, Command, ReportMissedFall, Resolve
from radard.mqtt.topics import Message
from radard.pipeline import Pipeline
from radard.recordings.packed_frames import PLANNED_SHARE
from radard.recordings.recording import RecordingSource
from radard.recordings.recording_writer import RecordingWriter
from radard.sensor.source import Frame, Source
from radard.service.clips import lead_in
from radard.service.clips.clip import START_VERSION, Clip
from radard.service.clips.folder import ClipFolder
from radard.service.clips.last_day import LastDay
from radard.service.clips.missed_falls import MissedFalls
from radard.service.clips.writer import ClipWriter
from radard.service.health import clock_is_synchronised

AFTER_S = 60.0
SAVE_EVERY_S = 5.0
MAX_RUNNING = 4
MAX_BACKLOG_BYTES = 2 * lead_in.MAX_BYTES
_MAX_EVENTS = 200
_SMALL_FILES_BYTES = 100_000


@dataclass
class _Running:
    zero_s: float  # its first frame, on the pipeline's clock
    until_s: float


class ClipKeeper:
    """Unless it is asked to, it holds no frames. It still labels and expires the clips that there are."""

    def __init__(self, config: Config, pipeline: Pipeline, source: Source) -> None:
        self._config, self._pipeline, self._source = config, pipeline, source
        limits, folder = config.clips, config.clips.folder or config.state_dir / "clips"
        last_day = LastDay(folder, limits.last_day_mb if limits.keep_last_day else 0)
        self._writer = ClipWriter(ClipFolder(folder, limits.max_mb, limits.max_days), last_day)
        self._missed_falls = MissedFalls(config, pipeline, self._writer)
        self._lead_in = lead_in.LeadIn()
        self._setup: object = None
        self._running: dict[str, _Running] = {}
        self._alarms: deque[tuple[float, str]] = deque(maxlen=_MAX_EVENTS)
        self._resolves: deque[tuple[float, str]] = deque(maxlen=_MAX_EVENTS)
        self._active: set[str] = set()
        self._staged: set[str] = set()
        self._answers: dict[str, dict[str, Any]] = {}
        self._was_too_slow = False
        self._now_s = 0.0

    def on_turn(self, frame: Frame | None, messages: Sequence[Message], now_s: float) -> None:
        """After the pipeline has had the frame, with all that it gave."""
        self._now_s = now_s
        if self._config.clips.keep or self._config.clips.keep_last_day:
            self._on_frame(frame, ends_window=any(topic == "activity" for topic, _ in messages))
        for topic, payload in messages:
            if topic == "state":
                self._on_state(payload)
            elif topic == "alarm" and self._config.clips.keep:
                self._on_alarm(payload)

    def on_command(self, command: Command, now_s: float) -> str | None:
        """Before the pipeline has it. Gives what the reply should say of clips."""
        if isinstance(command, ReportMissedFall):
            return self._missed_falls.prospect(command.at_unix_s(self._pipeline.writer.unix_time(now_s)))
        if isinstance(command, (Resolve, Amend)) and not self._pipeline.alerts.knows(command.incident):
            # A clip outlives the room's memory of its incident, and may be judged weeks later.
            words = command.model_dump(include={"outcome", "note"}, exclude_none=isinstance(command, Resolve))
            self._writer.label({command.incident: words})
        return None

    def on_clock_step(self, step_s: float) -> None:
        self._writer.on_clock_step(step_s)

    def problems(self) -> list[tuple[str, str]]:
        problem = "the disk is too slow: a clip was cut short" if self._was_too_slow else self._writer.problem
        details = problem, self._writer.last_day_problem, self._writer.deleting_problem
        return [("clips", each) for each in details if each]

    def close(self) -> None:
        self._finish(list(self._running))
        self._writer.close()

    def _on_frame(self, frame: Frame | None, ends_window: bool) -> None:
        now_s, pipeline = self._now_s, self._pipeline
        setup = pipeline.profile, pipeline.watch.view.calibration, pipeline.config
        if setup != self._setup:  # no replay could follow the change
            self._setup, self._lead_in = setup, lead_in.LeadIn()
            self._finish(list(self._running))
        if self._running and self._writer.backlog_bytes > MAX_BACKLOG_BYTES:
            self._was_too_slow = True
            self._finish(list(self._running))
        if frame:
            self._lead_in.add_frame(frame, now_s)
            self._missed_falls.on_frame(now_s)
            if self._running:
                self._writer.write(list(self._running), frame)
        self._finish([key for key, clip in self._running.items() if now_s >= clip.until_s])
        # From the end of a window, a replay pools the same frames into its maps and windows.
        if now_s - self._lead_in.saved_s >= SAVE_EVERY_S + (0 if ends_window else 1):
            if self._writer.backlog_bytes < MAX_BACKLOG_BYTES / 4:  # the rest is for alarms
                self._missed_falls.on_stretch_end(self._lead_in.stretches(), self._opener(), now_s)
            self._lead_in.begin_stretch(self._start_json(), now_s)

    def _start_json(self) -> str:
        calibration = self._pipeline.watch.view.calibration
        start = {
            "version": START_VERSION,
            "settings": settings_of(self._pipeline.config),
            "calibration": calibration and calibration.model_dump(mode="json"),
            "state": {**self._pipeline.snapshot(self._now_s), "closures": []},  # they hold carers' notes
        }
        return json.dumps(start)

    def _on_alarm(self, alarm: dict[str, Any]) -> None:
        if self._deserves_a_clip(alarm) and self._lead_in.stretches():
            self._was_too_slow = self._writer.backlog_bytes > MAX_BACKLOG_BYTES
            if not self._was_too_slow:
                self._begin(alarm)
        self._alarms.append((self._now_s, alarm["type"]))

    def _deserves_a_clip(self, alarm: dict[str, Any]) -> bool:
        """A reminder's would record for as long as somebody lies or sits there."""
        is_reminder = (
            alarm["type"] in ("NO_MOVEMENT", "CALL") and alarm["incident"] in self._active - self._staged
        )
        if (alarm["staged"] and not alarm["shadow"]) or alarm["type"] == "LONG_LIE" or is_reminder:
            return False
        return len(self._running) < (MAX_RUNNING if alarm["priority"] == "high" else 1)

    def _begin(self, alarm: dict[str, Any]) -> None:
        pipeline, stretches = self._pipeline, self._lead_in.stretches()
        zero_s, profile = stretches[0].first_frame_s, pipeline.profile
        alarm_s = round(self._now_s - zero_s, 3)
        clip = Clip(
            **{name: alarm[name] for name in ("site", "incident", "type", "ts", "evidence")},
            alarm_s=alarm_s,
            end_s=alarm_s,
            model=pipeline.classifier.bundle.id,
            earlier_alarms=_since(self._alarms, zero_s),
            resolves=_since(self._resolves, zero_s),
            clock_synchronised=clock_is_synchronised(),
        )
        is_packed = self._config.clips.packed
        frames = (alarm_s + AFTER_S) / profile.frame_period_s + 2
        frame_bytes = 2 * math.prod(profile.frame_shape) * (PLANNED_SHARE if is_packed else 1)
        size_bytes = round(frames * (frame_bytes + 20)) + _SMALL_FILES_BYTES
        opener = partial(self._opener(), packed=is_packed)
        self._writer.begin(alarm["id"], clip, stretches[0].start_json, size_bytes, opener)
        for stretch in stretches:
            for frame in stretch.frames:
                self._writer.write([alarm["id"]], frame)
        self._running[alarm["id"]] = _Running(zero_s, self._now_s + AFTER_S)

    def _opener(self) -> Callable[..., RecordingWriter]:
        replays_a_simulation = isinstance(self._source, RecordingSource) and self._source.recording.simulated
        return partial(
            RecordingWriter,
            profile=self._pipeline.profile,
            simulated=replays_a_simulation or self._config.source.type == "simulated",
            placement=self._pipeline.watch.view.typed,
            board_id=self._source.board_id,
        )

    def _finish(self, keys: list[str]) -> None:
        for key in keys:
            self._writer.finish(key, round(self._now_s - self._running.pop(key).zero_s, 3))

    def _on_state(self, state: dict[str, Any]) -> None:
        answers = {}
        for closure in state["closures"]:
            if closure["resolved"] and closure["incident"] in self._active:
                self._resolves.append((self._now_s, closure["type"]))
            if closure["note"] is not None:  # as after `amend`, which may also take either back
                answers[closure["incident"]] = {
                    "outcome": closure["outcome"],
                    "note": closure["note"] or None,
                }
            elif closure["outcome"]:
                answers[closure["incident"]] = {"outcome": closure["outcome"]}
        if news := {key: answer for key, answer in answers.items() if answer != self._answers.get(key)}:
            self._writer.label(news)
        self._answers = answers
        self._missed_falls.on_closures(state["closures"])
        self._active = {incident["incident"] for incident in state["incidents"] if incident["active"]}
        self._staged = {incident["incident"] for incident in state["incidents"] if incident["staged"]}


def _since(events: deque[tuple[float, str]], zero_s: float) -> tuple[tuple[float, str], ...]:
    return tuple((round(at_s - zero_s, 3), kind) for at_s, kind in events if at_s >= zero_s)
