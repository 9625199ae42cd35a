"""How far a lesson may overrule the room-state network, so that no fall suffers and no new alarm comes."""

from __future__ import annotations

from typing import NamedTuple, Sequence

import numpy as np

from radard.dsp.grid import STEP_S
from radard.model.lesson import Opinion
from radard.training.room_state.network import RoomStateNet
from radard.training.teaching.fit import bound_logits
from radard.training.teaching.traces import MOST_DELAY_S, Trace, alarm_map

# Each bound is a logit of the lesson's own, plus an offset. The further from 0, the less it overrules.
OFFSETS = np.arange(0.0, 16.1, 0.5)
SILENT = Opinion(100.0, -100.0)
LEAST_OFFSET = 2.0  # so that a lesson in doubt leaves it to the network


class Judged(NamedTuple):
    trace: Trace
    logits: np.ndarray  # (maps, bounds), the lesson's
    raised_map: int | None  # without it

    def raised_with(self, offsets: Opinion) -> int | None:
        return alarm_map(self.trace.outputs, self.logits + offsets)

    def keeps_its_alarm(self, offsets: Opinion) -> bool:
        # An alarm that came before anybody fell is not the fall's.
        if self.raised_map is None or self.trace.is_down[self.raised_map] == 0:
            return True
        raised = self.raised_with(offsets)
        return raised is not None and (raised - self.raised_map) * STEP_S <= MOST_DELAY_S

    def gains_a_false_alarm(self, offsets: Opinion) -> bool:
        raised = self.raised_with(offsets)
        return self.raised_map is None and raised is not None and self.trace.is_down[raised] == 0


def judged(network: RoomStateNet, traces: Sequence[Trace]) -> list[Judged]:
    return [Judged(trace, bound_logits(network, trace), alarm_map(trace.outputs)) for trace in traces]


def at_most_offset(falls: Sequence[Judged]) -> float:
    """The least that spares every fall."""
    for offset in OFFSETS[OFFSETS >= LEAST_OFFSET].tolist():
        falls = [case for case in falls if not case.keeps_its_alarm(SILENT._replace(at_most=offset))]
        if not falls:
            return offset
    return SILENT.at_most


def at_least_offset(cases: Sequence[Judged]) -> float:
    """The least that raises no new false alarm, and some more, since real visits vary more than these."""
    for offset in OFFSETS.tolist():
        cases = [case for case in cases if case.gains_a_false_alarm(SILENT._replace(at_least=-offset))]
        if not cases:
            return -offset - LEAST_OFFSET
    return SILENT.at_least
