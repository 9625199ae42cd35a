"""The alarms that a subscriber received, and the descents that they are held against."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Iterable, Sequence

from radard.mqtt.topics import Message
from radard.recordings.labels import Segment
from radard.sim.motion.visit import Descent

GTU_WITHIN_S = 10.0


@dataclass
class Heard:
    """What a subscriber received."""

    alarms: list[tuple[float, str]] = field(default_factory=list)
    presence: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, t_s: float, messages: Iterable[Message]) -> None:
        for topic, payload in messages:
            if topic == "alarm":
                self.alarms.append((t_s, payload["type"]))
            elif topic == "presence":
                self.presence.append((t_s, payload["present"]))

    def times_s(self, kind: str, start_s: float = -math.inf, end_s: float = math.inf) -> list[float]:
        return [t_s for t_s, alarm in self.alarms if alarm == kind and start_s <= t_s <= end_s]

    def arrivals_s(self, start_s: float, end_s: float) -> list[float]:
        changes = zip(self.presence, self.presence[1:])
        return [t_s for (_, was), (t_s, now) in changes if now and not was and start_s <= t_s <= end_s]

    def stays(self, present: bool, start_s: float, end_s: float) -> bool:
        before = [value for t_s, value in self.presence if t_s <= start_s][-1:] or [False]
        return {*before, *(value for t_s, value in self.presence if start_s < t_s <= end_s)} == {present}


def false_lyd_times_s(descents: Sequence[Descent], heard: Heard) -> list[float]:
    spans = [(d.start_s, (d.standing_s or math.inf) + GTU_WITHIN_S) for d in descents]
    return [t_s for t_s in heard.times_s("LYD") if not any(start <= t_s <= end for start, end in spans)]


def descents_in(segments: Sequence[Segment]) -> list[Descent]:
    """Of a labelled recording, which does not say where they happened."""
    descents = []
    for index, segment in enumerate(segments):
        if segment.label == "LYD":
            rising = next((later for later in segments[index + 1 :] if later.label != "FLOOR"), None)
            descent = Descent("recorded", segment.start_s, segment.end_s, None, None, (math.nan,) * 3)
            if rising and rising.label == "GTU":
                descent = replace(descent, rising_s=rising.start_s, standing_s=rising.end_s)
            descents.append(descent)
    return descents
