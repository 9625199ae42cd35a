"""Decides, on the processing thread, which frames join the last day's, and when a clip is cut from them."""

from __future__ import annotations

import math
from typing import Any, Callable, Sequence

from radard.config import Config
from radard.pipeline import Pipeline
from radard.recordings.recording_writer import RecordingWriter
from radard.service.clips.clip import Clip
from radard.service.clips.lead_in import Stretch
from radard.service.clips.writer import ClipWriter

HOLD_S = 60.0  # after the last sign of life: longer than the wait for any fall's alarm
PRE_ROLL_STRETCHES = 2


class MissedFalls:
    def __init__(self, config: Config, pipeline: Pipeline, writer: ClipWriter) -> None:
        self._config, self._pipeline, self._writer = config, pipeline, writer
        self._stirred_s = self._paused_s = -math.inf
        self._latest: Stretch | None = None  # that was kept
        self._reported: set[str] = set()

    def on_frame(self, now_s: float) -> None:
        """The backstop hears movement and breath without the network, which may be what missed the fall."""
        watch = self._pipeline.watch
        if self._pipeline.alerts.maintenance:
            self._paused_s = now_s
        elif watch.moving or not watch.backstop.silent_s:
            self._stirred_s = now_s

    def on_stretch_end(
        self, stretches: Sequence[Stretch], opener: Callable[..., RecordingWriter], now_s: float
    ) -> None:
        """Takes the lead-in. Nothing of a pause is kept, since it is not the resident who is in the room."""
        if not self._config.clips.keep_last_day or now_s - self._stirred_s > HOLD_S:
            return
        recent = stretches[-PRE_ROLL_STRETCHES - 1 :]
        for earlier, stretch in zip([None, *recent], recent):
            is_new = self._latest is None or stretch.saved_s > self._latest.saved_s
            if is_new and stretch.saved_s > self._paused_s:
                from_unix_s = self._pipeline.writer.unix_time(now_s) - (now_s - stretch.first_frame_s)
                follows_on = earlier is not None and earlier is self._latest
                self._writer.add_to_last_day(stretch, from_unix_s, follows_on, opener)
                self._latest = stretch

    def on_closures(self, closures: Sequence[dict[str, Any]]) -> None:
        """After a restart each is tried again, in case its clip was never cut."""
        reports = {each["incident"]: each for each in closures if each["type"] == "MISSED_FALL"}
        for incident in reports.keys() - self._reported:
            said: dict[str, Any] = {
                name: reports[incident][name] or None for name in ("incident", "type", "outcome", "note")
            }
            model_id, ts = self._pipeline.classifier.bundle.id, reports[incident]["since"]
            self._writer.cut(Clip(**said, site=self._config.site, ts=ts, alarm_s=0, end_s=0, model=model_id))
        self._reported = set(reports)

    def prospect(self, at_unix_s: float) -> str:
        """What the reporter is told."""
        if not self._config.clips.keep_last_day:
            return "no clip is kept, because clips.keep_last_day is off"
        if self._writer.last_day.holds(at_unix_s):
            return "the room is keeping a clip of that time"
        return "no clip is kept, because the room holds no frames from near that time"
