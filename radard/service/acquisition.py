"""The thread that reads the source, and the bounded queue behind it."""

from __future__ import annotations

import math
import queue
import threading
import time
from contextlib import closing, suppress
from typing import Callable, NamedTuple

from radard.sensor.profile import RadarProfile
from radard.sensor.source import Frame, Source, SourceUnavailable

QUEUE_FRAMES = 100
RETRY_S = 0.5


class Arrival(NamedTuple):
    frame: Frame
    profile: RadarProfile
    monotonic_s: float


class Acquisition:
    """A live sensor can't wait, so a full queue costs it frames. Any other source waits, and loses none."""

    def __init__(self, source: Source, is_live: bool, on_frame: Callable[[Frame], None]) -> None:
        self.is_live = is_live
        self.dropped_frames = 0
        self.unavailable: str | None = None  # why the last read gave nothing
        self._source = source
        self._on_frame = on_frame
        self._arrivals: queue.Queue[Arrival] = queue.Queue(QUEUE_FRAMES)
        self._stopping = threading.Event()
        self._reached_end = False
        self._last_t_s: float | None = None

    @property
    def has_ended(self) -> bool:
        return self._reached_end and self._arrivals.empty()

    def take(self, timeout_s: float) -> Arrival | None:
        try:
            return self._arrivals.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def stop(self) -> None:
        self._stopping.set()

    def run(self, beat: Callable[..., None]) -> None:
        if not self.is_live:
            beat(within_s=math.inf)  # a slow replay may rightly sleep for any time
        with closing(self._source):
            while not self._stopping.is_set() and not self._reached_end:
                self._read()
                if self.is_live:
                    beat()

    def _read(self) -> None:
        try:
            frame = self._source.read()
        except SourceUnavailable as error:
            self.unavailable, self._last_t_s = str(error), None
            self._stopping.wait(RETRY_S)
            return
        self.unavailable = None
        if frame is None:
            self._reached_end = True
            return
        self._on_frame(frame)
        if self.is_live:
            self._count_lost_frames(frame)
            if self._arrivals.full():
                self._drop_backlog()
        arrival = Arrival(frame, self._source.profile, time.monotonic())
        while not self._stopping.is_set():
            with suppress(queue.Full):
                return self._arrivals.put(arrival, timeout=RETRY_S)

    def _count_lost_frames(self, frame: Frame) -> None:
        """Not those of an outage, which is a fault of its own."""
        if frame.after_gap and self._last_t_s is not None:
            periods = round((frame.t_s - self._last_t_s) / self._source.profile.frame_period_s)
            self.dropped_frames += max(periods - 1, 0)
        self._last_t_s = frame.t_s

    def _drop_backlog(self) -> None:
        """All at once: a frame dropped here and there would leave no window whole."""
        while self.take(timeout_s=0):
            self.dropped_frames += 1
