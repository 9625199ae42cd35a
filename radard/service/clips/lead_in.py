"""The last minute of frames, in stretches that each begin with the pipeline's saved state."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from radard.sensor.source import Frame

BEFORE_S = 60.0
MAX_BYTES = 100_000_000  # a minute of any named profile takes under 70 MB


@dataclass(eq=False)
class Stretch:
    saved_s: float
    start_json: str
    frames: list[Frame] = field(default_factory=list)
    first_frame_s: float = 0.0
    size_bytes: int = 0


class LeadIn:
    def __init__(self) -> None:
        self._stretches: deque[Stretch] = deque()

    @property
    def saved_s(self) -> float:
        return self._stretches[-1].saved_s if self._stretches else float("-inf")

    def stretches(self) -> list[Stretch]:
        return [stretch for stretch in self._stretches if stretch.frames]

    def add_frame(self, frame: Frame, now_s: float) -> None:
        if self._stretches:
            stretch = self._stretches[-1]
            if not stretch.frames:
                stretch.first_frame_s = now_s
            stretch.frames.append(frame)
            stretch.size_bytes += frame.counts.nbytes

    def begin_stretch(self, start_json: str, now_s: float) -> None:
        stretches = self._stretches
        stretches.append(Stretch(now_s, start_json))
        while len(stretches) > 1 and (
            now_s - stretches[1].saved_s >= BEFORE_S or sum(each.size_bytes for each in stretches) > MAX_BYTES
        ):
            stretches.popleft()
